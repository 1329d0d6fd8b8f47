#include "standalone/mesh/Room.h"

#include "model/Error.h"
#include "model/Text.h"
#include "parallel/Collective.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <unistd.h>

namespace poet
{
namespace
{
/// Bytes that this node, or the container, has
double
nodeMemory()
{
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char * file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (double limit = 0; std::ifstream(file) >> limit)
      bytes = std::min(bytes, limit);
  return bytes;
}

void
requireRoom(double on_rank, double on_node, const std::string & path)
{
  // What the grid and the smallest chemistry take
  constexpr double bytes_per_cell = 1000;
  // Corners and sides are counted in an int
  constexpr double most_on_rank = 2e8;
  const auto gigabytes = [](double bytes) { return numberText(std::round(bytes / 1e8) / 10); };
  if (on_node * bytes_per_cell > nodeMemory())
    throw Error(path,
                "The mesh puts " + numberText(std::ceil(on_node)) +
                    " cells on one node, which need at least " +
                    gigabytes(on_node * bytes_per_cell) + " GB of memory. It has " +
                    gigabytes(nodeMemory()) + " GB. Use fewer cells or more nodes.");
  if (on_rank > most_on_rank)
    throw Error(path, "One rank can hold at most " + numberText(most_on_rank) + " cells.");
}
} // namespace

void
requireMemory(MPI_Comm comm, double cells, const std::string & path)
{
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  double on_node = 0;
  MPI_Allreduce(&cells, &on_node, 1, MPI_DOUBLE, MPI_SUM, node);
  MPI_Comm_free(&node);
  together(comm, [&] { requireRoom(cells, on_node, path); });
}
} // namespace poet
