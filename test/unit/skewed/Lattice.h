#pragma once

#include "flow/Box.h"
#include "standalone/mesh/BuildGrid.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/Measure.h"

#include <random>

namespace poet::test
{
/// This rank's part of a mesh that every rank has whole, as if rank 0 had read all of it
inline Grid
partOf(const Mesh & whole)
{
  MeshShare share;
  share.mesh.dimension = whole.dimension;
  share.mesh.blocks = whole.blocks;
  const bool reads = rankOf(MPI_COMM_WORLD) == 0;
  for (const auto & [number, set] : whole.side_sets)
  {
    share.mesh.side_sets[number].name = set.name;
    for (std::size_t i = 0; reads && i < set.sides.size(); ++i)
      share.sides.push_back({set.sides[i].cell, set.sides[i].side, number});
  }
  if (reads)
    share.nodes = whole.vertices;
  for (int cell = 0; reads && cell < whole.owned; ++cell)
  {
    share.cells.push_back({{}, cell, whole.cells[cell].block, cell, whole.cells[cell].shape});
    for (int corner = 0; corner < whole.topology(cell).corners; ++corner)
      share.cells.back().nodes[corner] = whole.vertexOf(cell, corner);
  }
  return buildGrid(distribute(MPI_COMM_WORLD, std::move(share)));
}

/// The unit square or cube, cut into cells of one shape that stay as skewed however fine they are
struct Lattice
{
  Shape shape = Shape::Triangle;
  int n = 8;
  /// Of a cell's width, at random. Nodes stay on the sides, and on the plane x = 0.5.
  double jitter = 0.2;
  /// Applied last
  std::function<Point(const Point &)> map = [](const Point & point) { return point; };

  /// Block 1 lies beyond x = 0.5. The side sets are "left", "right", "bottom" and so on.
  Mesh whole() const
  {
    Mesh mesh;
    mesh.dimension = topologyOf(shape).dimension;
    mesh.blocks = {{0, ""}, {1, ""}};
    addVertices(mesh);
    addCells(mesh);
    const std::array names{"left", "right", "bottom", "top", "back", "front"};
    for (int cell = 0; cell < mesh.owned; ++cell)
      for (int side = 0; side < mesh.sidesOf(cell); ++side)
        for (int set = 0; set < 2 * mesh.dimension; ++set)
          if (cornerAverage(mesh, {cell, side})[set / 2] == set % 2)
          {
            mesh.side_sets[set].name = names[set];
            mesh.side_sets[set].sides.push_back({cell, side});
          }
    for (Point & vertex : mesh.vertices)
      vertex = map(vertex);
    return mesh;
  }

  Grid part() const { return partOf(whole()); }

private:
  void addVertices(Mesh & mesh) const
  {
    const int row = n + 1, layer = row * row;
    for (int id = 0; id < layer * (mesh.dimension == 3 ? row : 1); ++id)
    {
      const std::array place{id % row, id / row % row, id / layer};
      // Sides with four corners stay flat if such cells stand in columns, between flat layers
      const bool in_columns = shape != Shape::Tetrahedron;
      std::mt19937 random(in_columns ? id % layer : id);
      Point & vertex = mesh.vertices.emplace_back();
      for (int axis = 0; axis < 3; ++axis)
      {
        const bool stays = place[axis] % (axis == 0 ? n / 2 : n) == 0 || (axis == 2 && in_columns);
        const double shift = jitter * (static_cast<double>(random() % 2001) / 1000 - 1);
        vertex[axis] = (place[axis] + (stays ? 0 : shift)) / n;
      }
      mesh.vertex_ids.push_back(id);
    }
  }

  void addCells(Mesh & mesh) const
  {
    // The bits of a corner are its steps along x, y and z
    const std::map<Shape, std::vector<std::vector<int>>> pieces = {
        {Shape::Triangle, {{0, 1, 3}, {0, 3, 2}}},
        {Shape::Quadrilateral, {{0, 1, 3, 2}}},
        {Shape::Tetrahedron,
         {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}}},
        {Shape::Hexahedron, {{0, 1, 3, 2, 4, 5, 7, 6}}},
        {Shape::Prism, {{0, 1, 3, 4, 5, 7}, {0, 3, 2, 4, 7, 6}}}};
    for (int box = 0; box < n * n * (mesh.dimension == 3 ? n : 1); ++box)
      for (const auto & piece : pieces.at(shape))
      {
        const int i = box % n, j = box / n % n, k = box / (n * n);
        mesh.cells.push_back(
            {mesh.owned++, static_cast<int>(mesh.corners.size()), 2 * i / n, 0, shape});
        for (const int corner : piece)
          mesh.corners.push_back(i + corner % 2 +
                                 (n + 1) * (j + corner / 2 % 2 + (n + 1) * (k + corner / 4)));
      }
    mesh.total_cells = mesh.owned;
  }
};
} // namespace poet::test
