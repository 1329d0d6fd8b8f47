#include "process/IsothermalProcess.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "process/HeatProcess.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poet
{
namespace
{
constexpr double harmless = 1 + 1e-9; ///< K

constexpr const char * choices =
    "To transport heat, add this to [ReactiveTransport], with the values of your rock:\n"
    "  [Heat]\n"
    "    model = transport\n"
    "    solid_heat_capacity = 2.2e6 # J/(m^3 K)\n"
    "    thermal_conductivity = 2.5 # W/(m K)\n"
    "  []\n"
    "To let each cell keep its temperature, add:\n"
    "  [Heat]\n"
    "    model = isothermal\n"
    "  []";

void
refuseUnused(const Settings & settings, const Openings & openings)
{
  const auto refuse = [](bool is_given, const std::string & path)
  {
    if (is_given)
      throw Error(path, "This needs 'model = transport' in [Heat].");
  };
  const auto refuseAll = [&](const ThermalProperties & properties, const std::string & path)
  {
    refuse(properties.solid_heat_capacity.has_value(), path + "/solid_heat_capacity");
    refuse(properties.conductivity.has_value(), path + "/thermal_conductivity");
    refuse(properties.dispersivities.has_value(), path + "/thermal_dispersivities");
  };
  refuseAll(settings.heat.thermal, settings.heat.path);
  for (const auto & zone : settings.zones)
  {
    refuseAll(zone.thermal, zone.path);
    refuse(!zone.solid_heat_capacity_field.empty(), zone.path + "/solid_heat_capacity_field");
    refuse(!zone.thermal_conductivity_field.empty(), zone.path + "/thermal_conductivity_field");
    refuse(!zone.thermal_dispersivity_fields.empty(), zone.path + "/thermal_dispersivity_fields");
  }
  for (const auto & opening : openings)
    refuse(!opening.schedule.temperature.empty(), opening.path + "/temperature");
  for (const auto & boundary : settings.boundaries)
    refuse(boundary.fixed_temperature.value_or(false), boundary.path + "/fixed_temperature");
}

/// The least and the greatest temperature of these cells on all ranks; empty if none is active
std::vector<double>
rangeOf(const ProcessContext & context, const std::vector<int> & cells)
{
  std::vector<double> none, maxima(2, -HUGE_VAL);
  for (const int cell : cells)
    if (context.water[cell] > 0)
      maxima = {std::max(maxima[0], -context.temperature[cell]),
                std::max(maxima[1], context.temperature[cell])};
  sumAndMaxOver(context.domain.comm, none, maxima);
  return std::isfinite(maxima[0]) ? std::vector{-maxima[0], maxima[1]} : none;
}

/// The owned cells that an opening touches
std::vector<int>
cellsOf(const Grid & grid, const Opening & opening)
{
  std::vector<int> cells;
  for (const int face : opening.faces)
    cells.push_back(grid.faces[face].cell);
  for (const auto & reach : opening.cells)
    cells.push_back(reach.cell);
  return cells;
}
} // namespace

IsothermalProcess::IsothermalProcess(ProcessContext & context, const FlowProcess & flow)
  : _context(context),
    _flow(flow),
    _checks(context.settings.heat.model == HeatSettings::Model::None &&
            !context.options.sets_temperature),
    _temperature{&context.temperature}
{
  // With 'isothermal' they may stay, so that one assignment on the command line turns heat off
  if (context.settings.heat.model == HeatSettings::Model::None)
    refuseUnused(context.settings, context.openings);
}

void
IsothermalProcess::adapt(SavedState & saved, bool starts_new_run)
{
  const auto found = saved.cells.find(HeatProcess::name);
  if (found == saved.cells.end())
    return;
  if (!starts_new_run)
    throw Error("The checkpoint is from a run in which heat moves. To go on without that, begin a "
                "new run with Checkpoints/start_from.");
  _context.given_temperature.change() = found->second;
  _context.given_temperature.checkpointed = true;
}

void
IsothermalProcess::advance(const Interval & interval)
{
  if (!interval.host_transports)
    check(interval.time + interval.dt / 2);
}

void
IsothermalProcess::findSuspects()
{
  std::vector<int> all(_context.state.cells());
  std::iota(all.begin(), all.end(), 0);
  const auto range = rangeOf(_context, all);
  const auto differs = [&](int solution)
  {
    const double celsius = _context.chemistry->solutionTemperatures().at(solution);
    return std::max(celsius - range[0], range[1] - celsius) > harmless;
  };
  _suspects.clear();
  for (int index = 0; !range.empty() && index < _context.openings.size(); ++index)
  {
    const Opening & opening = _context.openings[index];
    const auto & solutions = opening.schedule.solution;
    if ((opening.type != Opening::Type::Loading &&
         std::any_of(solutions.begin(), solutions.end(), differs)) ||
        (!opening.reinjects.empty() && range[1] - range[0] > harmless))
      _suspects.push_back(index);
  }
  _temperature.markCurrent();
}

std::vector<int>
IsothermalProcess::receivers(int opening) const
{
  // Less is the solver's rounding
  const double least = 1e-10;
  const auto & flow = _flow.fluxes();
  std::vector<int> cells;
  for (const int face : _context.openings[opening].faces)
  {
    const int cell = _context.domain.grid.faces[face].cell;
    double through = 0;
    for (const auto & link : _context.domain.links.of(cell))
      through += std::abs(flow.face_flux[link.face]);
    if (-flow.face_flux[face] > least * through + 1e-22 * _context.water[cell])
      cells.push_back(cell);
  }
  for (const auto * sources : {&flow.sources, &flow.additions})
    for (const auto & source : *sources)
      if (source.opening == opening && source.rate > 0)
        cells.push_back(source.cell);
  return cells;
}

std::vector<double>
IsothermalProcess::pumpedTemperatures(const Opening & well) const
{
  std::vector<int> cells;
  for (const int pump : well.reinjects)
    for (const auto & reach : _context.openings[pump].cells)
      cells.push_back(reach.cell);
  return well.reinjects.empty() ? std::vector<double>() : rangeOf(_context, cells);
}

void
IsothermalProcess::check(double time)
{
  if (!_checks)
    return;
  if (_temperature.isStale())
    findSuspects();
  const auto model = _context.settings.flow.model;
  for (const int index : _suspects)
  {
    const Opening & opening = _context.openings[index];
    const auto & schedule = opening.schedule;
    const auto & rates = schedule.rate.empty() ? schedule.flux : schedule.rate;
    const auto pumped = pumpedTemperatures(opening);
    const auto touched = cellsOf(_context.domain.grid, opening), entered = receivers(index);
    const bool holds =
        opening.fixed || (opening.type == Opening::Type::Fixed && !opening.is_in_file);
    const auto checkPeriod = [&](std::size_t period)
    {
      const auto of = [period](const auto & list) { return list[list.size() > 1 ? period : 0]; };
      const bool is_driven = model == FlowSettings::Model::Darcy && !rates.empty() && of(rates) > 0;
      if (!holds && !is_driven && period != opening.period(time) &&
          model != FlowSettings::Model::Uniform)
        return;
      const auto & cells = holds || is_driven ? touched : entered;
      for (const double celsius : pumped)
        compare(opening, celsius, cells);
      if (!schedule.solution.empty())
        compare(
            opening, _context.chemistry->solutionTemperatures().at(of(schedule.solution)), cells);
    };
    together(_context.domain.comm,
             [&]
             {
               const std::size_t first = schedule.repeat_every ? 0 : opening.period(time);
               for (std::size_t p = first; p < std::max<std::size_t>(schedule.times.size(), 1); ++p)
                 checkPeriod(p);
             });
  }
}

void
IsothermalProcess::compare(const Opening & opening,
                           double celsius,
                           const std::vector<int> & cells) const
{
  for (const int cell : cells)
    if (const double own = _context.temperature[cell];
        _context.water[cell] > 0 && std::abs(celsius - own) > harmless)
      throw Error(opening.path + (opening.reinjects.empty() ? "/solution" : "/reinjects"),
                  "The water of " + opening.title() + " has a temperature of " + describe(celsius) +
                      " C and enters zone '" + _context.settings.zones[_context.zone[cell]].name +
                      "' at " + describe(own) + " C, but the input says nothing of heat.\n" +
                      choices);
}
} // namespace poet
