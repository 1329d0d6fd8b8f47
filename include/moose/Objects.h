#pragma once

#include "UserObject.h"

#include <vector>

class ActionWarehouse;
class FEProblemBase;
class MooseObjectAction;

// How POET's objects find each other, and take their turns
namespace poet
{
/// In their order. All come before the user's objects.
enum class StepPart
{
  Open = -1004,
  TakeFromMoose,
  Transport,
  React,
  GiveToMoose
};

/// Hides the parameters by which a user could move a UserObject within the step, or leave it out
void fixExecution(InputParameters & parameters);
/// Makes a UserObject run at the start and on every step
void runOnEveryStep(InputParameters & parameters, StepPart part);

/// In the order in which they were added
std::vector<UserObject *> userObjects(const FEProblemBase & problem);

/// The actions of a task that add an object of a type that the user names
std::vector<MooseObjectAction *> objectActions(ActionWarehouse & actions, const std::string & task);

/// A problem's UserObject of this class, or null
template <typename T>
T *
findObject(const FEProblemBase & problem)
{
  for (auto * object : userObjects(problem))
    if (auto * found = dynamic_cast<T *>(object))
      return found;
  return nullptr;
}

/// The same for one that every run of POET has; without it, an error of the object that asks
template <typename T>
T &
objectOf(const FEProblemBase & problem, const MooseObject & asker)
{
  if (auto * found = findObject<T>(problem))
    return *found;
  asker.mooseError("This needs a [ReactiveTransport] block, or a PoetChemistry user object.");
}
} // namespace poet
