#include "process/ProcessContext.h"

#include "flow/Medium.h"
#include "parallel/Collective.h"

namespace poet
{
namespace
{
std::unique_ptr<Chemistry>
readChemistry(MPI_Comm comm, const Settings & settings, const RunOptions & options)
{
  ReactorSettings part = settings.reactor();
  part.chemistry.rescaled |= options.sets_porosity;
  std::unique_ptr<Chemistry> chemistry;
  together(comm, [&] { chemistry = std::make_unique<Chemistry>(part); });
  return chemistry;
}

Field &
addAmounts(State & state, const StateLayout & layout, const std::string & prefix = "")
{
  std::vector<std::string> columns, labels;
  for (const auto & variable : layout.variables)
  {
    columns.push_back(prefix + "state:" + variable.name);
    labels.push_back(prefix + variable.name);
  }
  Field & field = state.add(columns);
  field.labels = labels;
  return field;
}

Field &
addReported(State & state, const StateLayout & layout, const std::string & prefix = "")
{
  std::vector<std::string> columns, labels;
  for (const auto & reported : layout.reported)
  {
    columns.push_back(prefix + "reported:" + std::to_string(columns.size()) + ":" + reported.name);
    labels.push_back(reported.isHint() ? "" : prefix + reported.name);
  }
  Field & field = state.add(columns);
  field.labels = labels;
  return field;
}

std::string
kindOf(const StateLayout & layout, const StateLayout::Field & field)
{
  if (field.variables.empty())
    return field.reported >= 0 &&
                   layout.reported[field.reported].kind == StateLayout::Reported::Kind::PH
               ? "pH"
               : "other";
  switch (const auto first = field.variables.front(); layout.variables[first].kind)
  {
    case StateLayout::Kind::Component:
      return first >= StateLayout::first_element ? "dissolved" : "other";
    case StateLayout::Kind::EquilibriumPhase:
    case StateLayout::Kind::Kinetic:
    case StateLayout::Kind::SolidSolution:
      return "solid";
    default:
      return "other";
  }
}
} // namespace

ProcessContext::ProcessContext(MPI_Comm comm,
                               Settings chosen,
                               const Grid & grid,
                               RunOptions of_host)
  : settings(std::move(chosen)),
    options(std::move(of_host)),
    domain(comm, grid),
    zone(findZones(comm, grid, settings.zones)),
    openings(domain, settings),
    chemistry(readChemistry(comm, settings, options)),
    notices(comm, options.warn),
    state(grid.owned),
    clock(state.add({"time", "dt", "step"}, Field::Role::Primary, Field::Extent::Run)),
    amounts(addAmounts(state, layout())),
    reported(addReported(state, layout())),
    given_temperature(state.add({"given:temperature"}, Field::Role::Given)),
    temperature(settings.heat.model == HeatSettings::Model::Transport ? state.add({"temperature"})
                                                                      : given_temperature),
    porosity(state.add({"porosity"})),
    water(state.add({"water"})),
    balance(state, layout(), openings, amounts, water, {domain, settings.zones, zone}),
    waters{{"", zone, &amounts, &reported, &water}}
{
  porosity.inherited = water.inherited = false;
  auto & celsius = given_temperature.change();
  for (std::size_t cell = 0; cell < zone.size(); ++cell)
    celsius[cell] = chemistry->temperature(zone[cell]);
  show(waters.front(), "");
  state.show({"porosity", "1", &porosity});
}

const PoreWater &
ProcessContext::addStagnantWater()
{
  const std::size_t place = waters.size() - 1;
  const std::string & name = settings.stagnant.at(place).name;
  const auto number = static_cast<int>(settings.zones.size() + place);
  const std::string prefix = "stagnant:" + name + ":";
  waters.push_back({prefix,
                    std::vector(zone.size(), number),
                    &addAmounts(state, layout(), prefix),
                    &addReported(state, layout(), prefix),
                    &state.add({prefix + "water"})});
  PoreWater & added = waters.back();
  if (const auto & sized = settings.chemistry.cell_solution)
    added.litres = chemistry->initialState(number)[StateLayout::water] /
                   chemistry->solution(*sized)[StateLayout::water];
  added.water->inherited = false;
  balance.include(*added.amounts, *added.water);
  show(added, name + "_");
  return added;
}

void
ProcessContext::show(const PoreWater & of, const std::string & prefix)
{
  auto & units = _units.emplace_back(
      settings.chemistry.output_units, *chemistry, of.zone, *of.amounts, temperature);
  for (const auto & field : layout().fields)
  {
    OutputField output{
        prefix + field.name, field.units, of.amounts, field.variables, kindOf(layout(), field)};
    if (field.reported >= 0)
    {
      output.field = of.reported;
      output.columns = {static_cast<std::size_t>(field.reported)};
      output.is_reported = true;
    }
    if (output.kind == "dissolved")
      units.apply(output);
    state.show(output);
  }
}

std::vector<double>
ProcessContext::perLitre(std::vector<double> moles) const
{
  for (double & amount : moles)
    amount /= chemistry->cellVolume();
  return moles;
}

double
ProcessContext::wetRock(std::size_t cell) const
{
  return settings.flow.water_table ? water[cell] / porosity[cell] : domain.grid.cells[cell].volume;
}

void
ProcessContext::scaleReactants(double factor, double * row) const
{
  for (std::size_t v = layout().components; v < amounts.width(); ++v)
    row[v] *= factor;
}

void
ProcessContext::changeWater(std::vector<double> next)
{
  double * rows = amounts.change().data();
  for (std::size_t cell = 0; cell < next.size(); ++cell)
    if (next[cell] != water[cell])
      scaleReactants(water[cell] / next[cell], rows + cell * amounts.width());
  water.change() = std::move(next);
}
} // namespace poet
