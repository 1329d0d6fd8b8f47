#include "moose/PoetTransport.h"

#include "moose/Declarations.h"
#include "moose/Objects.h"
#include "moose/PoetMultiphysics.h"
#include "moose/PoetRun.h"

#include "FEProblemBase.h"

registerMooseObject("PoetApp", PoetTransport);

InputParameters
PoetTransport::validParams()
{
  auto params = PoetBlock::validParams(poet::inputParameters(poet::blockNamed("Transport")));
  poet::runOnEveryStep(params, poet::StepPart::Transport);
  return params;
}

PoetTransport::PoetTransport(const InputParameters & parameters)
  : PoetBlock(parameters, &poet::blockNamed("Transport"))
{
}

void
PoetTransport::execute()
{
  const auto * multiphysics = poet::findObject<PoetMultiphysics>(_fe_problem);
  if (_fe_problem.getCurrentExecuteOnFlag() != EXEC_TIMESTEP_END ||
      (multiphysics && multiphysics->transports()))
    return;
  TIME_SECTION("transport", 1);
  run().inStep([this] { run().simulation().transport(); });
}
