#include "transport/CrossDispersion.h"

#include "model/Geometry.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <functional>
#include <limits>

namespace poet
{
namespace
{
constexpr double unlimited = std::numeric_limits<double>::max();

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

/// Whether the line between some two cells is oblique to their face
bool
isSkewed(const Domain & domain)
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

/// The cap on each of some losses that brings their sum down to `most`. Small ones stay as they
/// are.
double
capOf(std::vector<double> & losses, double most)
{
  std::sort(losses.begin(), losses.end());
  for (std::size_t i = 0; i < losses.size(); ++i)
  {
    if (const double cap = most / static_cast<double>(losses.size() - i); losses[i] > cap)
      return cap;
    most -= losses[i];
  }
  return unlimited;
}
} // namespace

CrossDispersion::CrossDispersion(Domain & domain,
                                 const DispersionTensor & tensor,
                                 const std::vector<Solute> & solutes)
  : _domain(domain),
    _tensor(tensor),
    _solutes(solutes),
    _axes(countAxes(domain)),
    _is_skewed(isSkewed(domain)),
    _folding(solutes),
    _variation(solutes.size()),
    _folded(solutes.size())
{
  const auto & grid = domain.grid;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    // These small weights give no slope to a direction in which the cell has no neighbour
    const double of_closed_face = 1e-6, ridge = 1e-12;
    Matrix matrix{};
    for (const auto & link : domain.links.of(cell))
    {
      const auto & face = grid.faces[link.face];
      const Point & centre = grid.cells[cell].centroid;
      const Point line = crosses(link) ? grid.cells[link.other].centroid - centre
                                       : 2 * dot(face.centroid - centre, face.normal) * face.normal;
      const double weight = (crosses(link) ? 1 : of_closed_face) * fitWeight(line);
      for (std::size_t axis = 0; axis < 3; ++axis)
        matrix[axis] = matrix[axis] + (weight * line[axis]) * line;
    }
    const double trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
    for (std::size_t axis = 0; axis < 3; ++axis)
      matrix[axis][axis] += ridge * trace;
    _inverse.push_back(invert(matrix));
  }
}

double
CrossDispersion::fitWeight(const Point & line) const
{
  // Favouring near neighbours makes the fluxes unstable in cells that are both skewed and long
  return _is_skewed ? 1 : 1 / dot(line, line);
}

double
CrossDispersion::meanRate(const std::vector<double> & water) const
{
  const auto & grid = _domain.grid;
  std::vector<double> sums{0, 0}, none;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    sums[1] += water[cell];
    for (const auto & link : _domain.links.of(cell))
      if (link.other >= 0)
      {
        const auto & lean = _tensor.lean[link.face];
        sums[0] += _tensor.conductance[link.face] * norm(lean[0] + lean[1]) /
                   norm(grid.cells[link.other].centroid - grid.cells[cell].centroid);
      }
  }
  sumAndMaxOver(_domain.comm, sums, none);
  return sums[0] / sums[1];
}

