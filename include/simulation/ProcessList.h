#pragma once

#include "process/FixedCellProcess.h"
#include "process/FlowProcess.h"
#include "process/HeatProcess.h"
#include "process/IsothermalProcess.h"
#include "process/MediumProcess.h"
#include "process/ReactionProcess.h"
#include "process/StagnantProcess.h"
#include "process/TransportProcess.h"

namespace poet
{
/// The processes of a run. Within each stage they advance in the order of this list.
class ProcessList
{
public:
  /// Collective. Those that the host or the summary needs have a name.
  explicit ProcessList(ProcessContext & context)
    : medium(add<MediumProcess>(context)),
      flow(add<FlowProcess>(context, medium)),
      heat(addHeat(context)),
      transport(add<TransportProcess>(context, flow)),
      stagnant(context.settings.stagnant.empty() ? nullptr : &add<StagnantProcess>(context, flow)),
      reaction(add<ReactionProcess>(context))
  {
    add<FixedCellProcess>(context, transport);
  }

  template <typename Kind, typename... Arguments>
  Kind & add(Arguments &... arguments)
  {
    all.push_back(std::make_unique<Kind>(arguments...));
    return static_cast<Kind &>(*all.back());
  }

  void advance(Process::Stage stage, const Interval & interval)
  {
    for (auto & process : all)
      if (process->stage() == stage)
        process->advance(interval);
  }

  void derive()
  {
    for (auto & process : all)
      process->derive();
  }

  double nextStop(double time) const
  {
    double stop = std::numeric_limits<double>::infinity();
    for (const auto & process : all)
      stop = std::min(stop, process->nextStop(time));
    return stop;
  }

  std::vector<std::unique_ptr<Process>> all;
  MediumProcess & medium;
  FlowProcess & flow;
  HeatProcess * const heat; ///< null unless heat moves
  TransportProcess & transport;
  StagnantProcess * const stagnant; ///< null without stagnant water
  ReactionProcess & reaction;

private:
  HeatProcess * addHeat(ProcessContext & context)
  {
    if (context.settings.heat.model == HeatSettings::Model::Transport)
      return &add<HeatProcess>(context, flow);
    add<IsothermalProcess>(context, flow);
    return nullptr;
  }
};
} // namespace poet
