#include "moose/Objects.h"

#include "ActionWarehouse.h"
#include "FEProblemBase.h"
#include "MooseObjectAction.h"

namespace poet
{
void
fixExecution(InputParameters & parameters)
{
  parameters.set<ExecFlagEnum>("execute_on", true) = EXEC_NONE;
  parameters.suppressParameter<ExecFlagEnum>("execute_on");
  parameters.suppressParameter<int>("execution_order_group");
  for (const auto * name : {"enable", "force_preaux", "force_postaux", "use_displaced_mesh"})
    parameters.suppressParameter<bool>(name);
}

void
runOnEveryStep(InputParameters & parameters, StepPart part)
{
  fixExecution(parameters);
  parameters.set<ExecFlagEnum>("execute_on", true) = {EXEC_INITIAL, EXEC_TIMESTEP_END};
  parameters.set<int>("execution_order_group", true) = static_cast<int>(part);
  parameters.set<bool>("force_preaux", true) = true;
}

std::vector<UserObject *>
userObjects(const FEProblemBase & problem)
{
  std::vector<UserObject *> objects;
  problem.theWarehouse()
      .query()
      .condition<AttribSystem>("UserObject")
      .condition<AttribThread>(0)
      .queryIntoUnsorted(objects);
  return objects;
}

std::vector<MooseObjectAction *>
objectActions(ActionWarehouse & actions, const std::string & task)
{
  std::vector<MooseObjectAction *> found;
  if (actions.hasActions(task))
    for (auto * action : actions.getActionListByName(task))
      if (auto * object_action = dynamic_cast<MooseObjectAction *>(action))
        found.push_back(object_action);
  return found;
}
} // namespace poet
