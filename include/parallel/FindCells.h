#pragma once

#include "model/BoxTree.h"
#include "model/Links.h"

#include <mpi.h>

#include <functional>
#include <vector>

namespace poet
{
/**
 * For each of this rank's points, the id of the first cell of the whole mesh that holds it, or -1.
 * Collective.
 * @param margin   how far a point may lie outside a cell, as a part of the way from its centre
 * @param accepts  whether an owned cell counts for a point that it holds; all do if it is empty
 */
std::vector<std::int64_t>
findCells(MPI_Comm comm,
          const Grid & grid,
          const Links & links,
          const std::vector<Point> & points,
          double margin,
          const std::function<bool(int cell, const Point & point)> & accepts = {});
} // namespace poet
