#pragma once

#include "model/Grid.h"

#include <mpi.h>

namespace poet
{
/**
 * The rank of each of this rank's centres, by recursive coordinate bisection of those of all ranks.
 * Equal coordinates part in the order of the ranks and their centres. Collective.
 */
std::vector<int> ownersOf(MPI_Comm comm, const std::vector<Point> & centres);
} // namespace poet
