// A simulation's construction and start, and what a host sets in it

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "simulation/SimulationParts.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
std::unique_ptr<Chemistry>
readChemistry(MPI_Comm comm, const Settings & settings)
{
  std::unique_ptr<Chemistry> chemistry;
  together(comm, [&] { chemistry = std::make_unique<Chemistry>(settings.reactor()); });
  return chemistry;
}

void
checkMedium(const Settings & settings, const Simulation::Options & options)
{
  const auto & flow = settings.flow;
  const bool is_darcy = flow.model == FlowSettings::Model::Darcy;
  if (!is_darcy && flow.gravity != Point{})
    throw Error(flow.path + "/gravity", "Gravity needs 'model = darcy'.");
  if (flow.model != FlowSettings::Model::Snapshots && !flow.file.empty())
    throw Error(flow.path + "/file", "A file of flow snapshots needs 'model = snapshots'.");
  for (const auto & zone : settings.zones)
    if (is_darcy && zone.active && !zone.permeability && zone.permeability_field.empty() &&
        !options.sets_permeability)
      throw Error(zone.path,
                  "Darcy flow needs a 'permeability', in m^2, in zone '" + zone.name + "'.");
}

/// No fault, for one assignment on the command line may turn the flow or the cache off
void
warnOfIgnored(const Settings & settings, Notices & notices)
{
  const auto & flow = settings.flow;
  if (flow.darcy_velocity != Point{} && flow.model != FlowSettings::Model::Uniform)
    notices.say("velocity", "'darcy_velocity' is not used without 'model = uniform' in [Flow].");
  if (settings.cache.mode == CacheSettings::Mode::Off && !settings.cache.save.empty())
    notices.say("save", "With 'mode = off' in [Cache], there is no cache to save.");
}
} // namespace

Simulation::Implementation::Implementation(MPI_Comm comm,
                                           Settings chosen,
                                           const Grid & grid,
                                           Options host_options)
  : settings(std::move(chosen)),
    options(std::move(host_options)),
    domain(comm, grid),
    zone(findZones(comm, grid, settings.zones)),
    openings(domain, settings),
    chemistry(readChemistry(comm, settings)),
    notices(comm),
    hydrology(domain, settings, openings, zone, *chemistry, notices),
    ledger(chemistry->layout(), openings)
{
  checkMedium(settings, options);
  warnOfIgnored(settings, notices);
  if (!options.sets_permeability)
    hydrology.checkFlow(0);
  reactor.emplace(comm, settings.reactor(), *chemistry, options.cache_home);
  nameFields();
  ledger.open(state.summary);
  state.summary.database = chemistry->database();
}

Simulation::Simulation(MPI_Comm comm,
                       const Settings & settings,
                       const Grid & grid,
                       const Options & options)
  : _implementation(std::make_unique<Implementation>(comm, settings, grid, options))
{
}

Simulation::~Simulation() = default;

void
Simulation::initialise(double start_time)
{
  auto & self = *_implementation;
  auto & state = self.state;
  self.clearState(start_time);
  if (self.options.sets_permeability)
    self.hydrology.checkFlow(start_time);
  self.hydrology.fill(state, start_time);
  for (int cell = 0; cell < grid().owned; ++cell)
  {
    if (state.water[cell] == 0)
      continue;
    const auto & initial = self.chemistry->initialState(self.zone[cell]);
    std::copy(initial.begin(), initial.end(), state.cells.stateOf(cell));
    const auto & zone = self.settings.zones[self.zone[cell]];
    if (zone.amounts == ZoneSettings::Amounts::PerLitreOfRock)
      scaleReactants(layout(),
                     grid().cells[cell].volume / (state.water[cell] * zone.reactantFactor()),
                     state.cells.stateOf(cell));
  }
  self.equilibrate();
  self.hydrology.anchor(state);
  self.openBooks();
}

void
Simulation::Implementation::clearState(double time)
{
  const auto & layout = chemistry->layout();
  state = {};
  state.summary.database = chemistry->database();
  state.summary.time = time;
  ledger.open(state.summary);
  ledger.clear();
  state.porosity = hydrology.given().medium.porosity;
  hydrology.forget();
  can_roll_back = false;

  auto & cells = state.cells;
  cells.width = layout.width();
  cells.reported_width = layout.reported.size();
  cells.zone = zone;
  cells.state.resize(cells.size() * cells.width);
  cells.reported.resize(cells.size() * cells.reported_width);
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    cells.temperature.push_back(temperature ? (*temperature)[cell]
                                            : chemistry->temperature(zone[cell]));
}

void
Simulation::Implementation::equilibrate()
{
  if (const auto outcome = reactor->equilibrate(state.cells); !outcome.solved)
    fail(outcome, 0);
}

void
Simulation::Implementation::openBooks()
{
  const auto & water = state.water;
  if (!anyOver(domain.comm,
               std::any_of(water.begin(), water.end(), [](double w) { return w > 0; })))
    throw Error("ReactiveTransport/Zones", "All cells are inactive.");
  summarise(true);
  has_begun = true;
}

void
Simulation::setPorosity(const std::vector<double> & porosity)
{
  auto & self = *_implementation;
  self.hydrology.setPorosity(porosity, self.has_begun ? &self.state : nullptr);
}

void
Simulation::setPermeability(const std::vector<Point> & permeability)
{
  _implementation->hydrology.setPermeability(permeability);
}

void
Simulation::setTemperature(const std::vector<double> & temperature)
{
  auto & self = *_implementation;
  checkCellValues(self.domain,
                  "temperature",
                  temperature.size(),
                  [&](int cell) -> std::string
                  {
                    const double value = temperature[cell];
                    if (value > -273.15 && std::isfinite(value))
                      return "";
                    return describe(value) + "; it must be finite and in degrees Celsius";
                  });
  self.temperature = temperature;
  self.state.cells.temperature = temperature;
}

void
Simulation::setComponent(std::size_t component, const std::vector<double> & concentration)
{
  auto & self = *_implementation;
  const bool is_signed = layout().variables.at(component).is_signed;
  double added = 0;
  for (int cell = 0; cell < grid().owned; ++cell)
  {
    if (self.state.water[cell] == 0)
      continue;
    double & value = self.state.cells.stateOf(cell)[component];
    const double next = is_signed ? concentration.at(cell) : std::max(concentration.at(cell), 0.);
    added += self.state.water[cell] * (next - value);
    value = next;
  }
  self.ledger.bookHost(component, added);
}
} // namespace poet
