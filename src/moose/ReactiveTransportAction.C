#include "moose/ReactiveTransportAction.h"

#include "moose/Declarations.h"
#include "moose/HostFiles.h"
#include "moose/PoetChemistry.h"
#include "moose/PoetSolution.h"
#include "moose/Seals.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include "ActionWarehouse.h"
#include "Checkpoint.h"
#include "Console.h"
#include "FEProblemBase.h"
#include "Factory.h"
#include "MooseObjectAction.h"

#include <algorithm>
#include <limits>
#include <set>

registerMooseAction("PoetApp", ReactiveTransportAction, "choose_poet_checkpoint");
registerMooseAction("PoetApp", ReactiveTransportAction, "create_problem_custom");
registerMooseAction("PoetApp", ReactiveTransportAction, "set_up_poet");
registerMooseAction("PoetApp", ReactiveTransportAction, "set_up_poet_by_hand");
registerMooseAction("PoetApp", ReactiveTransportAction, "add_poet_output");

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
  else if (_current_task == "add_poet_output")
  {
    tellReaders();
    addOutput();
    addPostprocessors();
    addCheckpointForStops();
    _chemistry->addFiles(poet::hostFiles(_app));
  }
}

std::vector<MooseObjectAction *>
ReactiveTransportAction::objectActions(const std::string & task) const
{
  std::vector<MooseObjectAction *> found;
  if (_awh.hasActions(task))
    for (auto * action : _awh.getActionListByName(task))
      if (auto * object_action = dynamic_cast<MooseObjectAction *>(action))
        found.push_back(object_action);
  return found;
}

bool
ReactiveTransportAction::writtenByHand() const
{
  for (const auto * action : objectActions("add_user_object"))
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
  for (auto * action : objectActions("create_problem"))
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
  for (const auto & [type, object] :
       {std::pair("PoetTransport", "poet_transport"), std::pair("PoetCache", "poet_cache")})
    if (!types.count(type))
    {
      auto params = _factory.getValidParams(type);
      _problem->addUserObject(type, object, params);
    }

  unsigned int checkpoints = 2;
  for (const auto * action : objectActions("add_output"))
    if (action->getMooseObjectType() == "Checkpoint")
      checkpoints = std::max(checkpoints, action->getObjectParams().get<unsigned int>("num_files"));

  _chemistry = &poet::chemistryOf(*_problem, *poet::blocksOf(*_problem).front());
  _chemistry->setUp(checkpoints);

  for (const auto * action : objectActions("add_function"))
    if (action->getMooseObjectType() == "PoetSolution")
      for (THREAD_ID thread = 0; thread < libMesh::n_threads(); ++thread)
        dynamic_cast<PoetSolution &>(_problem->getFunction(action->name(), thread))
            .lookUp(_chemistry->simulation());
}

void
ReactiveTransportAction::tellReaders()
{
  // Any object of the user's may couple any field on any step
  bool always = !_app.isUltimateMaster() || _problem->shouldSolve() ||
                _app.getExecutioner()->getParam<bool>("steady_state_detection");
  for (const auto * task : {"add_aux_kernel",
                            "add_corrector",
                            "add_indicator",
                            "add_marker",
                            "add_material",
                            "add_mesh_modifier",
                            "add_postprocessor",
                            "add_reporter",
                            "add_transfer",
                            "add_user_object",
                            "add_vector_postprocessor"})
    if (_awh.hasActions(task))
      for (const auto * action : _awh.getActionListByName(task))
      {
        const auto * adder = dynamic_cast<const MooseObjectAction *>(action);
        always = always || !adder || adder->getMooseObjectType().rfind("Poet", 0) != 0;
      }

  const std::set<std::string> without_fields = {"CSV", "Console", "JSON", "PerfGraphOutput"};
  std::vector<unsigned int> intervals;
  for (const auto * output : _app.getOutputWarehouse().getOutputs<Output>())
  {
    // A checkpoint's fields are replaced before anything reads them
    if (without_fields.count(output->type()) || output->type() == "Checkpoint")
      continue;
    const auto & params = output->parameters();
    const bool renamed = params.have_parameter<unsigned int>("time_step_interval");
    intervals.push_back(params.get<unsigned int>(renamed ? "time_step_interval" : "interval"));
    always = always || params.isParamSetByUser("sync_times_object");
  }

  const auto & sync_times = _app.getOutputWarehouse().getSyncTimes();
  always = always || (!intervals.empty() && !sync_times.empty());
  _chemistry->setReaders(
      [always, intervals](int step, bool last)
      {
        const auto due = [&](unsigned int interval) { return last || step % interval == 0; };
        return always || std::any_of(intervals.begin(), intervals.end(), due);
      });
}

void
ReactiveTransportAction::addOutput()
{
  auto params = _factory.getValidParams("PoetOutput");
  _problem->addOutput("PoetOutput", "poet", params);
}

void
ReactiveTransportAction::addCheckpointForStops()
{
  // Newer versions of MOOSE add one with the run's name. The older put it in ./autosave_cp, where
  // the runs of one folder would take each other's.
  auto params = _factory.getValidParams("Checkpoint");
  if (params.have_parameter<Real>("wall_time_interval") || !_app.isUltimateMaster() ||
      !_app.getOutputWarehouse().getOutputs<Checkpoint>().empty())
    return;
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
  for (const auto * action : objectActions("add_postprocessor"))
    users.insert(action->name());

  std::vector<OutputName> files;
  for (const auto * output : _app.getOutputWarehouse().getOutputs<Output>())
    if (!dynamic_cast<const Console *>(output))
      files.push_back(output->name());

  // The screen has room for a few
  const std::set<std::string> shown = {"phreeqc_solves", "cache_hit_rate"};
  for (const auto & quantity : _chemistry->quantityNames())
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
