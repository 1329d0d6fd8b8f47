#include "moose/PoetTimeStepper.h"

#include "moose/Objects.h"
#include "moose/PoetRun.h"

#include "FEProblemBase.h"

registerMooseObject("PoetApp", PoetTimeStepper);

InputParameters
PoetTimeStepper::validParams()
{
  InputParameters params = TimeStepper::validParams();
  params.addClassDescription("Shortens steps to Coupling/tolerance. POET adds it by itself");
  return params;
}

PoetTimeStepper::PoetTimeStepper(const InputParameters & parameters)
  : TimeStepper(parameters), _run(poet::objectOf<PoetRun>(_fe_problem, *this))
{
}

bool
PoetTimeStepper::constrainStep(Real & dt)
{
  _run.guarded(
      [&]
      {
        _run.followMoose();
        dt = _run.simulation().limitStep(dt);
      });
  return false;
}

void
PoetTimeStepper::preSolve()
{
  // CompositionDT has replaced the last step's length by its own proposal, and BDF2 needs it
  if (const auto & last = _run.simulation().summary(); last.step > 0)
    _fe_problem.dtOld() = last.dt;
}
