#pragma once

#include "storage/RunFiles.h"

#include <cstdint>
#include <string>
#include <vector>

namespace poet
{
/**
 * MOOSE writes a checkpoint's many files under their final names, and recovers from the newest even
 * if a kill cut it short. So a finished checkpoint gets a seal, BASE_cp/seal_STEP.txt, which lists
 * its files with their sizes. For one rank to use.
 */
class Seals
{
public:
  explicit Seals(const std::string & base) : _run{base} {}

  /**
   * Seals the checkpoint of a step, and keeps the `kept` newest seals.
   * @param checkpoint  how the names of MOOSE's files begin, such as BASE_cp/0012
   * @return false if there are no such files
   */
  bool add(std::int64_t step, const std::string & checkpoint, unsigned int kept) const;
  void discardAfter(std::int64_t step) const;

  /// The newest checkpoint that is as it was sealed, or "". Each newer one gets a warning.
  std::string newestWhole(std::vector<std::string> & warnings) const;

private:
  std::string path(std::int64_t step) const;
  /// The newest first
  std::vector<std::int64_t> steps() const;

  RunFiles _run;
};
} // namespace poet
