#pragma once

#include "flow/Flow.h"

namespace poet
{
/**
 * Reads the wells' rates from a flow field. Finite elements spread a point source over the cells
 * around it, so a well's cell gets what the cells nearest to it lack.
 */
class WellRates
{
public:
  /// Collective. Its arguments must outlive it.
  WellRates(Domain & domain, const Openings & openings);

  /// How much of an owned cell's imbalance counts as a well's: 1 beside it, 0 far from it
  double weight(int cell) const { return _weight[cell]; }

  /**
   * Collective. A well has one direction along its whole screen, and none if it is shut.
   * @param surplus  m3/s that each owned cell gets and does not keep
   */
  std::vector<FlowField::Source> sources(const std::vector<double> & face_flux,
                                         const std::vector<double> & surplus,
                                         const std::vector<double> & porosity) const;

private:
  /// Numbers the wells' cells over all ranks, and returns each owned cell's number or -1
  std::vector<double> numberScreens();
  std::size_t placeOf(int cell) const { return static_cast<std::size_t>(_nearest[cell]); }
  std::size_t wellOf(std::size_t place) const { return static_cast<std::size_t>(_well_of[place]); }

  Domain & _domain;
  const Openings & _openings;
  std::vector<FlowField::Source> _screens; ///< this rank's cells of wells
  std::vector<double> _well_of;            ///< the opening of each such cell, on all ranks
  std::vector<double> _nearest;            ///< for each cell, a place in `_well_of`, or -1
  std::vector<double> _weight;
};
} // namespace poet
