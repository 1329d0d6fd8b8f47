#pragma once

#include <string>
#include <vector>

namespace poet
{
/// What a host takes from its own [Outputs] block
struct OutputOptions
{
  std::string host;              ///< "standalone" or "moose", for the report
  std::string base;              ///< Outputs/file_base
  bool csv = false;              ///< false where the host writes the CSV file itself
  unsigned int csv_interval = 1; ///< steps between rows, with one at the last step
  std::string csv_base;          ///< of the CSV file, where it is not `base`
  /// Steps between checkpoints, with one at the last step; 0 for only those that are asked for
  unsigned int checkpoint_interval = 0;
  unsigned int checkpoints_kept = 2;
  /// A sub-application: its parent answers signals, and keeps its state in checkpoints
  bool has_parent = false;
  /// After any recovery the host appends to its own series, so they must stay where they are
  bool host_appends = false;
};

/// The files that the host itself reads and writes
struct HostFiles
{
  std::vector<std::string> inputs;
  std::vector<std::string> series; ///< Exodus and CSV files
};
} // namespace poet
