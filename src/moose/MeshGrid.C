#include "moose/MeshGrid.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "model/Revolve.h"
#include "parallel/Collective.h"

#include "MooseMesh.h"

#include "libmesh/boundary_info.h"
#include "libmesh/elem.h"
#include "libmesh/enum_to_string.h"
#include "libmesh/remote_elem.h"

#include <algorithm>
#include <unordered_map>

namespace poet
{
namespace
{
using Element = libMesh::Elem;
using Vector = libMesh::Point;

Point
toPoint(const Vector & vector)
{
  return {vector(0), vector(1), vector(2)};
}

/**
 * The place of each of `keys` among the sorted, distinct keys of all ranks. The keys are libMesh's
 * unique ids, which follow the mesh file's order and, unlike its ids, outlast a partitioning.
 */
std::vector<std::int64_t>
placesOf(const libMesh::MeshBase & mesh, const std::vector<double> & keys)
{
  const MPI_Comm comm = mesh.comm().get();
  const int ranks = sizeOf(comm);
  double end = keys.empty() ? 1 : *std::max_element(keys.begin(), keys.end()) + 1;
  mesh.comm().max(end);

  // Each rank sorts one range of the keys. A question is a key, its asker and its index there.
  std::vector<std::vector<double>> outgoing(ranks);
  const double rank = rankOf(comm);
  for (std::size_t i = 0; i < keys.size(); ++i)
  {
    auto & questions = outgoing[static_cast<int>(keys[i] / end * ranks)];
    questions.insert(questions.end(), {keys[i], rank, static_cast<double>(i)});
  }
  const auto questions = allToAll(comm, outgoing);

  std::vector<double> sorted;
  for (std::size_t i = 0; i < questions.size(); i += 3)
    sorted.push_back(questions[i]);
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  auto before = static_cast<std::int64_t>(sorted.size());
  MPI_Scan(MPI_IN_PLACE, &before, 1, MPI_INT64_T, MPI_SUM, comm);
  before -= static_cast<std::int64_t>(sorted.size());

  outgoing.assign(ranks, {});
  for (std::size_t i = 0; i < questions.size(); i += 3)
  {
    const auto here = std::lower_bound(sorted.begin(), sorted.end(), questions[i]) - sorted.begin();
    auto & answers = outgoing[static_cast<int>(questions[i + 1])];
    answers.insert(answers.end(), {questions[i + 2], static_cast<double>(before + here)});
  }
  const auto answers = allToAll(comm, outgoing);
  std::vector<std::int64_t> places(keys.size());
  for (std::size_t i = 0; i < answers.size(); i += 2)
    places[static_cast<std::size_t>(answers[i])] = static_cast<std::int64_t>(answers[i + 1]);
  return places;
}

Shape
shapeOf(const Element & element)
{
  switch (Element::first_order_equivalent_type(element.type()))
  {
    case libMesh::EDGE2:
      return Shape::Segment;
    case libMesh::TRI3:
    case libMesh::TRISHELL3:
      return Shape::Triangle;
    case libMesh::QUAD4:
    case libMesh::QUADSHELL4:
      return Shape::Quadrilateral;
    case libMesh::TET4:
      return Shape::Tetrahedron;
    case libMesh::HEX8:
      return Shape::Hexahedron;
    case libMesh::PRISM6:
      return Shape::Prism;
    default:
      throw Error("The mesh has elements of type " +
                  libMesh::Utility::enum_to_string(element.type()) +
                  ". POET takes segments, triangles, quadrilaterals, tetrahedra, hexahedra and "
                  "prisms.");
  }
}

/// A side, or a whole element in two dimensions
struct Patch
{
  Vector centroid;
  Vector area; ///< along the normal
};

Vector
meanOf(const std::vector<Vector> & corners)
{
  Vector sum;
  for (const auto & corner : corners)
    sum += corner;
  return sum / static_cast<double>(corners.size());
}

/// A fan of triangles about the corners' mean, so that it need not be flat
Patch
polygon(const std::vector<Vector> & corners)
{
  const auto middle = meanOf(corners);
  Patch patch;
  double size = 0;
  for (std::size_t i = 0; i < corners.size(); ++i)
  {
    const auto a = corners[i] - middle, b = corners[(i + 1) % corners.size()] - middle;
    const Vector area = a.cross(b) / 2.;
    patch.area += area;
    patch.centroid += (a + b) * (area.norm() / 3);
    size += area.norm();
  }
  patch.centroid = size > 0 ? Vector(middle + patch.centroid / size) : middle;
  return patch;
}

/// An element's sides, facing outwards. Only its corners count.
std::vector<Patch>
sidesOf(const Element & element, const std::vector<Vector> & corners, bool in_xy_plane)
{
  if (element.dim() == 1)
  {
    const Vector along = (corners[1] - corners[0]) / (corners[1] - corners[0]).norm();
    return {{corners[0], -along}, {corners[1], along}};
  }

  std::vector<Patch> sides;
  if (element.dim() == 2)
  {
    const auto area = polygon(corners).area;
    const Vector up = in_xy_plane ? Vector(0, 0, 1) : Vector(area / area.norm());
    for (std::size_t i = 0; i < corners.size(); ++i)
    {
      const auto &from = corners[i], &to = corners[(i + 1) % corners.size()];
      sides.push_back({(from + to) / 2., (to - from).cross(up)});
    }
    return sides;
  }

  for (const auto side : element.side_index_range())
  {
    std::vector<Vector> outline;
    for (const auto node : element.nodes_on_side(side))
      if (node < corners.size())
        outline.push_back(corners[node]);
    sides.push_back(polygon(outline));
  }
  return sides;
}

/// Appends an element's cell, as the pyramids over its sides, and returns those sides
std::vector<Patch>
addCell(Grid & grid, const Element & element, std::int64_t id, bool in_xy_plane)
{
  std::vector<Vector> corners;
  for (unsigned int i = 0; i < element.n_vertices(); ++i)
    corners.push_back(element.point(i));
  const auto apex = meanOf(corners);
  auto sides = sidesOf(element, corners, in_xy_plane);

  const double dimension = grid.dimension;
  Grid::Cell cell{id, toPoint(apex), 0, element.subdomain_id(), int(element.processor_id())};
  Vector moment;
  for (const auto & side : sides)
  {
    const double volume = side.area * (side.centroid - apex) / dimension;
    if (!(volume > 0))
      throw Error("The mesh's " + describe(cell) + " is inverted or flat.");
    cell.volume += volume;
    moment += (side.centroid - apex) * (volume * dimension / (dimension + 1));
  }
  cell.centroid = toPoint(apex + moment / cell.volume);
  grid.cells.push_back(cell);
  return sides;
}

void
checkElement(const Element & element, unsigned int dimension)
{
  if (element.dim() != dimension)
    throw Error("The mesh has elements of " + std::to_string(element.dim()) + " and of " +
                std::to_string(dimension) + " dimensions. POET needs all of one dimension.");
  for (const auto * neighbour : element.neighbor_ptr_range())
    if (neighbour == libMesh::remote_elem)
      throw Error("POET needs each element's neighbours on its rank, and this mesh lacks them.");
    else if (neighbour && (!neighbour->active() || neighbour->level() != element.level()))
      throw Error("The mesh has hanging nodes. POET needs elements that meet side to side.");
}

class GridBuilder
{
public:
  explicit GridBuilder(const libMesh::MeshBase & mesh) : _mesh(mesh) {}

