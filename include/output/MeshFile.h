#pragma once

#include "model/Grid.h"
#include "storage/FileOrder.h"

#include <mpi.h>

#include <cstdint>
#include <string>

namespace poet
{
/// What an XDMF file must say of a mesh file's arrays
struct MeshExtent
{
  std::int64_t cells = 0, vertices = 0;
  int corners = 0;        ///< of the cell that has most
  std::string topology;   ///< XDMF's name of the cells' shape, or "Mixed"
  std::int64_t mixed = 0; ///< length of /mixed, which a mesh of one shape does not have

  /// At least the bytes of the file's data
  std::uint64_t bytes() const;
};

/// Collective, as are the others here
MeshExtent measureMesh(MPI_Comm comm, const Grid & grid);

/// The order of the cells in every file. Only checkpoints hold the routing cells too.
FileOrder cellOrder(MPI_Comm comm, const Grid & grid, bool with_routing = false);

void
writeMesh(MPI_Comm comm, const std::string & path, const Grid & grid, unsigned int compression);
} // namespace poet
