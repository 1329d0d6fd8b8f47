#include "standalone/mesh/BuildGrid.h"

#include "model/Geometry.h"
#include "standalone/mesh/Measure.h"

#include <algorithm>

namespace poet
{
namespace
{
/// Returns the face of each side of an owned cell, indexed as by Mesh::matchSides()
std::vector<int>
addFaces(const Mesh & mesh, Grid & grid)
{
  const auto matches = mesh.matchSides();
  std::vector<int> face_of(matches.size(), -1);
  int count = 0;
  for (int cell = 0; cell < mesh.owned; ++cell)
    for (int side = 0; side < mesh.sidesOf(cell); ++side)
    {
      const int own = cell * Mesh::most_sides + side, other = matches[own];
      face_of[own] = other >= 0 && other < own ? face_of[other] : count++;
    }

  grid.faces.reserve(count);
  for (int own = 0; own < mesh.owned * Mesh::most_sides; ++own)
    if (face_of[own] == static_cast<int>(grid.faces.size()))
    {
      const int other = matches[own];
      auto & face = grid.faces.emplace_back();
      face.cell = own / Mesh::most_sides;
      face.neighbour = other < 0 ? -1 : other / Mesh::most_sides;
      // Both ranks of a face measure it from the cell of the lower id
      const bool reverse = other >= 0 && mesh.cells[face.neighbour].id < mesh.cells[face.cell].id;
      const int from = reverse ? other : own;
      measure(mesh, {from / Mesh::most_sides, from % Mesh::most_sides}, face);
      if (reverse)
        face.normal = -1 * face.normal;
    }
  return face_of;
}

void
addOutlines(const Mesh & mesh, Grid & grid)
{
  std::vector<int> kept(mesh.vertices.size(), -1);
  grid.outlines.reserve(mesh.owned);
  grid.corners.reserve(mesh.corners.size());
  grid.vertices.reserve(mesh.vertices.size());
  grid.vertex_ids.reserve(mesh.vertices.size());
  for (int cell = 0; cell < mesh.owned; ++cell)
  {
    grid.outlines.push_back({mesh.cells[cell].shape, static_cast<int>(grid.corners.size())});
    for (int corner = 0; corner < mesh.topology(cell).corners; ++corner)
    {
      const int vertex = mesh.vertexOf(cell, corner);
      if (kept[vertex] < 0)
      {
        kept[vertex] = static_cast<int>(grid.vertices.size());
        grid.vertices.push_back(mesh.vertices[vertex]);
        grid.vertex_ids.push_back(mesh.vertex_ids[vertex]);
      }
      grid.corners.push_back(kept[vertex]);
    }
  }
}

Grid
ofConnections(const Mesh & mesh, Grid grid)
{
  grid.blocks.insert(mesh.blocks.begin(), mesh.blocks.end());
  for (int cell = 0; cell < mesh.owned; ++cell)
    grid.cells[cell].block = mesh.cells[cell].block;
  grid.fields = mesh.fields;
  addOutlines(mesh, grid);
  return grid;
}
} // namespace

Grid
buildGrid(const Mesh & mesh)
{
  if (mesh.connected)
    return ofConnections(mesh, *mesh.connected);
  Grid grid;
  grid.dimension = mesh.dimension;
  grid.total_cells = mesh.total_cells;
  grid.owned = mesh.owned;
  grid.blocks = mesh.blocks;
  grid.fields = mesh.fields;

  grid.cells.resize(mesh.cells.size());
  for (int cell = 0; cell < static_cast<int>(mesh.cells.size()); ++cell)
  {
    auto & made = grid.cells[cell];
    made.id = mesh.cells[cell].id;
    made.block = mesh.cells[cell].block;
    made.owner = mesh.cells[cell].owner;
    measure(mesh, cell, made);
  }

  const auto face_of = addFaces(mesh, grid);
  for (const auto & [number, set] : mesh.side_sets)
  {
    auto & faces = grid.sides[set.name.empty() ? std::to_string(number) : set.name];
    for (const auto & side : set.sides)
      faces.push_back(face_of[side.cell * Mesh::most_sides + side.side]);
    std::sort(faces.begin(), faces.end());
    faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  }
  addOutlines(mesh, grid);
  return grid;
}
} // namespace poet
