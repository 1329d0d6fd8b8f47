#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

namespace poet
{
int rankOf(MPI_Comm comm);
int sizeOf(MPI_Comm comm);

/**
 * Runs work that makes no collective call. If it throws on any rank, every rank throws the Error
 * of the lowest such rank, so that none is left waiting.
 */
void together(MPI_Comm comm, const std::function<void()> & work);

/// Runs work on rank 0 alone. If it throws, every rank throws its Error.
void onRoot(MPI_Comm comm, const std::function<void()> & work);

/// Gives every rank the root's text
void broadcast(MPI_Comm comm, std::string & text, int root);

/// MPI counts in an int. Only this rank may know that it overflows, so that throws no Error.
int asCount(std::size_t numbers);

/// Appends the next message of a rank, or of MPI_ANY_SOURCE, whatever its length. Returns the rank.
int receive(MPI_Comm comm, int rank, int tag, std::vector<double> & numbers);

/// Sends `outgoing[r]`, unless it is empty, to rank r; returns what arrived, in the order of the
/// senders' ranks
std::vector<double> allToAll(MPI_Comm comm, const std::vector<std::vector<double>> & outgoing);
} // namespace poet
