#include "parallel/Collective.h"

#include "model/Error.h"
#include "parallel/Stopwatch.h"

#include <algorithm>
#include <limits>
#include <map>
#include <new>
#include <stdexcept>

namespace poet
{
int
asCount(std::size_t numbers)
{
  if (numbers > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw std::length_error(
        "One rank would exchange more than 2^31 numbers at once. Use more ranks.");
  return static_cast<int>(numbers);
}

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

int
receive(MPI_Comm comm, int rank, int tag, std::vector<double> & numbers)
{
  MPI_Status status;
  int count = 0;
  MPI_Probe(rank, tag, comm, &status);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  const std::size_t start = numbers.size();
  numbers.resize(start + count);
  MPI_Recv(numbers.data() + start, count, MPI_DOUBLE, status.MPI_SOURCE, tag, comm, &status);
  return status.MPI_SOURCE;
}

std::vector<double>
allToAll(MPI_Comm comm, const std::vector<std::vector<double>> & outgoing)
{
  // No rank sends for the next call before all have entered its reduction
  constexpr int tag = 32001;
  std::vector<int> sends_to(outgoing.size());
  std::transform(outgoing.begin(),
                 outgoing.end(),
                 sends_to.begin(),
                 [](const auto & numbers) { return !numbers.empty(); });
  int senders = 0;
  MPI_Reduce_scatter_block(sends_to.data(), &senders, 1, MPI_INT, MPI_SUM, comm);
  std::vector<MPI_Request> sends(outgoing.size(), MPI_REQUEST_NULL);
  for (int r = 0; r < static_cast<int>(outgoing.size()); ++r)
    if (sends_to[r])
      MPI_Isend(
          outgoing[r].data(), asCount(outgoing[r].size()), MPI_DOUBLE, r, tag, comm, &sends[r]);

  std::map<int, std::vector<double>> arrived;
  std::size_t total = 0;
  for (; senders > 0; --senders)
  {
    std::vector<double> numbers;
    const int sender = receive(comm, MPI_ANY_SOURCE, tag, numbers);
    total += numbers.size();
    arrived[sender] = std::move(numbers);
  }
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
  std::vector<double> received;
  received.reserve(total);
  for (; !arrived.empty(); arrived.erase(arrived.begin()))
    received.insert(received.end(), arrived.begin()->second.begin(), arrived.begin()->second.end());
  return received;
}
} // namespace poet
