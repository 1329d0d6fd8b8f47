#pragma once

#include "transport/Movement.h"

#include <vector>

namespace poet
{
/**
 * One explicit substep of some cells, for all components at once:
 *
 *     next = c + factor * (sum of flux * (c[row] - c) + excess * c + source)
 *
 * Written in differences, it leaves a cell among its equals exactly as it is.
 */
struct Sweep
{
  std::vector<int> cell;
  std::vector<int> end;       ///< of each cell's entries in `row` and `flux`
  std::vector<double> factor; ///< s/m3: the substep over the water at its end
  /// m3/s of water that enter and neither leave nor stay; empty if 0 in all these cells
  std::vector<double> excess;
  std::vector<int> row;
  std::vector<double> flux; ///< m3/s
  /// m3/s times mol/L, a row for each cell; empty if 0 in all these cells
  std::vector<double> source;

  /// Constants of each lane of a row
  struct Lanes
  {
    Lanes(const std::vector<Solute> & solutes, int stride);
    /// A value between `zero_above` and negligible_concentration becomes 0
    std::vector<double> zero_above;
    std::vector<double> concentrates; ///< 1, or 0 for the solvent
  };

  void run(const Lanes & lanes, const Concentrations & now, Concentrations & next) const;
};
} // namespace poet
