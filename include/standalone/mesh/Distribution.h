#pragma once

#include "standalone/mesh/Readers.h"

namespace poet
{
/**
 * Turns what the ranks have read into their parts of the mesh, with ghosts. Collective; throws
 * Error on every rank for a mesh that is not sound.
 */
Mesh distribute(MPI_Comm comm, MeshShare share);
} // namespace poet
