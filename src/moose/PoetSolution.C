#include "moose/PoetSolution.h"

#include "model/Text.h"
#include "moose/Objects.h"
#include "moose/PoetMultiphysics.h"
#include "moose/PoetRun.h"

#include <algorithm>

registerMooseObject("PoetApp", PoetSolution);

InputParameters
PoetSolution::validParams()
{
  InputParameters params = Function::validParams();
  params.addClassDescription(
      "A component's concentration in a SOLUTION of the PHREEQC file (mol/L)");
  params.addRequiredParam<int>("solution", "Number of the SOLUTION");
  params.addRequiredParam<std::string>("component", "The component, such as Ca");
  return params;
}

PoetSolution::PoetSolution(const InputParameters & parameters) : Function(parameters) {}

void
PoetSolution::initialSetup()
{
  poet::objectOf<PoetRun>(*getCheckedPointerParam<FEProblemBase *>("_fe_problem_base"), *this);
}

void
PoetSolution::lookUp(poet::Simulation & simulation)
{
  const auto & component = getParam<std::string>("component");
  const auto names = poet::componentNames(simulation);
  const auto found = std::find(names.begin(), names.end(), component);
  if (found == names.end())
    paramError("component", "'" + component + "' is none of: " + poet::join(names) + ".");
  try
  {
    _concentration = simulation.solution(getParam<int>("solution")).at(found - names.begin());
  }
  catch (const poet::Error & error)
  {
    paramError("solution", error.what());
  }
}
