#include "transport/ImplicitCells.h"

#include "model/Error.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace poet
{
namespace
{
/// Enough for a loop in which 99.9 % of the water comes round again
constexpr int most_passes = 50000;
} // namespace

ImplicitCells::ImplicitCells(const Domain & domain,
                             std::vector<Cell> cells,
                             const std::vector<bool> & is_implicit)
  : _domain(domain)
{
  std::unordered_map<int, std::vector<std::size_t>> fed_by;
  std::vector<int> waits_for(cells.size());
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < cells.size(); ++i)
  {
    for (const auto & inflow : cells[i].inflows)
    {
      if (inflow.row >= static_cast<int>(is_implicit.size()) || !is_implicit[inflow.row])
        continue;
      if (inflow.row >= domain.grid.owned)
        _iterates = true;
      else
      {
        fed_by[inflow.row].push_back(i);
        ++waits_for[i];
      }
    }
    if (waits_for[i] == 0)
      order.push_back(i);
  }
  for (std::size_t next = 0; next < order.size(); ++next)
    for (const auto fed : fed_by[cells[order[next]].cell])
      if (--waits_for[fed] == 0)
        order.push_back(fed);
  _iterates = anyOver(domain.comm, _iterates || order.size() < cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i)
    if (waits_for[i] > 0)
      order.push_back(i);
  for (const auto i : order)
    _cells.push_back(std::move(cells[i]));
}

void
ImplicitCells::advance(const Substep & substep,
                       Halo & halo,
                       Concentrations & now,
                       Crossings & crossings)
{
  const std::size_t stride = now.stride();
  _before.resize(_cells.size() * stride);
  _next.resize(stride);
  _scale.resize(stride);
  for (std::size_t i = 0; i < _cells.size(); ++i)
    std::copy_n(now.row(_cells[i].cell), stride, &_before[i * stride]);

  for (int count = 0;; ++count)
  {
    const bool changed = pass(substep, now);
    halo.update(now.data(), now.stride());
    if (!_iterates || !anyOver(_domain.comm, changed))
      break;
    if (count == most_passes)
      throw Error("ReactiveTransport/Flow",
                  "Water runs in a closed loop through wells, streams or dry cells that hold next "
                  "to none. Check the movers, or shorten Executioner/dt.");
  }
  for (std::size_t i = 0; i < _cells.size(); ++i)
    if (_cells[i].fixed >= 0)
    {
      const double volume = solve(substep, i, now);
      Additions::hold(substep.additions.fixed[_cells[i].fixed], volume, _next.data(), crossings);
    }
}

bool
ImplicitCells::pass(const Substep & substep, Concentrations & now)
{
  bool changed = false;
  for (std::size_t i = 0; i < _cells.size(); ++i)
  {
    if (_cells[i].fixed >= 0)
      continue;
    solve(substep, i, now);
    double * row = now.row(_cells[i].cell);
    for (std::size_t k = 0; k < _next.size(); ++k)
    {
      changed = changed || std::abs(_next[k] - row[k]) > 1e-15 * _scale[k];
      row[k] = _next[k] > substep.lanes.zero_above[k] && _next[k] < negligible_concentration
                   ? 0
                   : _next[k];
    }
  }
  return changed;
}

double
ImplicitCells::solve(const Substep & substep, std::size_t place, const Concentrations & now)
{
  const Cell & own = _cells[place];
  const std::size_t stride = _next.size();
  const double * before = &_before[place * stride];
  const double after = substep.movement.water_after[own.cell];
  const double fall = substep.movement.water_before[own.cell] - after;
  const double first = after + substep.first * fall, last = after + substep.last * fall;
  const double volume = std::max(last + substep.length * own.outflow, std::min(first, last));

  for (std::size_t k = 0; k < stride; ++k)
  {
    _next[k] = own.excess * substep.lanes.concentrates[k] * before[k];
    _scale[k] = std::abs(before[k]) + 1e15 * negligible_concentration;
  }
  for (const auto & inflow : own.inflows)
    for (std::size_t k = 0; k < stride; ++k)
    {
      const double value = now.row(inflow.row)[k];
      _next[k] += inflow.rate * (value - before[k]);
      _scale[k] += std::abs(value);
    }
  for (std::size_t k = 0; k < stride; ++k)
    _next[k] = before[k] + substep.length * _next[k] / volume;
  for (const auto loading : own.loadings)
    Additions::load(substep.additions.loadings[loading], substep.length, volume, _next.data());
  for (std::size_t k = 0; k < stride; ++k)
    _scale[k] += std::abs(_next[k]);
  return volume;
}
} // namespace poet
