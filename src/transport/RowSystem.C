#include "transport/RowSystem.h"

#include "model/WideVectors.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
using namespace simd;

namespace
{
/// The part of the dropped fill that goes to the diagonal. All of it would be fragile.
constexpr double modification = 0.9;
/// Less becomes 0, for a sweep's tail would else pass through numbers that are slow to compute with
constexpr double tiny = 1e-140;
constexpr int most_iterations = 5000;
} // namespace

RowSystem::RowSystem(Domain & domain,
                     const std::vector<double> & diagonal,
                     const std::vector<double> & coupling,
                     std::size_t stride)
  : _domain(domain),
    _stride(stride),
    _owned(domain.grid.owned),
    _residual(_owned * stride),
    _direction(_owned * stride),
    _step(domain.grid.cells.size() * stride),
    _rest(_owned * stride)
{
  const int owned = domain.grid.owned;
  std::vector<double> pivots = diagonal, later(owned);
  for (int cell = 0; cell < owned; ++cell)
  {
    for (const auto & link : domain.links.of(cell))
      if (const double entry = coupling[link.face]; link.other > cell && link.other < owned)
        later[cell] += entry;
      else if (link.other >= 0 && link.other < cell)
        pivots[cell] -=
            entry * (entry + modification * (later[link.other] - entry)) / pivots[link.other];
    _scale.push_back(1 / std::sqrt(pivots[cell]));
    _remainder.push_back(diagonal[cell] / pivots[cell] - 2);
  }
  domain.halo.extend(_scale);
  for (int cell = 0; cell < owned; ++cell)
  {
    for (const auto & link : domain.links.of(cell))
      if (link.other >= 0 && coupling[link.face] != 0)
        (link.other >= owned ? _ghosts
         : link.other > cell ? _upper
                             : _lower)
            .entries.push_back(
                {link.other * stride, coupling[link.face] * (_scale[cell] * _scale[link.other])});
    for (Part * part : {&_lower, &_upper, &_ghosts})
      part->first.push_back(part->entries.size());
  }
}

POET_WIDEST_VECTORS void
RowSystem::start(double * rows, double * squares)
{
  const std::size_t stride = _stride, *first = _lower.first.data();
  const Entry * entries = _lower.entries.data();
  double *residual = _residual.data(), *direction = _direction.data();
  for (std::size_t cell = 0; cell < _owned; ++cell)
    for (std::size_t k = 0, own = cell * stride; k < stride; k += lanes)
    {
      Vector sum = _scale[cell] * at(rows + own + k);
      for (std::size_t e = first[cell]; e < first[cell + 1]; ++e)
        sum += entries[e].weight * at(residual + entries[e].row + k);
      sum = (sum < tiny) & (sum > -tiny) ? Vector{} : sum;
      at(residual + own + k) = sum;
      at(squares + k) += sum * sum;
      at(rows + own + k) = at(direction + own + k) = Vector{};
    }
}

POET_WIDEST_VECTORS void
RowSystem::sweepBack(const double * kept)
{
  const std::size_t stride = _stride, *first = _upper.first.data();
  const Entry * entries = _upper.entries.data();
  const double * residual = _residual.data();
  double *direction = _direction.data(), *step = _step.data();
  for (std::size_t cell = _owned; cell-- > 0;)
  {
    const Entry *begin = entries + first[cell], *end = entries + first[cell + 1];
    for (std::size_t k = 0, own = cell * stride; k < stride; k += lanes)
    {
      Vector sum = at(residual + own + k) + at(kept + k) * at(direction + own + k);
      at(direction + own + k) = sum;
      // The nearest cell comes last, for its value is the last to be ready
      for (const Entry * entry = end; entry-- != begin;)
        sum += entry->weight * at(step + entry->row + k);
      at(step + own + k) = (sum < tiny) & (sum > -tiny) ? Vector{} : sum;
    }
  }
}

POET_WIDEST_VECTORS void
RowSystem::sweepForward(double * products)
{
  const std::size_t stride = _stride, *first = _lower.first.data(),
                    *first_ghost = _ghosts.first.data();
  const Entry *entries = _lower.entries.data(), *ghosts = _ghosts.entries.data();
  const double *direction = _direction.data(), *step = _step.data(),
               *remainders = _remainder.data();
  double * rest = _rest.data();
  for (std::size_t cell = 0, owned = _owned; cell < owned; ++cell)
  {
    const Entry *begin = entries + first[cell], *end = entries + first[cell + 1];
    const Entry *ghost_begin = ghosts + first_ghost[cell],
                *ghost_end = ghosts + first_ghost[cell + 1];
    const double remainder = remainders[cell];
    for (std::size_t k = 0, own = cell * stride; k < stride; k += lanes)
    {
      Vector sum = at(direction + own + k) + remainder * at(step + own + k);
      for (const Entry * entry = ghost_begin; entry != ghost_end; ++entry)
        sum -= entry->weight * at(step + entry->row + k);
      for (const Entry * entry = begin; entry != end; ++entry)
        sum += entry->weight * at(rest + entry->row + k);
      sum = (sum < tiny) & (sum > -tiny) ? Vector{} : sum;
      at(rest + own + k) = sum;
      at(products + k) += at(direction + own + k) * (at(step + own + k) + sum);
    }
  }
}

POET_WIDEST_VECTORS void
RowSystem::move(const double * lengths, double * rows, double * squares)
{
  const std::size_t stride = _stride, size = _owned * stride;
  const double *step = _step.data(), *rest = _rest.data();
  double * residual = _residual.data();
  for (std::size_t own = 0; own < size; own += stride)
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      at(rows + own + k) += at(lengths + k) * at(step + own + k);
      const Vector left =
          at(residual + own + k) - at(lengths + k) * (at(step + own + k) + at(rest + own + k));
      at(residual + own + k) = left;
      at(squares + k) += left * left;
    }
}

bool
RowSystem::solve(double * rows, double tolerance)
{
  std::vector<double> squares(_stride), products(_stride), kept(_stride), lengths(_stride), none;
  start(rows, squares.data());
  sumAndMaxOver(_domain.comm, squares, none);
  const std::vector<double> first = squares;
  const auto isOpen = [&](std::size_t k)
  { return !(squares[k] <= tolerance * tolerance * first[k]); };
  for (int iteration = 0;; ++iteration)
  {
    std::size_t open = 0;
    while (open < _stride && !isOpen(open))
      ++open;
    if (open == _stride)
      break;
    if (iteration == most_iterations || std::isnan(squares[open]))
      return false;
    sweepBack(kept.data());
    _domain.halo.update(_step.data(), static_cast<int>(_stride));
    std::fill(products.begin(), products.end(), 0.);
    sweepForward(products.data());
    sumAndMaxOver(_domain.comm, products, none);
    // A component that has converged stays as it is
    for (std::size_t k = 0; k < _stride; ++k)
      lengths[k] = isOpen(k) ? squares[k] / products[k] : 0;
    kept = squares;
    std::fill(squares.begin(), squares.end(), 0.);
    move(lengths.data(), rows, squares.data());
    sumAndMaxOver(_domain.comm, squares, none);
    for (std::size_t k = 0; k < _stride; ++k)
      kept[k] = isOpen(k) ? squares[k] / kept[k] : 0;
  }
  for (std::size_t cell = 0; cell < _owned; ++cell)
    for (std::size_t k = 0; k < _stride; ++k)
      rows[cell * _stride + k] *= _scale[cell];
  return true;
}
} // namespace poet
