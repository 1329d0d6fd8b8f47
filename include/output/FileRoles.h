#pragma once

#include "storage/RunFiles.h"

#include <string>
#include <vector>

namespace poet
{
/// The files that a run reads and writes. For one rank to use.
struct FileRoles
{
  struct Named
  {
    std::string file;
    std::string parameter; ///< that names it, for Error
  };

  RunFiles run;
  std::vector<std::string> inputs = {};
  /// Results that grow in place: the CSV and Exodus files
  std::vector<std::string> series = {};
  /// Written at the end: Cache/save and Flow/save
  Named saved_cache = {}, saved_flow = {};
  /// Cache/load, which Cache/save may bring up to date
  std::string loaded_cache = {};

  /// Refuses an output that is an input or another output, however their paths are spelled
  void check() const;
  /// The inputs that exist and the loaded cache, as absolute paths whose links are not followed
  std::vector<std::string> read() const;
  /// Whether the file is one that this run reads, or writes at its end
  bool isInUse(const std::string & file) const;
};
} // namespace poet
