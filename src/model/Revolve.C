#include "model/Revolve.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"

#include <algorithm>

namespace poet
{
namespace
{
constexpr double two_pi = 6.283185307179586;
/// Of a cell's size: the rounding of a mesh generator
constexpr double on_the_axis = 1e-9;
} // namespace

void
revolve(Grid & grid, int radial_axis)
{
  const std::string path = "Mesh/coord_type", radius = radial_axis == 0 ? "x" : "y";
  if (grid.dimension == 3 || grid.layers)
    throw Error(path, "An RZ mesh must have one or two dimensions.");
  double size = 0;
  for (const Point & vertex : grid.vertices)
    size = std::max(size, norm(vertex - grid.vertices.front()));
  for (const Point & vertex : grid.vertices)
    if (vertex[radial_axis] < -on_the_axis * size)
      throw Error(path,
                  "The radius of this RZ mesh is " + radius + ", which is negative at " +
                      describe(vertex) + ".");
  for (const auto & face : grid.faces)
    if (const double across = face.normal[grid.dimension == 1 ? 1 - radial_axis : 2];
        std::hypot(across, face.normal[2]) > on_the_axis)
      throw Error(path,
                  grid.dimension == 1 ? "A 1D RZ mesh must lie along its radius, " + radius + "."
                                      : "A 2D RZ mesh must lie in the plane of x and y.");

  grid.radial_axis = radial_axis;
  // Exact, by the theorems of Pappus
  for (auto & cell : grid.cells)
    cell.volume *= thicknessAt(grid, cell.centroid);
  for (auto & face : grid.faces)
    face.area *= thicknessAt(grid, face.centroid);
}

double
thicknessAt(const Grid & grid, const Point & point)
{
  constexpr double least_radius = 1e-30;
  return grid.radial_axis < 0 ? 1 : two_pi * std::max(point[grid.radial_axis], least_radius);
}

bool
isOnAxis(const Grid & grid, const Grid::Face & face)
{
  const int r = grid.radial_axis;
  return r >= 0 && face.centroid[r] <= on_the_axis * grid.cells[face.cell].centroid[r];
}

double
narrowing(const Grid & grid, const Grid::Face & face, const Grid::Cell & cell)
{
  // With this, steady radial flow has Thiem's logarithm on any spacing
  const double ratio = thicknessAt(grid, cell.centroid) / thicknessAt(grid, face.centroid);
  return ratio == 1 ? 1 : std::log(ratio) / (ratio - 1);
}
} // namespace poet
