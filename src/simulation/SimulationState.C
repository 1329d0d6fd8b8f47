// A simulation's state, out of and into a checkpoint. The names here are part of that format.

#include "model/Error.h"
#include "model/Geometry.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "simulation/SimulationParts.h"

#include <algorithm>
#include <string_view>

namespace poet
{
namespace
{
const char * const state_prefix = "state:";
const char * const reported_prefix = "reported:";
const char * const warning_prefix = "warning:";
const std::array<const char *, 3> permeability_names = {
    "given:permeability_x", "given:permeability_y", "given:permeability_z"};

std::vector<double>
column(const std::vector<double> & rows, std::size_t width, std::size_t index)
{
  std::vector<double> values(rows.size() / width);
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = rows[row * width + index];
  return values;
}

void
setColumn(std::vector<double> & rows,
          std::size_t width,
          std::size_t index,
          const std::vector<double> & values)
{
  for (std::size_t row = 0; row < values.size(); ++row)
    rows[row * width + index] = values[row];
}

template <typename Value>
const Value &
need(const std::map<std::string, Value> & stored, std::string_view name)
{
  const std::string key(name);
  const auto found = stored.find(key);
  if (found == stored.end())
    throw Error("The checkpoint has no '" + key + "', which this run needs. Its input differs.");
  return found->second;
}

/// Calls visit(name, number) for each of the run's numbers that cannot be worked out again
template <typename State, typename Visit>
void
forEachValue(State & state, const Visit & visit)
{
  auto & summary = state.summary;
  visit("time", summary.time);
  visit("dt", summary.dt);
  visit("step", summary.step);
  visit("substeps", summary.substeps);
  visit("coupling_step", state.coupling_step);
  visit("next_trial", state.next_trial);
  for (auto & element : summary.elements)
  {
    visit("initial:" + element.name, element.initial);
    visit("came_in:" + element.name, element.came_in);
    visit("went_out:" + element.name, element.went_out);
  }
  for (std::size_t p = 0; p < summary.passages.size(); ++p)
  {
    auto & passage = summary.passages[p];
    const std::string prefix = "passage:" + std::to_string(p) + ":" + passage.name + ":";
    visit(prefix + "water", passage.water);
    for (std::size_t e = 0; e < summary.elements.size(); ++e)
      visit(prefix + summary.elements[e].name, passage.moles[e]);
  }
}

/// Takes the amounts and the reported values. Returns whether the latter are all up to date.
bool
takeChemistry(const SimulationState & stored, const StateLayout & layout, CellStates & cells)
{
  for (const auto & entry : stored.cells)
    if (entry.first.rfind(state_prefix, 0) == 0 &&
        std::none_of(layout.variables.begin(),
                     layout.variables.end(),
                     [&](const auto & variable)
                     { return state_prefix + variable.name == entry.first; }))
      throw Error("The checkpoint holds '" + entry.first + "', which this run's chemistry lacks.");
  for (std::size_t v = 0; v < cells.width; ++v)
    setColumn(
        cells.state, cells.width, v, need(stored.cells, state_prefix + layout.variables[v].name));

  // Each is stored as "reported:PLACE:NAME", and its place may have been another
  std::map<std::string, std::map<int, const std::vector<double> *>> by_name;
  for (const auto & [key, values] : stored.cells)
    if (key.rfind(reported_prefix, 0) == 0)
    {
      const auto rest = key.substr(std::string_view(reported_prefix).size());
      by_name[rest.substr(rest.find(':') + 1)][std::atoi(rest.c_str())] = &values;
    }
  bool has_all = true;
  for (std::size_t r = 0; r < cells.reported_width; ++r)
    if (auto & found = by_name[layout.reported[r].name]; !found.empty())
      setColumn(cells.reported, cells.reported_width, r, *found.extract(found.begin()).mapped());
    else if (!layout.reported[r].isHint())
      has_all = false;

  // The hints of another chemistry mean something else
  const bool is_other =
      !has_all || std::any_of(by_name.begin(),
                              by_name.end(),
                              [](const auto & entry) { return !entry.second.empty(); });
  for (std::size_t r = 0; is_other && r < cells.reported_width; ++r)
    if (layout.reported[r].isHint())
      setColumn(cells.reported, cells.reported_width, r, std::vector<double>(cells.size(), 0));
  const auto flag = stored.values.find("all_reported");
  return has_all && (flag == stored.values.end() || flag->second != 0);
}

void
checkCells(const Domain & domain, const SimulationState & stored, const std::vector<double> & given)
{
  together(domain.comm,
           [&]
           {
             for (const auto & [name, values] : stored.cells)
               if (values.size() != given.size())
                 throw Error("The checkpoint's '" + name + "' is of another number of cells.");
           });
  const auto & porosity = need(stored.cells, "porosity");
  checkCellValues(domain,
                  "porosity",
                  porosity.size(),
                  [&](int cell)
                  {
                    return (porosity[cell] == 0) == (given[cell] == 0)
                               ? ""
                               : "0 in only one of this run and the checkpoint; the same cells "
                                 "must be inactive in both";
                  });
}
} // namespace

SimulationState
Simulation::store() const
{
  const auto & self = *_implementation;
  const auto & state = self.state;
  const auto & cells = state.cells;
  SimulationState stored;
  for (std::size_t v = 0; v < cells.width; ++v)
    stored.cells[state_prefix + layout().variables[v].name] = column(cells.state, cells.width, v);
  for (std::size_t r = 0; r < cells.reported_width; ++r)
    stored.cells[reported_prefix + std::to_string(r) + ":" + layout().reported[r].name] =
        column(cells.reported, cells.reported_width, r);
  stored.cells["porosity"] = state.porosity;
  stored.cells["water"] = state.water;
  if (self.hydrology.flow().hasPressure())
    stored.cells["pressure"] = state.pressure;

  const auto & given = self.hydrology.given();
  if (self.hydrology.feedback().isOn())
  {
    stored.cells["first_minerals"] = state.first_minerals;
    auto & factors = stored.cells["permeability_factor"];
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
      factors.push_back(self.hydrology.feedback().permeabilityFactor(given.medium.porosity[cell],
                                                                     state.porosity[cell]));
  }
  if (self.temperature)
    stored.cells["given:temperature"] = *self.temperature;
  if (given.porosity_replaced)
    stored.cells["given:porosity"] = given.medium.porosity;
  for (std::size_t axis = 0; given.permeability_replaced && axis < 3; ++axis)
  {
    auto & values = stored.cells[permeability_names[axis]];
    for (const Point & permeability : given.medium.permeability)
      values.push_back(permeability[axis]);
  }

  forEachValue(state,
               [&](const std::string & name, auto value)
               { stored.values[name] = static_cast<double>(value); });
  stored.values["all_reported"] = state.all_reported;
  stored.values["seconds:wait_outside_reactor"] =
      sumOver(comm(),
              self.hydrology.flow_seconds.wait + self.hydrology.transport_seconds.wait +
                  self.summary_seconds.wait) /
      sizeOf(comm());
  for (const auto & [phase, seconds] : state.summary.seconds)
    stored.values["seconds:" + phase] = seconds.mean;
  for (const auto & [text, count] : warningCounts())
    stored.values[warning_prefix + text] = static_cast<double>(count);
  stored.reactor.push_back(self.reactor->store());
  return stored;
}

void
Simulation::restore(const SimulationState & stored)
{
  auto & self = *_implementation;
  auto & state = self.state;
  const auto has = [&](const std::string & name) { return stored.cells.count(name) != 0; };
  self.has_begun = false;
  if (has("given:temperature"))
    setTemperature(stored.cells.at("given:temperature"));
  if (has("given:porosity"))
    setPorosity(stored.cells.at("given:porosity"));
  checkCells(self.domain, stored, self.hydrology.given().medium.porosity);
  if (has(permeability_names[0]))
  {
    std::vector<Point> permeability(grid().owned);
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      const auto & values = need(stored.cells, permeability_names[axis]);
      for (std::size_t cell = 0; cell < values.size(); ++cell)
        permeability[cell][axis] = values[cell];
    }
    setPermeability(permeability);
  }

