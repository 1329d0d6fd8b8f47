#include "process/FlowProcess.h"

#include "flow/Walls.h"
#include "model/Error.h"
#include "parallel/Reduce.h"
#include "site/SnapshotFlow.h"

#include <algorithm>

namespace poet
{
namespace
{
void
checkSettings(const Settings & settings, const RunOptions & options)
{
  const auto & flow = settings.flow;
  const bool is_darcy = flow.model == FlowSettings::Model::Darcy;
  if (!is_darcy && flow.gravity != Point{})
    throw Error(flow.path + "/gravity", "Gravity needs 'model = darcy'.");
  if (flow.model != FlowSettings::Model::Snapshots && !flow.file.empty())
    throw Error(flow.path + "/file", "A file of flow snapshots needs 'model = snapshots'.");
  for (const auto & zone : settings.zones)
    if (is_darcy && zone.active && (zone.porosity > 0 || !zone.porosity_field.empty()) &&
        !zone.permeability && zone.permeability_field.empty() && !options.sets_permeability)
      throw Error(zone.path,
                  "Darcy flow needs a 'permeability', in m^2, in zone '" + zone.name + "'.");
}

std::unique_ptr<Flow>
flowOf(ProcessContext & context)
{
  const auto & flow = context.settings.flow;
  if (flow.model == FlowSettings::Model::Snapshots)
    return std::make_unique<SnapshotFlow>(context.domain, context.settings, context.openings);
  if (flow.model != FlowSettings::Model::Moose)
    return makeFlow(context.domain, context.settings, context.openings);
  if (!context.options.sets_velocity)
    throw Error(flow.path + "/model",
                "This needs the MOOSE build, and 'darcy_velocity' in [Multiphysics].");
  if (!flow.save.empty())
    throw Error(flow.path + "/save", "MOOSE's flow cannot be saved as snapshots.");
  if (const auto & coupling = context.settings.coupling; coupling.tolerance)
    throw Error(coupling.path + "/tolerance",
                "Trial steps need the flow of the coming step, which MOOSE has not solved yet.");
  const auto warn = [&context](const std::string & text) { context.notices.say("sources", text); };
  return std::make_unique<VelocityFlow>(
      context.domain, flow, context.openings, context.water.values(), warn);
}

/// Whether the permeability is worth showing
bool
usesPermeability(const Settings & settings, const RunOptions & options)
{
  const auto gives = [](const ZoneSettings & zone)
  { return !zone.active || zone.permeability || !zone.permeability_field.empty(); };
  return settings.flow.model == FlowSettings::Model::Darcy ||
         (settings.flow.model == FlowSettings::Model::Moose &&
          (options.sets_permeability ||
           std::all_of(settings.zones.begin(), settings.zones.end(), gives)));
}
} // namespace

FlowProcess::FlowProcess(ProcessContext & context, const MediumProcess & medium)
  : _context(context),
    _medium_process(medium),
    _flow(flowOf(context)),
    _water_before(context.state.add({"water_before"}, Field::Role::Derived)),
    _medium_inputs{&context.porosity, &medium.permeability(), &medium.growth()}
{
  const auto & settings = context.settings.flow;
  State & state = context.state;
  if (_flow->hasSaturation())
  {
    _saturation = &state.add({"saturation"}, Field::Role::Derived);
    state.show({"saturation", "1", _saturation});
  }
  if (settings.water_table)
    _water_table.emplace(context);
  if (_flow->hasPressure())
  {
    _pressure = &state.add({"pressure"});
    _pressure->inherited = false;
    state.show({"pressure", "Pa", _pressure});
  }
  if (medium.followsMinerals() && usesPermeability(context.settings, context.options))
    state.show({"permeability", "m^2", &medium.permeability()});
  if (!settings.save.empty())
    _record.emplace(
        context.domain, context.settings, context.openings, state, context.options.file_base);

  checkSettings(context.settings, context.options);
  // No error, because one assignment on the command line may turn the flow off
  if (settings.darcy_velocity != Point{} && settings.model != FlowSettings::Model::Uniform)
    context.notices.say("velocity",
                        "'darcy_velocity' is not used without 'model = uniform' in [Flow].");
  checkWalls(context.domain, context.openings, context.porosity.values());
  if (!context.options.sets_permeability)
    solve(0, 0);
}

void
FlowProcess::advance(const Interval & interval)
{
  if (interval.host_transports)
    return;
  const Stopwatch watch(_context.flow_seconds);
  foresee(interval.time, interval.dt);
  if (_settled)
    return;

  if (_pressure)
    _pressure->change() = fluxes().pressure;
  if (_record)
    _record->note(interval.time, fluxes());
  _water_before.change() = _context.water.values();
  auto water = waterNow();
  const bool differs = anyOver(_context.domain.comm, water != _context.water.values());
  if (_water_table)
    _water_before.change() = _water_table->move(fluxes(), interval.dt, std::move(water));
  else if (differs)
    _context.changeWater(std::move(water));
  derive();
  _settled = !differs;
}

bool
FlowProcess::foresee(double time, double dt)
{
  const bool changed = solve(time, dt);
  _settled = _settled && !changed;
  return changed;
}

bool
FlowProcess::solve(double time, double dt)
{
  const bool medium_differs = _medium_inputs.isStale();
  if (medium_differs)
  {
    _medium.porosity = _context.porosity.values();
    _medium.permeability.resize(_medium.porosity.size());
    for (std::size_t cell = 0; cell < _medium.porosity.size(); ++cell)
      std::copy_n(_medium_process.permeability().row(cell), 3, _medium.permeability[cell].begin());
    _growth = _medium_process.growth().values();
    if (!anyOver(_context.domain.comm,
                 std::any_of(_growth.begin(), _growth.end(), [](double g) { return g != 0; })))
      _growth.clear();
  }
  _unchecked = _flow->update({time, dt, _medium, _growth, medium_differs}) || _unchecked;
  const bool changed = _unchecked;
  if (changed)
    checkInflow(_context.domain, _context.openings, fluxes(), time);
  _unchecked = false;
  _medium_inputs.markCurrent();
  return changed || medium_differs;
}

std::vector<double>
FlowProcess::waterNow() const
{
  const auto & saturation = fluxes().saturation;
  std::vector<double> water(_context.state.cells());
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    water[cell] = _context.porosity[cell] * _context.domain.grid.cells[cell].volume *
                  (saturation.empty() ? 1 : saturation[cell]);
  return water;
}

double
FlowProcess::nextStop(double time) const
{
  return std::min(_context.openings.nextChange(time), _flow->nextChange(time));
}

void
FlowProcess::derive()
{
  _settled = false;
  if (!_saturation)
    return;
  auto & saturation = _saturation->change();
  for (std::size_t cell = 0; cell < saturation.size(); ++cell)
  {
    const double pores = _context.porosity[cell] * _context.domain.grid.cells[cell].volume;
    saturation[cell] = pores > 0 ? _context.water[cell] / pores : 0;
  }
}

void
FlowProcess::start(double time)
{
  _context.openings.checkStart(time);
  _flow->checkStart(time);
  solve(time, 0);
  if (_pressure)
    _pressure->change() = fluxes().pressure;
  _context.water.change() = waterNow();
}

void
FlowProcess::completeStart()
{
  if (_water_table)
    _water_table->completeStart();
}

void
FlowProcess::adapt(SavedState & saved, bool starts_new_run)
{
  _context.balance.adapt(saved);
  if (_record && !starts_new_run)
    _record->check(saved);
}

void
FlowProcess::finish()
{
  if (_record)
    _record->finish();
}
} // namespace poet
