#pragma once

#include "flow/Medium.h"

namespace poet
{
/// Wherever one is given. Most values in darcy or millidarcy lie beyond it.
constexpr const char * permeability_range = "in m^2, at least 0 and below 1";
inline bool
isPermeability(double value)
{
  return value >= 0 && value < 1;
}

/**
 * The medium as the zones describe it, with the values for each cell that they name in the mesh
 * file or in an HDF5 or CSV file. Collective.
 */
Medium readMedium(const Domain & domain,
                  const std::vector<ZoneSettings> & zones,
                  const std::vector<int> & zone_of_cell);
} // namespace poet
