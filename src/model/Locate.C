#include "model/Locate.h"

#include "model/Geometry.h"

#include <algorithm>
#include <cstdio>

namespace poet
{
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
