#pragma once

#include <optional>
#include <string>
#include <vector>

namespace poet
{
/// The flags of a MOOSE application
struct CommandLine
{
  /// Throws Error
  explicit CommandLine(const std::vector<std::string> & arguments);
  static const char * usage();

  std::vector<std::string> inputs;
  std::vector<std::string> assignments; ///< such as "Mesh/grid/nx=10"
  std::vector<std::string> petsc_options;
  /// Empty where the flag stands alone
  std::optional<std::string> mesh_only, recover;
  bool help = false, version = false, json = false, capabilities = false, check_input = false;
  bool allow_unused = false, show_input = false;
  bool half_transient = false; ///< run half the steps and leave a checkpoint, to test --recover
};
} // namespace poet
