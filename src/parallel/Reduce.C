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
} // namespace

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
  if (sums.empty() != maxima.empty())
  {
    std::vector<double> & values = sums.empty() ? maxima : sums;
    const Waiting waiting;
    MPI_Allreduce(MPI_IN_PLACE,
                  values.data(),
                  static_cast<int>(values.size()),
                  MPI_DOUBLE,
                  sums.empty() ? MPI_MAX : MPI_SUM,
                  comm);
    return;
  }
  std::vector<double> all{static_cast<double>(sums.size())};
  all.insert(all.end(), sums.begin(), sums.end());
  all.insert(all.end(), maxima.begin(), maxima.end());

  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(all.size()), MPI_DOUBLE, &whole);
  MPI_Type_commit(&whole);
  MPI_Op operation = MPI_OP_NULL;
  MPI_Op_create(combine, 1, &operation);
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, all.data(), 1, whole, operation, comm);
  MPI_Op_free(&operation);
  MPI_Type_free(&whole);

  std::copy_n(all.data() + 1, sums.size(), sums.begin());
  std::copy_n(all.data() + 1 + sums.size(), maxima.size(), maxima.begin());
}
} // namespace poet
