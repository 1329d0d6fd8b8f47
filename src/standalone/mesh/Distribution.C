#include "standalone/mesh/Distribution.h"

#include "model/Error.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "standalone/mesh/Measure.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>
#include <unistd.h>
#include <unordered_map>

namespace poet
{
namespace
{
using Cells = std::vector<int>;

/// Gives the cells [first, last) to `ranks` ranks from `rank` on
void
bisect(std::vector<int> & owners,
       const std::vector<Point> & centres,
       Cells::iterator first,
       Cells::iterator last,
       int rank,
       int ranks)
{
  if (ranks == 1 || first == last)
  {
    std::for_each(first, last, [&](int cell) { owners[cell] = rank; });
    return;
  }
  Point extent{};
  for (std::size_t axis = 0; axis < extent.size(); ++axis)
  {
    const auto [low, high] = std::minmax_element(
        first, last, [&](int a, int b) { return centres[a][axis] < centres[b][axis]; });
    extent[axis] = centres[*high][axis] - centres[*low][axis];
  }
  const auto axis = std::max_element(extent.begin(), extent.end()) - extent.begin();
  const int lower = ranks / 2;
  const auto middle = first + (last - first) * lower / ranks;
  std::nth_element(first,
                   middle,
                   last,
                   [&](int a, int b)
                   { return std::pair(centres[a][axis], a) < std::pair(centres[b][axis], b); });
  bisect(owners, centres, first, middle, rank, lower);
  bisect(owners, centres, middle, last, rank + lower, ranks - lower);
}

/// Sets each cell's owner, and returns each rank's own cells and then its ghosts
std::vector<Cells>
partition(Mesh & mesh, int ranks)
{
  std::vector<Point> centres(mesh.owned);
  for (int cell = 0; cell < mesh.owned; ++cell)
    centres[cell] = cornerAverage(mesh, cell);
  const auto owners = ownersOf(centres, ranks);
  for (int cell = 0; cell < mesh.owned; ++cell)
    mesh.cells[cell].owner = owners[cell];

  std::vector<Cells> parts(ranks), ghosts(ranks);
  const auto matches = mesh.matchSides();
  for (int cell = 0; cell < mesh.owned; ++cell)
  {
    parts[mesh.cells[cell].owner].push_back(cell);
    for (int side = 0; side < Mesh::most_sides; ++side)
      if (const int other = matches[cell * Mesh::most_sides + side]; other >= 0)
      {
        const int rank = mesh.cells[other / Mesh::most_sides].owner;
        if (rank != mesh.cells[cell].owner && (ghosts[rank].empty() || ghosts[rank].back() != cell))
          ghosts[rank].push_back(cell);
      }
  }
  for (int rank = 0; rank < ranks; ++rank)
    parts[rank].insert(parts[rank].end(), ghosts[rank].begin(), ghosts[rank].end());
  return parts;
}

/// Some cells as a message, with the sides and field values of those that `rank` owns
std::vector<double>
pack(const Mesh & mesh, const Cells & cells, int rank)
{
  std::vector<double> message;
  const auto put = [&](auto value) { message.push_back(static_cast<double>(value)); };
  std::unordered_map<int, int> vertex_place, cell_place;
  put(cells.size());
  for (const int cell : cells)
  {
    const auto & own = mesh.cells[cell];
    put(own.id), put(own.block), put(own.owner), put(static_cast<int>(own.shape));
    for (int corner = 0; corner < mesh.topology(cell).corners; ++corner)
    {
      const int vertex = mesh.vertexOf(cell, corner);
      const auto [place, is_new] = vertex_place.emplace(vertex, vertex_place.size());
      put(place->second);
      if (is_new)
      {
        put(mesh.vertex_ids[vertex]);
        message.insert(message.end(), mesh.vertices[vertex].begin(), mesh.vertices[vertex].end());
      }
    }
    put(own.owner == rank);
    if (own.owner != rank)
      continue;
    cell_place.emplace(cell, cell_place.size());
    for (const auto & field : mesh.fields)
      put(field.second[cell]);
  }
  for (const auto & set : mesh.side_sets)
  {
    for (const auto & side : set.second.sides)
      if (mesh.cells[side.cell].owner == rank)
        put(cell_place.at(side.cell)), put(side.side);
    put(-1);
  }
  return message;
}

/// Appends the cells of any number of messages to a mesh that has the names of their sets
void
unpack(const std::vector<double> & messages, Mesh & mesh)
{
  auto next = messages.begin();
  const auto integer = [&] { return static_cast<int>(*next++); };
  while (next != messages.end())
  {
    const auto first_cell = static_cast<int>(mesh.cells.size());
    const auto first_vertex = static_cast<int>(mesh.vertices.size());
    for (int left = integer(); left > 0; --left)
    {
      auto & cell = mesh.cells.emplace_back();
      cell.first = static_cast<int>(mesh.corners.size());
      cell.id = static_cast<std::int64_t>(*next++);
      cell.block = integer();
      cell.owner = integer();
      cell.shape = static_cast<Shape>(integer());
      for (int corner = 0; corner < topologyOf(cell.shape).corners; ++corner)
      {
        mesh.corners.push_back(first_vertex + integer());
        if (mesh.corners.back() == static_cast<int>(mesh.vertices.size()))
        {
          mesh.vertex_ids.push_back(static_cast<std::int64_t>(*next++));
          mesh.vertices.push_back({*next++, *next++, *next++});
        }
      }
      if (!integer())
        continue;
      ++mesh.owned;
      for (auto & field : mesh.fields)
        field.second.push_back(*next++);
    }
    for (auto & set : mesh.side_sets)
      for (int cell = integer(); cell >= 0; cell = integer())
        set.second.sides.push_back({first_cell + cell, integer()});
  }
}

/// On every rank, a mesh with no cells that has the sizes and names of rank 0's
Mesh
emptyLike(MPI_Comm comm, const Mesh & mesh)
{
  std::ostringstream out;
  out << mesh.dimension << ' ' << mesh.total_cells << ' ';
  for (const auto & [number, name] : mesh.blocks)
    out << 'b' << number << ' ' << name << '\0';
  for (const auto & [number, set] : mesh.side_sets)
    out << 's' << number << ' ' << set.name << '\0';
  for (const auto & field : mesh.fields)
    out << "f0 " << field.first << '\0';
  std::string text = out.str();
  broadcast(comm, text, 0);

  Mesh empty;
  std::istringstream in(text);
  in >> empty.dimension >> empty.total_cells;
  char kind = 0;
  int number = 0;
  for (std::string name; in >> kind >> number && std::getline(in.ignore(), name, '\0');)
    if (kind == 'b')
      empty.blocks[number] = name;
    else if (kind == 's')
      empty.side_sets[number].name = name;
    else
      empty.fields[name] = {};
  return empty;
}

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

std::vector<int>
ownersOf(const std::vector<Point> & centres, int ranks)
{
  Cells order(centres.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> owners(centres.size());
  bisect(owners, centres, order.begin(), order.end(), 0, ranks);
  return owners;
}

Mesh
distribute(MPI_Comm comm, Mesh whole)
{
  if (sizeOf(comm) == 1)
    return whole;
  Mesh part = emptyLike(comm, whole);
  std::vector<std::vector<double>> messages(sizeOf(comm));
  onRoot(comm,
         [&]
         {
           const auto parts = partition(whole, sizeOf(comm));
           for (int rank = 0; rank < sizeOf(comm); ++rank)
             messages[rank] = pack(whole, parts[rank], rank);
         });
  whole = {};
  unpack(allToAll(comm, messages), part);
  return part;
}

Mesh
gather(MPI_Comm comm, const Mesh & part)
{
  together(comm,
           [&]
           {
             for (const auto & cell : part.cells)
               if (cell.shape == Shape::Column)
                 throw Error("Outputs",
                             "Exodus output cannot hold cells of more than four sides, as this "
                             "grid has. Open the run's .xmf file instead.");
           });
  Cells owned(part.owned);
  std::iota(owned.begin(), owned.end(), 0);
  std::vector<std::vector<double>> messages(sizeOf(comm));
  messages[0] = pack(part, owned, rankOf(comm));
  Mesh whole = emptyLike(comm, part);
  unpack(allToAll(comm, messages), whole);
  return whole;
}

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

void
requireMemory(double cells)
{
  requireRoom(cells, cells, "");
}
} // namespace poet
