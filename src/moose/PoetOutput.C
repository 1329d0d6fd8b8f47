#include "moose/PoetOutput.h"

#include "moose/Objects.h"
#include "moose/PoetRun.h"

#include "FEProblemBase.h"

#include <csignal>

registerMooseObject("PoetApp", PoetOutput);

InputParameters
PoetOutput::validParams()
{
  InputParameters params = Output::validParams();
  params.addClassDescription("Writes POET's snapshots and report. POET adds it by itself");
  return params;
}

PoetOutput::PoetOutput(const InputParameters & parameters)
  : Output(parameters), _run(poet::objectOf<PoetRun>(*_problem_ptr, *this))
{
}

void
PoetOutput::outputStep(const ExecFlagType &)
{
  // The argument would not tell the occasion of a forced output
  const auto occasion = _problem_ptr->getCurrentExecuteOnFlag();
  if (occasion == EXEC_TIMESTEP_END && _run.hasUnwrittenStep() && _run.writeStep())
  {
    // The checkpoint answers this as it does the signal. So would any other output that followed.
    Moose::interrupt_signal_number = SIGUSR1;
    _problem_ptr->terminateSolve();
  }
  else if (occasion == EXEC_FAILED)
    _run.writeFailedSolve();
  else if (occasion == EXEC_FINAL)
    _run.writeEnd();
}
