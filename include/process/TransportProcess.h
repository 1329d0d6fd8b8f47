#pragma once

#include "process/FlowProcess.h"
#include "transport/Transport.h"

namespace poet
{
/// The solutes move with the water, by advection and dispersion
class TransportProcess : public Process
{
public:
  TransportProcess(ProcessContext & context, const FlowProcess & flow);

  Stage stage() const override { return Stage::Movement; }
  void advance(const Interval & interval) override;

  bool disperses() const { return _transport.disperses(); }
  /// Whether a movement of this length in the present flow would have the cells react within it
  bool reactsWithin(double dt, bool flow_differs);

  /// While the cells react within a movement: the part of its dispersion that is done
  double mixedPart() const { return _transport.mixedPart(); }
  /// Those of the last interval
  const std::vector<Additions::Entry> & fixedCells() { return _transport.fixedCells(); }

  /// Of advection, in the last interval
  std::int64_t substeps() const { return static_cast<std::int64_t>(_substeps[0]); }

private:
  /// Stagnant water counts as one
  bool hasReactants() const;
  void warnIfEndless(const Substeps & substeps, double dt);

  ProcessContext & _context;
  const FlowProcess & _flow;
  Field & _substeps;
  const std::unique_ptr<SpeciesModel> _species; ///< null unless each diffuses by itself
  Transport _transport;
  CellStates _cells;
  /// What the transport's plan was made for
  Dependency _plan_inputs;
  double _planned_dt = 0;
};
} // namespace poet
