#include "parallel/Shares.h"

#include "parallel/Collective.h"

#include <numeric>

namespace poet
{
Shares::Shares(MPI_Comm comm) : _comm(comm), _rank(rankOf(comm)), _starts(sizeOf(comm) + 1, 0) {}

Shares::Shares(MPI_Comm comm, std::size_t count) : Shares(comm)
{
  const auto own = static_cast<std::int64_t>(count);
  MPI_Allgather(&own, 1, MPI_INT64_T, &_starts[1], 1, MPI_INT64_T, comm);
  std::partial_sum(_starts.begin(), _starts.end(), _starts.begin());
}

Shares
Shares::even(MPI_Comm comm, std::int64_t total)
{
  Shares shares(comm);
  const int ranks = sizeOf(comm);
  const std::int64_t each = (total + ranks - 1) / ranks;
  for (int rank = 1; rank <= ranks; ++rank)
    shares._starts[rank] = std::min(total, each * rank);
  return shares;
}

int
Shares::holderOf(std::int64_t row) const
{
  return static_cast<int>(std::upper_bound(_starts.begin(), _starts.end(), row) - _starts.begin()) -
         1;
}
} // namespace poet
