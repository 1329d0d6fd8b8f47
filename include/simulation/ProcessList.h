#pragma once

#include "process/FlowProcess.h"
#include "process/MediumProcess.h"
#include "process/ReactionProcess.h"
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
      transport(add<TransportProcess>(context, flow)),
      reaction(add<ReactionProcess>(context))
  {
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
  TransportProcess & transport;
  ReactionProcess & reaction;
};
} // namespace poet
