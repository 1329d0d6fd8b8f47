#pragma once

#include "model/Grid.h"

#include <mpi.h>

#include <string>
#include <vector>

namespace poet
{
/**
 * The owned cell that holds a point, or -1 where another rank's does. Of cells that share the
 * point, the first in the mesh's order holds it. Collective; throws Error(path) for a point
 * outside.
 */
int locate(MPI_Comm comm, const Grid & grid, const Point & point, const std::string & path);

/// Whether an upright cell of MODFLOW's grid holds a point, also on its faces. Local.
bool columnHolds(const Grid & grid, int cell, const Point & point);

/**
 * The owned cells of MODFLOW's grid whose numbers end in an observation's `cell`. Collective;
 * throws Error if there is none, or if there are several and it names no source.
 */
std::vector<int>
findLabelled(MPI_Comm comm, const Grid & grid, const ObservationSettings & observation);

/// The length, in m, of a straight line within each owned cell. Local.
std::vector<double> lengthsWithin(const Grid & grid, const Point & from, const Point & to);

/// To six digits, for a message
std::string describe(double number);
/// Such as "(0.5, 49.5, 0)"
std::string describe(const Point & point);
/// Such as "cell 12 at (0.5, 49.5, 0)"
std::string describe(const Grid::Cell & cell);
} // namespace poet
