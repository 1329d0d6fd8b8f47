#include "parallel/Collective.h"

#include "model/Error.h"
#include "parallel/Stopwatch.h"

#include <limits>
#include <new>
#include <numeric>
#include <stdexcept>

namespace poet
{
namespace
{
/// MPI counts in an int. Only this rank may know that it overflows, so that is no Error.
int
asCount(std::size_t numbers)
{
  if (numbers > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw std::length_error("One rank would exchange more than 16 GB at once. Use more ranks, or "
                            "for so large a mesh neither a mesh file nor Exodus output.");
  return static_cast<int>(numbers);
}
} // namespace

int
rankOf(MPI_Comm comm)
{
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int
sizeOf(MPI_Comm comm)
{
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

void
together(MPI_Comm comm, const std::function<void()> & work)
{
  const int none = sizeOf(comm);
  int first = rankOf(comm);
  std::string path, message;
  try
  {
    work();
    first = none;
  }
  catch (const Error & error)
  {
    path = error.path();
    message = error.what();
  }
  catch (const std::bad_alloc &)
  {
    message = "Rank " + std::to_string(first) + " is out of memory.";
  }
  catch (const std::exception & error)
  {
    message = error.what();
  }
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first == none)
    return;
  broadcast(comm, path, first);
  broadcast(comm, message, first);
  throw Error(path, message);
}

void
onRoot(MPI_Comm comm, const std::function<void()> & work)
{
  together(
      comm, rankOf(comm) == 0 ? work : [] {});
}

void
broadcast(MPI_Comm comm, std::string & text, int root)
{
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm);
}

std::vector<double>
allToAll(MPI_Comm comm, const std::vector<std::vector<double>> & outgoing)
{
  const std::size_t ranks = outgoing.size();
  std::vector<int> send_counts(ranks), send_starts(ranks), counts(ranks), starts(ranks);
  std::vector<double> sent;
  for (std::size_t r = 0; r < ranks; ++r)
  {
    send_starts[r] = asCount(sent.size());
    send_counts[r] = asCount(outgoing[r].size());
    sent.insert(sent.end(), outgoing[r].begin(), outgoing[r].end());
  }
  MPI_Alltoall(send_counts.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, comm);
  std::vector<double> received(
      asCount(std::accumulate(counts.begin(), counts.end(), std::size_t{0})));
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  MPI_Alltoallv(sent.data(),
                send_counts.data(),
                send_starts.data(),
                MPI_DOUBLE,
                received.data(),
                counts.data(),
                starts.data(),
                MPI_DOUBLE,
                comm);
  return received;
}
} // namespace poet
