#pragma once

#include "transport/Movement.h"

#include <vector>

namespace poet
{
/**
 * How far dispersion reaches in a step. A cell's diffusion number is the part of its water that it
 * exchanges with its neighbours, 2 D dt / dx^2 in a column. The same on every rank.
 */
struct Mixings
{
  Mixings() = default;
  /// Collective
  /// @param conductance  m3/s of each face; empty without dispersion
  Mixings(const Domain & domain,
          const Movement & movement,
          const std::vector<double> & conductance);

  /// Into how many equal parts the step must be cut, so that none mixes beyond the next cell
  double needed() const;
  /// The number that PHREEQC's TRANSPORT takes
  double ofPhreeqc(bool has_fixed_boundary) const;

  double largest = 0; ///< diffusion number
  double courant = 1; ///< a power of 2 that most cells' Courant numbers reach, or 1
  /// The root mean square of the diffusion numbers, each over the square of its Courant number or
  /// of most cells', if above 1: to resolve dispersion more finely than advection gains nothing
  double typical = 0;
  bool flows = false;
  bool water_changes = false;
};
} // namespace poet
