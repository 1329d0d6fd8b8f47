#include "process/WaterTable.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet
{
namespace
{
enum Size
{
  Moisture,
  Pores,
  HasFresh,
  SizeCount
};

Field &
addRows(ProcessContext & context, const std::string & prefix)
{
  std::vector<std::string> columns;
  for (const auto & variable : context.layout().variables)
    columns.push_back(prefix + variable.name);
  return context.state.add(columns);
}

/// Mixes so much of another row into some columns. Equal values stay exactly as they are.
void
mix(double * row, const double * other, double share, std::size_t first, std::size_t last)
{
  for (std::size_t v = first; share > 0 && v < last; ++v)
    row[v] = share < 0.5 ? row[v] + share * (other[v] - row[v])
                         : other[v] + (1 - share) * (row[v] - other[v]);
}
} // namespace

WaterTable::WaterTable(ProcessContext & context)
  : _context(context),
    _drained(addRows(context, "drained:")),
    _fresh(addRows(context, "fresh:")),
    _sizes(context.state.add({"drained_moisture", "drained_pores", "has_fresh_rock"}))
{
  context.balance.addDrained(context.state, _drained, _sizes);
}

void
WaterTable::completeStart()
{
  auto &fresh = _fresh.change(), &sizes = _sizes.change();
  for (std::size_t cell = 0; cell < _context.state.cells(); ++cell)
    if (std::exchange(sizes[cell * SizeCount + HasFresh], 1) == 0)
      std::copy_n(_context.amounts.row(cell), _fresh.width(), &fresh[cell * _fresh.width()]);
}

std::vector<double>
WaterTable::move(const FlowField & flow, double dt, std::vector<double> water)
{
  if (_context.waters.size() > 1)
    together(_context.domain.comm, [&] { refuseDryStagnantWater(flow); });
  // Ranks make unequal numbers of changes below, so versions may differ but all grow
  for (Field * field : {&_context.amounts, &_drained, &_sizes})
    field->change();
  auto before = _context.water.values();
  for (int cell = 0; cell < static_cast<int>(before.size()); ++cell)
  {
    double & wet = before[cell];
    // From one steady period to the next the table jumps, and no flow brings the water
    const double start = _context.porosity[cell] * _context.domain.grid.cells[cell].volume *
                         flow.saturation_before[cell];
    if (std::abs(start - wet) > 1e-12 * wet)
    {
      exchange(cell, wet, start, start - wet);
      wet = start;
    }
    if (water[cell] == wet)
      continue;
    const double moist = std::clamp(
        wet + flow.moisture[cell] * dt, std::min(wet, water[cell]), std::max(wet, water[cell]));
    exchange(cell, wet, water[cell], moist - wet);
    wet = moist;
  }
  _context.water.change() = std::move(water);
  return before;
}

void
WaterTable::refuseDryStagnantWater(const FlowField & flow) const
{
  for (std::size_t w = 1; w < _context.waters.size(); ++w)
    for (std::size_t cell = 0; cell < _context.state.cells(); ++cell)
      if ((*_context.waters[w].water)[cell] > 0 && flow.saturation[cell] < 1 - 1e-6)
        throw Error(_context.settings.stagnant[w - 1].path,
                    "Stagnant water fills whole cells, but the water table lies within " +
                        describe(_context.domain.grid.cells[cell]) +
                        ". Give the domain only to zones that stay below it.");
}

void
WaterTable::exchange(int cell, double from, double to, double moisture)
{
  const std::size_t solutes = _context.layout().components, width = _drained.width();
  double * wet = &_context.amounts.change()[cell * width];
  double * drained = &_drained.change()[cell * width];
  double * sizes = &_sizes.change()[static_cast<std::size_t>(cell) * SizeCount];
  const double * fresh = _fresh.row(cell);

  // Returns how much of a gain is fresh
  const auto pass = [&](double gain, double & size, std::size_t first, std::size_t last)
  {
    if (gain < 0)
    {
      size -= gain;
      mix(drained, wet, -gain / size, first, last);
      return 0.;
    }
    const double back = std::min(gain, size);
    size -= back;
    mix(wet, drained, back / (from + back), first, last);
    mix(wet, fresh, (gain - back) / (from + gain), first, last);
    return gain - back;
  };
  bookFresh(cell,
            pass(moisture, sizes[Moisture], 0, solutes),
            pass(to - from, sizes[Pores], solutes, width));
}

void
WaterTable::bookFresh(int cell, double moisture, double pores)
{
  const auto & layout = _context.layout();
  auto & crossings = _context.balance.crossings();
  const int opening = _context.openings.size() - 1;
  const double * fresh = _fresh.row(cell);
  if (moisture > 0)
    crossings.book(opening, cell, moisture, moisture, fresh);
  if (pores == 0)
    return;
  std::vector<double> content(layout.components);
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    for (std::size_t k = 0; k < layout.variables[v].content.size(); ++k)
      content[k] += layout.variables[v].content[k] * fresh[v];
  crossings.book(opening, cell, 0, pores, content.data());
}
} // namespace poet
