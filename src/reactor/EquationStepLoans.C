// Tasks that a busy rank lends to others for one step
#include "reactor/EquationStep.h"

#include "parallel/Collective.h"

#include <algorithm>
#include <cstring>

namespace poet
{
namespace
{
/// A row is these numbers, the cell's state and its reported values
enum Head : std::size_t
{
  Zone,
  Temperature,
  Equals,
  Read,
  Fate,
  KeyBits, ///< two numbers
  HeadLength = KeyBits + 2
};

/// In iterations of Newton's method, as Thrift counts: to merge a cell, and a pair of messages
constexpr double merging = 0.1, least_loan = 60;
/// Neighbours share entries, so they are lent together
constexpr std::uint32_t run_length = 4;
} // namespace

double
EquationStep::expectedCost(const Task & task) const
{
  const double * notes =
      task.equations->equilibrium.guess.notes(task.reported + _layout.firstGuess());
  return _thrift.expectedCost(!task.read && !task.has_asked && notes[Guess::LastEntry] != 0);
}

void
EquationStep::lend(const CellStates & cells, double time, double dt)
{
  if (sizeOf(_comm) == 1)
    return;
  double load = merging * static_cast<double>(_copies.size());
  for (const Task & task : _tasks)
    load += expectedCost(task);
  _loans.plan(load, least_loan);

  _lent.clear();
  // A loan is a sample of all tasks, so that it is as hard as the rest, whatever the costs turn out
  for (auto & loan : _loans.lent)
  {
    const double share = loan.load / load;
    load -= loan.load;
    double owed = 0;
    bool lends = false;
    for (std::uint32_t next = 0; next < _tasks.size(); ++next)
    {
      Task & task = _tasks[next];
      if (task.fate == Task::Lent)
        continue;
      const double cost = expectedCost(task);
      owed += share * cost;
      lends = next % run_length == 0 ? owed > 0 : lends;
      // The question for a column that only PHREEQC computes has to be this rank's
      if (!lends || (task.read && task.equations->columns.any()))
        continue;
      owed -= cost;
      loan.rows.insert(loan.rows.end(),
                       {static_cast<double>(task.conditions.zone),
                        task.conditions.temperature,
                        static_cast<double>(task.cells),
                        static_cast<double>(task.read),
                        0,
                        0,
                        0});
      std::memcpy(&loan.rows[loan.rows.size() - 2], &task.key, sizeof task.key);
      loan.rows.insert(loan.rows.end(), task.state, task.state + cells.width);
      loan.rows.insert(loan.rows.end(), task.reported, task.reported + cells.reported_width);
      task.fate = Task::Lent;
      _lent.push_back(next);
    }
  }
  _loans.lend();

  for (auto & loan : _loans.borrowed)
    for (std::size_t at = 0; at < loan.rows.size();
         at += HeadLength + cells.width + cells.reported_width)
    {
      double * row = &loan.rows[at];
      const int zone = static_cast<int>(row[Zone]);
      Task & task = _tasks.emplace_back();
      task.state = row + HeadLength;
      task.reported = task.state + cells.width;
      std::memcpy(static_cast<void *>(&task.key), row + KeyBits, sizeof task.key);
      task.equations = _zones.equations(zone);
      task.conditions = {zone, row[Temperature], time, dt};
      task.digest = digestOf(task.conditions, task.state);
      task.cells = static_cast<long>(row[Equals]);
      task.read = row[Read] != 0;
    }
}

void
EquationStep::takeBack(const CellStates & cells)
{
  const std::size_t width = HeadLength + cells.width + cells.reported_width;
  for (; _tasks.size() > _places.keys().size(); _tasks.pop_back())
  {
    // The lender tries a task again that has ended the run here, and names its own cell
    const Task & task = _tasks.back();
    (task.state - HeadLength)[Fate] = task.endless ? Task::Open : task.fate;
    if (task.endless)
      _rest.failure.reset();
  }
  _loans.giveBack();

  auto lent = _lent.begin();
  for (const auto & loan : _loans.lent)
    for (std::size_t at = 0; at < loan.rows.size(); at += width)
    {
      const double * row = &loan.rows[at];
      Task & task = _tasks[*lent++];
      task.fate = static_cast<Task::Fate>(row[Fate]);
      std::copy_n(row + HeadLength, cells.width, task.state);
      std::copy_n(row + HeadLength + cells.width, cells.reported_width, task.reported);
    }
}
} // namespace poet
