#include "standalone/mesh/Distribution.h"

#include "model/Geometry.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/PlacedError.h"
#include "parallel/Shares.h"
#include "standalone/mesh/Measure.h"
#include "standalone/mesh/Partition.h"

#include <cmath>
#include <tuple>

namespace poet
{
namespace
{
struct Cell : MeshShare::Cell
{
  int id = 0, owner = 0;

  int corners() const { return topologyOf(shape).corners; }
};

/// A node, and a rank whose cells have it
struct Use
{
  int node = 0, rank = 0;

  bool operator<(const Use & other) const
  {
    return std::tie(node, rank) < std::tie(other.node, other.rank);
  }
};

std::vector<int>
nodesOf(const std::vector<Cell> & cells)
{
  std::vector<int> nodes;
  for (const Cell & cell : cells)
    nodes.insert(nodes.end(), cell.nodes.begin(), cell.nodes.begin() + cell.corners());
  std::sort(nodes.begin(), nodes.end());
  return {nodes.begin(), std::unique(nodes.begin(), nodes.end())};
}

std::pair<const Use *, const Use *>
usesOf(const std::vector<Use> & sorted, int node)
{
  return std::equal_range(sorted.data(),
                          sorted.data() + sorted.size(),
                          Use{node},
                          [](const Use & a, const Use & b) { return a.node < b.node; });
}

class Distributor
{
public:
  Distributor(MPI_Comm comm, MeshShare share)
    : _comm(comm),
      _mesh(std::move(share.mesh)),
      _points(std::move(share.nodes)),
      _sides(std::move(share.sides)),
      _node_shares(comm, _points.size()),
      _cell_shares(comm, share.cells.size())
  {
    _cells.reserve(share.cells.size());
    for (const auto & cell : share.cells)
      _cells.push_back({cell, static_cast<int>(_cell_shares.first() + _cells.size())});
    _mesh.total_cells = _cell_shares.total();
    _mesh.owned = static_cast<int>(_cells.size());
  }

  Mesh run()
  {
    if (_mesh.total_cells == 0)
      throw Error("It has no elements.");
    together(_comm, [this] { requireFiniteNodes(); });
    assemble();
    const auto senses = sensesOfPatches();
    together(_comm, [&] { requireUpright(senses); });

    migrate();
    if (sizeOf(_comm) > 1)
    {
      addNeighbours();
      assemble();
    }
    std::vector<int> matches;
    togetherInOrder(_comm, [&] { matches = _mesh.matchSides(); });
    togetherInOrder(_comm, [&] { requireNoOverlap(matches); });
    keepOnlyGhosts(matches);
    return std::move(_mesh);
  }

private:
  /// Gives the mesh the present cells, and their vertices in the order of their ids
  void assemble()
  {
    const auto nodes = nodesOf(_cells);
    _mesh.vertices = _node_shares.fetch(nodes, _points);
    _mesh.vertex_ids.assign(nodes.begin(), nodes.end());
    _mesh.cells.clear();
    _mesh.corners.clear();
    for (const Cell & cell : _cells)
    {
      _mesh.cells.push_back(
          {cell.id, static_cast<int>(_mesh.corners.size()), cell.block, cell.owner, cell.shape});
      for (int corner = 0; corner < cell.corners(); ++corner)
        _mesh.corners.push_back(static_cast<int>(
            std::lower_bound(nodes.begin(), nodes.end(), cell.nodes[corner]) - nodes.begin()));
    }
  }

  std::string element(int cell) const
  {
    return std::to_string(_cells[cell].label) + " at " + describe(cornerAverage(_mesh, cell));
  }

  void requireFiniteNodes() const
  {
    for (const Point & point : _points)
      if (!std::isfinite(dot(point, point)))
        throw Error("The node " + describe(point) + " is not finite.");
  }

  /// In one and two dimensions either sense of rotation is right, if a patch's cells agree on it
  std::map<int, Point> sensesOfPatches() const
  {
    std::map<int, Point> senses;
    for (int cell = 0; cell < _mesh.owned; ++cell)
      senses[_cells[cell].patch] = senses[_cells[cell].patch] + senseOf(_mesh, cell);

    struct Part
    {
      int patch;
      Point sense;
    };
    std::vector<Part> parts;
    std::vector<int> homes;
    for (const auto & [patch, sense] : senses)
    {
      parts.push_back({patch, sense});
      homes.push_back(homeOf(patch, sizeOf(_comm)));
    }
    const Route route(_comm, homes);
    parts = route.send(parts);
    std::map<int, Point> sums;
    for (const auto & part : parts)
      sums[part.patch] = sums[part.patch] + part.sense;
    for (auto & part : parts)
      part.sense = sums[part.patch];
    for (const auto & part : route.reply(parts))
      senses[part.patch] = part.sense;
    return senses;
  }

  void requireUpright(const std::map<int, Point> & senses) const
  {
    for (int cell = 0; cell < _mesh.owned; ++cell)
      if (!isUpright(_mesh, cell, senses.at(_cells[cell].patch)))
        throw Error("Element " + element(cell) +
                    " is inverted, twisted or flat. Check the order of its nodes.");
  }

