#pragma once

#include "state/Summary.h"

#include <mpi.h>

namespace poet
{
/// Collective
Spread spreadOf(MPI_Comm comm, double value);

/// The most memory that this program has held, without that of the one that started it
double peakMegabytes();
} // namespace poet
