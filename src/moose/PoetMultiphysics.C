#include "moose/PoetMultiphysics.h"

#include "model/Text.h"
#include "moose/Objects.h"
#include "moose/PoetRun.h"
#include "moose/TemperatureUnit.h"

#include "AuxiliarySystem.h"
#include "FEProblemBase.h"
#include "Function.h"
#include "MooseMesh.h"

#include <algorithm>
#include <cstdlib>

registerMooseObject("PoetApp", PoetMultiphysics);

namespace
{
/// The parameters that name variables, functions or numbers
constexpr std::array properties{
    "temperature", "porosity", "permeability", "saturation", "darcy_velocity"};

std::optional<double>
asNumber(const std::string & text)
{
  char * end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return text.empty() || *end ? std::nullopt : std::optional(number);
}
} // namespace

std::vector<std::string>
poet::componentNames(const Simulation & simulation)
{
  const auto & layout = simulation.layout();
  std::vector<std::string> names(layout.components);
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = layout.variables[i].name;
  return names;
}

InputParameters
PoetMultiphysics::ownParams()
{
  InputParameters params = emptyInputParameters();
  params.addClassDescription("What POET takes from MOOSE's other physics");
  params.addParam<std::string>("temperature",
                               "A variable, function or number that gives each cell's temperature");
  params.addParam<MooseEnum>(
      "temperature_unit", MooseEnum("kelvin celsius", "kelvin"), "The unit of temperature");
  params.addParam<std::string>(
      "porosity", "A variable, function or number that takes the place of the zones' porosity");
  params.addParam<std::vector<std::string>>(
      "permeability",
      "A variable, function or number that takes the place of the zones' permeability, or one each "
      "for x, y and z (m^2)");
  params.addParam<std::vector<std::string>>(
      "darcy_velocity",
      "For Flow/model = moose: a variable, function or number for each axis of the mesh (m/s)");
  params.addParam<std::string>(
      "saturation", "With that flow: the part of the pores that water fills; 1 if not given");
  params.addParam<std::vector<VariableName>>(
      "variables",
      "Elemental variables that MOOSE transports, one for each component (mol/L). POET then only "
      "reacts them");
  params.addParam<std::vector<std::string>>(
      "components", "The component that each of variables holds; by default the one of its name");
  return params;
}

InputParameters
PoetMultiphysics::validParams()
{
  auto params = PoetBlock::validParams(ownParams());
  poet::runOnEveryStep(params, poet::StepPart::TakeFromMoose);
  return params;
}

PoetMultiphysics::PoetMultiphysics(const InputParameters & parameters)
  : PoetBlock(parameters, nullptr),
    _variables(isParamValid("variables") ? getParam<std::vector<VariableName>>("variables")
                                         : std::vector<VariableName>())
{
  if (const auto axes = sourceNames("permeability").size(); axes == 2 || axes > 3)
    refuse("permeability", "Give one name, or three: for x, y and z.");
  if (isParamValid("components") &&
      getParam<std::vector<std::string>>("components").size() != _variables.size())
    refuse("components",
           "Give one component for each of the " + std::to_string(_variables.size()) +
               " variables.");
}

std::vector<std::string>
PoetMultiphysics::sourceNames(const std::string & parameter) const
{
  if (!isParamValid(parameter))
    return {};
  if (parameters().have_parameter<std::string>(parameter))
    return {getParam<std::string>(parameter)};
  return getParam<std::vector<std::string>>(parameter);
}

void
PoetMultiphysics::announce(poet::RunOptions & options) const
{
  options.sets_permeability = !sourceNames("permeability").empty();
  options.sets_porosity = !sourceNames("porosity").empty();
  options.sets_temperature = !sourceNames("temperature").empty();
  options.sets_velocity = !sourceNames("darcy_velocity").empty();
}

bool
PoetMultiphysics::solvesTransport() const
{
  return std::any_of(_variables.begin(),
                     _variables.end(),
                     [this](const VariableName & name)
                     { return !_fe_problem.getAuxiliarySystem().hasVariable(name); });
}

