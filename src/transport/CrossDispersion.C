#include "transport/CrossDispersion.h"

#include "model/Geometry.h"
#include "model/WideVectors.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <limits>

namespace poet
{
using namespace simd;

namespace
{
constexpr double unlimited = std::numeric_limits<double>::max();
constexpr int piece = 64;

/**
 * The cap on each of some losses that brings their sum down to `most`. Small ones stay as they are.
 * Each round leaves to the large ones what the small ones do not need.
 */
__attribute__((always_inline)) inline void
findCap(const double * losses, std::size_t count, const Vector & most, Vector & cap)
{
  cap = Vector{};
  for (std::size_t round = 0; round < count; ++round)
  {
    Vector small{}, large{};
    for (std::size_t i = 0; i < count; ++i)
    {
      const Vector loss = at(losses + i * lanes);
      small += loss > cap ? Vector{} : loss;
      large += loss > cap ? Vector{} + 1 : Vector{};
    }
    const Vector next = large > 0 ? (most - small) / large : cap;
    const auto grows = next > cap;
    if (!(grows[0] | grows[1] | grows[2] | grows[3]))
      return;
    cap = grows ? next : cap;
  }
}

/// Lowers `weight` to what Influence::lower() makes of 1, where `part` is its size over its full
__attribute__((always_inline)) inline void
lower(Vector & weight, const Vector & limit, const Vector & part)
{
  const Vector own = part < 1 ? 1 - part * (1 - limit) : limit;
  weight = own < weight ? own : weight;
}
} // namespace

CrossDispersion::CrossDispersion(Domain & domain,
                                 const DispersionTensor & tensor,
                                 const std::vector<Solute> & solutes)
  : _domain(domain),
    _tensor(tensor),
    _solutes(solutes),
    _stride(padded(solutes.size())),
    _width(Tail * _stride + 2),
    _gradients(domain, tensor),
    _allowed(domain.grid.cells.size() * _width),
    _folding(solutes),
    _signed(_stride),
    _inert(_stride),
    _variation(_stride)
{
  for (std::size_t k = 0; k < solutes.size(); ++k)
  {
    _signed[k] = solutes[k].is_signed;
    _inert[k] = !solutes[k].reacts;
  }
  const auto & grid = domain.grid;
  std::vector<int> places(grid.faces.size(), -1);
  _faces.reserve(grid.faces.size());
  _sides.reserve(2 * grid.faces.size());
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    for (const auto & link : domain.links.of(cell))
      if (_gradients.crosses(link))
      {
        if (const int f = link.face; places[f] < 0)
        {
          places[f] = static_cast<int>(_faces.size());
          const double conductance = tensor.conductance[f];
          _faces.push_back({grid.faces[f].cell,
                            grid.faces[f].neighbour,
                            {rounded(conductance * tensor.lean[f][0]),
                             rounded(conductance * tensor.lean[f][1])}});
        }
        _sides.push_back(
            {static_cast<std::uint32_t>(places[link.face]), static_cast<float>(link.sign)});
      }
    _losses.resize(std::max(_losses.size(), (_sides.size() - _first_side.back()) * lanes));
    _first_side.push_back(_sides.size());
    _first_face.push_back(_faces.size());
    double * allowed = &_allowed[cell * _width];
    std::fill_n(std::fill_n(allowed, Cap * _stride, 1.), _stride, unlimited);
  }
  _fluxes.resize(_faces.size() * _stride);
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
      if (_gradients.crosses(link))
      {
        const auto & lean = _tensor.lean[link.face];
        sums[0] += _tensor.conductance[link.face] * norm(lean[0] + lean[1]) /
                   norm(_gradients.lineOf(cell, link));
      }
  }
  sumAndMaxOver(_domain.comm, sums, none);
  return sums[0] / sums[1];
}

