#pragma once

#include "process/TransportProcess.h"

namespace poet
{
/// After a step's reaction, gives the fixed cells their water again. Their rock keeps its change.
class FixedCellProcess : public Process
{
public:
  FixedCellProcess(ProcessContext & context, TransportProcess & transport);

  Stage stage() const override { return Stage::Reaction; }
  void advance(const Interval & interval) override;

private:
  ProcessContext & _context;
  TransportProcess & _transport;
  const bool _is_on;
  /// The pH and pe of the waters of the last step, by their components and temperature
  std::map<std::vector<double>, std::pair<double, double>> _solved;
};
} // namespace poet
