#pragma once

#include "parallel/Domain.h"

#include <vector>

namespace poet
{
/// Darcy's equations for one medium and one set of boundary values. A potential is the pressure
/// less its hydrostatic part and less `reference`, so that water at rest has none.
struct DarcyProblem
{
  double reference = 0;            ///< Pa
  std::vector<Point> mobility;     ///< m2/(Pa s) along the axes, of each owned cell; 0 if inactive
  std::vector<double> conductance; ///< m3/(Pa s) of each face, two-point; 0 where the flux is given
  std::vector<double> level;       ///< Pa: the potential of each face that has a pressure
  std::vector<double> flux;        ///< m3/s of each face: given where it has no conductance
  std::vector<double> potential;   ///< Pa, of each cell and ghost
  std::vector<double> supply;      ///< m3/s that each owned cell gets, beside its faces'
  std::vector<int> holder;         ///< the well that holds each owned cell, or -1
  std::vector<double> is_free;     ///< 1 for a cell or ghost whose potential is sought
  /// Added to the diagonal of the matrix, relative to it, so that rounding leaves it definite
  double shift = 0;

  /// m3/s more that enter an owned cell than leave it
  double surplus(const Links & links, int cell) const
  {
    double sum = supply[cell];
    for (const auto & link : links.of(cell))
      sum -= link.sign * flux[link.face];
    return sum;
  }
};

/**
 * A way to get fluxes from potentials. Its vectors have a row for each cell and ghost, with a place
 * for each node of the cell: a point that has a potential. Every call is collective.
 */
class FluxScheme
{
public:
  /// Of each linear solve, unless PETSc's options give another
  static constexpr double tolerance = 1e-9;

  FluxScheme() = default;
  virtual ~FluxScheme() = default;
  FluxScheme(const FluxScheme &) = delete;
  FluxScheme & operator=(const FluxScheme &) = delete;

  /// Sets the fluxes to those that the present potentials drive
  virtual void reset() = 0;
  /// m3/s that stay in each of this rank's nodes, and that pass it; 0 in all other places
  virtual void findImbalance(std::vector<double> & surplus, std::vector<double> & through) = 0;
  /// Replaces the surpluses by a change of potentials that nearly removes them
  virtual void solve(std::vector<double> & values) = 0;
  /// x . A y for two such changes, from their differences, which no contrast spoils
  virtual double energy(const std::vector<double> & x, const std::vector<double> & y) const = 0;
  /// Adds a change to the potentials, and what it drives to the fluxes
  virtual void add(const std::vector<double> & change) = 0;
};
} // namespace poet
