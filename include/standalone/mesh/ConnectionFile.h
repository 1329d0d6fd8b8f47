#pragma once

#include "standalone/mesh/Mesh.h"

#include <mpi.h>

namespace poet
{
/**
 * This rank's part of a grid of cells and connections, as `poet-tools from-modflow` writes it. Rank
 * 0 reads the whole file. Collective; throws Error(path).
 */
Mesh readConnections(MPI_Comm comm, const std::string & file, const std::string & path);
} // namespace poet
