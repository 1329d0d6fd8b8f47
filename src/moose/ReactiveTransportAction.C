#include "moose/ReactiveTransportAction.h"

#include "moose/Declarations.h"
#include "moose/HostFiles.h"
#include "moose/Objects.h"
#include "moose/PoetCache.h"
#include "moose/PoetFields.h"
#include "moose/PoetRun.h"
#include "moose/PoetSolution.h"
#include "moose/Seals.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include "ActionWarehouse.h"
#include "Checkpoint.h"
#include "CompositionDT.h"
#include "Console.h"
#include "FEProblemBase.h"
#include "Factory.h"
#include "MooseObjectAction.h"
#include "Transient.h"

#include <algorithm>
#include <limits>
#include <set>

registerMooseAction("PoetApp", ReactiveTransportAction, "choose_poet_checkpoint");
registerMooseAction("PoetApp", ReactiveTransportAction, "create_problem_custom");
registerMooseAction("PoetApp", ReactiveTransportAction, "set_up_poet");
registerMooseAction("PoetApp", ReactiveTransportAction, "set_up_poet_by_hand");
registerMooseAction("PoetApp", ReactiveTransportAction, "add_poet_time_stepper");
registerMooseAction("PoetApp", ReactiveTransportAction, "choose_poet_time_stepper");
registerMooseAction("PoetApp", ReactiveTransportAction, "add_poet_output");
registerMooseAction("PoetApp", ReactiveTransportAction, "add_poet_checkpoint");

namespace
{
#if __has_include("TransientBase.h")
using SteppedExecutioner = TransientBase;
#else
using SteppedExecutioner = Transient;
#endif
} // namespace

InputParameters
ReactiveTransportAction::validParams()
{
  InputParameters params = Action::validParams();
  params.addClassDescription("Flow, transport and PHREEQC chemistry, with a cache of its results");
  return params;
}

ReactiveTransportAction::ReactiveTransportAction(const InputParameters & parameters)
  : Action(parameters)
{
}

void
ReactiveTransportAction::act()
{
  const bool by_hand = writtenByHand();
  if (!by_hand && name() != "ReactiveTransport")
    return;

  if (_current_task == "choose_poet_checkpoint")
    chooseCheckpoint();
  else if (_current_task == "create_problem_custom")
    addProblem();
  // Where it can, POET is set up before the user's UserObjects, so that they may couple its fields
  else if (_current_task == (by_hand ? "set_up_poet_by_hand" : "set_up_poet"))
    setUp();
  else if (_current_task == "add_poet_time_stepper")
    addTimeSteppers();
  else if (_current_task == "choose_poet_time_stepper")
    chooseTimeStepper();
  else if (_current_task == "add_poet_output")
  {
    poet::findObject<PoetCache>(*_problem)->findReaders();
    addPostprocessors();
    // Older versions of MOOSE would put theirs in ./autosave_cp, where runs take each other's
    if (!_factory.getValidParams("Checkpoint").have_parameter<Real>("wall_time_interval"))
      addCheckpointForStops();
    _run->guarded([&] { _run->control().addFiles(poet::hostFiles(_app)); });
  }
  // Newer ones have added theirs by now, unless the input says checkpoint = false
  else if (_current_task == "add_poet_checkpoint")
    addCheckpointForStops();
}

bool
ReactiveTransportAction::writtenByHand() const
{
  for (const auto * action : poet::objectActions(_awh, "add_user_object"))
    if (action->getObjectParams().have_parameter<const Action *>("_poet_action"))
      return true;
  return false;
}

void
ReactiveTransportAction::chooseCheckpoint()
{
  if (!_app.isRecovering() || !_app.isUltimateMaster() || _app.hasRestartRecoverFileBase())
    return;
  const MPI_Comm ranks = _app.comm().get();
  std::string checkpoint;
  std::vector<std::string> warnings;
  const poet::RunFiles run{_app.getOutputFileBase()};
  poet::onRoot(ranks, [&] { checkpoint = poet::Seals(run.base).newestWhole(warnings); });
  if (poet::files::list(run.checkpoints()) ==
      std::vector<std::string>{poet::files::nameOf(run.previous())})
    ::mooseError("There is no checkpoint in '",
                 run.checkpoints(),
                 "'. The run before the last one on this base can be continued with --recover ",
                 run.previous(),
                 "/LATEST.");
  poet::broadcast(ranks, checkpoint, 0);
  for (const auto & warning : warnings)
    _console << "Warning: " << warning << std::endl;
  // With none, MOOSE looks for its newest
  if (!checkpoint.empty())
    _app.setRestartRecoverFileBase(checkpoint);
}

void
ReactiveTransportAction::addProblem()
{
  if (_problem || !_mesh || _awh.hasActions("add_variable") ||
      _awh.hasActions("add_variables_physics"))
    return;

  // With no variables of the user's, MOOSE has no equations to solve
  auto params = _factory.getValidParams("FEProblem");
  for (auto * action : poet::objectActions(_awh, "create_problem"))
    params.applyParameters(action->getObjectParams());
  params.set<MooseMesh *>("mesh") = _mesh.get();
  params.set<bool>("solve") = false;
  _problem = _factory.create<FEProblemBase>("FEProblem", "MOOSE Problem", params);
}

