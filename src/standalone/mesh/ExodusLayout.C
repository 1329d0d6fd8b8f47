#include "standalone/mesh/ExodusLayout.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <limits>
#include <numeric>
#include <tuple>

namespace poet
{
namespace
{
constexpr int shapes = static_cast<int>(Shape::Column);
} // namespace

ExodusLayout::ExodusLayout(MPI_Comm comm, const Mesh & mesh, bool nodal) : _comm(comm)
{
  together(comm,
           [&]
           {
             for (const auto & cell : mesh.cells)
               if (cell.shape == Shape::Column)
                 throw Error("Outputs",
                             "Exodus output cannot hold cells of more than four sides, as this "
                             "grid has. Open the run's .xmf file instead.");
           });
  const auto element_of = arrangeBlocks(mesh);
  elements.emplace(comm, element_of, mesh.total_cells);
  const auto node_of = arrangeNodes(mesh);
  if (std::max(total_nodes, mesh.total_cells) > std::numeric_limits<int>::max())
    throw Error("Outputs", "This mesh is too large for Exodus. Open the run's .xmf file instead.");
  arrangeSides(mesh, element_of);

  slab.resize(mesh.owned);
  for (int cell = 0; cell < mesh.owned; ++cell)
  {
    slab[cell].label = static_cast<int>(mesh.cells[cell].id + 1);
    for (int corner = 0; corner < mesh.topology(cell).corners; ++corner)
      slab[cell].nodes[corner] = node_of[mesh.vertexOf(cell, corner)];
  }
  slab = elements->toFile(slab);
  if (!nodal)
    return;
  std::vector<std::int64_t> nodes;
  std::int64_t next = elements->first();
  for (const auto & element : slab)
    std::copy_n(element.nodes.begin(),
                topologyOf(blockOf(next++).shape).corners,
                std::back_inserter(nodes));
  _corners.emplace(comm, nodes, total_nodes);
  _corners_at_node = _corners->sumsInFile(std::vector<double>(nodes.size(), 1));
}

std::vector<std::int64_t>
ExodusLayout::arrangeBlocks(const Mesh & mesh)
{
  // A group is a block's cells of one shape
  std::map<int, int> first_group;
  for (const auto & block : mesh.blocks)
    first_group.emplace(block.first, shapes * first_group.size());
  std::vector<std::int64_t> ids, groups;
  for (int cell = 0; cell < mesh.owned; ++cell)
  {
    ids.push_back(mesh.cells[cell].id);
    groups.push_back(first_group.at(mesh.cells[cell].block) +
                     static_cast<int>(mesh.cells[cell].shape));
  }
  const FileOrder by_id(_comm, ids, mesh.total_cells);
  groups = by_id.toFile(groups);
  std::vector<double> totals(shapes * first_group.size(), 0), next(totals.size());
  for (const auto group : groups)
    ++totals[group];
  MPI_Scan(totals.data(), next.data(), asCount(next.size()), MPI_DOUBLE, MPI_SUM, _comm);
  std::transform(next.begin(), next.end(), totals.begin(), next.begin(), std::minus());
  sumOver(_comm, totals);

  int spare = mesh.blocks.rbegin()->first;
  std::int64_t first = 0;
  for (const auto & [number, name] : mesh.blocks)
  {
    const std::int64_t first_of_block = first;
    for (int shape = 0, group = first_group[number]; shape < shapes; ++shape, ++group)
    {
      next[group] += static_cast<double>(first);
      Block block{
          number, name, static_cast<Shape>(shape), first, static_cast<std::int64_t>(totals[group])};
      if (block.count == 0)
        continue;
      if (first > first_of_block)
      {
        block.id = ++spare;
        block.name = (name.empty() ? std::to_string(number) : name) + "_" +
                     topologyOf(block.shape).exodus_name;
      }
      first += block.count;
      blocks.push_back(block);
    }
  }

  std::vector<double> places;
  places.reserve(groups.size());
  for (const auto group : groups)
    places.push_back(next[group]++);
  places = by_id.fromFile(places);
  return {places.begin(), places.end()};
}

std::vector<int>
ExodusLayout::arrangeNodes(const Mesh & mesh)
{
  std::vector<bool> is_used(mesh.vertices.size(), false);
  for (int cell = 0; cell < mesh.owned; ++cell)
    for (int corner = 0; corner < mesh.topology(cell).corners; ++corner)
      is_used[mesh.vertexOf(cell, corner)] = true;
  std::vector<std::int64_t> ids;
  double end = 0, coordinates = mesh.dimension;
  for (std::size_t vertex = 0; vertex < is_used.size(); ++vertex)
    if (is_used[vertex])
    {
      ids.push_back(mesh.vertex_ids[vertex]);
      end = std::max(end, static_cast<double>(ids.back() + 1));
      const Point & point = points.emplace_back(mesh.vertices[vertex]);
      coordinates = std::max(coordinates, point[2] != 0 ? 3. : point[1] != 0 ? 2 : 1);
    }
  dimension = static_cast<int>(maxOver(_comm, coordinates));

  // The mesh's file may have nodes that are no cell's corner
  const FileOrder by_id(_comm, ids, static_cast<std::int64_t>(maxOver(_comm, end)));
  auto numbers = by_id.toFile(std::vector<double>(ids.size(), 1));
  points = by_id.toFile(points);
  std::size_t kept = 0;
  for (std::size_t row = 0; row < numbers.size(); ++row)
    if (numbers[row] > 0)
      points[kept++] = points[row];
  points.resize(kept);
  const Shares nodes(_comm, kept);
  total_nodes = nodes.total();
  std::exclusive_scan(
      numbers.begin(), numbers.end(), numbers.begin(), static_cast<double>(nodes.first()));
  numbers = by_id.fromFile(numbers);

  std::vector<int> node_of(is_used.size(), -1);
  for (std::size_t vertex = 0, next = 0; vertex < is_used.size(); ++vertex)
    if (is_used[vertex])
      node_of[vertex] = static_cast<int>(static_cast<std::int64_t>(numbers[next++]));
  return node_of;
}

void
ExodusLayout::arrangeSides(const Mesh & mesh, const std::vector<std::int64_t> & element_of)
{
  for (const auto & [id, set] : mesh.side_sets)
  {
    for (const auto & side : set.sides)
      sides.push_back(
          {static_cast<int>(side_sets.size()), static_cast<int>(element_of[side.cell]), side.side});
    side_sets.push_back({id, set.name});
  }
  const auto slabs = Shares::even(_comm, mesh.total_cells);
  sides = deliver(_comm, sides, [&](const Side & side) { return slabs.holderOf(side.element); });
  const auto key = [](const Side & side) { return std::tie(side.set, side.element, side.side); };
  std::sort(sides.begin(), sides.end(), [&](auto & a, auto & b) { return key(a) < key(b); });
  sides.erase(
      std::unique(sides.begin(), sides.end(), [&](auto & a, auto & b) { return key(a) == key(b); }),
      sides.end());

  std::vector<double> counts(side_sets.size(), 0);
  for (const auto & side : sides)
    ++counts[side.set];
  sumOver(_comm, counts);
  for (std::size_t set = 0; set < counts.size(); ++set)
    side_sets[set].count = static_cast<std::int64_t>(counts[set]);
}

const ExodusLayout::Block &
ExodusLayout::blockOf(std::int64_t element) const
{
  return *std::partition_point(blocks.begin(),
                               blocks.end(),
                               [&](const Block & block)
                               { return block.first + block.count <= element; });
}

void
ExodusLayout::forEachRun(
    std::int64_t first,
    std::int64_t count,
    const std::function<void(const Block &, std::int64_t, std::int64_t)> & visit) const
{
  for (const std::int64_t end = first + count; first < end; first += count)
  {
    const Block & block = blockOf(first);
    count = std::min(end, block.first + block.count) - first;
    visit(block, first - block.first, count);
  }
}

std::vector<double>
ExodusLayout::meansAtNodes(const std::vector<double> & values) const
{
  std::vector<double> at_corners;
  std::int64_t next = elements->first();
  for (const double value : values)
    at_corners.insert(at_corners.end(), topologyOf(blockOf(next++).shape).corners, value);
  auto means = _corners->sumsInFile(at_corners);
  std::transform(
      means.begin(), means.end(), _corners_at_node.begin(), means.begin(), std::divides());
  return means;
}
} // namespace poet
