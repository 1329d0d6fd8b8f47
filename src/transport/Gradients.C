#include "transport/Gradients.h"

#include "model/Geometry.h"
#include "model/WideVectors.h"
#include "parallel/Reduce.h"

#include <algorithm>

namespace poet
{
namespace
{
using Matrix = std::array<Point, 3>;

/// Of a positive definite matrix. Elimination keeps the digits that cofactors lose in thin cells.
Matrix
invert(Matrix matrix)
{
  Matrix inverse{Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}};
  for (std::size_t pivot = 0; pivot < 3; ++pivot)
  {
    const double factor = 1 / matrix[pivot][pivot];
    matrix[pivot] = factor * matrix[pivot];
    inverse[pivot] = factor * inverse[pivot];
    for (std::size_t row = 0; row < 3; ++row)
      if (const double part = matrix[row][pivot]; row != pivot)
      {
        matrix[row] = matrix[row] - part * matrix[pivot];
        inverse[row] = inverse[row] - part * inverse[pivot];
      }
  }
  return inverse;
}

bool
hasSkewedFace(const Domain & domain)
{
  const auto & grid = domain.grid;
  const auto is_oblique = [&](const Grid::Face & face)
  {
    if (face.neighbour < 0)
      return false;
    const Point line = grid.cells[face.neighbour].centroid - grid.cells[face.cell].centroid;
    return norm(cross(line, face.normal)) > 1e-6 * norm(line);
  };
  return anyOver(domain.comm, std::any_of(grid.faces.begin(), grid.faces.end(), is_oblique));
}

/// Three, unless the mesh lies along x, or in the plane of x and y
std::size_t
countAxes(const Domain & domain)
{
  double axes = 1;
  for (const auto & face : domain.grid.faces)
    axes = std::max(axes, face.normal[2] != 0 ? 3. : face.normal[1] != 0 ? 2. : 1.);
  return static_cast<std::size_t>(maxOver(domain.comm, axes));
}
} // namespace

Gradients::Gradients(Domain & domain, const DispersionTensor & tensor)
  : _domain(domain), _tensor(tensor), _axes(countAxes(domain)), _is_skewed(hasSkewedFace(domain))
{
  const auto & grid = domain.grid;
  _neighbours.reserve(2 * grid.faces.size());
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    // These small weights give no slope to a direction in which the cell has no neighbour
    const double of_closed_face = 1e-6, ridge = 1e-12;
    Matrix matrix{};
    for (const auto & link : domain.links.of(cell))
    {
      const auto & face = grid.faces[link.face];
      if (face.area == 0)
        continue;
      const Point & centre = grid.cells[cell].centroid;
      const Point line = crosses(link) ? lineOf(cell, link)
                                       : 2 * dot(face.centroid - centre, face.normal) * face.normal;
      const double weight = (crosses(link) ? 1 : of_closed_face) * fitWeight(line);
      for (std::size_t axis = 0; axis < 3; ++axis)
        matrix[axis] = matrix[axis] + (weight * line[axis]) * line;
    }
    const double trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
    for (std::size_t axis = 0; axis < 3; ++axis)
      matrix[axis][axis] += ridge * trace;
    // MODFLOW's cells lack their outer faces. Where one has no neighbour above or below, a step
    // between it and those beside it says nothing of the vertical gradient.
    const auto links = domain.links.of(cell);
    const auto is_upright = [&](const auto & link)
    { return crosses(link) && grid.faces[link.face].normal[2] != 0; };
    const bool is_flat = grid.layers && std::none_of(links.begin(), links.end(), is_upright);
    if (is_flat)
      matrix = {Point{matrix[0][0], matrix[0][1], 0},
                Point{matrix[1][0], matrix[1][1], 0},
                Point{0, 0, 1}};
    Matrix inverse = invert(matrix);
    if (is_flat)
      inverse[2] = {};
    for (const auto & link : domain.links.of(cell))
      if (crosses(link))
      {
        const Point line = lineOf(cell, link);
        _neighbours.push_back(
            {static_cast<std::uint32_t>(link.other),
             rounded(fitWeight(line) *
                     Point{dot(inverse[0], line), dot(inverse[1], line), dot(inverse[2], line)})});
      }
    _first.push_back(_neighbours.size());
  }
}

Point
Gradients::lineOf(int cell, const Links::Link & link) const
{
  const auto & grid = _domain.grid;
  if (_tensor.centres.empty() || grid.faces[link.face].normal[2] != 0)
    return grid.cells[link.other].centroid - grid.cells[cell].centroid;
  return _tensor.centres[link.other] - _tensor.centres[cell];
}

double
Gradients::fitWeight(const Point & line) const
{
  // Favouring near neighbours makes the fluxes unstable in cells that are both skewed and long
  // On MODFLOW's grid, steps between the far neighbours must not pass for a vertical gradient
  return _is_skewed && !_domain.grid.layers ? 1 : 1 / dot(line, line);
}

POET_WIDEST_VECTORS void
Gradients::findOwn(const double * rows, std::size_t stride, std::size_t first, std::size_t last)
{
  using simd::lanes, simd::Vector;
  const std::size_t count = _count, axes = _axes;
  for (std::size_t cell = first; cell < last; ++cell)
  {
    const Neighbour *begin = _neighbours.data() + _first[cell],
                    *end = _neighbours.data() + _first[cell + 1];
    const double * own = rows + cell * stride;
    double * slopes = _slopes.data() + cell * axes * count;
    std::size_t k = 0;
    for (; k + lanes <= count; k += lanes)
    {
      Vector x{}, y{}, z{};
      for (const Neighbour * one = begin; one != end; ++one)
      {
        const Vector rise = simd::at(rows + one->cell * stride + k) - simd::at(own + k);
        x += double{one->weights[0]} * rise;
        y += double{one->weights[1]} * rise;
        z += double{one->weights[2]} * rise;
      }
      simd::at(slopes + k) = x;
      if (axes > 1)
        simd::at(slopes + count + k) = y;
      if (axes > 2)
        simd::at(slopes + 2 * count + k) = z;
    }
    for (; k < count; ++k)
      for (std::size_t axis = 0; axis < axes; ++axis)
      {
        double sum = 0;
        for (const Neighbour * one = begin; one != end; ++one)
          sum += one->weights[axis] * (rows[one->cell * stride + k] - own[k]);
        slopes[axis * count + k] = sum;
      }
  }
}

void
Gradients::find(const double * rows, std::size_t stride, std::size_t count, const CellRuns & runs)
{
  _count = count;
  _slopes.resize(_domain.grid.cells.size() * _axes * count);
  for (const auto & [first, last] : runs)
    findOwn(rows, stride, first, last);
  _domain.halo.update(_slopes.data(), static_cast<int>(_axes * count));
}
} // namespace poet
