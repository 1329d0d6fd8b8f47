#pragma once

#include "transport/Additions.h"
#include "transport/Sweep.h"

namespace poet
{
/**
 * Advection through cells that hold next to no water, such as a dry one that recharge passes, a
 * well or a stream reach. They take the finest substeps by backward Euler, before all other cells,
 * and so pass on their new values.
 */
class ImplicitCells
{
public:
  struct Inflow
  {
    int row;
    double rate; ///< m3/s
  };
  struct Cell
  {
    int cell = 0;
    std::vector<Inflow> inflows = {};
    /// m3/s: that leave with the cell's solutes, less its own water that enters; and as in Sweep
    double outflow = 0, excess = 0;
    std::vector<std::size_t> loadings = {}; ///< places in Additions
    int fixed = -1;
  };

  /// Collective. `is_implicit` has a flag for each cell and ghost.
  ImplicitCells(const Domain & domain,
                std::vector<Cell> cells,
                const std::vector<bool> & is_implicit);

  const std::vector<Cell> & cells() const { return _cells; }

  struct Substep
  {
    const Movement & movement;
    const Additions & additions;
    const Sweep::Lanes & lanes;
    double length;      ///< s
    double first, last; ///< the parts of the movement that remain at its start and its end
  };
  /// Collective. The ghosts of `now` must be current, and `halo` keeps them so.
  void advance(const Substep & substep, Halo & halo, Concentrations & now, Crossings & crossings);

private:
  /// Finds a cell's new values in `_next`, and returns the m3 by which their change was divided
  double solve(const Substep & substep, std::size_t place, const Concentrations & now);
  /// Returns whether a value has changed beyond its rounding
  bool pass(const Substep & substep, Concentrations & now);

  const Domain & _domain;
  /// Each after those that feed it, as far as there are no loops
  std::vector<Cell> _cells;
  /// Water runs in a loop or from rank to rank, so that one pass is not enough
  bool _iterates = false;
  std::vector<double> _before, _next, _scale;
};
} // namespace poet
