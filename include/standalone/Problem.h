#pragma once

#include "model/Settings.h"
#include "standalone/CommandLine.h"
#include "standalone/ExecutionerBlock.h"
#include "standalone/Input.h"
#include "standalone/OutputsBlock.h"
#include "standalone/mesh/Mesh.h"

#include <mpi.h>

#include <optional>
#include <vector>

namespace poet
{
/// All that the input asks for
struct Problem
{
  /// Collective. Throws one Error that lists every fault, each with its line.
  Problem(MPI_Comm comm, const CommandLine & command, Input & input);
  static std::vector<SyntaxTree> syntax();

  ExecutionerBlock executioner;
  OutputsBlock outputs;
  Settings settings;
  Mesh mesh;
  int radial_axis = -1; ///< as in Grid
  std::vector<std::string> warnings;
};
} // namespace poet
