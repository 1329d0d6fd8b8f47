#pragma once

#include <map>
#include <string>
#include <vector>

namespace poet
{
/// All that a run needs to continue, by the names of the fields' columns
struct SavedState
{
  /// A value for each of this rank's own cells. Every rank has the same names; they may hold '/'.
  std::map<std::string, std::vector<double>> cells;
  /// The same on every rank. Has "time" and "step".
  std::map<std::string, double> values;
  /// The cache, as bytes. A rank writes one part; of R ranks, rank r reads parts r, r + R...
  std::vector<std::vector<char>> parts;
  /// For a state that was read from a checkpoint: the folder of the files that processes keep there
  std::string attachments;
};
} // namespace poet
