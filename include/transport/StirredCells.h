#pragma once

#include "transport/Movement.h"

#include <cstdint>
#include <vector>

namespace poet
{
/// Runs of owned cells: the first of each, and the one after its last
using CellRuns = std::vector<std::pair<int, int>>;

/**
 * The cells near which the solutes have been uneven at any time. An explicit substep of dispersion
 * changes no other. Ghosts and fixed boundaries count as uneven.
 */
class StirredCells
{
public:
  /// How many faces such a substep reaches across
  static constexpr std::uint8_t reach = 5;

  /// @param conductance  of each face; it must outlive this
  StirredCells(const Domain & domain, const std::vector<double> & conductance);

  /// Adds those around what has changed
  const CellRuns & update(const Concentrations & now);

private:
  bool isUneven(int cell, const Concentrations & now) const;

  const Domain & _domain;
  const std::vector<double> & _conductance;
  std::vector<std::uint8_t> _distance; ///< from an uneven cell, or more than `reach`
  ChangeLog::Bookmark _seen = 0;
  CellRuns _runs;
};
} // namespace poet
