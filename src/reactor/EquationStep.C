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
/// Of the square of a difference between two integrators, the part that counts: later steps undo
/// most of what a fast reaction got wrong
constexpr double lasting_part = 0.25;

/// An entry of so many numbers answers in about the time that it takes to merge or lend a cell
constexpr std::size_t small_entry = 800;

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
  return _settling.digest(
      state, conditions.temperature, equations.rates.reactants > 0, _zones.digest(conditions.zone));
}

void
EquationStep::settle(const Task & task, const double * before, const double * after) const
{
  const Equations & equations = *task.equations;
  if (_table && _counted && equations.hasTangents() && _settling.isInert(before, after))
    equations.equilibrium.guess.notes(task.reported + _layout.firstGuess())[Guess::Settled] =
        settlingDigest(equations, task.conditions, after) * (task.fate == Task::Solved ? 1 : -1);
}

void
EquationStep::gather(CellStates & cells, double time, double dt, const ReadCells & read)
{
  _read.assign(cells.size(), read.all);
  for (const std::size_t cell : read.some)
    _read[cell] = true;
  _tasks.clear();
  _tasks.reserve(cells.size()); // which costs no memory until it is used
  _copies.clear();
  _places.clear();
  _settled = _served_at_once = 0;

  // A cell that has not settled is touched, so a block that nothing has touched holds none
  const bool same_digests = _settling.prepare(_budget.largest(), dt);
  const bool is_logged = cells.state_changes && cells.reported_changes;
  const auto since = _gathered;
  _gathered = {};
  if (is_logged && _counted)
    _gathered = {cells.state_changes->bookmark(), cells.reported_changes->bookmark()};
  const auto rests = [&](std::size_t first)
  {
    return is_logged && same_digests && !cells.state_changes->changed(first, since.first) &&
           !cells.reported_changes->changed(first, since.second);
  };

  constexpr std::size_t block = ChangeLog::block;
  for (std::size_t first = 0; first < cells.size(); first += block)
  {
    const std::size_t end = std::min(first + block, cells.size());
    if (rests(first) && std::find(&_read[first], _read.data() + end, true) == _read.data() + end)
    {
      _settled += std::count_if(
          &cells.reacts[first], cells.reacts.data() + end, [](auto is) { return is; });
      continue;
    }
    const bool looks_ahead = end + block <= cells.size() && !rests(end);
    for (std::size_t cell = first; cell < end; ++cell)
    {
      if (looks_ahead)
        prefetchRows(cells.stateOf(cell + block), cells.reportedOf(cell + block));
      if (!cells.reacts[cell])
        continue;
      const Conditions conditions{_zones.like(cells.zone[cell]), cells.temperature[cell], time, dt};
      if (hasSettled(cells, cell, conditions))
      {
        ++_settled;
        continue;
      }
      for (ChangeLog * changes : {cells.state_changes, cells.reported_changes})
        if (changes)
          changes->touch(cell);
      take(cells, cell, conditions);
    }
  }
}

bool
EquationStep::hasSettled(const CellStates & cells,
                         std::size_t cell,
                         const Conditions & conditions) const
{
  const Equations * equations = _zones.equations(conditions.zone);
  if (!equations || !_table || !_counted)
    return false;
  const double settled = equations->equilibrium.guess.notes(cells.reportedOf(cell) +
                                                            _layout.firstGuess())[Guess::Settled];
  return settled != 0 && (!_read[cell] || (settled > 0 && !equations->columns.any())) &&
         std::abs(settled) == settlingDigest(*equations, conditions, cells.stateOf(cell));
}

void
EquationStep::take(CellStates & cells, std::size_t cell, const Conditions & conditions)
{
  Equations * equations = _zones.equations(conditions.zone);
  if (!equations)
    return _rest.cells.push_back(cell);
  if (learns())
    noteTemperature(conditions.temperature);
  double *state = cells.stateOf(cell), *reported = cells.reportedOf(cell);
  Task task{cell, state, reported, equations, conditions, digestOf(conditions, state)};
  task.read = _read[cell];
  if (_serves_at_once && !task.read && serveAtOnce(task, cells))
  {
    ++_served_at_once;
    return;
  }
  task.key = keyOf(
      state,
      _layout.width(),
      poet::digestOf(reported + _layout.firstGuess(), _layout.guesses, task.digest + task.read));
  if (const std::size_t place = _places.place(task.key); place < _tasks.size())
  {
    ++_tasks[place].cells;
    _copies.emplace_back(cell, place);
  }
  else
    _tasks.push_back(task);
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

std::uint64_t
EquationStep::digestOf(const Conditions & conditions, const double * state) const
{
  RunningDigest digest(conditions.zone);
  digest.add(conditions.temperature);
  for (std::size_t v = 0; v < _layout.width(); ++v)
    digest.add(state[v]);
  return digest.bits();
}

double
EquationStep::lot(const Task & task, Draw draw) const
{
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t bits =
      (task.digest ^ (Draws * static_cast<std::int64_t>(_steps) + draw) * odd) * odd;
  bits = (bits ^ bits >> 32) * odd;
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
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
  settle(task, _before.data(), state);
  if (learns())
  {
    _work += static_cast<double>(task.cells * (equations.equilibrium.iterations - iterations));
    _solved += static_cast<double>(task.cells);
    _thrift.count(Thrift::Solve, task.digest);
    _budget.see(state, reported[StateLayout::ph]);
  }
  if (on_solved && !offer)
    on_solved(state, equations.equilibrium);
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
EquationStep::solveOpen()
{
  _waiting.clear();
  for (std::uint32_t i = 0; i < _tasks.size(); ++i)
    if (_tasks[i].fate == Task::Open)
      _waiting.push_back(i);
  for (std::size_t n = 0; n < _waiting.size() && !_rest.failure; ++n)
  {
    prefetchWaiting(n + 1);
    solve(_tasks[_waiting[n]], false);
  }
}

void
EquationStep::scatter(CellStates & cells)
{
  for (auto * count : {&_counts.lookups, &_counts.hits, &_counts.predictions})
    *count += _settled + _served_at_once;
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
  sums[Cells] = static_cast<double>(_tasks.size() + _copies.size() + _settled + _served_at_once);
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
    _gathered = {};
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

  const bool asks = _table && _counted && !read.are_smooth && _budget.trust() > 0;
  _serves_at_once = asks && _table->numbers() <= small_entry;
  _table_chance = 1 / std::min(20 + std::sqrt(_updates) / 3, 400.);
  _zones.setStrict(_budget.isStrained());
  Seconds seconds;
  {
    const Stopwatch stopwatch(seconds);
    gather(cells, time, dt, read);
    lend(cells, time, dt);
    if (asks)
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
