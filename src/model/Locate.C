#include "model/Locate.h"

#include "model/Error.h"
#include "model/Geometry.h"

#include <algorithm>
#include <cstdio>
#include <limits>

namespace poet
{
namespace
{
/// Of the distance from a cell's centroid to its face
constexpr double on_the_face = 1e-9;

/// Calls visit(cell, face, height) for the faces of owned cells. height(point) is -1 at the
/// cell's centroid and 0 on the face's plane.
template <typename Visit>
void
forEachPlane(const Grid & grid, const Visit & visit)
{
  for (const auto & face : grid.faces)
    for (const int cell : {face.cell, face.neighbour})
      if (cell >= 0 && cell < grid.owned && face.area > 0)
      {
        const double depth = dot(face.centroid - grid.cells[cell].centroid, face.normal);
        visit(cell,
              face,
              [&](const Point & point) { return dot(point - face.centroid, face.normal) / depth; });
      }
}
} // namespace

int
locate(MPI_Comm comm, const Grid & grid, const Point & point, const std::string & path)
{
  // The planes of warped faces leave slivers between cells, which the second margin covers
  for (const double margin : {on_the_face, 0.2})
  {
    std::vector<bool> outside(grid.owned, false);
    if (grid.layers)
      for (int cell = 0; cell < grid.owned; ++cell)
        outside[cell] = cell >= grid.ownedInMesh() || !columnHolds(grid, cell, point);
    else
      forEachPlane(grid,
                   [&](int cell, const Grid::Face & face, const auto & height)
                   {
                     if (!(height(point) <= (face.neighbour < 0 ? on_the_face : margin)))
                       outside[cell] = true;
                   });
    const auto none = std::numeric_limits<std::int64_t>::max();
    std::int64_t first = none;
    int found = -1;
    for (int cell = 0; cell < grid.owned; ++cell)
      if (!outside[cell] && grid.cells[cell].id < first)
      {
        first = grid.cells[cell].id;
        found = cell;
      }
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, comm);
    if (first != none)
      return found >= 0 && grid.cells[found].id == first ? found : -1;
  }
  throw Error(path, "The point " + describe(point) + " lies outside the mesh.");
}

bool
columnHolds(const Grid & grid, int cell, const Point & point)
{
  const int edges = grid.cornersOf(cell) / 2;
  const auto corner = [&](int k)
  { return grid.vertices[grid.corners[grid.outlines[cell].first + k]] - point; };
  const double below = corner(0)[2], above = corner(edges)[2];
  if (!(std::max(below, -above) <= on_the_face * (above - below)))
    return false;
  bool is_inside = false;
  for (int k = 0; k < edges; ++k)
  {
    const Point a = corner(k), b = corner((k + 1) % edges);
    const double turn = cross(a, b)[2], margin = on_the_face * dot(b - a, b - a);
    if (std::abs(turn) <= margin && a[0] * b[0] + a[1] * b[1] <= margin)
      return true;
    if ((a[1] > 0) != (b[1] > 0) && (turn > 0) == (b[1] > 0))
      is_inside = !is_inside;
  }
  return is_inside;
}

std::vector<int>
findLabelled(MPI_Comm comm, const Grid & grid, const ObservationSettings & observation)
{
  const auto & numbers = observation.cell;
  const auto & block = observation.block;
  const std::string path = observation.path + "/cell";
  if (!grid.layers)
    throw Error(path, "Only the cells of a MODFLOW grid have numbers. Give a 'point'.");
  std::vector<int> found;
  for (int cell = 0; cell < grid.owned && numbers.size() <= 3; ++cell)
    if ((block.empty() ? cell < grid.ownedInMesh()
                       : grid.blocks.at(grid.cells[cell].block) == block) &&
        std::equal(numbers.rbegin(), numbers.rend(), grid.layers->labels[cell].rbegin()))
      found.push_back(cell);
  auto count = static_cast<std::int64_t>(found.size());
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, comm);
  const std::string form = " Give its layer, row and column (DIS), its layer and cell (DISV) or "
                           "its node (DISU), counted from 1.";
  if (count == 0)
    throw Error(path,
                block.empty() ? "The grid has no active cell of these numbers." + form
                              : "No block '" + block + "' has a cell of this number.");
  if (count > 1 && observation.source.empty())
    throw Error(path, "These numbers fit " + std::to_string(count) + " cells, not one." + form);
  return found;
}

std::vector<double>
lengthsWithin(const Grid & grid, const Point & from, const Point & to)
{
  std::vector<double> enters(grid.owned, 0), leaves(grid.owned, 1);
  forEachPlane(grid,
               [&](int cell, const Grid::Face &, const auto & height)
               {
                 const double start = height(from), rise = height(to) - start;
                 if (std::abs(rise) <= on_the_face)
                 {
                   if (start > on_the_face)
                     leaves[cell] = 0;
                 }
                 else if (rise > 0)
                   leaves[cell] = std::min(leaves[cell], -start / rise);
                 else
                   enters[cell] = std::max(enters[cell], -start / rise);
               });
  std::vector<double> lengths(grid.owned, 0);
  for (int cell = 0; cell < grid.owned; ++cell)
    if (leaves[cell] - enters[cell] > on_the_face)
      lengths[cell] = (leaves[cell] - enters[cell]) * norm(to - from);
  return lengths;
}

std::string
describe(double number)
{
  std::array<char, 32> text{};
  const int length = std::snprintf(text.data(), text.size(), "%g", number);
  return {text.data(), static_cast<std::size_t>(length)};
}

std::string
describe(const Point & point)
{
  return "(" + describe(point[0]) + ", " + describe(point[1]) + ", " + describe(point[2]) + ")";
}

std::string
describe(const Grid::Cell & cell)
{
  return "cell " + std::to_string(cell.id) + " at " + describe(cell.centroid);
}
} // namespace poet