void
PoetMultiphysics::check(const poet::Simulation & simulation)
{
  const auto check_variable = [&](const std::string & parameter, const std::string & name)
  {
    const auto & variable = _fe_problem.getVariable(0, name);
    if (variable.fieldType() != Moose::VarFieldType::VAR_FIELD_STANDARD)
      refuse(parameter, "'" + name + "' is a vector or an array; it must have one value a point.");
    if (!variable.hasBlocks(_fe_problem.mesh().meshSubdomains()))
      refuse(parameter, "'" + name + "' must be defined on every block of the mesh.");
  };

  for (const auto * parameter : properties)
    for (const auto & name : sourceNames(parameter))
      if (_fe_problem.hasVariable(name))
        check_variable(parameter, name);
      else if (!_fe_problem.hasFunction(name) && !asNumber(name))
        refuse(parameter, "'" + name + "' is no variable, function or number.");

  for (const auto & name : _variables)
  {
    if (!_fe_problem.hasVariable(name))
      refuse("variables", "There is no variable '" + name + "'.");
    check_variable("variables", name);
    if (!poet::CellVariable::isElemental(_fe_problem.getVariable(0, name)))
      refuse("variables",
             "'" + name +
                 "' must have one value an element, so that reacting it conserves mass: use "
                 "type = MooseVariableFVReal, or family = MONOMIAL with order = CONSTANT.");
    if (std::count(_variables.begin(), _variables.end(), name) > 1)
      refuse("variables", "'" + name + "' stands twice.");
  }
  checkFlow(simulation);
  if (transports())
    checkTransport(simulation);
}

void
PoetMultiphysics::checkFlow(const poet::Simulation & simulation) const
{
  for (const auto * parameter : {"darcy_velocity", "saturation"})
    if (!sourceNames(parameter).empty() &&
        simulation.settings().flow.model != poet::FlowSettings::Model::Moose)
      refuse(parameter, "This needs 'model = moose' in [Flow].");
  const std::size_t axes = _fe_problem.mesh().getMesh().spatial_dimension();
  if (const auto given = sourceNames("darcy_velocity").size();
      given > 3 || (given > 0 && given < axes))
    refuse("darcy_velocity",
           "Give one name for each of the mesh's " + std::to_string(axes) +
               " axes, or three: for x, y and z.");
}

void
PoetMultiphysics::checkTransport(const poet::Simulation & simulation)
{
  const auto & settings = simulation.settings();
  if (settings.flow.model != poet::FlowSettings::Model::None || !settings.wells.empty() ||
      !settings.boundaries.empty() || !settings.recharge.empty())
    refuse("variables",
           "MOOSE transports these, so POET must not: remove [Flow], [Boundaries], [Wells] "
           "and [Recharge].");
  for (const auto * block : poet::blocksOf(_fe_problem))
    if (block->type() == "PoetTransport" || block->type() == "PoetCoupling")
      for (const auto & parameter : block->block()->parameters())
        if (block->parameters().isParamSetByUser(parameter.name))
          block->refuse(parameter.name, "This has no effect, as MOOSE transports the components.");
  if (settings.heat.model == poet::HeatSettings::Model::Transport)
    refuse("variables",
           "MOOSE transports these, so POET has no flow to move heat on. Remove [Heat], and give "
           "the 'temperature' here.");
  for (const auto & zone : settings.zones)
    if (zone.diffusion || zone.longitudinal_dispersivity || zone.transverse_dispersivity ||
        zone.vertical_transverse_dispersivity || zone.porosity_exponent)
      refuse("variables",
             "MOOSE transports these, so the diffusion and dispersivities of " + zone.path +
                 " would have no effect.");

  const auto known = poet::componentNames(simulation);
  const std::string parameter = isParamValid("components") ? "components" : "variables";
  const auto names = isParamValid("components")
                         ? getParam<std::vector<std::string>>("components")
                         : std::vector<std::string>(_variables.begin(), _variables.end());
  for (const auto & name : names)
  {
    _components.push_back(std::find(known.begin(), known.end(), name) - known.begin());
    if (_components.back() == known.size())
      refuse(parameter, "'" + name + "' is none of the components: " + poet::join(known) + ".");
    if (std::count(names.begin(), names.end(), name) > 1)
      refuse(parameter, "'" + name + "' stands twice.");
  }

  std::vector<std::string> missing;
  for (std::size_t i = 0; i < known.size(); ++i)
    if (i != poet::StateLayout::water && !std::count(_components.begin(), _components.end(), i))
      missing.push_back(known[i]);
  if (!missing.empty())
    refuse(parameter,
           "A component that stays behind would change the others' pH and redox state. Give "
           "variables for these too: " +
               poet::join(missing) + ".");
}

