#include "moose/PoetCache.h"

#include "moose/Declarations.h"

#include "ActionWarehouse.h"
#include "Executioner.h"
#include "FEProblemBase.h"
#include "MooseObjectAction.h"
#include "Output.h"

#include <algorithm>
#include <set>

registerMooseObject("PoetApp", PoetCache);

InputParameters
PoetCache::validParams()
{
  return PoetBlock::validParams(poet::inputParameters(poet::blockNamed("Cache")));
}

PoetCache::PoetCache(const InputParameters & parameters)
  : PoetBlock(parameters, &poet::blockNamed("Cache"))
{
}

void
PoetCache::findReaders()
{
  // Any object of the user's may couple any field on any step
  auto & actions = _app.actionWarehouse();
  bool always = !_app.isUltimateMaster() || _fe_problem.shouldSolve() ||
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
    if (actions.hasActions(task))
      for (const auto * action : actions.getActionListByName(task))
      {
        const auto * adder = dynamic_cast<const MooseObjectAction *>(action);
        always = always || !adder || adder->getMooseObjectType().rfind("Poet", 0) != 0;
      }

  const std::set<std::string> without_fields = {
      "CSV", "Console", "JSON", "PerfGraphOutput", "PoetOutput"};
  for (const auto * output : _app.getOutputWarehouse().getOutputs<Output>())
  {
    // A checkpoint's fields are replaced before anything reads them
    if (without_fields.count(output->type()) || output->type() == "Checkpoint")
      continue;
    const auto & params = output->parameters();
    const bool renamed = params.have_parameter<unsigned int>("time_step_interval");
    _output_intervals.push_back(
        params.get<unsigned int>(renamed ? "time_step_interval" : "interval"));
    always = always || params.isParamSetByUser("sync_times_object");
  }

  const auto & sync_times = _app.getOutputWarehouse().getSyncTimes();
  _always_read = always || (!_output_intervals.empty() && !sync_times.empty());
}

bool
PoetCache::mayAnswer(int step, bool last) const
{
  const auto is_due = [&](unsigned int interval) { return last || step % interval == 0; };
  return !_always_read && std::none_of(_output_intervals.begin(), _output_intervals.end(), is_due);
}