  self.clearState(0);
  state.all_reported = takeChemistry(stored, layout(), state.cells);
  state.porosity = need(stored.cells, "porosity");
  state.water = need(stored.cells, "water");
  if (self.hydrology.flow().hasPressure())
    state.pressure = need(stored.cells, "pressure");
  if (self.hydrology.feedback().isOn())
    state.first_minerals = need(stored.cells, "first_minerals");
  self.hydrology.markReacting(state);

  forEachValue(state,
               [&](const std::string & name, auto & value)
               { value = static_cast<std::decay_t<decltype(value)>>(need(stored.values, name)); });
  self.hydrology.flow_seconds = {need(stored.values, "seconds:flow")};
  self.hydrology.transport_seconds = {need(stored.values, "seconds:transport")};
  const auto wait = stored.values.find("seconds:wait_outside_reactor");
  self.summary_seconds = {0, wait == stored.values.end() ? 0 : wait->second};
  Notices::Counts warnings;
  for (const auto & [name, count] : stored.values)
    if (name.rfind(warning_prefix, 0) == 0)
      warnings[name.substr(std::string(warning_prefix).size())] = static_cast<long>(count);
  self.chemistry->takeWarnings();
  self.notices.restore(warnings);
  self.reactor->restore(stored.reactor);
  self.summarise(false);
  self.has_begun = true;
}

void
Simulation::startFrom(const SimulationState & stored, double start_time)
{
  auto & self = *_implementation;
  auto & state = self.state;
  self.has_begun = false;
  checkCells(self.domain, stored, self.hydrology.given().medium.porosity);

  // What feedback has done to the medium stays, also in a run that has none
  const auto factors = stored.cells.find("permeability_factor");
  const bool had_feedback = factors != stored.cells.end();
  if (had_feedback && !self.hydrology.feedback().isOn())
  {
    auto permeability = self.hydrology.given().medium.permeability;
    for (std::size_t cell = 0; cell < permeability.size(); ++cell)
      permeability[cell] = factors->second[cell] * permeability[cell];
    setPermeability(permeability);
    setPorosity(stored.cells.at("porosity"));
  }
  self.clearState(start_time);
  if (had_feedback)
    state.porosity = stored.cells.at("porosity");
  self.hydrology.fill(state, start_time);
  if (!takeChemistry(stored, layout(), state.cells))
    self.equilibrate();
  self.hydrology.anchor(state);
  self.openBooks();
}
} // namespace poet
