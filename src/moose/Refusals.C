#include "moose/Refusals.h"

#include "model/Error.h"
#include "moose/Objects.h"
#include "moose/PoetMultiphysics.h"

#include "ActionWarehouse.h"
#include "AuxiliarySystem.h"
#include "Executioner.h"
#include "FEProblemBase.h"
#include "MooseObjectAction.h"

#include <algorithm>
#include <set>

namespace poet
{
namespace
{
Error
errorAt(const Action & action, const std::string & message)
{
  const auto & given = action.parameters();
  return Error(given.blockLocation() + ": (" + given.blockFullpath() + "):\n    " + message);
}

void
refuseAdaptivity(ActionWarehouse & actions)
{
  for (const auto * task : {"setup_adaptivity", "set_adaptivity_options"})
    if (actions.hasActions(task))
      for (const auto * action : actions.getActionListByName(task))
        // [Adaptivity] may also just compute indicators and markers
        if (action->type() == "AdaptivityAction" || action->parameters().isParamValid("marker") ||
            action->parameters().isParamValid("initial_marker"))
          throw errorAt(*action, no_adaptivity);
}

void
refuseMultistep(MooseApp & app)
{
  const std::string reason =
      " uses the solutions of earlier steps, and would take the reactions since then for "
      "transport. With Multiphysics/variables, use a one-step time integrator, such as "
      "ImplicitEuler or LStableDirk2.";
  const std::string scheme = app.getExecutioner()->getParam<MooseEnum>("scheme");
  if (scheme == "bdf2" || scheme == "newmark-beta")
    throw Error("Executioner/scheme", "The scheme " + scheme + reason);

  const std::set<std::string> one_step = {"ActuallyExplicitEuler",
                                          "AStableDirk4",
                                          "CrankNicolson",
                                          "ExplicitEuler",
                                          "ExplicitMidpoint",
                                          "ExplicitSSPRungeKutta",
                                          "ExplicitTVDRK2",
                                          "Heun",
                                          "ImplicitEuler",
                                          "ImplicitMidpoint",
                                          "LStableDirk2",
                                          "LStableDirk3",
                                          "LStableDirk4",
                                          "Ralston"};
  for (const auto * task : {"setup_time_integrator", "setup_time_integrators"})
    for (const auto * action : objectActions(app.actionWarehouse(), task))
      if (const auto & type = action->getMooseObjectType(); !one_step.count(type))
        throw errorAt(*action, "As far as POET knows, " + type + reason);
}

bool
movesSolutes(const Settings & settings)
{
  return settings.flow.model != FlowSettings::Model::None || settings.transport.diffusion > 0 ||
         settings.transport.diffusion_model == TransportSettings::Diffusion::BySpecies ||
         settings.heat.model == HeatSettings::Model::Transport ||
         std::any_of(settings.zones.begin(),
                     settings.zones.end(),
                     [](const ZoneSettings & zone) { return zone.diffusion > 0; });
}
} // namespace

void
refuseUnsupported(FEProblemBase & problem,
                  const Settings & settings,
                  const PoetMultiphysics * multiphysics)
{
  auto & app = problem.getMooseApp();
  auto & actions = app.actionWarehouse();
  refuseAdaptivity(actions);
  if (multiphysics && multiphysics->solvesTransport())
    refuseMultistep(app);

  if (actions.hasActions("add_periodic_bc") && movesSolutes(settings))
    for (const auto * action : actions.getActionListByName("add_periodic_bc"))
      throw errorAt(*action,
                    "POET's transport has no periodic boundaries, and would take these for walls. "
                    "Remove them, or let MOOSE transport, with Multiphysics/variables.");
  if (problem.getDisplacedProblem())
    throw Error("Mesh/displacements",
                "POET's cells do not follow a displaced mesh. For small strains, set "
                "use_displaced_mesh = false in [Mesh], and pass the change of the pores through "
                "Multiphysics/porosity.");

  if (!app.isUltimateMaster() && settings.checkpoints.wall_time_limit > 0)
    throw Error(settings.checkpoints.path + "/wall_time_limit",
                "A sub-application cannot stop the run; its parent does.");
  if (!app.isUltimateMaster() && settings.coupling.tolerance)
    throw Error(settings.coupling.path + "/tolerance",
                "A sub-application cannot shorten its steps; its parent sets them.");
}
} // namespace poet
