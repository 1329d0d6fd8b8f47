#pragma once

#include "process/OutflowSamples.h"
#include "simulation/ProcessList.h"
#include "state/Summary.h"

namespace poet
{
/// Keeps a run's Summary: its balances, counts and seconds over all ranks
class Totals
{
public:
  Totals(ProcessContext & context, const ProcessList & processes);

  const Summary & summary() const { return _summary; }

  /**
   * The one reduction of a step. Throws if a value or a balance is not finite. Collective.
   * @param is_start  what is stored now is the initial amount
   */
  void reduce(bool is_start);
  /// Follows the state's clock and balances. Counts and seconds are never rolled back. Local.
  void readState();

  /// The seconds and PHREEQC's warnings, for a checkpoint. Collective.
  void save(SavedState & saved) const;
  void restore(const SavedState & saved);

private:
  double waitOutsideReactor() const;
  [[noreturn]] void refuse(const std::string & value) const;

  ProcessContext & _context;
  const ProcessList & _processes;
  OutflowSamples _samples;
  Summary _summary;
  Seconds _seconds;
};
} // namespace poet
