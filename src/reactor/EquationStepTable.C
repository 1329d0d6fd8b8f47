// How the cells of a step ask the table, and how their misses fill it
#include "reactor/EquationStep.h"

#include <algorithm>

namespace poet
{
namespace
{
/// The relative error that an answer of the table may have, as a part of the tolerance. Errors of
/// kinetics add up, whereas the next equilibrium starts from the conserved totals again.
constexpr double with_kinetics = 0.3, at_equilibrium = 1.5;

/// In cells: how far ahead the entries of coming cells are called for
constexpr std::size_t foresight = 3;
} // namespace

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
                    1 / _table_chance,
                    task.cells);
}

void
EquationStep::takeAnswer(Task & task, const double * next_guess)
{
  simd::copy(next_guess, _layout.guesses, task.reported + _layout.firstGuess());
  settle(task, task.state, _next.data());
  simd::copy(_next.data(), _next.size(), task.state);
  _thrift.count(Thrift::Hit, task.digest);
}

bool
EquationStep::speciate(Task & task, const double * next_guess)
{
  _before = _next;
  _reported.assign(task.reported, task.reported + _layout.firstGuess());
  _reported.insert(_reported.end(), next_guess, next_guess + _layout.guesses);
  if (!task.equations->react({task.conditions.zone, task.conditions.temperature, 0, 0},
                             _before.data(),
                             _next.data(),
                             _reported.data()))
    return false;
  std::copy_n(_reported.begin(), _layout.firstGuess(), task.reported);
  _counts.equation_solves += 1;
  _budget.see(_next.data(), _reported[StateLayout::ph]);
  return true;
}

bool
EquationStep::serveAtOnce(Task & task, const CellStates & cells)
{
  const Equations & equations = *task.equations;
  const auto lastKey = [&](std::size_t cell)
  {
    return TangentTable::lastKey(
        equations, cells.reportedOf(std::min(cell, cells.size() - 1)) + _layout.firstGuess());
  };
  if (lastKey(task.cell) == Key() || !equations.hasTangents() ||
      lot(task, TableAudit) < _table_chance)
    return false;
  _table->copies().prefetchSlot(lastKey(task.cell + 2 * foresight));
  _table->copies().prefetchNumbers(lastKey(task.cell + foresight));
  ask(task);
  return task.fate == Task::Served;
}

void
EquationStep::ask(Task & task)
{
  double * guess = task.reported + _layout.firstGuess();
  const double * next_guess = nullptr;
  task.has_asked = true;
  task.search = _table->search(
      *task.equations, task.conditions, task.state, guess, demand(), _next.data(), next_guess);
  if (task.search.outcome != TangentTable::Search::Served)
    return;
  if (lot(task, TableAudit) < _table_chance)
    return checkAnswer(task);
  if (task.read && !speciate(task, next_guess))
    return;
  task.fate = task.read ? Task::Solved : Task::Served;
  takeAnswer(task, next_guess);
}

void
EquationStep::lookUp()
{
  using Search = TangentTable::Search;
  // A cell that is read needs its own equilibrium, and the table can spare it only the kinetics
  const auto gains = [](const Task & task)
  { return !task.read || (task.equations->rates.reactants > 0 && !task.equations->columns.any()); };
  _waiting.clear();
  for (std::uint32_t i = 0; i < _tasks.size(); ++i)
    if (const Task & task = _tasks[i];
        task.fate == Task::Open && gains(task) && task.equations->hasTangents() &&
        (!_thrift.frugal() || task.equations->equilibrium.guess.notes(
                                  task.reported + _layout.firstGuess())[Guess::Calm] != 0))
      _waiting.push_back(i);
  const auto lastKey = [this](std::size_t n)
  {
    const Task & task = _tasks[_waiting[std::min(n, _waiting.size() - 1)]];
    return TangentTable::lastKey(*task.equations, task.reported + _layout.firstGuess());
  };
  for (bool is_first = true; is_first || !_waiting.empty(); is_first = false)
  {
    for (std::size_t n = 0; n < _waiting.size(); ++n)
    {
      prefetchWaiting(n + 4 * foresight);
      if (Task & task = _tasks[_waiting[n]]; !is_first || !task.has_asked)
      {
        _table->copies().prefetchSlot(lastKey(n + 2 * foresight));
        _table->copies().prefetchNumbers(lastKey(n + foresight));
        ask(task);
      }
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
EquationStep::fillVacancies()
{
  // Of the cells that found one key vacant, on all ranks, that with the least key of its own fills
  // it
  _waiting.clear();
  for (std::uint32_t i = 0; i < _tasks.size(); ++i)
    if (const Task & task = _tasks[i]; task.fate == Task::Open &&
                                       task.search.outcome == TangentTable::Search::Vacant &&
                                       lot(task, Admission) < _thrift.admission(task.search.level))
      _waiting.push_back(i);
  const auto order = [this](std::uint32_t i)
  { return std::tie(_tasks[i].search.key, _tasks[i].key); };
  std::sort(_waiting.begin(), _waiting.end(), [&](auto i, auto j) { return order(i) < order(j); });
  for (std::size_t n = 0; n < _waiting.size() && !_rest.failure; ++n)
    if (Task & task = _tasks[_waiting[n]];
        n == 0 || task.search.key != _tasks[_waiting[n - 1]].search.key)
    {
      prefetchWaiting(n + 1);
      _thrift.count(Thrift::Entry, task.search.key.high << 12 | task.search.key.low >> 40);
      solve(task, true);
    }
}

} // namespace poet
