#pragma once

#include "reactor/ReactorSettings.h"

#include <array>
#include <map>
#include <set>

namespace poet
{
/// Who has answered for the library's cells
struct LibraryReport
{
  /// What is summed over the ranks. From Off on, each is a reason for leaving a cell to PHREEQC.
  enum Count : std::size_t
  {
    Updates,
    Hits,
    Audits,
    OutputSolves,
    Off,
    Printed,
    Partitioned,
    Punched,
    Extras,
    FirstReaction,
    NewKind,
    NotCovered,
    Failed,
    Counts
  };
  using Numbers = std::array<double, Counts>;

  static const std::map<std::string, CacheSettings::Mode> & modes();

  CacheSettings settings;
  Numbers counts{};
  double steps = 0, seconds = 0, error = 0;
  std::string why_punched;
  /// Each kind of cell with its obstacle, which is empty where the equations are used
  std::set<std::pair<std::string, std::string>> kinds;
  std::set<std::string> output_obstacles;

  std::string json() const;
};
} // namespace poet
