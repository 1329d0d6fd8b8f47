#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace poet
{
/// The names of a run's files
struct RunFiles
{
  std::string base;
  std::string csv_base = {}; ///< empty for `base`

  std::string mesh() const { return base + "_mesh.h5"; }
  std::string snapshot(std::int64_t step) const;
  std::string xdmf() const { return base + ".xmf"; }
  std::string csv() const { return (csv_base.empty() ? base : csv_base) + ".csv"; }
  std::string report() const { return base + "_report.json"; }
  std::string failure() const { return base + "_failure.pqi"; }
  std::string lock() const;
  std::string checkpoints() const { return base + "_cp"; }
  std::string checkpoint(std::int64_t step) const;
  std::string attachments() const;
  std::string previous() const;

  std::vector<std::int64_t> snapshotsOnDisk() const;
  /// Whether a path is that of a snapshot, or of one of our files among the checkpoints
  bool isNumbered(const std::string & path) const;

  /// Removes the half-written files that a killed run of this base left
  void discardParts() const;
};

/// @name In a folder of checkpoints
///@{
std::string historyIn(const std::string & folder);
/// The folder of the files that processes keep
std::string attachmentsIn(const std::string & folder);
/// The folder of the run before
std::string previousIn(const std::string & folder);
/// Whether a name is that of a history, of attachments, or of one of MOOSE's files or their seals
bool isKeptWithCheckpoints(const std::string & name);
///@}

/// The step and the path of each checkpoint in a folder, the newest first
std::vector<std::pair<std::int64_t, std::string>> checkpointsIn(const std::string & folder);
} // namespace poet
