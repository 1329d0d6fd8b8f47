#include "simulation/Hydrology.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/phreeqc/Chemistry.h"
#include "site/CellFields.h"
#include "site/SnapshotFlow.h"

#include <algorithm>

namespace poet
{
namespace
{
/// A cell whose water fills less of it than this does not react
constexpr double driest = 1e-7;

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

Hydrology::Hydrology(Domain & domain,
                     const Settings & settings,
                     const Openings & openings,
                     const std::vector<int> & zone,
                     const Chemistry & chemistry,
                     Notices & notices)
  : _domain(domain),
    _settings(settings),
    _openings(openings),
    _chemistry(chemistry),
    _notices(notices),
    _given{readMedium(domain.comm, domain.grid, settings.zones, zone)},
    _feedback(settings.feedback, chemistry.layout()),
    _flow(settings.flow.model == FlowSettings::Model::Snapshots
              ? std::make_unique<SnapshotFlow>(domain, settings, openings)
              : makeFlow(domain, settings, openings)),
    _transport(domain, settings, openings, zone, solutesOf(chemistry.layout()))
{
  if (!settings.flow.save.empty())
    record.emplace(domain, settings, openings);
}

void
Hydrology::checkFlow(double time)
{
  RunState state;
  state.porosity = _given.medium.porosity;
  solveFlow(state, time, 0, {});
  if (_settings.flow.model == FlowSettings::Model::Darcy)
    _notices.say("skew", skewWarning(_domain, _given.medium));
}

void
Hydrology::setPorosity(const std::vector<double> & porosity, const RunState * state)
{
  checkCellValues(_domain,
                  "porosity",
                  porosity.size(),
                  [&](int cell) -> std::string
                  {
                    const double value = porosity[cell];
                    if (!(value >= 0 && value <= 1))
                      return describe(value) + "; it must lie between 0 and 1";
                    if (state && value == 0 && state->porosity[cell] > 0)
                      return "0; a cell that was active at the start must keep some";
                    return "";
                  });
  // A cell that is inactive stays so
  auto masked = porosity;
  const auto & before = state ? state->porosity : _given.medium.porosity;
  for (std::size_t cell = 0; cell < masked.size(); ++cell)
    if (before[cell] == 0)
      masked[cell] = 0;
  _may_differ = anyOver(_domain.comm, masked != _given.medium.porosity) || _may_differ;
  _given.medium.porosity = std::move(masked);
  _given.porosity_replaced = true;
}

void
Hydrology::setPermeability(const std::vector<Point> & permeability)
{
  checkCellValues(_domain,
                  "permeability",
                  permeability.size(),
                  [&](int cell) -> std::string
                  {
                    for (const double value : permeability[cell])
                      if (!(value >= 0 && std::isfinite(value)))
                        return describe(value) + "; it must be finite and at least 0";
                    return "";
                  });
  _may_differ = anyOver(_domain.comm, permeability != _given.medium.permeability) || _may_differ;
  _given.medium.permeability = permeability;
  _given.permeability_replaced = true;
}

void
Hydrology::fill(RunState & state, double time)
{
  _openings.checkStart(time);
  _flow->checkStart(time);
  _may_differ = true;
  solveFlow(state, time, 0, {});
  state.water = waterFor(state.porosity);
  markReacting(state);
}

void
Hydrology::anchor(RunState & state) const
{
  state.first_minerals.clear();
  for (int cell = 0; _feedback.isOn() && cell < _domain.grid.owned; ++cell)
    state.first_minerals.push_back(
        _feedback.minerals(state.cells.stateOf(cell),
                           state.water[cell] / _domain.grid.cells[cell].volume) +
        (state.porosity[cell] - _given.medium.porosity[cell]));
}

void
Hydrology::move(RunState & state, double time, double dt, Crossings & crossings)
{
  std::optional<Stopwatch> watch(std::in_place, flow_seconds);
  const auto & grid = _domain.grid;
  _may_differ = _may_differ || _feedback.isOn();
  std::vector<double> growth;
  if (_may_differ)
  {
    auto porosity = porosityFor(state);
    if (anyOver(_domain.comm, porosity != state.porosity))
      for (int cell = 0; cell < grid.owned; ++cell)
        growth.push_back((porosity[cell] * grid.cells[cell].volume -
                          state.porosity[cell] * grid.cells[cell].volume) /
                         dt);
    state.porosity = std::move(porosity);
  }
  const bool changed = solveFlow(state, time, dt, growth) || _may_differ;
  if (record)
    record->note(time, _flow->field(), changed);
  watch.emplace(transport_seconds);

  for (int index = 0; index < _openings.size(); ++index)
    if (const auto & opening = _openings[index]; !opening.schedule.solution.empty())
      _transport.setInflow(
          index, _chemistry.solution(opening.at(opening.schedule.solution, time + dt / 2)));
  auto water = changed ? waterFor(state.porosity) : std::vector<double>();
  _transport.advance(
      {_flow->field(), dt, state.water, changed ? water : state.water, changed || dt != _last_dt},
      state.cells,
      crossings);
  _last_dt = dt;
  _may_differ = changed && anyOver(_domain.comm, water != state.water);
  if (_may_differ)
    changeWater(state, std::move(water));

  state.summary.substeps = _transport.substeps();
  _notices.say("substeps", _transport.advice());
}

void
Hydrology::stand(RunState & state, Ledger & ledger)
{
  if (!_may_differ && !_feedback.isOn())
    return;
  const auto porosity = porosityFor(state);
  auto water = state.water;
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    if (porosity[cell] != state.porosity[cell])
    {
      water[cell] *= porosity[cell] / state.porosity[cell];
      for (std::size_t k = 0; k < _chemistry.layout().components; ++k)
        ledger.bookHost(k, (water[cell] - state.water[cell]) * state.cells.stateOf(cell)[k]);
    }
  state.porosity = porosity;
  changeWater(state, std::move(water));
  _may_differ = true;
}

double
Hydrology::nextStop(double time) const
{
  return std::min(_openings.nextChange(time), _flow->nextChange(time));
}

Point
Hydrology::permeability(const RunState & state, int cell) const
{
  const Point & given = _given.medium.permeability[cell];
  if (!_feedback.isOn())
    return given;
  return _feedback.permeabilityFactor(_given.medium.porosity[cell], state.porosity[cell]) * given;
}

std::vector<double>
Hydrology::porosityFor(const RunState & state) const
{
  auto porosity = _given.medium.porosity;
  for (int cell = 0; _feedback.isOn() && cell < _domain.grid.owned; ++cell)
  {
    const double minerals = _feedback.minerals(state.cells.stateOf(cell),
                                               state.water[cell] / _domain.grid.cells[cell].volume);
    const double next = _feedback.porosity(porosity[cell], minerals - state.first_minerals[cell]);
    // The rounding of the minerals' amounts is no change
    const double now = state.porosity[cell];
    porosity[cell] = std::abs(next - now) > 1e-12 * now + 1e-15 * minerals ? next : now;
  }
  return porosity;
}

bool
Hydrology::solveFlow(RunState & state, double time, double dt, const std::vector<double> & growth)
{
  if (_may_differ)
  {
    _medium.porosity = state.porosity;
    _medium.permeability.resize(_domain.grid.owned);
    for (int cell = 0; cell < _domain.grid.owned; ++cell)
      _medium.permeability[cell] = permeability(state, cell);
  }
  _unchecked = _flow->update({time, dt, _medium, growth, _may_differ}) || _unchecked;
  const bool changed = _unchecked;
  if (changed)
    checkInflow(_domain, _openings, _flow->field(), time);
  _unchecked = false;
  if (changed || _may_differ)
    state.pressure = _flow->field().pressure;
  return changed;
}

std::vector<double>
Hydrology::waterFor(const std::vector<double> & porosity) const
{
  const auto & saturation = _flow->field().saturation;
  std::vector<double> water(porosity.size());
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    water[cell] = porosity[cell] * _domain.grid.cells[cell].volume *
                  (saturation.empty() ? 1 : saturation[cell]);
  return water;
}

void
Hydrology::changeWater(RunState & state, std::vector<double> water) const
{
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    if (water[cell] != state.water[cell])
      scaleReactants(
          _chemistry.layout(), state.water[cell] / water[cell], state.cells.stateOf(cell));
  state.water = std::move(water);
  markReacting(state);
}

void
Hydrology::markReacting(RunState & state) const
{
  state.cells.reacts.resize(state.water.size());
  for (std::size_t cell = 0; cell < state.water.size(); ++cell)
    state.cells.reacts[cell] = state.water[cell] >= driest * _domain.grid.cells[cell].volume;
}

void
scaleReactants(const StateLayout & layout, double factor, double * state)
{
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    state[v] *= factor;
}
} // namespace poet