  /// Sends the cells, with their values and sides, to their owners. They arrive in the ids' order.
  void migrate()
  {
    std::vector<Point> centres(_cells.size());
    for (int cell = 0; cell < _mesh.owned; ++cell)
      centres[cell] = cornerAverage(_mesh, cell);
    const auto owners = ownersOf(_comm, centres);
    const Route route(_comm, owners);
    _cells = route.send(_cells);
    _mesh.owned = static_cast<int>(_cells.size());
    for (Cell & cell : _cells)
      cell.owner = rankOf(_comm);
    for (auto & field : _mesh.fields)
      field.second = route.send(field.second);

    std::vector<int> ids(_sides.size());
    std::transform(_sides.begin(), _sides.end(), ids.begin(), [](auto & s) { return s.cell; });
    for (const auto & side : Route(_comm, _cell_shares.fetch(ids, owners)).send(_sides))
    {
      const auto cell = std::partition_point(
          _cells.begin(), _cells.end(), [&](const Cell & one) { return one.id < side.cell; });
      _mesh.side_sets.at(side.set).sides.push_back(
          {static_cast<int>(cell - _cells.begin()), side.side});
    }
  }

  /// The other ranks that have each of this rank's nodes. A node's users meet where it was read.
  std::vector<Use> sharedNodes() const
  {
    std::vector<Use> uses;
    for (const int node : nodesOf(_cells))
      uses.push_back({node, rankOf(_comm)});
    uses =
        deliver(_comm, uses, [this](const Use & use) { return _node_shares.holderOf(use.node); });
    std::sort(uses.begin(), uses.end());

    std::vector<Use> others;
    std::vector<int> ranks;
    for (const Use & use : uses)
      for (auto [other, end] = usesOf(uses, use.node); other != end; ++other)
        if (other->rank != use.rank)
        {
          others.push_back(*other);
          ranks.push_back(use.rank);
        }
    others = Route(_comm, ranks).send(others);
    std::sort(others.begin(), others.end());
    return others;
  }

  /// Appends the cells of other ranks that have a side of which this rank has all nodes
  void addNeighbours()
  {
    const auto shared = sharedNodes();
    std::vector<Cell> copies;
    std::vector<int> ranks;
    for (const Cell & cell : _cells)
    {
      const auto sent = static_cast<std::ptrdiff_t>(ranks.size());
      for (const auto & side : topologyOf(cell.shape).sides)
        for (auto [use, end] = usesOf(shared, cell.nodes[side[0]]); use != end; ++use)
        {
          const int rank = use->rank;
          const auto is_shared = [&](int corner) {
            return std::binary_search(shared.begin(), shared.end(), Use{cell.nodes[corner], rank});
          };
          if (std::all_of(side.begin(), side.end(), is_shared) &&
              std::find(ranks.begin() + sent, ranks.end(), rank) == ranks.end())
            ranks.push_back(rank);
        }
      copies.resize(ranks.size(), cell);
    }
    copies = Route(_comm, ranks).send(copies);
    std::sort(copies.begin(), copies.end(), [](auto & a, auto & b) { return a.id < b.id; });
    _cells.insert(_cells.end(), copies.begin(), copies.end());
  }

  void requireNoOverlap(const std::vector<int> & matches) const
  {
    for (int own = 0; own < _mesh.owned * Mesh::most_sides; ++own)
    {
      const Mesh::Side a{own / Mesh::most_sides, own % Mesh::most_sides};
      const Mesh::Side b{matches[own] / Mesh::most_sides, matches[own] % Mesh::most_sides};
      if (matches[own] < 0 || _cells[b.cell].id < _cells[a.cell].id)
        continue;
      Grid::Face from_a, from_b;
      measure(_mesh, a, from_a);
      measure(_mesh, b, from_b);
      if (dot(from_a.normal, from_b.normal) > 0.5)
        throw PlacedError(_cells[a.cell].id,
                          "Elements " + element(a.cell) + " and " + element(b.cell) +
                              " overlap: one is inverted, or stands twice.");
    }
  }

  /// A neighbour may have shared a side's nodes with several owned cells, and the side with none
  void keepOnlyGhosts(const std::vector<int> & matches)
  {
    std::size_t kept = _mesh.owned;
    for (std::size_t cell = kept; cell < _mesh.cells.size(); ++cell)
      if (std::any_of(&matches[cell * Mesh::most_sides],
                      &matches[cell * Mesh::most_sides] + Mesh::most_sides,
                      [this](int side)
                      { return side >= 0 && side / Mesh::most_sides < _mesh.owned; }))
        _mesh.cells[kept++] = _mesh.cells[cell];
    _mesh.cells.resize(kept);
  }

  MPI_Comm _comm;
  Mesh _mesh;
  const std::vector<Point> _points;
  const std::vector<MeshShare::Side> _sides;
  const Shares _node_shares, _cell_shares;
  std::vector<Cell> _cells;
};
} // namespace

Mesh
distribute(MPI_Comm comm, MeshShare share)
{
  Distributor distributor(comm, std::move(share));
  return distributor.run();
}
} // namespace poet