  MeshGrid build()
  {
    const MPI_Comm comm = _mesh.comm().get();
    _grid.dimension = static_cast<int>(_mesh.mesh_dimension());
    _grid.total_cells = _mesh.n_active_elem();
    together(comm, [this] { findElements(); });
    std::vector<double> keys;
    keys.reserve(_elements.size());
    for (const auto * element : _elements)
      keys.push_back(static_cast<double>(element->unique_id()));
    const auto ids = placesOf(_mesh, keys);
    together(comm, [&] { addCellsAndFaces(ids); });
    together(comm, [&] { keys = addOutlines(); });
    _grid.vertex_ids = placesOf(_mesh, keys);
    addNames();

    _elements.resize(_grid.owned);
    return {std::move(_grid), std::move(_elements)};
  }

private:
  /// This rank's own, in the file's order, and then their neighbours
  void findElements()
  {
    for (const auto * element : _mesh.active_local_element_ptr_range())
      _elements.push_back(element);
    std::sort(_elements.begin(),
              _elements.end(),
              [](const auto * a, const auto * b) { return a->unique_id() < b->unique_id(); });
    _grid.owned = static_cast<int>(_elements.size());
    for (int cell = 0; cell < _grid.owned; ++cell)
      _cell_of[_elements[cell]] = cell;
    for (int cell = 0; cell < _grid.owned; ++cell)
    {
      checkElement(*_elements[cell], _grid.dimension);
      for (const auto * neighbour : _elements[cell]->neighbor_ptr_range())
        if (neighbour && _cell_of.emplace(neighbour, _elements.size()).second)
          _elements.push_back(neighbour);
    }
  }

