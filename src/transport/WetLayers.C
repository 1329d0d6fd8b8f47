#include "transport/WetLayers.h"

#include "model/Geometry.h"

#include <algorithm>

namespace poet
{
namespace
{
/// A cell is dry below this saturation, and full above 1 less this
constexpr double margin = 1e-6;
using Kind = Grid::Layers::Kind;
} // namespace

WetLayers::WetLayers(Domain & domain, const FlowField & flow)
  : _domain(domain), _layers(domain.grid.layers.value()), _flow(flow)
{
  _saturation =
      flow.saturation_before.empty() ? std::vector(domain.grid.owned, 1.) : flow.saturation;
  domain.halo.extend(_saturation);
  for (std::size_t cell = 0; cell < _saturation.size(); ++cell)
    _centres.push_back(domain.grid.cells[cell].centroid +
                       Point{0, 0, (_saturation[cell] - 1) * _layers.thickness[cell] / 2});
}

std::array<WetLayers::Side, 2>
WetLayers::sidesOf(int face, bool as_xt3d) const
{
  const auto & connection = _layers.connections[face];
  const auto & own = _domain.grid.faces[face];
  const std::array<int, 2> cells{own.cell, own.neighbour};
  if (connection.kind == Kind::Routing ||
      std::min(_saturation[cells[0]], _saturation[cells[1]]) < margin)
    return {};
  if (connection.kind == Kind::Vertical && !as_xt3d &&
      _saturation[cells[own.normal[2] > 0 ? 0 : 1]] < 1 - margin)
    return {};

  const auto level = [&](int cell, double part)
  { return _domain.grid.cells[cell].centroid[2] + (part - 0.5) * _layers.thickness[cell]; };
  const Point line = _centres[cells[1]] - _centres[cells[0]];
  std::array<Side, 2> sides;
  for (std::size_t i = 0; i < 2; ++i)
  {
    const int cell = cells[i], other = cells[1 - i];
    double height = _saturation[cell] * _layers.thickness[cell];
    if (connection.kind == Kind::Vertical)
    {
      const double distance = as_xt3d ? connection.lengths[i] : height / 2;
      sides[i] = {connection.width, distance, distance * own.normal};
      continue;
    }
    if (connection.kind == Kind::Staggered)
      height = std::max(std::min(level(cell, _saturation[cell]), level(other, 1)) -
                            std::max(level(cell, 0), level(other, 0)),
                        0.);
    const double length = connection.lengths[i];
    sides[i] = {
        connection.width * height, length, length / (length + connection.lengths[1 - i]) * line};
  }
  return sides;
}

Point
WetLayers::velocity(int cell) const
{
  // Least squares, in which the nearer face counts more: between two it interpolates
  double xx = 0, xy = 0, yy = 0, zz = 0;
  Point sum{};
  for (const auto & link : _domain.links.of(cell))
  {
    const auto & connection = _layers.connections[link.face];
    if (connection.kind == Kind::Routing)
      continue;
    const auto sides = sidesOf(link.face, true);
    const double area =
        connection.kind == Kind::Vertical ? connection.width : (sides[0].area + sides[1].area) / 2;
    const Point & normal = _domain.grid.faces[link.face].normal;
    const double weight = 1 / connection.lengths[link.sign > 0 ? 0 : 1];
    xx += weight * normal[0] * normal[0];
    xy += weight * normal[0] * normal[1];
    yy += weight * normal[1] * normal[1];
    zz += weight * normal[2] * normal[2];
    if (area > 0)
      sum = sum + (weight * _flow.face_flux[link.face] / area) * normal;
  }
  Point found{0, 0, zz > 0 ? sum[2] / zz : 0};
  const double trace = xx + yy, determinant = xx * yy - xy * xy;
  if (determinant > 1e-9 * trace * trace)
    return found + (1 / determinant) * Point{yy * sum[0] - xy * sum[1], xx * sum[1] - xy * sum[0]};
  // All its neighbours lie along one line
  return trace > 0 ? found + (1 / trace) * Point{sum[0], sum[1]} : found;
}
} // namespace poet
