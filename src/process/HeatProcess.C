#include "process/HeatProcess.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "process/DispersivityFields.h"
#include "site/FieldReader.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
enum Energy : std::size_t
{
  HeatInitial,
  Stored,
  HeatCameIn,
  HeatWentOut,
  /// The sum of the magnitudes of what each cell held at the start, for heat may be negative
  Magnitude,
  FirstPassage
};

std::vector<std::string>
totalNames(int openings)
{
  std::vector<std::string> names{
      "heat:initial", "heat:stored", "heat:came_in", "heat:went_out", "heat:magnitude"};
  for (int passage = 0; passage <= openings; ++passage)
    names.push_back("heat:passage:" + std::to_string(passage));
  return names;
}

Solute
asSolute()
{
  Solute temperature;
  temperature.is_signed = temperature.is_solvent = temperature.is_temperature = true;
  return temperature;
}

/// A table's J/(kg K) is a thousand times too little, and would pass for rock that holds no heat
bool
isForVolume(double capacity)
{
  constexpr double least = 1e4;
  return capacity == 0 || (capacity >= least && std::isfinite(capacity));
}

void
checkUnit(const ThermalProperties & properties, const std::string & path)
{
  if (const double value = properties.solid_heat_capacity.value_or(0); !isForVolume(value))
    throw Error(path + "/solid_heat_capacity",
                "It is " + describe(value) +
                    ", but must be for a cubic metre of grains, in J/(m^3 K): about 2e6 for rock. "
                    "Multiply a value in J/(kg K) by the density of the grains.");
}

/// J/(m3 K) of the grains in each owned cell
std::vector<double>
readSolidCapacities(const ProcessContext & context)
{
  const auto & heat = context.settings.heat;
  const auto & zones = context.settings.zones;
  checkUnit(heat.thermal, heat.path);
  std::vector<double> of_cell;
  of_cell.reserve(context.zone.size());
  for (const int zone : context.zone)
    of_cell.push_back(zones[zone].thermal.solid_heat_capacity.value_or(
        heat.thermal.solid_heat_capacity.value_or(0)));

  const FieldKind kind{
      "heat capacity", "in J/(m^3 K), about 2e6 for rock", {"-", "j/m3/k", "j/m3k"}};
  FieldReader reader(context.domain, context.zone);
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    const auto & zone = zones[z];
    checkUnit(zone.thermal, zone.path);
    if (const auto & name = zone.solid_heat_capacity_field; !name.empty())
      reader.take({z, zone.field_file, name, zone.path + "/solid_heat_capacity_field", kind},
                  [&](int cell, double value)
                  { return isForVolume(of_cell[cell] = context.porosity[cell] > 0 ? value : 0); });
  }
  return of_cell;
}
} // namespace

HeatProcess::HeatProcess(ProcessContext & context, const FlowProcess & flow)
  : _context(context),
    _flow(flow),
    _openings(context.openings.forHeat()),
    _solid(readSolidCapacities(context)),
    _immobile(context.state.add({"heat:immobile_capacity"})),
    _totals(
        context.state.add(totalNames(_openings.size()), Field::Role::Primary, Field::Extent::Run)),
    _transport(context.domain,
               context.settings,
               _openings,
               context.zone,
               {asSolute()},
               thermalCoefficientsOf(context.settings)),
    _plan_inputs{&flow.waterBefore(), &context.water, &_immobile}
{
  const auto & settings = context.settings;
  if (context.options.sets_temperature)
    throw Error(settings.heat.path + "/model",
                "MOOSE sets the temperature in [Multiphysics], so POET cannot transport heat. "
                "Remove one of the two.");
  if (auto of_cell = readThermalCoefficients(context))
    _transport.setDispersivities(std::move(*of_cell));
  _immobile.inherited = false;
  _cells.width = 1;
  _cells.zone = context.zone;
  context.state.show({name, "degC", &context.temperature});
}

void
HeatProcess::start(double)
{
  _context.temperature.change() = _context.given_temperature.values();
}

