#pragma once

#include "standalone/Input.h"
#include "standalone/SyntaxTree.h"
#include "standalone/mesh/Generator.h"

#include <memory>
#include <vector>

namespace poet
{
/// MOOSE's [Mesh]: a chain of generators
class MeshBlock
{
public:
  explicit MeshBlock(Input & input);
  static SyntaxTree syntax();

  /// Collective. Call it only if the block had no fault.
  Mesh build(MPI_Comm comm) const;
  /// As in Grid
  int radialAxis() const { return _radial_axis; }

private:
  int _radial_axis = -1;
  std::vector<std::unique_ptr<Generator>> _chain;
};
} // namespace poet
