#pragma once

#include "flow/VelocityFlow.h"
#include "process/MediumProcess.h"
#include "process/WaterTable.h"
#include "site/FlowRecord.h"

namespace poet
{
/// The water: its fluxes, its pressure, and how much of it each cell holds
class FlowProcess : public Process
{
public:
  /// Solves the flow through the given medium, to find the input's errors
  FlowProcess(ProcessContext & context, const MediumProcess & medium);

  Stage stage() const override { return Stage::Movement; }
  void advance(const Interval & interval) override;
  double nextStop(double time) const override;
  void derive() override;
  void start(double time) override;
  void completeStart() override;
  void adapt(SavedState & saved, bool starts_new_run) override;
  void finish() override;

  /// With Flow/model = moose
  VelocityFlow & hostFlow() { return dynamic_cast<VelocityFlow &>(*_flow); }
  /// Of the last interval
  const FlowField & fluxes() const { return _flow->field(); }
  /// m3 in each cell when that interval began. Its version also grows when the fluxes change.
  const Field & waterBefore() const { return _water_before; }
  /// Brings the fluxes to a time before anything moves, and tells whether they have changed
  bool foresee(double time, double dt);

private:
  /// Returns whether the fluxes or the medium have changed
  bool solve(double time, double dt);
  std::vector<double> waterNow() const;

  ProcessContext & _context;
  const MediumProcess & _medium_process;
  const std::unique_ptr<Flow> _flow;
  Field & _water_before;
  Field *_pressure = nullptr, *_saturation = nullptr; ///< if the model has them
  std::optional<FlowRecord> _record;                  ///< for Flow/save
  std::optional<WaterTable> _water_table;

  /// As the flow model last saw them
  Medium _medium;
  std::vector<double> _growth;
  Dependency _medium_inputs;
  bool _unchecked = false; ///< checkInflow() has not passed the fluxes
  bool _settled = false;   ///< the fields have the values that the fluxes give them
};
} // namespace poet
