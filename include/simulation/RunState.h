#pragma once

#include "model/CellStates.h"
#include "simulation/Summary.h"

#include <limits>
#include <vector>

namespace poet
{
constexpr double litres_per_m3 = 1000;

/// All that a step changes, and so all that a rollback restores. Vectors cover the owned cells.
struct RunState
{
  CellStates cells;
  std::vector<double> porosity;
  std::vector<double> water;    ///< m3; the cells' amounts are per litre of it
  std::vector<double> pressure; ///< Pa; empty unless the flow model has one
  /// The feedback minerals' share of the volume at which a cell has its given porosity
  std::vector<double> first_minerals;
  /// Whether the last step gave every cell its reported values; if not, they may be rough or old
  bool all_reported = true;
  Summary summary;

  /// The longest step that keeps the splitting tolerance, and the step at which to test that again
  double coupling_step = std::numeric_limits<double>::max();
  std::int64_t next_trial = 0;
};
} // namespace poet
