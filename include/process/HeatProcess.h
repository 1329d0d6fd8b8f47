#pragma once

#include "process/FlowProcess.h"
#include "transport/Transport.h"

namespace poet
{
/**
 * Heat moves by advection, conduction and dispersion. A cell's rock and all its water have one
 * temperature, which is transported as a solute would be in as much water as holds the same heat.
 */
class HeatProcess : public Process
{
public:
  /// The field's name in the output and in a checkpoint
  static constexpr const char * name = "temperature";

  HeatProcess(ProcessContext & context, const FlowProcess & flow);

  Stage stage() const override { return Stage::Movement; }
  void advance(const Interval & interval) override;
  void start(double time) override;
  void completeStart() override;

  /// Gives a summary that has its passages the balance of energy
  void report(Summary & summary) const;

private:
  /// m3 of water that hold as much heat as each cell does with this mobile water
  std::vector<double> capacities(const Field & water) const;
  /// Adds what has crossed the openings to the totals, and sums what is stored
  void book(const Crossings & crossings, const std::vector<double> & capacity);

  ProcessContext & _context;
  const FlowProcess & _flow;
  const Openings _openings;
  const std::vector<double> _solid; ///< J/(m3 K) of each cell's grains
  /// The capacity of the rock and the stagnant water, which is set at the start
  Field & _immobile;
  Field & _totals; ///< J, and then those that have entered through each passage
  Transport _transport;
  CellStates _cells;
  std::vector<double> _before, _after; ///< the capacities that the transport's plan was made for
  Dependency _plan_inputs;
  double _planned_dt = 0;
};
} // namespace poet
