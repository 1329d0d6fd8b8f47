#pragma once

#include <mpi.h>

#include <string>

namespace poet
{
/// Throws Error(path) on every rank if the ranks of some node have more cells than can fit in it
void requireMemory(MPI_Comm comm, double cells, const std::string & path);
} // namespace poet