void
CrossDispersion::findGradients(const Concentrations & now)
{
  const auto & grid = _domain.grid;
  const std::size_t components = _solutes.size(), width = _axes * components;
  _gradients.assign(grid.cells.size() * width, 0);
  for (int cell = 0; cell < grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
      if (crosses(link))
      {
        const Point line = grid.cells[link.other].centroid - grid.cells[cell].centroid;
        const double *own = now.row(cell), *other = now.row(link.other);
        for (std::size_t axis = 0; axis < _axes; ++axis)
        {
          const double weight = dot(_inverse[cell][axis], line) * fitWeight(line);
          double * slopes = _gradients.data() + cell * width + axis * components;
          for (std::size_t k = 0; k < components; ++k)
            slopes[k] += weight * (other[k] - own[k]);
        }
      }
  _domain.halo.update(_gradients.data(), static_cast<int>(width));
}

bool
CrossDispersion::crosses(const Links::Link & link) const
{
  return link.other >= 0 && _tensor.conductance[link.face] > 0;
}

void
CrossDispersion::findFlux(const Links::Link & link, double * flux) const
{
  const auto & face = _domain.grid.faces[link.face];
  const auto & lean = _tensor.lean[link.face];
  const std::size_t components = _solutes.size();
  const double conductance = link.sign * _tensor.conductance[link.face];
  std::fill_n(flux, components, 0.);
  for (std::size_t axis = 0; axis < _axes; ++axis)
  {
    const double * first = _gradients.data() + (face.cell * _axes + axis) * components;
    const double * second = _gradients.data() + (face.neighbour * _axes + axis) * components;
    for (std::size_t k = 0; k < components; ++k)
      flux[k] += conductance * (lean[0][axis] * first[k] + lean[1][axis] * second[k]);
  }
}

void
CrossDispersion::findAllowed(int cell,
                             double volume_rate,
                             const Extremes & extremes,
                             const double * now,
                             const double * change)
{
  const std::size_t components = _solutes.size();
  const auto links = _domain.links.of(cell);
  _flux.resize(std::max(_flux.size(), links.size() * components));
  std::size_t faces = 0;
  for (const auto & link : links)
    if (crosses(link))
    {
      double * flux = &_flux[components * faces++];
      findFlux(link, flux);
      _folding.apply(flux);
    }
  std::transform(now, now + components, change, _folded.begin(), std::plus<>());
  _folding.apply(_folded.data());

  // Zalesak's limiter
  double * allowed = &_allowed[cell * (3 * components + 1)];
  const auto part = [&](double room, double flux)
  {
    const double most = std::max(room, 0.) * volume_rate;
    return flux <= most ? 1 : most / flux;
  };
  for (std::size_t k = 0; k < components; ++k)
  {
    double gains = 0, losses = 0;
    for (std::size_t face = 0; face < faces; ++face)
    {
      gains += std::max(_flux[face * components + k], 0.);
      losses += std::max(-_flux[face * components + k], 0.);
    }
    const double value = _folded[k], content = std::max(value, 0.) * volume_rate;
    allowed[k] = part(extremes.high[k] - value, gains);
    allowed[components + k] = part(value - extremes.low[k], losses);
    allowed[2 * components + k] = unlimited;
    if (_solutes[k].is_signed || losses <= content)
      continue;
    _losses.clear();
    for (std::size_t face = 0; face < faces; ++face)
      _losses.push_back(std::max(-_flux[face * components + k], 0.));
    allowed[2 * components + k] = capOf(_losses, content);
  }
  allowed[3 * components] = volume_rate;
}

double
CrossDispersion::weightOf(int cell, const Links::Link & link, const Concentrations & now)
{
  const std::size_t components = _solutes.size(), width = 3 * components + 1;
  const double *own = &_allowed[cell * width], *other = &_allowed[link.other * width];
  const double to_change = 1 / std::min(own[width - 1], other[width - 1]);
  std::copy_n(_flux.begin(), components, _folded.begin());
  _folding.apply(_folded.data());
  double largest = 0;
  for (std::size_t k = 0; k < components; ++k)
  {
    _variation[k] = _influence.variation(k, _folded[k], now.row(cell)[k], now.row(link.other)[k]);
    largest = std::max(largest, _variation[k]);
  }

  double weight = 1;
  for (std::size_t k = 0; k < components; ++k)
  {
    const double *gainer = _folded[k] > 0 ? own : other, *loser = _folded[k] > 0 ? other : own;
    const double limit = std::min(gainer[k], loser[components + k]);
    weight = std::min(weight, Influence::byVariation(1, limit, _variation[k], largest));
    if (!_solutes[k].reacts)
      weight = std::min(weight, _influence.aboveNoise(k, 1, limit, _folded[k] * to_change));
    if (const double cap = loser[2 * components + k], loss = std::abs(_folded[k]); loss > cap)
      weight = std::min(weight, _influence.aboveNoise(k, 1, cap / loss, loss * to_change));
  }
  return weight;
}

void
CrossDispersion::add(double dt,
                     const std::vector<double> & water,
                     const Extremes & extremes,
                     const Concentrations & now,
                     Concentrations & change)
{
  const auto & grid = _domain.grid;
  const std::size_t components = _solutes.size(), width = 3 * components + 1;
  findGradients(now);
  _influence.setScales(_solutes, extremes);
  _allowed.resize(grid.cells.size() * width);
  for (int cell = 0; cell < grid.owned; ++cell)
    findAllowed(cell, water[cell] / dt, extremes, now.row(cell), change.row(cell));
  _domain.halo.update(_allowed.data(), static_cast<int>(width));

  for (int cell = 0; cell < grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
      if (crosses(link))
      {
        findFlux(link, _flux.data());
        const double weight = weightOf(cell, link, now), factor = dt / water[cell];
        const double *own_cap = &_allowed[cell * width + 2 * components],
                     *other_cap = &_allowed[link.other * width + 2 * components];
        for (std::size_t k = 0; k < components; ++k)
          change.row(cell)[k] += factor * std::clamp(weight * _flux[k], -own_cap[k], other_cap[k]);
      }
}
} // namespace poet
