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
    _gradients(domain, tensor),
    _folding(solutes),
    _variation(solutes.size()),
    _folded(solutes.size())
{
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
CrossDispersion::findFlux(const Links::Link & link, double * flux) const
{
  const auto & face = _domain.grid.faces[link.face];
  const auto & lean = _tensor.lean[link.face];
  const std::size_t components = _solutes.size();
  const double conductance = link.sign * _tensor.conductance[link.face];
  std::fill_n(flux, components, 0.);
  for (std::size_t axis = 0; axis < _gradients.axes(); ++axis)
  {
    const double * first = _gradients.at(face.cell, axis);
    const double * second = _gradients.at(face.neighbour, axis);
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
    if (_gradients.crosses(link))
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
  _gradients.find(now.data(), now.stride(), components);
  _influence.setScales(_solutes, extremes);
  _allowed.resize(grid.cells.size() * width);
  for (int cell = 0; cell < grid.owned; ++cell)
    findAllowed(cell, water[cell] / dt, extremes, now.row(cell), change.row(cell));
  _domain.halo.update(_allowed.data(), static_cast<int>(width));

  for (int cell = 0; cell < grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
      if (_gradients.crosses(link))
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
