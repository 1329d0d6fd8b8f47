#include "moose/PoetFields.h"

#include "moose/Objects.h"
#include "moose/PoetMultiphysics.h"
#include "moose/PoetRun.h"
#include "moose/Refusals.h"

#include "AuxiliarySystem.h"
#include "FEProblemBase.h"
#include "Factory.h"

registerMooseObject("PoetApp", PoetFields);

InputParameters
PoetFields::validParams()
{
  InputParameters params = GeneralUserObject::validParams();
  params.addClassDescription("Writes POET's fields to elemental variables. POET adds it by itself");
  poet::runOnEveryStep(params, poet::StepPart::GiveToMoose);
  return params;
}

PoetFields::PoetFields(const InputParameters & parameters)
  : GeneralUserObject(parameters),
    _run(poet::objectOf<PoetRun>(_fe_problem, *this)),
    _quantity_names(_run.control().columnNames()),
    _quantities(_quantity_names.size(), 0)
{
  for (const auto & field : _run.simulation().state().outputs())
  {
    // `pressure`, `porosity` or `Ca` may be the user's own
    const bool taken = _fe_problem.hasVariable(field.name) ||
                       _fe_problem.hasScalarVariable(field.name) ||
                       _fe_problem.hasFunction(field.name);
    _variable_names.push_back((taken ? "poet_" : "") + field.name);

    auto params = _app.getFactory().getValidParams("MooseVariableConstMonomial");
    _fe_problem.addAuxVariable("MooseVariableConstMonomial", _variable_names.back(), params);
  }
}

void
PoetFields::initialSetup()
{
  for (const auto & name : _variable_names)
    _variables.emplace_back(_fe_problem.getVariable(0, name), _run.cells());
}

void
PoetFields::meshChanged()
{
  if (!_variables.empty())
    ::mooseError("The mesh has changed during the run. ", poet::no_adaptivity);
}

void
PoetFields::execute()
{
  TIME_SECTION("publish", 1);
  if (_fe_problem.getCurrentExecuteOnFlag() == EXEC_TIMESTEP_END)
    _run.inStep([this] { publish(); });
  else
    _run.guarded([this] { publish(); });
}

void
PoetFields::publish()
{
  const auto & state = _run.simulation().state();
  for (std::size_t i = 0; i < _variables.size(); ++i)
    _variables[i].write(state.valuesOf(state.outputs()[i]));
  poet::CellVariable::commit(_fe_problem.getAuxiliarySystem());
  if (auto * multiphysics = poet::findObject<PoetMultiphysics>(_fe_problem))
    multiphysics->takeConcentrations(_run.simulation());
  _quantities = _run.control().columns();
}
