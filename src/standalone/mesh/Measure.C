// Sums are taken relative to a corner or a centre, which keeps the digits of map coordinates and
// makes the normals of boxes exact.

#include "standalone/mesh/Measure.h"

#include "model/Geometry.h"

#include <cmath>

namespace poet
{
namespace
{
Point
operator/(const Point & a, double divisor)
{
  return {a[0] / divisor, a[1] / divisor, a[2] / divisor};
}

template <typename Corner>
Point
average(std::size_t count, const Corner & corner)
{
  Point sum{};
  for (std::size_t i = 1; i < count; ++i)
    sum = sum + (corner(i) - corner(0));
  return corner(0) + sum / static_cast<double>(count);
}

/// Calls `visit(middle, a, b)` for each triangle between a side's middle and one of its edges,
/// with a and b relative to the middle
template <typename Visit>
void
forEachTriangle(const Mesh & mesh, const Mesh::Side & side, const Visit & visit)
{
  const auto & local = mesh.topology(side.cell).sides[side.side];
  const Point middle = cornerAverage(mesh, side);
  for (std::size_t i = 0; i < local.size(); ++i)
    visit(middle,
          mesh.point(side.cell, local[i]) - middle,
          mesh.point(side.cell, local[(i + 1) % local.size()]) - middle);
}

/// Of a segment, its direction and length; of a polygon, its normal and twice its area
Point
orientation(const Mesh & mesh, int cell)
{
  const Point & origin = mesh.point(cell, 0);
  if (mesh.dimension == 1)
    return mesh.point(cell, 1) - origin;
  Point sum{};
  for (int i = 2; i < mesh.topology(cell).corners; ++i)
    sum = sum + cross(mesh.point(cell, i - 1) - origin, mesh.point(cell, i) - origin);
  return sum;
}

/**
 * Calls `visit(size, offset)` for each simplex between a cell's centre and its boundary. The size
 * is signed and (dimension)! times too large; the offset is the sum of its corners, from the
 * centre.
 */
template <typename Visit>
void
forEachSimplex(const Mesh & mesh, int cell, const Point & centre, const Visit & visit)
{
  if (mesh.dimension == 1)
    return visit(norm(orientation(mesh, cell)), Point{});
  if (mesh.dimension == 2)
  {
    const Point up = orientation(mesh, cell);
    for (const auto & side : mesh.topology(cell).sides)
    {
      const Point a = mesh.point(cell, side[0]) - centre, b = mesh.point(cell, side[1]) - centre;
      visit(dot(cross(a, b), up / norm(up)), a + b);
    }
    return;
  }
  for (int side = 0; side < mesh.sidesOf(cell); ++side)
    forEachTriangle(mesh,
                    {cell, side},
                    [&](const Point & middle, const Point & a, const Point & b)
                    { visit(dot(cross(a, b), middle - centre), 3 * (middle - centre) + a + b); });
}
} // namespace

Point
cornerAverage(const Mesh & mesh, int cell)
{
  return average(mesh.topology(cell).corners,
                 [&](std::size_t i) { return mesh.point(cell, static_cast<int>(i)); });
}

Point
cornerAverage(const Mesh & mesh, const Mesh::Side & side)
{
  const auto & local = mesh.topology(side.cell).sides[side.side];
  return average(local.size(), [&](std::size_t i) { return mesh.point(side.cell, local[i]); });
}

void
measure(const Mesh & mesh, const Mesh::Side & side, Grid::Face & face)
{
  const auto & local = mesh.topology(side.cell).sides[side.side];
  face.centroid = cornerAverage(mesh, side);
  Point outward{};
  if (mesh.dimension == 1)
  {
    outward = face.centroid - mesh.point(side.cell, 1 - local[0]);
    face.area = 1;
  }
  else if (mesh.dimension == 2)
  {
    const Point edge = mesh.point(side.cell, local[1]) - mesh.point(side.cell, local[0]);
    outward = cross(edge, orientation(mesh, side.cell));
    face.area = norm(edge);
  }
  else
  {
    Point moment{};
    double weight = 0;
    forEachTriangle(mesh,
                    side,
                    [&](const Point &, const Point & a, const Point & b)
                    {
                      const Point twice_area = cross(a, b);
                      outward = outward + twice_area;
                      weight += norm(twice_area);
                      moment = moment + norm(twice_area) * (a + b);
                    });
    face.centroid = face.centroid + moment / (3 * weight);
    face.area = norm(outward) / 2;
  }
  face.normal = outward / norm(outward);
}

void
measure(const Mesh & mesh, int cell, Grid::Cell & measured)
{
  const Point centre = cornerAverage(mesh, cell);
  Point moment{};
  double total = 0;
  forEachSimplex(mesh,
                 cell,
                 centre,
                 [&](double size, const Point & offset)
                 {
                   total += size;
                   moment = moment + size * offset;
                 });
  measured.centroid = centre + moment / ((mesh.dimension + 1) * total);
  measured.volume = total / (mesh.dimension == 3 ? 6 : mesh.dimension);
}

Point
senseOf(const Mesh & mesh, int cell)
{
  const Point own = mesh.dimension < 3 ? orientation(mesh, cell) : Point{};
  return norm(own) > 0 ? own / norm(own) : Point{};
}

bool
isUpright(const Mesh & mesh, int cell, const Point & sense)
{
  // A cell is flat if its size is lost in the rounding of its corners
  const Point centre = cornerAverage(mesh, cell);
  const double least = 1e-14 * std::pow(norm(mesh.point(cell, 0) - centre), mesh.dimension);
  bool sound = mesh.dimension == 3 || dot(orientation(mesh, cell), sense) > 0;
  forEachSimplex(
      mesh, cell, centre, [&](double size, const Point &) { sound = sound && size > least; });
  return sound;
}
} // namespace poet
