#pragma once

#include "process/FlowProcess.h"

namespace poet
{
/// Stands for heat where none moves. Unless the input asks for that, it refuses water that flows
/// into a cell of another temperature.
class IsothermalProcess : public Process
{
public:
  IsothermalProcess(ProcessContext & context, const FlowProcess & flow);

  Stage stage() const override { return Stage::Movement; }
  void advance(const Interval & interval) override;
  void start(double time) override { check(time); }
  /// A new run keeps the temperatures that heat has left in the one that it starts from
  void adapt(SavedState & saved, bool starts_new_run) override;

private:
  /// Finds the openings whose water differs from that of some cell in the domain
  void findSuspects();
  /// With the present flow, and at the later times for which the input tells the flow
  void check(double time);
  /// The owned cells into which water flows now
  std::vector<int> receivers(int opening) const;
  /// The least and the greatest temperature of the cells whose water a well reinjects
  std::vector<double> pumpedTemperatures(const Opening & well) const;
  void compare(const Opening & opening, double celsius, const std::vector<int> & cells) const;

  ProcessContext & _context;
  const FlowProcess & _flow;
  const bool _checks;
  std::vector<int> _suspects;
  Dependency _temperature;
};
} // namespace poet
