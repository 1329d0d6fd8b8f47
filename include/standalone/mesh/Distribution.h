#pragma once

#include "standalone/mesh/Mesh.h"

#include <mpi.h>

namespace poet
{
/// The rank of each of these centres, by recursive coordinate bisection. Local.
std::vector<int> ownersOf(const std::vector<Point> & centres, int ranks);

/// Splits rank 0's whole mesh by recursive coordinate bisection, and gives each rank its part
Mesh distribute(MPI_Comm comm, Mesh whole);

/// All owned cells on rank 0, in the order of the ranks. A vertex stands once for each of its
/// ranks.
Mesh gather(MPI_Comm comm, const Mesh & part);

/// Throws Error(path) on every rank if the ranks of some node have more cells than can fit in it
void requireMemory(MPI_Comm comm, double cells, const std::string & path);
/// The same for this rank alone, as it reads a whole mesh
void requireMemory(double cells);
} // namespace poet