void
ReactiveTransportAction::setUp()
{
  std::set<std::string> types;
  for (const auto * block : poet::blocksOf(*_problem))
    types.insert(block->type());
  for (const auto & block : poet::syntax())
  {
    const auto type = poet::objectType(block);
    if (block.required && !types.count(type))
      ::mooseError(parameters().blockLocation(),
                   ": (ReactiveTransport):\n    The block [",
                   block.path(block.repeated ? "*" : ""),
                   "] is required, or a user object of type ",
                   type,
                   ". ",
                   block.help,
                   ".");
  }
  const auto add = [&](const std::string & type, const std::string & object)
  {
    auto params = _factory.getValidParams(type);
    if (!types.count(type))
      _problem->addUserObject(type, object, params);
  };
  add("PoetTransport", "poet_transport");
  add("PoetCache", "poet_cache");
  add("PoetRun", "poet_run");

  unsigned int checkpoints = 2;
  for (const auto * action : poet::objectActions(_awh, "add_output"))
    if (action->getMooseObjectType() == "Checkpoint")
      checkpoints = std::max(checkpoints, action->getObjectParams().get<unsigned int>("num_files"));

  _run = poet::findObject<PoetRun>(*_problem);
  _run->setUp(checkpoints);
  add("PoetFields", "poet_fields");
  // MOOSE calls its outputs in the reverse order of their adding
  auto params = _factory.getValidParams("PoetOutput");
  _problem->addOutput("PoetOutput", "poet", params);

  for (const auto * action : poet::objectActions(_awh, "add_function"))
    if (action->getMooseObjectType() == "PoetSolution")
      for (THREAD_ID thread = 0; thread < libMesh::n_threads(); ++thread)
        dynamic_cast<PoetSolution &>(_problem->getFunction(action->name(), thread))
            .lookUp(_run->simulation());
}

void
ReactiveTransportAction::addTimeSteppers()
{
  if (!_run->simulation().settings().coupling.tolerance)
    return;
  auto & executioner = dynamic_cast<SteppedExecutioner &>(*_app.getExecutioner());
  const auto add = [&](const std::string & type, InputParameters params)
  {
    params.set<SteppedExecutioner *>("_executioner") = &executioner;
    _problem->addObject<TimeStepper>(type, type, params, /*threaded=*/false);
  };
  add("PoetTimeStepper", _factory.getValidParams("PoetTimeStepper"));
  if (_awh.hasActions("add_time_stepper") || _awh.hasActions("add_time_steppers"))
    return;

  // MOOSE adds its default only where there is no time stepper at all
  const auto & given = executioner.parameters();
  auto params = _factory.getValidParams("ConstantDT");
  params.set<bool>("reset_dt") = given.get<bool>("reset_dt");
  params.set<Real>("dt") = given.get<Real>("dt");
  if (given.isParamSetByUser("end_time") && given.isParamSetByUser("num_steps") &&
      !given.isParamSetByUser("dt"))
    params.set<Real>("dt") = (given.get<Real>("end_time") - given.get<Real>("start_time")) /
                             given.get<unsigned int>("num_steps");
  add("ConstantDT", params);
}

void
ReactiveTransportAction::chooseTimeStepper()
{
  // MOOSE has combined the time steppers, but takes the result only if the input has one
  auto & executioner = dynamic_cast<SteppedExecutioner &>(*_app.getExecutioner());
  std::vector<TimeStepper *> steppers;
  _problem->theWarehouse().query().condition<AttribSystem>("TimeStepper").queryInto(steppers);
  for (auto * stepper : steppers)
    if (!executioner.getTimeStepper() && dynamic_cast<CompositionDT *>(stepper))
      executioner.setTimeStepper(*stepper);
}

void
ReactiveTransportAction::addCheckpointForStops()
{
  if (!_app.isUltimateMaster() || !_app.getOutputWarehouse().getOutputs<Checkpoint>().empty())
    return;
  auto params = _factory.getValidParams("Checkpoint");
  if (params.have_parameter<bool>("wall_time_checkpoint"))
    params.set<bool>("wall_time_checkpoint") = false;
  const bool renamed = params.have_parameter<unsigned int>("time_step_interval");
  params.set<unsigned int>(renamed ? "time_step_interval" : "interval") =
      std::numeric_limits<int>::max();
  params.set<ExecFlagEnum>("execute_on") = EXEC_TIMESTEP_END;
  params.set<bool>("_built_by_moose") = true;
  _problem->addOutput("Checkpoint", "checkpoint", params);
}

void
ReactiveTransportAction::addPostprocessors()
{
  std::set<std::string> users;
  for (const auto * action : poet::objectActions(_awh, "add_postprocessor"))
    users.insert(action->name());

  std::vector<OutputName> files;
  for (const auto * output : _app.getOutputWarehouse().getOutputs<Output>())
    if (!dynamic_cast<const Console *>(output))
      files.push_back(output->name());

  // The screen has room for a few
  const std::set<std::string> shown = {"phreeqc_solves", "cache_hit_rate"};
  for (const auto & quantity : poet::findObject<PoetFields>(*_problem)->quantityNames())
  {
    auto params = _factory.getValidParams("PoetPostprocessor");
    params.set<std::string>("quantity") = quantity;
    if (!shown.count(quantity))
      params.set<std::vector<OutputName>>("outputs") = files;
    const bool taken = users.count(quantity) || _problem->hasVariable(quantity) ||
                       _problem->hasUserObject(quantity);
    _problem->addPostprocessor("PoetPostprocessor", (taken ? "poet_" : "") + quantity, params);
  }
}
