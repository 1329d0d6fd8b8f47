#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace poet
{
class ChangeLog;

/// All that a solve depends on beside the cell's state
struct Conditions
{
  int zone = 0;            ///< place in Settings::zones
  double temperature = 25; ///< degrees Celsius
  double time = 0;         ///< s, at the start of the step
  double dt = 0;           ///< s
};

/// The chemistry of one rank's own cells, a row each, laid out as StateLayout says
struct CellStates
{
  std::size_t width = 0, reported_width = 0;
  std::vector<double> state, reported;
  std::vector<int> zone;
  std::vector<double> temperature;  ///< degrees Celsius
  std::vector<std::uint8_t> reacts; ///< 0 for a cell that chemistry leaves as it is
  /**
   * Optional: where `state` and `reported` change. Who writes to them then notes it, and who
   * changes anything else here touches all. Cells that stand still then cost next to nothing.
   */
  ChangeLog *state_changes = nullptr, *reported_changes = nullptr;

  std::size_t size() const { return zone.size(); }
  double * stateOf(std::size_t cell) { return state.data() + cell * width; }
  const double * stateOf(std::size_t cell) const { return state.data() + cell * width; }
  double * reportedOf(std::size_t cell) { return reported.data() + cell * reported_width; }
  const double * reportedOf(std::size_t cell) const
  {
    return reported.data() + cell * reported_width;
  }
};
} // namespace poet
