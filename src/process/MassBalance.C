#include "process/MassBalance.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace poet
{
namespace
{
using Names = std::vector<std::string>;

/// An element's columns in the totals
enum Total
{
  Initial,
  CameIn,
  WentOut,
  TotalCount
};

Names
elementNames(const StateLayout & layout)
{
  Names names;
  for (std::size_t k = StateLayout::first_element; k < layout.components; ++k)
    names.push_back(layout.variables[k].name);
  return names;
}

Names
passageNames(const Openings & openings)
{
  // A well may bear a boundary's name, but each needs columns of its own
  std::set<std::string> taken{"other"};
  Names names;
  for (const auto & opening : openings)
  {
    auto name = opening.name;
    while (!taken.insert(name).second)
      name += "_2";
    names.push_back(name);
  }
  names.push_back("other");
  return names;
}

Field &
addForElements(State & state, const Names & elements, const Names & prefixes)
{
  Names columns;
  for (const auto & element : elements)
    for (const auto & prefix : prefixes)
      columns.push_back(prefix + element);
  return state.add(columns, Field::Role::Primary, Field::Extent::Run);
}

Field &
addForPassages(State & state, const Names & passages, const Names & elements)
{
  Names columns;
  for (std::size_t p = 0; p < passages.size(); ++p)
  {
    const std::string prefix = "passage:" + std::to_string(p) + ":" + passages[p] + ":";
    columns.push_back(prefix + "water");
    for (const auto & element : elements)
      columns.push_back(prefix + element);
  }
  return state.add(columns, Field::Role::Primary, Field::Extent::Run);
}
} // namespace

MassBalance::MassBalance(State & state,
                         const StateLayout & layout,
                         const Openings & openings,
                         const Field & amounts,
                         const Field & water,
                         const Budgets::Zones & zones)
  : _layout(layout),
    _stores{{amounts, water, 0, 0}},
    _elements(elementNames(layout)),
    _passages(passageNames(openings)),
    _totals(addForElements(state, _elements, {"initial:", "came_in:", "went_out:"})),
    _entered(addForPassages(state, _passages, _elements)),
    _stored(addForElements(state, _elements, {"stored:"})),
    _initial_water(state.add({"initial_water"}, Field::Role::Primary, Field::Extent::Run)),
    _stored_water(state.add({"stored_water"}, Field::Role::Primary, Field::Extent::Run)),
    _crossings(openings.size(), layout.components),
    _budgets(state, openings, _passages, _elements, zones, _crossings),
    _cells_of_zones(_budgets.zones()),
    _by_host(layout.components, 0)
{
  for (int cell = 0; !_crossings.zone.empty() && cell < static_cast<int>(state.cells()); ++cell)
    if (const int zone = _crossings.zone[cell]; zone >= 0)
      _cells_of_zones[zone].push_back(cell);
  _stored.checkpointed = _stored_water.checkpointed = false;
}

void
MassBalance::adapt(SavedState & saved) const
{
  saved.values.emplace(_initial_water.columns[0], 0);
  _budgets.adapt(saved, _entered);
}

void
MassBalance::addDrained(State & state, const Field & rows, const Field & sizes)
{
  _stores.push_back({rows, sizes, 0, 1});
  Names amounts{"water"};
  amounts.insert(amounts.end(), _elements.begin(), _elements.end());
  _drained = &addForElements(state, amounts, {"stored_drained:"});
  _drained->checkpointed = false;
}

void
MassBalance::clear()
{
  _crossings.clear();
  std::fill(_by_host.begin(), _by_host.end(), 0);
}

void
MassBalance::addStored(const Store & store, int zone, double * amounts) const
{
  // In blocks, so that rounding does not grow with the grid
  const std::size_t block = 256, width = store.rows.width(), solutes = _layout.components;
  const std::size_t cells =
      zone < 0 ? store.rows.values().size() / width : _cells_of_zones[zone].size();
  const auto cellAt = [&](std::size_t i) { return zone < 0 ? i : _cells_of_zones[zone][i]; };
  std::vector<double> total(width + 1, 0), &parts = store.parts[zone + 1];
  parts.resize((cells + block - 1) / block * (width + 1));
  double * part = parts.data();
  for (std::size_t first = 0; first < cells; first += block, part += width + 1)
  {
    const std::size_t end = std::min(first + block, cells);
    bool has_changed = false;
    for (std::size_t i = first; i < end && !has_changed; i += zone < 0 ? ChangeLog::block : 1)
      has_changed = store.rows.changes().changed(cellAt(i), store.summed);
    if (has_changed)
      std::fill_n(part, width + 1, 0.);
    for (std::size_t i = first; has_changed && i < end; ++i)
    {
      const double *values = store.rows.row(cellAt(i)), *sizes = store.sizes.row(cellAt(i));
      const double water = sizes[store.of_solutes], pores = sizes[store.of_rest];
      for (std::size_t v = 0; v < solutes; ++v)
        part[v] += water * values[v];
      for (std::size_t v = solutes; v < width; ++v)
        part[v] += pores * values[v];
      part[width] += water;
    }
    for (std::size_t v = 0; v <= width; ++v)
      total[v] += part[v];
  }

  *amounts++ += store.counts_water ? total[width] : 0;
  for (std::size_t k = StateLayout::first_element; k < solutes; ++k)
  {
    double stored = 0;
    for (std::size_t v = 0; v < width; ++v)
      if (const auto & content = _layout.variables[v].content; k < content.size())
        stored += content[k] * total[v];
    *amounts++ += litres_per_m3 * stored;
  }
}

void
MassBalance::contribute(std::vector<double> & sums) const
{
  const std::size_t stride = 1 + _elements.size();
  std::vector<double> stored(stride), drained(stride), in_zones(_budgets.zones() * stride);
  for (const auto & store : _stores)
  {
    store.parts.resize(1 + _budgets.zones());
    if (std::exchange(store.version_of_sizes, store.sizes.version()) != store.sizes.version())
      store.summed = 0;
    addStored(store, -1, (store.of_rest == store.of_solutes ? stored : drained).data());
    for (std::size_t zone = 0; zone < _budgets.zones(); ++zone)
      addStored(store, static_cast<int>(zone), &in_zones[zone * stride]);
    store.summed = store.rows.changes().bookmark();
  }

  sums.push_back(stored[0] + drained[0]);
  for (const auto & entry : _crossings.entries)
    sums.push_back(entry.water);
  for (std::size_t k = StateLayout::first_element, a = 1; k < _layout.components; ++k, ++a)
  {
    sums.insert(sums.end(), {stored[a] + drained[a], _by_host[k]});
    for (const auto & entry : _crossings.entries)
      sums.insert(sums.end(), {entry.in[k], entry.out[k]});
  }
  if (_drained)
    sums.insert(sums.end(), drained.begin(), drained.end());
  _budgets.contribute(_crossings, in_zones, sums);
}

void
MassBalance::settle(const double * sums, bool is_start)
{
  auto &totals = _totals.change(), &entered = _entered.change(), &stored = _stored.change();
  const std::size_t stride = 1 + _elements.size();
  double water = _stored_water.change()[0] = *sums++;
  for (std::size_t p = 0; p < _passages.size(); ++p)
    water -= entered[p * stride] += *sums++;
  if (is_start || _initial_water[0] == 0)
    _initial_water.change()[0] = water;
  for (std::size_t e = 0; e < _elements.size(); ++e)
  {
    double * total = &totals[e * TotalCount];
    stored[e] = *sums++;
    if (is_start)
      total[Initial] = stored[e];
    const double by_host = litres_per_m3 * *sums++;
    total[by_host > 0 ? CameIn : WentOut] += std::abs(by_host);
    entered[(_passages.size() - 1) * stride + 1 + e] += by_host;
    _budgets.bookHost(e, by_host);
    for (std::size_t p = 0; p < _passages.size(); ++p)
    {
      const double in = litres_per_m3 * *sums++, out = litres_per_m3 * *sums++;
      total[CameIn] += in;
      total[WentOut] += out;
      entered[p * stride + 1 + e] += in - out;
    }
  }
  if (_drained)
  {
    _drained->change().assign(sums, sums + stride);
    sums += stride;
  }
  _budgets.settle(sums, is_start);
  clear();
}

void
MassBalance::report(Summary & summary) const
{
  summary.elements.resize(_elements.size());
  for (std::size_t e = 0; e < _elements.size(); ++e)
  {
    const double * total = &_totals.values()[e * TotalCount];
    const double had = total[Initial] + total[CameIn];
    const double error = had > 0 ? std::abs(_stored[e] - had + total[WentOut]) / had : 0;
    summary.elements[e] = {
        _elements[e], _stored[e], total[Initial], total[CameIn], total[WentOut], error};
  }
  summary.passages.resize(_passages.size());
  const double * entered = _entered.values().data();
  double had = _initial_water[0], left = 0;
  for (std::size_t p = 0; p < _passages.size(); ++p, entered += 1 + _elements.size())
  {
    auto & passage = summary.passages[p];
    passage.name = _passages[p];
    passage.water = entered[0];
    passage.moles.assign(entered + 1, entered + 1 + _elements.size());
    (passage.water > 0 ? had : left) += std::abs(passage.water);
  }
  summary.water_error = had > 0 ? std::abs(_stored_water[0] - had + left) / had : 0;

  _budgets.report(summary.budgets);
  auto & whole = summary.budgets.front();
  whole.initial = {_initial_water[0]};
  whole.stored = {_stored_water[0]};
  for (const auto & element : summary.elements)
  {
    whole.initial.push_back(element.initial);
    whole.stored.push_back(element.stored);
  }
  if (_drained)
    summary.drained = _drained->values();
}
} // namespace poet
