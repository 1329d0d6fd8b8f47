#include "moose/PoetChemistry.h"

#include "moose/Declarations.h"
#include "moose/Objects.h"
#include "moose/PoetCache.h"
#include "moose/PoetRun.h"

#include "FEProblemBase.h"

registerMooseObject("PoetApp", PoetChemistry);

InputParameters
PoetChemistry::validParams()
{
  auto params = PoetBlock::validParams(poet::inputParameters(poet::blockNamed("Chemistry")));
  poet::runOnEveryStep(params, poet::StepPart::React);
  return params;
}

PoetChemistry::PoetChemistry(const InputParameters & parameters)
  : PoetBlock(parameters, &poet::blockNamed("Chemistry"))
{
  // MOOSE's checkpoints know the cells' states by this object's name
  declareRestartableData<poet::Restart>("run").problem = &_fe_problem;
}

void
PoetChemistry::execute()
{
  TIME_SECTION("react", 1);
  auto & run = this->run();
  if (!run.hasStarted())
    return run.start();
  if (_fe_problem.getCurrentExecuteOnFlag() != EXEC_TIMESTEP_END)
    return;

  const bool last = run.isLastStep();
  auto read = run.control().readCells(last);
  read.are_smooth = !poet::objectOf<PoetCache>(_fe_problem, *this).mayAnswer(_t_step, last);
  read.all = read.all || read.are_smooth;
  run.inStep(
      [&]
      {
        run.simulation().react(read);
        run.endStep();
      });
}
