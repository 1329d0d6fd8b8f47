#pragma once

#include "model/StateLayout.h"

#include <mpi.h>

#include <string_view>
#include <vector>

namespace poet
{
/**
 * Collective. The solved states in caches that checkpoints of version 1 hold, laid out as Record
 * says.
 * @param reported  the names of that run's reported values, in their order
 */
std::vector<double> recordsOfFirstImages(MPI_Comm comm,
                                         const std::vector<std::string_view> & images,
                                         const StateLayout & layout,
                                         const std::vector<std::string> & reported);
} // namespace poet
