#pragma once

#include "model/WideVectors.h"
#include "reactor/EquationZones.h"
#include "reactor/Reactor.h"
#include "reactor/cache/ErrorBudget.h"
#include "reactor/cache/KeyPlaces.h"
#include "reactor/cache/Settling.h"
#include "reactor/cache/TangentTable.h"
#include "reactor/cache/Thrift.h"
#include "reactor/dispatch/Loans.h"
#include "state/ChangeLog.h"

namespace poet
{
/**
 * Reacts the cells of the zones that the equations cover: from the table where an entry serves,
 * else by a solve. All calls but the accessors are collective.
 */
class EquationStep
{
public:
  /// The table takes `share` of the cache's memory
  EquationStep(MPI_Comm comm,
               const CacheSettings & settings,
               double share,
               Chemistry & chemistry,
               EquationZones & zones);

  /// What a step leaves to PHREEQC
  struct Rest
  {
    bool anywhere = false;          ///< whether any rank has anything here
    std::vector<std::size_t> cells; ///< which are as they were
    /// Cells whose user's columns only PHREEQC can compute, and their questions, as Record has them
    std::vector<std::size_t> punched;
    std::vector<double> questions;
    std::vector<std::pair<std::size_t, std::size_t>>
        twins;           ///< more such cells, each with its equal
    bool failed = false; ///< on any rank
    std::optional<SolveFailure> failure;
  };
  /// A step of no length is not counted
  const Rest & react(CellStates & cells, double time, double dt, const ReadCells & read);
  /// If set, sees the equilibrium of most cells that are solved, each with its new state's address
  std::function<void(const double *, const Equilibrium &)> on_solved;

  /// Makes entries of the questions of another run's records
  void adopt(const std::vector<double> & questions);
  /// The solved states of this rank's part of the table, as records
  std::vector<double> records();
  /// The same part as it is, in rows of entryWidth() numbers that start with the zone
  std::vector<double> entries();
  /// 0 without a table
  std::size_t entryWidth() const;
  /// Equal in two runs of one chemistry that can take each other's entries; empty without a table
  std::string entryKind() const;
  void adoptEntries(const std::vector<double> & rows);

  /// Without the seconds
  ReactorCounts counts() const;
  double tableSeconds() const { return _table_seconds; }
  ErrorEstimate estimate() const;
  const std::shared_ptr<TangentTable> & table() const { return _table; }

  std::vector<char> store();
  /// See Reactor::restore()
  void restore(const std::vector<std::string_view> & parts);

private:
  /// The first of some equal cells
  struct Task
  {
    enum Fate : char
    {
      Open,
      Served,
      Solved,
      Declined,
      Lent
    };
    std::size_t cell = 0; ///< unless it is borrowed
    double *state = nullptr, *reported = nullptr;
    Equations * equations = nullptr;
    Conditions conditions;
    std::uint64_t digest = 0; ///< of the state, for lots and counts
    Key key{};                ///< also of the guess
    long cells = 1;
    bool read = false, has_asked = false;
    bool punched = false; ///< its columns are left to PHREEQC
    bool endless = false; ///< a rate does not end
    Fate fate = Open;
    TangentTable::Search search{};
  };

  /// A later step of no length only fills in reported values, and must leave no trace
  bool learns() const { return _counted || _steps == 0; }
  void gather(CellStates & cells, double time, double dt, const ReadCells & read);
  bool hasSettled(const CellStates & cells, std::size_t cell, const Conditions & conditions) const;
  /// Serves the cell, merges it with an equal, or makes it a task
  void take(CellStates & cells, std::size_t cell, const Conditions & conditions);
  // Most rows have left the processor's caches since the last step, and take as long to come as a
  // hit
  void prefetchRows(const double * state, const double * reported) const
  {
    simd::prefetch(state, _layout.width());
    simd::prefetch(reported + _layout.firstGuess(), _layout.guesses);
  }
  /// Those of the task at that place in `_waiting`, if there is one
  void prefetchWaiting(std::size_t n) const
  {
    if (n < _waiting.size())
      prefetchRows(_tasks[_waiting[n]].state, _tasks[_waiting[n]].reported);
  }
  /// Settling's digest of a state
  double settlingDigest(const Equations & equations,
                        const Conditions & conditions,
                        const double * state) const;
  /// Notes in the task's guess whether it has settled
  void settle(const Task & task, const double * before, const double * after) const;

  double expectedCost(const Task & task) const;
  /// Marks tasks as lent to other ranks, or appends borrowed ones
  void lend(const CellStates & cells, double time, double dt);
  void takeBack(const CellStates & cells);

  TangentTable::Demand demand() const { return {_budget.trust(), _budget.largest()}; }
  /// Asks this rank's copies for a cell that the table served last, which spares most cells a task
  bool serveAtOnce(Task & task, const CellStates & cells);
  void lookUp();
  void ask(Task & task);
  // These three find the table's answer in `_next`
  void checkAnswer(Task & task);
  /// Brings it to equilibrium, and sets the cell's reported values
  bool speciate(Task & task, const double * next_guess);
  void takeAnswer(Task & task, const double * next_guess);
  void fillVacancies();

  enum Draw
  {
    TableAudit,
    SolverAudit,
    Admission,
    Draws
  };
  std::uint64_t digestOf(const Conditions & conditions, const double * state) const;
  /// From 0 to 1, by the cell's state and the step
  double lot(const Task & task, Draw draw) const;
  /// The share of the solves that are checked
  double solverChance() const;
  void solve(Task & task, bool offer);
  void solveOpen();
  void scatter(CellStates & cells);
  void agree();
  void noteTemperature(double celsius);
  /// With the range of all ranks
  void setTemperatures(double coldest, double warmest);
  Tangent::Recipe recipe(const Key & key, const Equations & equations) const;

  MPI_Comm _comm;
  Chemistry & _chemistry;
  const StateLayout & _layout;
  EquationZones & _zones;
  const double _tolerance;
  std::shared_ptr<TangentTable> _table;
  ErrorBudget _budget;
  Thrift _thrift;
  Settling _settling;
  Loans _loans;
  ReactorCounts _counts;
  std::int64_t _earlier_evictions = 0;
  double _steps = 0, _updates = 0, _audits = 0;     ///< so far, on all ranks
  double _coldest = HUGE_VAL, _warmest = -HUGE_VAL; ///< the same
  double _table_seconds = 0;
  /// In the logs of the states and of the reported values
  std::pair<ChangeLog::Bookmark, ChangeLog::Bookmark> _gathered;

  // Of the present step
  bool _counted = false, _serves_at_once = false;
  double _table_chance = 0; ///< the share of its answers that are checked
  std::vector<Task> _tasks;
  std::vector<std::pair<std::size_t, std::size_t>> _copies; ///< a cell, and its task
  KeyPlaces _places;
  std::vector<std::uint32_t> _waiting, _lent;
  std::int64_t _settled = 0, _served_at_once = 0;
  std::vector<char> _read;
  std::vector<double> _next, _before, _reported;
  double _work = 0, _solved = 0;
  std::pair<int, std::string> _disagreement; ///< the zone, and why
  Rest _rest;
};
} // namespace poet
