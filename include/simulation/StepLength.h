#pragma once

#include "simulation/ProcessList.h"

namespace poet
{
/// Shortens a host's steps so that they end on the stops and keep the splitting tolerance
class StepLength
{
public:
  StepLength(ProcessContext & context, ProcessList & processes);

  /// For a new run
  void start();
  /// The step to take in place of `dt`. Collective; trial steps leave the state as it was.
  double limit(double dt);
  /// Has the next step tried anew, for the flow has changed
  void forgetTrials();

private:
  /// Finds the longest step, up to `longest`, that keeps the tolerance
  double trySteps(double longest);
  double splittingError(double length);
  /**
   * How far the state lies from `other`. For each element's dissolved and immobile totals: the root
   * mean square over the cells of their difference, over the largest value (for an immobile total,
   * at least the largest dissolved one). Gives the greatest of these.
   */
  double distanceFrom(const State::Backup & other) const;

  ProcessContext & _context;
  ProcessList & _processes;
  /// The longest step that keeps the tolerance, and the step at which to test that again
  Field &_longest, &_next_trial;
};
} // namespace poet