  void addCellsAndFaces(const std::vector<std::int64_t> & ids)
  {
    const auto & boundaries = _mesh.get_boundary_info();
    const bool in_xy_plane = _mesh.spatial_dimension() <= 2;
    std::vector<libMesh::boundary_id_type> sets;
    for (int cell = 0; cell < static_cast<int>(_elements.size()); ++cell)
    {
      const auto * element = _elements[cell];
      const auto sides = addCell(_grid, *element, ids[cell], in_xy_plane);
      for (unsigned short i = 0; i < sides.size() && cell < _grid.owned; ++i)
      {
        const auto * neighbour = element->neighbor_ptr(i);
        const int other = neighbour ? _cell_of.at(neighbour) : -1;
        if (neighbour && other < cell)
          continue;
        const double area = sides[i].area.norm();
        const auto face = static_cast<int>(_grid.faces.size());
        _grid.faces.push_back(
            {cell, other, area, toPoint(sides[i].centroid), toPoint(sides[i].area / area)});

        const auto mark = [&](const Element * holder, unsigned short side)
        {
          boundaries.boundary_ids(holder, side, sets);
          for (const auto set : sets)
            if (auto & faces = _faces_of[set]; faces.empty() || faces.back() != face)
              faces.push_back(face);
        };
        mark(element, i);
        if (neighbour)
          mark(neighbour, neighbour->which_neighbor_am_i(element));
      }
    }
  }

  /// Returns the vertices' keys
  std::vector<double> addOutlines()
  {
    std::unordered_map<const libMesh::Node *, int> vertex_of;
    std::vector<double> keys;
    for (int cell = 0; cell < _grid.owned; ++cell)
    {
      const auto & element = *_elements[cell];
      _grid.outlines.push_back({shapeOf(element), static_cast<int>(_grid.corners.size())});
      for (unsigned int i = 0; i < element.n_vertices(); ++i)
      {
        const auto & node = element.node_ref(i);
        const auto [vertex, is_new] = vertex_of.emplace(&node, keys.size());
        if (is_new)
        {
          _grid.vertices.push_back(toPoint(node));
          keys.push_back(static_cast<double>(node.unique_id()));
        }
        _grid.corners.push_back(vertex->second);
      }
    }
    return keys;
  }

  void addNames()
  {
    std::set<libMesh::subdomain_id_type> blocks;
    _mesh.subdomain_ids(blocks);
    for (const auto block : blocks)
      _grid.blocks[block] = _mesh.subdomain_name(block);

    // As everywhere in MOOSE, a side set answers to its number too
    const auto & boundaries = _mesh.get_boundary_info();
    auto sets = boundaries.get_side_boundary_ids();
    _mesh.comm().set_union(sets);
    for (const auto set : sets)
      _grid.sides[std::to_string(set)] = _faces_of[set];
    for (const auto set : sets)
      if (const auto & name = boundaries.get_sideset_name(set); !name.empty())
        _grid.sides[name] = _faces_of[set];
  }

  const libMesh::MeshBase & _mesh;
  Grid _grid;
  std::vector<const Element *> _elements;
  std::unordered_map<const Element *, int> _cell_of;
  std::map<libMesh::boundary_id_type, std::vector<int>> _faces_of;
};
} // namespace

MeshGrid
meshGrid(MooseMesh & mesh)
{
  std::set<Moose::CoordinateSystemType> systems;
  for (const auto block : mesh.meshSubdomains())
    systems.insert(mesh.getCoordSystem(block));
  if (systems.size() > 1 || systems.count(Moose::COORD_RSPHERICAL) > 0 ||
      mesh.parameters().isParamSetByUser("rz_coord_blocks"))
    throw Error("Mesh/coord_type",
                "POET takes XYZ, or RZ about the x or the y axis, and one for all blocks.");

  MeshGrid cells = GridBuilder(mesh.getMesh()).build();
  if (systems.count(Moose::COORD_RZ) > 0)
    together(mesh.comm().get(),
             [&] { revolve(cells.grid, static_cast<int>(mesh.getAxisymmetricRadialCoord())); });
  return cells;
}
} // namespace poet
