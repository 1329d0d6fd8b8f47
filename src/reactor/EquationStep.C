#include "reactor/EquationStep.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "parallel/Stopwatch.h"
#include "reactor/Audit.h"

#include <algorithm>
#include <utility>

namespace poet
{
namespace
{
/// The relative error that an answer of the table may have, as a part of the tolerance. Errors of
/// kinetics add up, whereas the next equilibrium starts from the conserved totals again.
constexpr double with_kinetics = 0.3, at_equilibrium = 1.5;

/// Of the square of a difference between two integrators, the part that counts: later steps undo
/// most of what a fast reaction got wrong
constexpr double lasting_part = 0.25;

enum Draw
{
  TableAudit,
  SolverAudit
};

/// What the ranks pool at the end of a step, ahead of the parts of ErrorBudget and Thrift
enum Sum : std::size_t
{
  Cells,
  Left,
  Offers,
  Work,
  Solved,
  Failures,
  Disagreements,
  Audits,
  Sums
};
} // namespace

EquationStep::EquationStep(MPI_Comm comm,
                           const CacheSettings & settings,
                           double share,
                           Chemistry & chemistry,
                           EquationZones & zones)
  : _comm(comm),
    _chemistry(chemistry),
    _layout(chemistry.layout()),
    _zones(zones),
    _tolerance(workingTolerance(settings)),
    _budget(_layout, std::max(settings.tolerance, _tolerance)),
    _settling(_layout),
    _loans(comm),
    _next(_layout.width())
{
  if (settings.mode != CacheSettings::Mode::Tolerance)
    return;
  _thrift.is_for_later_runs = !settings.save.empty();
  std::size_t numbers = 0;
  for (int zone = 0; zone < static_cast<int>(zones.size()); ++zone)
    if (zones.like(zone) == zone && zones.equations(zone))
      numbers = std::max(
          numbers, Tangent::mostNumbers(*zones.equations(zone), TangentTable::tailLength(_layout)));
  _table = std::make_shared<TangentTable>(comm, settings, share, _layout, numbers);
}

double
EquationStep::settlingDigest(const Equations & equations,
                             const Conditions & conditions,
                             const double * state) const
{
  return _settling.digest(state,
                          conditions.temperature,
                          equations.rates.reactants > 0 ? conditions.dt : 0,
                          _zones.digest(conditions.zone));
}

void
EquationStep::settle(const Task & task, const double * before) const
{
  const Equations & equations = *task.equations;
  if (_table && _counted && equations.hasTangents() && _settling.isInert(before, task.state))
    equations.equilibrium.guess.notes(task.reported + _layout.firstGuess())[Guess::Settled] =
        settlingDigest(equations, task.conditions, task.state) *
        (task.fate == Task::Solved ? 1 : -1);
}

void
EquationStep::gather(CellStates & cells, double time, double dt, const ReadCells & read)
{
  _read.assign(cells.size(), read.all);
  for (const std::size_t cell : read.some)
    _read[cell] = true;
  _tasks.clear();
  _copies.clear();
  _places.reset(cells.size());
  _settled = 0;
  _settling.setScales(_budget.largest());

  const Record record(_layout);
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
  {
    if (!cells.reacts[cell])
      continue;
    const int zone = _zones.like(cells.zone[cell]);
    Equations * equations = _zones.equations(zone);
    if (!equations)
    {
      _rest.cells.push_back(cell);
      continue;
    }
    double *state = cells.stateOf(cell), *reported = cells.reportedOf(cell);
    const Conditions conditions{zone, cells.temperature[cell], time, dt};
    if (const double settled =
            equations->equilibrium.guess.notes(reported + _layout.firstGuess())[Guess::Settled];
        settled != 0 && _table && _counted &&
        (!_read[cell] || (settled > 0 && !equations->columns.any())) &&
        std::abs(settled) == settlingDigest(*equations, conditions, state))
    {
      ++_settled;
      continue;
    }
    const std::array<double, 2> setting{2. * zone + _read[cell], cells.temperature[cell]};
    const std::uint64_t seed = digestOf(reported + _layout.firstGuess(),
                                        _layout.guesses,
                                        digestOf(setting.data(), setting.size(), 0));
    const Key key = keyOf(state, record.state, seed);
    if (const std::size_t place = _places.place(key); place < _tasks.size())
    {
      ++_tasks[place].cells;
      _copies.emplace_back(cell, place);
      continue;
    }
    if (learns())
      noteTemperature(cells.temperature[cell]);
    _tasks.push_back({cell, state, reported, key, equations, conditions, 1, _read[cell] != 0});
  }
}

void
EquationStep::noteTemperature(double celsius)
{
  _coldest = std::min(_coldest, celsius);
  _warmest = std::max(_warmest, celsius);
}

void
EquationStep::setTemperatures(double coldest, double warmest)
{
  _coldest = coldest;
  _warmest = warmest;
  if (_table)
    _table->thermal = warmest > coldest;
}

double
EquationStep::lot(const Task & task, int draw) const
{
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t bits = (task.key.low ^ static_cast<std::uint64_t>(2 * _steps + draw) * odd) * odd;
  bits = (bits ^ bits >> 32) * odd;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

double
EquationStep::tableChance() const
{
  return 1 / std::min(20 + std::sqrt(_updates) / 3, 400.);
}

double
EquationStep::solverChance() const
{
  // Even the smallest run has one
  if (_audits == 0)
    return 2 / (_updates / _steps + 4);
  return 1 / (1000 + 3 * std::sqrt(_updates));
}

void
EquationStep::checkAnswer(Task & task)
{
  const std::vector<double> answer = _next;
  solve(task, false);
  if (task.fate != Task::Solved)
    return;
  _reported.assign(task.reported, task.reported + _layout.reported.size());
  if (task.equations->react({task.conditions.zone, task.conditions.temperature, 0, 0},
                            answer.data(),
                            _next.data(),
                            _reported.data()))
    _budget.compare(ErrorBudget::Table,
                    answer.data(),
                    _reported[StateLayout::ph],
                    task.state,
                    task.reported[StateLayout::ph],
                    1 / tableChance(),
                    task.cells);
}

void
EquationStep::ask(Task & task, const TangentTable::Demand & demand, double audit_chance)
{
  double * guess = task.reported + _layout.firstGuess();
  const double * next_guess = nullptr;
  task.search = _table->search(
      *task.equations, task.conditions, task.state, guess, demand, _next.data(), next_guess);
  if (task.search.outcome != TangentTable::Search::Served)
    return;
  if (lot(task, TableAudit) < audit_chance)
    return checkAnswer(task);
  std::swap_ranges(_next.begin(), _next.end(), task.state);
  std::copy_n(next_guess, _layout.guesses, guess);
  task.fate = Task::Served;
  settle(task, _next.data());
  _thrift.count(Thrift::Hit, task.key);
}

void
EquationStep::lookUp()
{
  using Search = TangentTable::Search;
  const TangentTable::Demand demand{_budget.trust(), _budget.largest()};
  const double chance = tableChance();
  // A cell that is read is solved, so that its reported values are its own
  _waiting.clear();
  for (std::uint32_t i = 0; i < _tasks.size(); ++i)
    if (const Task & task = _tasks[i];
        task.fate == Task::Open && !task.read && task.equations->hasTangents() &&
        (!_thrift.frugal() || task.equations->equilibrium.guess.notes(
                                  task.reported + _layout.firstGuess())[Guess::Calm] != 0))
      _waiting.push_back(i);
  const auto lastKey = [this](std::size_t n)
  {
    const Task & task = _tasks[_waiting[std::min(n, _waiting.size() - 1)]];
    return TangentTable::lastKey(*task.equations, task.reported + _layout.firstGuess());
  };
  while (!_waiting.empty())
  {
    Key coming;
    for (std::size_t n = 0; n < _waiting.size(); ++n)
    {
      _table->copies().prefetchSlot(lastKey(n + 3));
      if (const Key key = lastKey(n + 1); std::exchange(coming, key) != key)
        _table->copies().prefetchNumbers(key);
      ask(_tasks[_waiting[n]], demand, chance);
    }
    _table->fetch();
    const auto done = [this](std::uint32_t i)
    {
      Search & search = _tasks[i].search;
      if (search.outcome == Search::Waiting && _table->isVacant(search))
        search.outcome = Search::Vacant;
      return search.outcome != Search::Waiting;
    };
    _waiting.erase(std::remove_if(_waiting.begin(), _waiting.end(), done), _waiting.end());
  }
  _table->table().endReads();
}

Tangent::Recipe
EquationStep::recipe(const Key & key, const Equations & equations) const
{
  return {static_cast<double>(key.high >> 16) * 0x1p-48,
          (equations.rates.reactants > 0 ? with_kinetics : at_equilibrium) * _tolerance,
          _zones.accuracy()};
}

void
EquationStep::solve(Task & task, bool offer)
{
  Equations & equations = *task.equations;
  double *state = task.state, *reported = task.reported;
  const bool audited = _counted && (_table ? lot(task, SolverAudit)
                                           : steadyLot(_layout, state, _steps)) < solverChance();
  const bool with_columns = task.read && equations.columns.any();
  _before.assign(state, state + _layout.width());
  if (audited)
  {
    _counts.solves += 1;
    _counts.audits += 1;
    if (auto why = audit(equations, _chemistry, task.conditions, state, reported); !why.empty())
    {
      _disagreement = std::max(_disagreement, {task.conditions.zone, std::move(why)});
      task.fate = Task::Declined;
      return;
    }
  }

  const std::int64_t iterations = equations.equilibrium.iterations;
  const bool solved = offer ? _table->solveAndOffer(equations,
                                                    task.conditions,
                                                    task.search,
                                                    recipe(task.key, equations),
                                                    state,
                                                    state,
                                                    reported)
                            : equations.react(task.conditions, _before.data(), state, reported);
  task.fate = solved ? Task::Solved : Task::Declined;
  if (!solved)
  {
    const auto rate = equations.endlessRate();
    task.endless = rate.has_value();
    if (rate)
      _rest.failure = {task.cell,
                       *rate + " does not end: it seems to loop for ever.",
                       _chemistry.reproduction(task.conditions, state)};
    return;
  }
  _counts.equation_solves += _counted;
  settle(task, _before.data());
  if (learns())
  {
    _work += static_cast<double>(task.cells * (equations.equilibrium.iterations - iterations));
    _solved += static_cast<double>(task.cells);
    _thrift.count(Thrift::Solve, task.key);
    _budget.see(state, reported[StateLayout::ph]);
  }
  if (with_columns)
  {
    task.punched = !equations.columns.write(equations.equilibrium, task.conditions, reported);
    for (const std::string & heading : equations.columns.not_finite)
      _chemistry.warn(notFiniteWarning(heading));
  }
  if (task.punched)
  {
    _rest.punched.push_back(task.cell);
    Record(_layout).ask(task.conditions, _before.data(), _rest.questions);
  }
  // A whole step also holds the errors of both integrators
  if (audited && equations.rates.reactants > 0)
    if (const auto probe =
            _chemistry.probe(task.conditions, _before.data(), 0, equations.activities()))
      _budget.compare(ErrorBudget::Solver,
                      state,
                      reported[StateLayout::ph],
                      probe->next.data(),
                      probe->ph,
                      lasting_part / solverChance(),
                      task.cells);
}

void
EquationStep::fillVacancies()
{
  // Of the cells that found one key vacant, on all ranks, that with the least key of its own fills
  // it
  _waiting.clear();
  for (std::uint32_t i = 0; i < _tasks.size(); ++i)
    if (_tasks[i].search.outcome == TangentTable::Search::Vacant)
      _waiting.push_back(i);
  const auto order = [this](std::uint32_t i)
  { return std::tie(_tasks[i].search.key, _tasks[i].key); };
  std::sort(_waiting.begin(), _waiting.end(), [&](auto i, auto j) { return order(i) < order(j); });
  for (std::size_t n = 0; n < _waiting.size() && !_rest.failure; ++n)
    if (Task & task = _tasks[_waiting[n]];
        n == 0 || task.search.key != _tasks[_waiting[n - 1]].search.key)
    {
      _thrift.count(Thrift::Entry, {task.search.key.high << 12 | task.search.key.low >> 40, 0});
      solve(task, true);
    }
}

void
EquationStep::solveOpen()
{
  for (Task & task : _tasks)
    if (task.fate == Task::Open && !_rest.failure)
      solve(task, false);
}

void
EquationStep::scatter(CellStates & cells)
{
  _counts.lookups += _settled;
  _counts.hits += _settled;
  _counts.predictions += _settled;
  for (const Task & task : _tasks)
  {
    if (task.fate == Task::Declined)
      _rest.cells.push_back(task.cell);
    else if (_counted)
    {
      _counts.lookups += task.cells;
      _counts.hits += task.cells - (task.fate == Task::Solved);
      _counts.predictions += task.fate == Task::Served ? task.cells : 0;
    }
  }
  for (const auto & [cell, place] : _copies)
  {
    const Task & task = _tasks[place];
    if (task.fate == Task::Declined)
    {
      _rest.cells.push_back(cell);
      continue;
    }
    std::copy_n(cells.stateOf(task.cell), cells.width, cells.stateOf(cell));
    const std::size_t first = task.fate == Task::Served ? _layout.firstGuess() : 0;
    std::copy_n(cells.reportedOf(task.cell) + first,
                cells.reported_width - first,
                cells.reportedOf(cell) + first);
    if (task.punched)
      _rest.twins.emplace_back(cell, task.cell);
  }
}

void
EquationStep::agree()
{
  std::vector<double> sums(Sums), maxima;
  sums[Cells] = static_cast<double>(_tasks.size() + _copies.size() + _settled);
  sums[Left] = static_cast<double>(_rest.cells.size() + _rest.punched.size());
  sums[Offers] = _table ? static_cast<double>(_table->offers()) : 0;
  sums[Work] = _work;
  sums[Solved] = _solved;
  sums[Failures] = _rest.failure.has_value();
  sums[Disagreements] = _disagreement.first >= 0;
  sums[Audits] = static_cast<double>(_counts.audits);
  _budget.share(sums, maxima);
  const std::size_t of_thrift = maxima.size();
  _thrift.share(maxima);
  maxima.insert(maxima.end(), {-_coldest, _warmest});
  sumAndMaxOver(_comm, sums, maxima);

  _rest.anywhere = sums[Left] > 0;
  _rest.failed = sums[Failures] > 0;
  if (!learns())
    return;
  _budget.endStep(&sums[Sums], maxima.data(), sums[Cells]);
  _thrift.endStep(&maxima[of_thrift], _counted ? sums[Work] / std::max(sums[Solved], 1.) : 0);
  setTemperatures(-maxima[maxima.size() - 2], maxima.back());
  _audits = sums[Audits];
  _steps += 1;
  _updates += sums[Cells];
  if (_table)
    _table->publish(sums[Offers] > 0);
  if (sums[Disagreements] > 0)
  {
    const auto zone = static_cast<int>(maxOver(_comm, _disagreement.first));
    const auto witness =
        static_cast<int>(maxOver(_comm, _disagreement.first == zone ? rankOf(_comm) : -1));
    broadcast(_comm, _disagreement.second, witness);
    _zones.giveUp(zone, _disagreement.second);
  }
}

const EquationStep::Rest &
EquationStep::react(CellStates & cells, double time, double dt, const ReadCells & read)
{
  _rest.cells.clear();
  _rest.punched.clear();
  _rest.twins.clear();
  _rest.questions.clear();
  _rest.failure.reset();
  _disagreement.first = -1;
  _work = _solved = 0;
  _counted = dt > 0;

  _zones.setStrict(_budget.isStrained());
  Seconds seconds;
  {
    const Stopwatch stopwatch(seconds);
    gather(cells, time, dt, read);
    lend(cells, time, dt);
    if (_table && _counted && _budget.trust() > 0)
      lookUp();
  }
  _table_seconds += _table ? seconds.work : 0;
  fillVacancies();
  solveOpen();
  takeBack(cells);
  solveOpen(); // what a borrower has left unsolved, after a failure
  scatter(cells);
  agree();
  return _rest;
}

ReactorCounts
EquationStep::counts() const
{
  ReactorCounts counts = _counts;
  counts.evictions = _earlier_evictions + (_table ? _table->table().evictions() : 0);
  return counts;
}

ErrorEstimate
EquationStep::estimate() const
{
  const auto [error, field] = _budget.estimate();
  return {std::hypot(error, _zones.accuracy()), field};
}
} // namespace poet
