#pragma once

#include "parallel/Domain.h"

#include <vector>

namespace poet
{
/**
 * A diagonally dominant system with an unknown for each cell, solved for all components in the same
 * sweeps: conjugate gradients with a modified incomplete factorisation on each rank, in Eisenstat's
 * form. PETSc's would read the matrix once for each component. Collective.
 */
class RowSystem
{
public:
  /**
   * @param diagonal  for each owned cell
   * @param coupling  for each face: minus the entry between its two cells
   * @param stride    of the rows, a multiple of four
   */
  RowSystem(Domain & domain,
            const std::vector<double> & diagonal,
            const std::vector<double> & coupling,
            std::size_t stride);

  /// Replaces the right-hand sides in the owned cells' rows by the solutions. False if it finds
  /// none.
  bool solve(double * rows, double tolerance);

private:
  struct Entry
  {
    std::size_t row = 0; ///< where it starts
    double weight = 0;
  };
  /// The entries of each cell, after those of the one before
  struct Part
  {
    std::vector<Entry> entries;
    std::vector<std::size_t> first{0};
  };

  /// The residual from the right-hand side, which is cleared; adds up its squares
  void start(double * rows, double * squares);
  /// Renews the direction, and the step that it stands for
  void sweepBack(const double * kept);
  /// The direction's image; adds up their products
  void sweepForward(double * products);
  /// Moves the solution and the residual; adds up the latter's squares
  void move(const double * lengths, double * rows, double * squares);

  Domain & _domain;
  const std::size_t _stride, _owned;
  Part _lower, _upper, _ghosts; ///< scaled so that the factors' diagonal is 1
  std::vector<double> _scale, _remainder;
  std::vector<double> _residual, _direction, _step, _rest; ///< the image is `_step` + `_rest`
};
} // namespace poet