POET_WIDEST_VECTORS void
CrossDispersion::findFluxes(Run run)
{
  const std::size_t stride = _stride, axes = _gradients.axes();
  double * flux = _fluxes.data() + _first_face[run.first] * stride;
  for (std::size_t f = _first_face[run.first], end = _first_face[run.second]; f < end; ++f)
  {
    const Face & face = _faces[f];
    const double *first = _gradients.at(face.cell, 0), *second = _gradients.at(face.neighbour, 0);
    for (std::size_t k = 0; k < stride; k += lanes, flux += lanes)
    {
      Vector sum{};
      for (std::size_t axis = 0; axis < axes; ++axis)
        sum += double{face.lean[0][axis]} * at(first + axis * stride + k) +
               double{face.lean[1][axis]} * at(second + axis * stride + k);
      at(flux) = sum;
    }
  }
}

POET_WIDEST_VECTORS void
CrossDispersion::findAllowed(Run run,
                             double dt,
                             const std::vector<double> & water,
                             const Extremes & extremes,
                             const Concentrations & now,
                             const Concentrations & change)
{
  const std::size_t stride = _stride, lead = _folding.lead();
  const double *fluxes = _fluxes.data(), *folding = _folding.factors();
  const double *high = extremes.high.data(), *low = extremes.low.data(),
               *is_signed = _signed.data();
  double * each_loss = _losses.data();
  for (int cell = run.first; cell < run.second; ++cell)
  {
    const Side * sides = _sides.data() + _first_side[cell];
    const std::size_t count = _first_side[cell + 1] - _first_side[cell];
    const double *own = now.row(cell), *changed = change.row(cell), volume_rate = water[cell] / dt;
    double * allowed = &_allowed[cell * _width];
    const bool has_limited = allowed[Tail * stride + 1] != 0;
    bool limits = false;
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      Vector gains{}, losses{};
      for (std::size_t i = 0; i < count; ++i)
      {
        const double * flux = fluxes + sides[i].face * stride;
        const Vector entering =
            double{sides[i].sign} * (at(flux + k) - flux[lead] * at(folding + k));
        const Vector loss = entering < 0 ? -entering : Vector{};
        gains += entering > 0 ? entering : Vector{};
        losses += loss;
        at(each_loss + i * lanes) = loss;
      }
      const Vector value =
          (at(own + k) + at(changed + k)) - (own[lead] + changed[lead]) * at(folding + k);
      const Vector above = at(high + k) - value, below = value - at(low + k);
      const Vector most_gains = (above > 0 ? above : Vector{}) * volume_rate;
      const Vector most_losses = (below > 0 ? below : Vector{}) * volume_rate;
      const Vector content = (value > 0 ? value : Vector{}) * volume_rate;
      const auto overdrawn = (losses > content) & (at(is_signed + k) == 0);
      const auto limited = (gains > most_gains) | (losses > most_losses) | overdrawn;
      Vector of_gains = Vector{} + 1, of_losses = of_gains, cap = Vector{} + unlimited;
      if (limited[0] | limited[1] | limited[2] | limited[3])
      {
        limits = true;
        of_gains = gains > most_gains ? most_gains / gains : of_gains;
        of_losses = losses > most_losses ? most_losses / losses : of_losses;
      }
      if (overdrawn[0] | overdrawn[1] | overdrawn[2] | overdrawn[3])
      {
        Vector found;
        findCap(each_loss, count, overdrawn ? content : Vector{}, found);
        cap = overdrawn ? found : cap;
      }
      if (!limits && !has_limited)
        continue;
      at(allowed + Gains * stride + k) = of_gains;
      at(allowed + Losses * stride + k) = of_losses;
      at(allowed + Cap * stride + k) = cap;
    }
    allowed[Tail * stride] = volume_rate;
    allowed[Tail * stride + 1] = limits;
  }
}

