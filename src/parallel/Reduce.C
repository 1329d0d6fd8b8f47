#include "parallel/Reduce.h"

#include "parallel/Stopwatch.h"

#include <algorithm>

namespace poet
{
namespace
{
/// The one element holds the number of sums, the sums, and then the maxima
void
combine(void * incoming, void * result, int *, MPI_Datatype * type)
{
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  const auto * from = static_cast<const double *>(incoming);
  auto * to = static_cast<double *>(result);
  const auto sums = static_cast<std::size_t>(from[0]);
  for (std::size_t i = 1; i < bytes / sizeof(double); ++i)
    to[i] = i <= sums ? to[i] + from[i] : std::max(to[i], from[i]);
}

/**
 * On 32 ranks or more, the blocking call of Open MPI 4.1 has one rank send to every other if there
 * are fewer elements than ranks. The other call always takes a tree.
 */
void
reduceByTree(MPI_Comm comm, void * values, int count, MPI_Datatype type, MPI_Op operation)
{
  const Waiting waiting;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, type, operation, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
} // namespace

void
sumOver(MPI_Comm comm, std::vector<double> & values)
{
  if (!values.empty())
    reduceByTree(comm, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM);
}

double
sumOver(MPI_Comm comm, double value)
{
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
  return value;
}

double
maxOver(MPI_Comm comm, double value)
{
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, comm);
  return value;
}

bool
anyOver(MPI_Comm comm, bool value)
{
  return maxOver(comm, value ? 1 : 0) > 0;
}

void
sumAndMaxOver(MPI_Comm comm, std::vector<double> & sums, std::vector<double> & maxima)
{
  if (maxima.empty())
    return sumOver(comm, sums);
  if (sums.empty())
    return reduceByTree(comm, maxima.data(), static_cast<int>(maxima.size()), MPI_DOUBLE, MPI_MAX);
  std::vector<double> all{static_cast<double>(sums.size())};
  all.insert(all.end(), sums.begin(), sums.end());
  all.insert(all.end(), maxima.begin(), maxima.end());

  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(all.size()), MPI_DOUBLE, &whole);
  MPI_Type_commit(&whole);
  MPI_Op operation = MPI_OP_NULL;
  MPI_Op_create(combine, 1, &operation);
  reduceByTree(comm, all.data(), 1, whole, operation);
  MPI_Op_free(&operation);
  MPI_Type_free(&whole);

  std::copy_n(all.data() + 1, sums.size(), sums.begin());
  std::copy_n(all.data() + 1 + sums.size(), maxima.size(), maxima.begin());
}
} // namespace poet
