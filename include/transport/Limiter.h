#pragma once

#include "transport/Influence.h"
#include "transport/Substeps.h"

#include <vector>

namespace poet
{
/**
 * The TVD scheme. Water that crosses a face carries c + share * (c downwind - c), with one share
 * for all components, so that every linear relation between them, such as the charge balance,
 * survives advection. The share is the mean of the components' own, lowered by their Influence
 * where one would overshoot.
 */
class Limiter
{
public:
  /// Collective
  Limiter(Domain & domain, const Openings & openings, std::vector<Solute> solutes);

  /// Takes each component's scale and extremes for the coming step. Collective.
  void setScales(const std::vector<double> & water, const Concentrations & now);

  /// Finds the shares of the faces through which water leaves an owned cell
  void findShares(int cell,
                  const Substeps & substeps,
                  const FlowField & flow,
                  const Concentrations & now);
  /// Brings those of the ghosts that this halo fills
  void exchange(Halo & halo) { halo.update(_rows.data(), _width); }

  /// Where a share stands, for the link in a slot of an owned cell, as its upwind cell found it
  int place(int cell, int slot, bool leaves) const;
  double share(int place) const { return _rows[place]; }

  /// Whether a share of this cell would take more than it has, of a component within its noise
  bool overdraws(int cell) const { return budgetOf(cell)[-1] != 0; }
  /// Adds `factor` times what water that leaves such a cell must carry less, to the row `sum`
  void addOverdraft(double share,
                    int upwind,
                    int downwind,
                    const Concentrations & now,
                    double factor,
                    double * sum) const;

private:
  /// Of one link of an owned cell
  struct Shape
  {
    int back = 0;       ///< the slot of the same face in the cell beyond
    int opposite = -1;  ///< the slot of the link that continues its line backwards, if any
    double stretch = 1; ///< its length over that link's
    double reach = 0.5; ///< the part of it that lies on this side of the face
  };

  void
  survey(int cell, const Substeps & substeps, const FlowField & flow, const Concentrations & now);
  /// Of a link of the surveyed cell. On MODFLOW's grid, its opposite is the largest inflow.
  Shape shapeOf(int cell, int slot) const;
  /// The mean of the components' own shares, for a link of the surveyed cell. Sets _variation.
  double meanShare(const Shape & shape, double courant, const double * own, const double * ahead);
  /// Lowers a share for the components that it would take out of bounds. Notes any overdraft.
  double lowerShare(double mean, const double * own, const double * ahead, bool & overdraws) const;
  /**
   * The most that share * (c downwind - c) may be, so that the surveyed cell's value `own` of
   * component k stays above a `bound`. For an upper bound, the least.
   */
  double room(std::size_t k, double own, double bound) const
  {
    return _allowance * (own - bound) + _credit * _drift[k];
  }
  /// Each component's room() above 0, if the cell overdraws
  const double * budgetOf(int cell) const
  {
    return _rows.data() + static_cast<std::size_t>(cell) * _width + _slots + 1;
  }

  const Domain & _domain;
  const Openings & _openings;
  const std::vector<Solute> _solutes;
  const WaterFolding _folding;
  int _slots = 0; ///< the most links that a cell has
  std::vector<Shape> _shapes;
  /// For each cell and ghost: a share for each slot; 1 if it overdraws; and then its budgets
  std::vector<double> _rows;
  int _width = 0;
  std::vector<double> _least, _most; ///< each component's extremes in the domain
  Influence _influence;

  // Of the cell last surveyed
  std::vector<double> _folded;         ///< a row for the cell, and one for each link
  std::vector<double> _low, _high;     ///< each component's bounds
  std::vector<double> _drift;          ///< its change in an upwind substep
  std::vector<const double *> _beyond; ///< the row beyond each link
  std::vector<double> _entering;       ///< each link's Courant number; negative outwards
  double _allowance = 0, _credit = 0;  ///< see room()

  std::vector<double> _variation; ///< of each component, at the face in hand
};
} // namespace poet
