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

  /// Some of the cells. If nothing that they read has changed since their last substep began,
  /// the next would leave them as they are.
  struct Piece
  {
    std::size_t first = 0, end = 0; ///< places in `cell`
    /// Places in `blocks`: where those of its own cells start, those of the others, and their end
    std::size_t own = 0, others = 0, last = 0;
    bool is_restless = false; ///< it reads rows that have no log
    bool reads_inflow = false;
    ChangeLog::Bookmark swept = 0;
  };
  std::vector<Piece> pieces;
  std::vector<int> blocks; ///< the first row of each
  /// What changes between substeps, beside the cells
  enum class Changing
  {
    Nothing,
    Inflows,
    Fluxes
  };
  /// Once the cells are complete
  void cut(int owned, const Concentrations & now, Changing changing);
  /// Whenever the solutions that flow in may have changed
  void wakeInlets();

  /**
   * Leaves out pieces at rest, and notes in the log of `now` which will change.
   * @param start  a bookmark in that log from before any cell was swept in this substep
   */
  void
  run(const Lanes & lanes, ChangeLog::Bookmark start, Concentrations & now, Concentrations & next);
  /// Copies what the last run() has changed
  void commit(const Concentrations & next, Concentrations & now) const;
  std::vector<const Piece *> changed;
};
} // namespace poet
