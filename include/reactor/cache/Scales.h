#pragma once

#include "reactor/cache/StateSpace.h"

#include <mpi.h>

#include <vector>

namespace poet
{
/**
 * How large each quantity gets in this run: running maxima over all ranks, so that a trace element
 * counts as much as a major one, and a late mineral from the moment it appears.
 */
class Scales
{
public:
  explicit Scales(const StateSpace & space);

  /// Notes a point before its reaction
  void seePoint(const double * point);
  /// Notes an answer: a state after its reaction, and its reported values
  void seeAnswer(const double * answer);
  /// Collective. What was noted takes effect here and only here, so all ranks judge alike.
  void agree(MPI_Comm comm);

  /// One over the distance, in each coordinate, across which chemistry may change wholly
  const std::vector<double> & weights() const { return _weights; }
  /// What errors are measured against: for each variable in master species, then each reported one
  const std::vector<double> & sizes() const { return _sizes; }
  /**
   * For each variable, the least change that is large for it or for a component that it holds:
   * a tiny share of a massive mineral can double what is dissolved.
   */
  const std::vector<double> & reaches() const { return _reaches; }

  /// All that there is to store; call agree() after changing it
  std::vector<double> & maxima() { return _maxima; }

private:
  const StateSpace & _space;
  /// Of the points' variables, then of the answers
  std::vector<double> _maxima;
  std::vector<double> _weights, _sizes, _reaches, _rebased;
};
} // namespace poet
