#pragma once

#include "reactor/cache/Predictor.h"

#include <mpi.h>

#include <string>
#include <utility>
#include <vector>

namespace poet
{
/**
 * Keeps predictions honest. It picks a few of them to be solved all the same, sets the allowance
 * from the tolerance and from what those solves show, and estimates the error of the run.
 *
 * Its sums over cells are whole numbers, so they are the same in any order and on any ranks.
 */
class Audits
{
public:
  Audits(const StateSpace & space, const Scales & scales, double tolerance);

  /// @param written  whether anyone reads this step's reported values
  Allowance allowance(bool written) const;

  /**
   * Notes a prediction that `cells` cells are about to take. Returns the chance with which it was
   * picked for an audit, or 0 if it was not.
   */
  double consider(const Key & key, double doubt, const std::vector<double> & errors, long cells);

  struct Audit
  {
    const double * record;    ///< as PHREEQC solved it
    const double * predicted; ///< the answer
    double doubt, chance;
    long cells;
    std::uint64_t resting; ///< see Predictor::resting()
  };
  /// Notes how an audit came out
  void compare(const Predictor & predictor, const Audit & audit, bool written);

  /// Collective. Takes this rank's counts of the step.
  void endStep(MPI_Comm comm, long cells, long solves);

  /// The error of the run so far, and the field in which it is largest
  std::pair<double, std::string> estimate() const;

  /// All that there is to store between two steps
  std::vector<double> & memory() { return _memory; }

private:
  double inTolerances(std::size_t value, double error) const;

  const StateSpace & _space;
  const Scales & _scales;
  const double _tolerance;
  /// The values of an answer that make up the error of a run, with their fields
  std::vector<std::pair<std::size_t, std::string>> _watched;
  std::vector<double> _memory;
  /// Of the step under way
  std::vector<long> _sums;
};
} // namespace poet
