#include "reactor/EquationStep.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/Audit.h"

#include <algorithm>

namespace poet
{
namespace
{
/// The relative error that an answer of the table may have, as a part of the tolerance
constexpr double table_part = 0.3;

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
    _next(_layout.width())
{
  if (settings.mode != CacheSettings::Mode::Tolerance)
    return;
  std::size_t numbers = 0;
  for (int zone = 0; zone < static_cast<int>(zones.size()); ++zone)
    if (zones.like(zone) == zone && zones.equations(zone))
      numbers = std::max(
          numbers, Tangent::mostNumbers(*zones.equations(zone), TangentTable::tailLength(_layout)));
  _table = std::make_shared<TangentTable>(comm, settings, share, _layout, numbers);
}

void
EquationStep::gather(const CellStates & cells, double time, double dt, const ReadCells & read)
{
  _read.assign(cells.size(), read.all);
  for (const std::size_t cell : read.some)
    _read[cell] = true;
  _tasks.clear();
  _copies.clear();
  _places.reset(cells.size());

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
    const double * state = cells.stateOf(cell);
    const std::array<double, 2> setting{2. * zone + _read[cell], cells.temperature[cell]};
    const std::uint64_t seed = digestOf(cells.reportedOf(cell) + _layout.firstGuess(),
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
    _tasks.push_back(
        {cell, key, equations, {zone, cells.temperature[cell], time, dt}, 1, _read[cell] != 0});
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
EquationStep::checkAnswer(CellStates & cells, Task & task)
{
  const std::vector<double> answer = _next;
  solve(cells, task, false);
  if (task.fate != Task::Solved)
    return;
  const double * reported = cells.reportedOf(task.cell);
  _reported.assign(reported, reported + cells.reported_width);
  if (task.equations->react({task.conditions.zone, task.conditions.temperature, 0, 0},
                            answer.data(),
                            _next.data(),
                            _reported.data()))
    _budget.compare(ErrorBudget::Table,
                    answer.data(),
                    _reported[StateLayout::ph],
                    cells.stateOf(task.cell),
                    reported[StateLayout::ph],
                    1 / tableChance(),
                    task.cells);
}

void
EquationStep::lookUp(CellStates & cells)
{
  using Search = TangentTable::Search;
  const TangentTable::Demand demand{_budget.trust(), _budget.largest()};
  const double chance = tableChance();
  // A cell that is read is solved, so that its reported values are its own
  _waiting.clear();
  for (std::uint32_t i = 0; i < _tasks.size(); ++i)
    if (const Task & task = _tasks[i];
        !task.read && task.equations->hasTangents() &&
        (!_thrift.frugal() ||
         task.equations->equilibrium.guess.notes(cells.reportedOf(task.cell) +
                                                 _layout.firstGuess())[Guess::Calm] != 0))
      _waiting.push_back(i);
  while (!_waiting.empty())
  {
    for (const std::uint32_t i : _waiting)
    {
      Task & task = _tasks[i];
      double *state = cells.stateOf(task.cell),
             *guess = cells.reportedOf(task.cell) + _layout.firstGuess();
      const double * next_guess = nullptr;
      task.search = _table->search(
          *task.equations, task.conditions, state, guess, demand, _next.data(), next_guess);
      if (task.search.outcome != Search::Served)
        continue;
      if (lot(task, TableAudit) < chance)
      {
        checkAnswer(cells, task);
        continue;
      }
      std::copy(_next.begin(), _next.end(), state);
      std::copy_n(next_guess, _layout.guesses, guess);
      task.fate = Task::Served;
      _thrift.count(Thrift::Hit, task.key);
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
}

Tangent::Recipe
EquationStep::recipe(const Key & key) const
{
  return {
      static_cast<double>(key.high >> 16) * 0x1p-48, table_part * _tolerance, _zones.accuracy()};
}

void
EquationStep::solve(CellStates & cells, Task & task, bool offer)
{
  Equations & equations = *task.equations;
  double *state = cells.stateOf(task.cell), *reported = cells.reportedOf(task.cell);
  const bool audited = _counted && lot(task, SolverAudit) < solverChance();
  const bool with_columns = task.read && equations.columns.any();
  if (audited || with_columns)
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
  const bool solved =
      offer ? _table->solveAndOffer(
                  equations, task.conditions, task.search, recipe(task.key), state, state, reported)
            : equations.react(
                  task.conditions, with_columns ? _before.data() : state, state, reported);
  task.fate = solved ? Task::Solved : Task::Declined;
  if (!solved)
  {
    if (const auto rate = equations.endlessRate())
      _rest.failure = {task.cell,
                       *rate + " does not end: it seems to loop for ever.",
                       _chemistry.reproduction(task.conditions, state)};
    return;
  }
  _counts.equation_solves += _counted;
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
EquationStep::solveOpen(CellStates & cells)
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
      solve(cells, task, true);
    }
  for (Task & task : _tasks)
    if (task.fate == Task::Open && !_rest.failure)
      solve(cells, task, false);
}

void
EquationStep::scatter(CellStates & cells)
{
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
  sums[Cells] = static_cast<double>(_tasks.size() + _copies.size());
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
  if (sums[Offers] > 0)
    _table->publish();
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
  const double began = MPI_Wtime();
  gather(cells, time, dt, read);
  if (_table && _counted && _budget.trust() > 0)
    lookUp(cells);
  _table_seconds += _table ? MPI_Wtime() - began : 0;
  solveOpen(cells);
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
