#pragma once

#include "process/FlowProcess.h"
#include "transport/StagnantExchange.h"

#include <map>

namespace poet
{
/// The stagnant waters of each cell exchange solutes with the mobile water, or with each other
class StagnantProcess : public Process
{
public:
  StagnantProcess(ProcessContext & context, const FlowProcess & flow);

  Stage stage() const override { return Stage::Reaction; }
  void advance(const Interval & interval) override;
  void start(double time) override;

  /// Into how many parts a movement in the present flow must be cut, with exchange between them
  int roundsOf(double dt) const;
  /// How often exchange and chemistry must alternate in `length` seconds of a step of `dt`
  int cyclesOf(double length, double dt) const;

  /// Refuses a checkpoint with a stagnant domain that the run lacks
  static void checkDomains(const SavedState & saved, const PoreWaters & waters);

private:
  /// Fills one column of `_porosity` and `_rates`
  void readDomain(std::size_t water);
  /// The greatest part of a water that is exchanged in a second, of those that are marked
  double fastestOf(const std::vector<bool> & marked) const;
  std::vector<double> findSwaps(double dt);
  void volumesOf(std::size_t cell, std::vector<double> & volumes) const;

  ProcessContext & _context;
  const FlowProcess & _flow;
  const std::vector<std::size_t> _partners; ///< of each water
  StagnantExchange _exchange;
  /// For each cell and then each water: its share of the bulk volume, and that exchanged in a
  /// second
  std::vector<double> _porosity, _rates;
  /// 1/s: of the mobile water and its partners, and of the waters that have reactants
  double _fastest_mobile = 0, _fastest_reacting = 0;
  std::map<double, std::vector<double>> _swaps; ///< of all cells, by the length of the interval
  Dependency _swap_inputs;
};
} // namespace poet
