#pragma once

#include "model/Grid.h"

#include <mpi.h>

namespace poet
{
/**
 * The rank of each of this rank's centres, by recursive coordinate bisection of those of all ranks.
 * Equal coordinates part by those along the shorter axes, so that a cut seldom runs between flat
 * cells that lie on each other, whose strong coupling would slow the solvers. Collective.
 */
std::vector<int> ownersOf(MPI_Comm comm, const std::vector<Point> & centres);
} // namespace poet
