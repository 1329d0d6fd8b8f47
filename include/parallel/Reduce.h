#pragma once

#include <mpi.h>

#include <vector>

namespace poet
{
double sumOver(MPI_Comm comm, double value);
double maxOver(MPI_Comm comm, double value);
bool anyOver(MPI_Comm comm, bool value);

/// Replaces each by its sum
void sumOver(MPI_Comm comm, std::vector<double> & values);
/// Replaces each of `sums` by its sum and each of `maxima` by its maximum, in one reduction
void sumAndMaxOver(MPI_Comm comm, std::vector<double> & sums, std::vector<double> & maxima);
} // namespace poet
