#include "moose/PoetOutput.h"

#include "moose/PoetChemistry.h"

#include "FEProblemBase.h"

registerMooseObject("PoetApp", PoetOutput);

InputParameters
PoetOutput::validParams()
{
  InputParameters params = Output::validParams();
  params.addClassDescription("Writes POET's snapshots and report. POET adds it by itself");
  return params;
}

PoetOutput::PoetOutput(const InputParameters & parameters)
  : Output(parameters), _chemistry(poet::chemistryOf(*_problem_ptr, *this))
{
}

void
PoetOutput::outputStep(const ExecFlagType &)
{
  // The argument would not tell the occasion of a forced output
  const auto occasion = _problem_ptr->getCurrentExecuteOnFlag();
  if (occasion == EXEC_TIMESTEP_END)
    _chemistry.acceptStep();
  else if (occasion == EXEC_FAILED)
    _chemistry.noteFailedSolve();
  else if (occasion == EXEC_FINAL)
    _chemistry.finish();
}