POET_WIDEST_VECTORS void
CrossDispersion::limit(Run run, const Concentrations & now)
{
  const std::size_t stride = _stride, lead = _folding.lead(), tail = Tail * stride;
  const double *folding = _folding.factors(), *inert = _inert.data();
  const Influence::Scales & scales = _influence.scales();
  double * variations = _variation.data();
  for (std::size_t f = _first_face[run.first]; f < _first_face[run.second]; ++f)
  {
    const double *own = &_allowed[_faces[f].cell * _width],
                 *other = &_allowed[_faces[f].neighbour * _width];
    if (own[tail + 1] == 0 && other[tail + 1] == 0)
      continue;
    double * flux = &_fluxes[f * stride];
    const double *here = now.row(_faces[f].cell), *there = now.row(_faces[f].neighbour),
                 water = flux[lead];
    Vector most{};
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      const Vector entering = at(flux + k) - water * at(folding + k), a = at(here + k),
                   b = at(there + k);
      const Vector size = (a < 0 ? -a : a) + (b < 0 ? -b : b);
      const Vector variation =
          entering * entering /
          (at(&scales.largest[k]) * (at(&scales.local[k]) * size + at(&scales.least[k])));
      at(variations + k) = variation;
      most = variation > most ? variation : most;
    }
    const double full = Influence::full_variation * Influence::full_variation *
                        std::max(std::max(most[0], most[1]), std::max(most[2], most[3]));
    const double per_full = 1 / std::max(full, 1e-300),
                 to_change = 1 / std::min(own[tail], other[tail]);

    Vector weights = Vector{} + 1;
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      const Vector entering = at(flux + k) - water * at(folding + k);
      const auto enters = entering > 0;
      const Vector of_gainer = enters ? at(own + k) : at(other + k);
      const Vector of_loser =
          enters ? at(other + Losses * stride + k) : at(own + Losses * stride + k);
      const Vector cap = enters ? at(other + Cap * stride + k) : at(own + Cap * stride + k);
      const Vector part = of_gainer < of_loser ? of_gainer : of_loser,
                   loss = enters ? entering : -entering;
      const Vector in_noise = loss * to_change * at(&scales.per_noise[k]);
      lower(weights, part, at(variations + k) * per_full);
      lower(weights, at(inert + k) != 0 ? part : Vector{} + 1, in_noise * in_noise);
      if (const auto capped = loss > cap; capped[0] | capped[1] | capped[2] | capped[3])
        lower(weights, capped ? cap / loss : Vector{} + 1, in_noise * in_noise);
    }
    const double weight =
        std::min(std::min(weights[0], weights[1]), std::min(weights[2], weights[3]));
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      const Vector least = -at(own + Cap * stride + k), greatest = at(other + Cap * stride + k);
      const Vector scaled = weight * at(flux + k);
      at(flux + k) = scaled < least ? least : scaled > greatest ? greatest : scaled;
    }
  }
}

POET_WIDEST_VECTORS void
CrossDispersion::addFluxes(Run run,
                           double dt,
                           const std::vector<double> & water,
                           Concentrations & change) const
{
  const std::size_t stride = _stride;
  const double * fluxes = _fluxes.data();
  for (int cell = run.first; cell < run.second; ++cell)
  {
    const Side *begin = _sides.data() + _first_side[cell],
               *end = _sides.data() + _first_side[cell + 1];
    const double factor = begin == end ? 0 : dt / water[cell];
    double * changed = change.row(cell);
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      Vector sum{};
      for (const Side * side = begin; side != end; ++side)
        sum += double{side->sign} * at(fluxes + side->face * stride + k);
      at(changed + k) += factor * sum;
    }
  }
}

void
CrossDispersion::add(double dt,
                     const std::vector<double> & water,
                     const Extremes & extremes,
                     const Concentrations & now,
                     const CellRuns & runs,
                     Concentrations & change)
{
  _gradients.find(now.data(), _stride, _stride, runs);
  _influence.setScales(_solutes, extremes);
  for (const auto & [first, end] : runs)
    // In pieces whose fluxes are still in the processor's cache when they are added up
    for (int start = first; start < end; start += piece)
    {
      const Run run{start, std::min(start + piece, end)};
      findFluxes(run);
      findAllowed(run, dt, water, extremes, now, change);
    }
  _domain.halo.update(_allowed.data(), static_cast<int>(_width));
  for (const auto & [first, end] : runs)
    for (int start = first; start < end; start += piece)
    {
      const Run run{start, std::min(start + piece, end)};
      limit(run, now);
      addFluxes(run, dt, water, change);
    }
}
} // namespace poet
