#pragma once

#include "standalone/mesh/Mesh.h"

#include <mpi.h>

namespace poet
{
/**
 * This rank's part of a grid of cells and connections, as `poet-tools from-modflow` writes it.
 * Collective; throws Error on every rank.
 */
Mesh readConnections(MPI_Comm comm, const std::string & file);
} // namespace poet
