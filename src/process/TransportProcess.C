#include "process/TransportProcess.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "process/CellSpecies.h"
#include "process/DispersivityFields.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
std::vector<Solute>
solutesOf(const StateLayout & layout)
{
  std::vector<Solute> solutes(layout.components);
  for (std::size_t k = 0; k < layout.components; ++k)
  {
    const bool is_element = k >= StateLayout::first_element;
    const bool reacts =
        std::any_of(layout.variables.begin() + static_cast<std::ptrdiff_t>(layout.components),
                    layout.variables.end(),
                    [&](const auto & variable)
                    { return k < variable.content.size() && variable.content[k] != 0; });
    solutes[k].is_signed = layout.variables[k].is_signed;
    solutes[k].is_solvent = k == StateLayout::water;
    solutes[k].reacts = !is_element || reacts;
    solutes[k].noise = 1e-9;
  }
  solutes[StateLayout::hydrogen].atoms_in_water = 2;
  solutes[StateLayout::oxygen].atoms_in_water = 1;
  return solutes;
}
} // namespace

TransportProcess::TransportProcess(ProcessContext & context, const FlowProcess & flow)
  : _context(context),
    _flow(flow),
    _substeps(context.state.add({"substeps"}, Field::Role::Primary, Field::Extent::Run)),
    _species(context.settings.transport.diffusion_model == TransportSettings::Diffusion::BySpecies
                 ? std::make_unique<CellSpecies>(context)
                 : nullptr),
    _transport(context.domain,
               context.settings,
               context.openings,
               context.zone,
               solutesOf(context.layout()),
               dispersivitiesOf(context.settings),
               _species.get()),
    _plan_inputs{&flow.waterBefore(), &context.water}
{
  _cells.width = context.amounts.width();
  _cells.zone = context.zone;
  std::vector<bool> kinetic;
  for (const int zone : context.zone)
    kinetic.push_back(context.settings.zones[zone].reactants.kinetics.has_value());
  _transport.setKinetic(std::move(kinetic));
  if (auto of_cell = readDispersivities(context))
    _transport.setDispersivities(std::move(*of_cell));

  const auto of_zones = dispersivitiesOf(context.settings);
  if (context.domain.grid.dimension < 3 &&
      std::any_of(of_zones.begin(),
                  of_zones.end(),
                  [](const auto & one) { return one.vertical != one.transverse; }))
    context.notices.say("vertical",
                        "'vertical_transverse_dispersivity' acts along z. In a mesh that lies in "
                        "the plane of x and y, give 'transverse_dispersivity'.");
}

void
TransportProcess::advance(const Interval & interval)
{
  for (const auto & opening : _context.openings)
    if (interval.host_transports && !opening.carriesWater())
      throw Error(opening.path, "A loading or a fixed cell needs POET to move the solutes.");
  if (interval.host_transports)
    return;
  std::optional<Stopwatch> watch(std::in_place, _context.transport_seconds);
  const double dt = interval.dt, middle = interval.time + dt / 2;
  for (int index = 0; index < _context.openings.size(); ++index)
    if (const auto & opening = _context.openings[index]; !opening.schedule.solution.empty())
      _transport.setInflow(index,
                           _context.perLitre(_context.chemistry->solution(
                               opening.at(opening.schedule.solution, middle))));
  _transport.setAdditions(_flow.fluxes(), middle);

  const Movement movement{_flow.fluxes(),
                          dt,
                          _flow.waterBefore().values(),
                          _context.water.values(),
                          _plan_inputs.isStale() || dt != _planned_dt,
                          [&](const Substeps & substeps) { warnIfEndless(substeps, dt); }};
  _planned_dt = 0;
  std::optional<Loan> amounts(std::in_place, _context.amounts, _cells);
  const Transport::React pause = [&](double from, double to, const std::vector<bool> * only)
  {
    amounts.reset();
    watch.reset();
    interval.react(from, to, only);
    watch.emplace(_context.transport_seconds);
    amounts.emplace(_context.amounts, _cells);
  };
  _transport.advance(movement,
                     _cells,
                     _context.balance.crossings(),
                     interval.react && hasReactants() ? pause : nullptr);
  _planned_dt = dt;
  _plan_inputs.markCurrent();

  _substeps.change()[0] = static_cast<double>(_transport.substeps());
  _context.notices.say("substeps", _transport.advice());
}

bool
TransportProcess::hasReactants() const
{
  return _context.hasReactants() || _context.waters.size() > 1;
}

bool
TransportProcess::reactsWithin(double dt, bool flow_differs)
{
  if (!hasReactants())
    return false;
  const Stopwatch watch(_context.transport_seconds);
  if (flow_differs || _plan_inputs.isStale() || dt != _planned_dt)
    _planned_dt = 0;
  const auto & water = _context.water.values();
  return _transport.isLong({_flow.fluxes(), dt, water, water, _planned_dt == 0});
}

void
TransportProcess::warnIfEndless(const Substeps & substeps, double dt)
{
  // A cell's substep takes some 10 ns, and a substep of several ranks at least 10 us
  constexpr double most_substeps = 1e5, most_work_of_rank = 1e9, usual_substeps = 1e3;
  const bool is_local = _context.settings.transport.substeps == TransportSettings::Substeps::Local;
  const double count = substeps.global_work / static_cast<double>(_context.domain.grid.total_cells);
  const double work = is_local ? substeps.local_work : substeps.global_work;
  if (count <= usual_substeps ||
      (count <= most_substeps && work / sizeOf(_context.domain.comm) <= most_work_of_rank))
    return;
  _context.notices.sayNow(
      "endless step",
      "A step of " + describe(dt) + " s takes " + describe(count) +
          " advection substeps, which will take very long: water passes through a cell in about " +
          describe(dt / count) +
          " s. Check the units of Executioner/dt, the rates and the permeabilities, or shorten "
          "dt." +
          (substeps.global_work > 4 * substeps.local_work && !is_local
               ? " Few cells are that fast, so 'substeps = local' in [Transport] would help."
               : ""));
}
} // namespace poet