void
HeatProcess::completeStart()
{
  const auto & heat = _context.settings.heat;
  auto & immobile = _immobile.change();
  for (std::size_t cell = 0; cell < immobile.size(); ++cell)
  {
    double stagnant = 0;
    for (std::size_t w = 1; w < _context.waters.size(); ++w)
      stagnant += _context.waters[w].litres * (*_context.waters[w].water)[cell];
    const double volume = _context.domain.grid.cells[cell].volume;
    const double grains = std::max((1 - _context.porosity[cell]) * volume - stagnant, 0.);
    immobile[cell] = stagnant + grains * _solid[cell] / heat.water_heat_capacity;
  }

  const auto capacity = capacities(_context.water);
  book(Crossings(_openings.size(), 1), capacity);
  double magnitude = 0;
  for (std::size_t cell = 0; cell < capacity.size(); ++cell)
    magnitude += capacity[cell] * std::abs(_context.temperature[cell]);
  auto & totals = _totals.change();
  totals[HeatInitial] = totals[Stored];
  totals[Magnitude] = heat.water_heat_capacity * sumOver(_context.domain.comm, magnitude);
}

std::vector<double>
HeatProcess::capacities(const Field & water) const
{
  auto capacity = water.values();
  for (std::size_t cell = 0; cell < capacity.size(); ++cell)
    if (capacity[cell] > 0)
      capacity[cell] += _immobile[cell];
  return capacity;
}

void
HeatProcess::advance(const Interval & interval)
{
  if (interval.host_transports)
    throw Error(_context.settings.heat.path + "/model",
                "Heat moves with POET's solutes, but the host transports them.");
  const Stopwatch watch(_context.transport_seconds);
  const double dt = interval.dt, middle = interval.time + dt / 2;
  for (int index = 0; index < _openings.size(); ++index)
    if (const auto & opening = _openings[index]; !opening.schedule.temperature.empty())
      _transport.setInflow(index, {opening.at(opening.schedule.temperature, middle)});
    else if (!opening.schedule.solution.empty())
      _transport.setInflow(index,
                           {_context.chemistry->solutionTemperatures().at(
                               opening.at(opening.schedule.solution, middle))});
  _transport.setAdditions(_flow.fluxes(), middle);

  const bool differs = _plan_inputs.isStale() || dt != _planned_dt;
  if (differs)
  {
    _before = capacities(_flow.waterBefore());
    _after = capacities(_context.water);
  }
  _planned_dt = 0;
  Crossings crossings(_openings.size(), 1);
  if (_context.settings.flow.water_table && differs)
  {
    // The moisture above a water table has its cell's temperature
    double now = 0;
    for (std::size_t cell = 0; cell < _before.size(); ++cell)
      now += _before[cell] * _context.temperature[cell];
    const double gain = sumOver(_context.domain.comm, now) -
                        _totals[Stored] / _context.settings.heat.water_heat_capacity;
    crossings.entries[_openings.size() - 1].in[0] += rankOf(_context.domain.comm) == 0 ? gain : 0;
  }
  {
    const Loan temperature(_context.temperature, _cells);
    _transport.advance({_flow.fluxes(), dt, _before, _after, differs}, _cells, crossings);
  }
  _planned_dt = dt;
  _plan_inputs.markCurrent();
  book(crossings, _after);
}

void
HeatProcess::book(const Crossings & crossings, const std::vector<double> & capacity)
{
  long double stored = 0; // so that rounding does not grow with the grid
  for (std::size_t cell = 0; cell < capacity.size(); ++cell)
    stored += capacity[cell] * _context.temperature[cell];
  std::vector<double> sums{static_cast<double>(stored)}, none;
  for (const auto & entry : crossings.entries)
    sums.insert(sums.end(), {entry.in[0], entry.out[0]});
  sumAndMaxOver(_context.domain.comm, sums, none);
  for (double & sum : sums)
    sum *= _context.settings.heat.water_heat_capacity;

  auto & totals = _totals.change();
  totals[Stored] = sums[0];
  for (std::size_t p = 0; p < crossings.entries.size(); ++p)
  {
    const double in = sums[1 + 2 * p], out = sums[2 + 2 * p];
    totals[HeatCameIn] += std::max(in, 0.) - std::min(out, 0.);
    totals[HeatWentOut] += std::max(out, 0.) - std::min(in, 0.);
    totals[FirstPassage + p] += in - out;
  }
}

void
HeatProcess::report(Summary & summary) const
{
  const double lost =
      _totals[HeatInitial] + _totals[HeatCameIn] - _totals[HeatWentOut] - _totals[Stored];
  const double scale = _totals[Magnitude] + std::max(_totals[HeatCameIn], _totals[HeatWentOut]);
  summary.heat = {"heat",
                  _totals[Stored],
                  _totals[HeatInitial],
                  _totals[HeatCameIn],
                  _totals[HeatWentOut],
                  scale > 0 ? std::abs(lost) / scale : 0};
  for (std::size_t p = 0; p + FirstPassage < _totals.width(); ++p)
    summary.passages[p].heat = _totals[FirstPassage + p];
}
} // namespace poet