void
PoetMultiphysics::initialSetup()
{
  const auto & cells = run().cells();
  for (const auto * parameter : properties)
    for (const auto & name : sourceNames(parameter))
      _sources[name] = source(name, cells);
  for (const auto & name : _variables)
    _concentrations.emplace_back(_fe_problem.getVariable(0, name), cells);
}

PoetMultiphysics::Source
PoetMultiphysics::source(const std::string & name, const poet::MeshGrid & cells)
{
  if (_fe_problem.hasVariable(name))
  {
    _reads_auxiliary = _reads_auxiliary || _fe_problem.getAuxiliarySystem().hasVariable(name);
    return [variable = poet::CellVariable(_fe_problem.getVariable(0, name), cells)]
    { return variable.read(); };
  }
  if (const auto number = asNumber(name))
    return [&cells, number] { return std::vector<double>(cells.grid.owned, *number); };

  return [this, &cells, &function = _fe_problem.getFunction(name)]
  {
    std::vector<double> values(cells.grid.owned);
    for (std::size_t i = 0; i < values.size(); ++i)
    {
      const auto & centroid = cells.grid.cells[i].centroid;
      values[i] = function.value(_t, libMesh::Point(centroid[0], centroid[1], centroid[2]));
    }
    return values;
  };
}

void
PoetMultiphysics::execute()
{
  auto & simulation = run().simulation();
  if (!run().hasStarted())
    run().guarded([&] { giveProperties(simulation, true); });
  else if (_fe_problem.getCurrentExecuteOnFlag() == EXEC_TIMESTEP_END)
    run().inStep(
        [&]
        {
          giveProperties(simulation, false);
          giveConcentrations(simulation);
        });
}

std::vector<poet::Point>
PoetMultiphysics::readVectors(const std::string & parameter, bool repeats) const
{
  const auto names = sourceNames(parameter);
  std::vector<poet::Point> vectors(run().cells().grid.owned);
  std::vector<double> values;
  for (std::size_t axis = 0; axis < (repeats ? 3 : names.size()); ++axis)
  {
    if (axis < names.size())
      values = _sources.at(names[axis])();
    for (std::size_t i = 0; i < values.size(); ++i)
      vectors[i][axis] = values[i];
  }
  return vectors;
}

void
PoetMultiphysics::giveProperties(poet::Simulation & simulation, bool is_start)
{
  // POET runs before the AuxKernels, so that they see its fields; these must not lag for that
  if (_reads_auxiliary)
    _fe_problem.getAuxiliarySystem().compute(_fe_problem.getCurrentExecuteOnFlag());

  // The engine cannot know which of this block's lines its error comes from
  const auto give = [this](const std::string & parameter, const std::function<void()> & set)
  {
    try
    {
      if (!sourceNames(parameter).empty())
        set();
    }
    catch (const poet::Error & error)
    {
      throw poet::Error(path() + "/" + parameter, error.what());
    }
  };
  const auto read = [this](const std::string & parameter)
  { return _sources.at(sourceNames(parameter)[0])(); };

  const bool in_kelvin = getParam<MooseEnum>("temperature_unit") == "kelvin";
  give("temperature",
       [&]
       {
         simulation.setTemperature(
             poet::toCelsius(simulation, read("temperature"), in_kelvin, is_start));
       });
  give("porosity", [&] { simulation.setPorosity(read("porosity")); });
  give("permeability", [&] { simulation.setPermeability(readVectors("permeability", true)); });
  give("saturation", [&] { simulation.setSaturation(read("saturation")); });
  give("darcy_velocity", [&] { simulation.setVelocity(readVectors("darcy_velocity", false)); });
}

void
PoetMultiphysics::giveConcentrations(poet::Simulation & simulation) const
{
  std::map<std::size_t, std::vector<double>> values;
  for (std::size_t i = 0; i < _concentrations.size(); ++i)
    values[_components[i]] = _concentrations[i].read();
  if (transports())
    simulation.setComponents(values);
}

void
PoetMultiphysics::takeConcentrations(const poet::Simulation & simulation)
{
  // In the same order on every rank, as committing is collective
  std::map<unsigned int, SystemBase *> systems;
  for (std::size_t i = 0; i < _concentrations.size(); ++i)
  {
    _concentrations[i].write(simulation.component(_components[i]));
    systems[_concentrations[i].system().number()] = &_concentrations[i].system();
  }
  for (const auto & [number, system] : systems)
    poet::CellVariable::commit(*system);
}
