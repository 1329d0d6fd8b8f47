#pragma once

#include "output/Checkpoint.h"

#include <optional>
#include <string>
#include <vector>

namespace poet
{
struct Recovered
{
  std::string path;
  Checkpoint checkpoint;
  /// A warning for each newer checkpoint that was damaged
  std::vector<std::string> warnings;
  /// The checkpoint has been parted from its history
  bool lacks_history = false;
};

/// The checkpoints that a place stands for, the newest first. For one rank to use.
std::vector<std::string> findCheckpoints(const std::string & place);

/**
 * Reads the newest whole checkpoint. Collective.
 * @param place  a checkpoint, a run's output base, its folder BASE_cp, or as in MOOSE
 *               BASE_cp/LATEST or BASE_cp/STEP
 * @param step   the only step to take
 */
Recovered readNewestCheckpoint(MPI_Comm comm,
                               const CheckpointFormat & format,
                               const std::string & place,
                               std::optional<std::int64_t> step = {},
                               bool with_history = true);

/**
 * Keeps the `kept` newest checkpoints up to that of `step`. Later ones are damaged or given up,
 * and would be taken for the newest.
 */
void pruneCheckpoints(const std::string & folder, std::int64_t step, unsigned int kept);
} // namespace poet
