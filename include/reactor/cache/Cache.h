#pragma once

#include "reactor/cache/Audits.h"
#include "reactor/cache/Misses.h"
#include "reactor/cache/Rounding.h"
#include "reactor/cache/Table.h"

#include <optional>
#include <string_view>

namespace poet
{
/// The distinct questions among one rank's cells, and their answers
struct Inquiry
{
  std::vector<double> questions, answers;
  std::vector<Key> keys;
  /// How many cells ask each
  std::vector<long> cells;
  /// Seconds that a solve is expected to take, or 0; updated for those solved
  std::vector<double> costs;
};

/**
 * Answers a step's questions with as few solves as the settings allow: from the table where the key
 * is there, else by prediction, else by PHREEQC. It knows chemistry only by the layout of a state.
 * All calls but the counts and the estimate are collective.
 */
class Cache
{
public:
  /// Of this rank
  struct Counts
  {
    std::int64_t audits = 0, predictions = 0;
  };

  Cache(MPI_Comm comm, const CacheSettings & settings, const StateLayout & layout, Solver solver);

  /**
   * Returns false on every rank if a solve failed; that answer then starts with NaN.
   * @param written  whether the reported values need their accuracy
   */
  bool answer(Inquiry & inquiry, bool written);

  /// Notes the answers of time 0, which give the scales their start
  void see(const Inquiry & inquiry);

  /// Adds another run's solved states
  void adopt(const std::vector<double> & records);
  /// The solved states in this rank's part of the table
  std::vector<double> records();

  const Counts & counts() const { return _counts; }
  std::int64_t evictions() const;
  /// See Audits; empty unless the cache predicts
  std::optional<std::pair<double, std::string>> estimate() const;

  /// This rank's exact state between two steps
  std::vector<char> store();
  /// Takes what store() gave, each part on one rank. See Reactor::restore().
  void restore(const std::vector<std::string_view> & parts);

private:
  struct Step;

  void lookUp(Step & step);
  void predict(Step & step);
  /// Solves one of each group of open questions, and the audits
  bool solveSome(Step & step, std::size_t round);
  /// Empty for a question that sits this round out
  std::optional<Key> groupOf(const double * question, const Key & key, std::size_t round) const;
  void learn(const std::vector<double> & records);
  Key tableKey(const double * question);

  MPI_Comm _comm;
  const Solver _solver;
  const StateSpace _space;
  std::optional<Rounding> _rounding;
  const double _tolerance;
  Table _records;
  Scales _scales;
  /// These three only where the cache predicts
  std::optional<NeighbourIndex> _index;
  std::optional<Predictor> _predictor;
  std::optional<Audits> _audits;
  Counts _counts;
  /// Of tables that an earlier part of the run had
  std::int64_t _earlier_evictions = 0;

  /// Where predictions keep failing, they rest for more and more steps
  double _rest_left = 0, _rest_length = 0;
  /// Of the last steps in a row that had few predictions
  double _barren_solves = 0;
};
} // namespace poet
