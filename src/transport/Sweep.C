#include "transport/Sweep.h"

#include "model/WideVectors.h"

#include <cstring>

namespace poet
{
namespace
{
constexpr std::size_t lanes = Concentrations::lanes;
using Vector = double __attribute__((vector_size(lanes * sizeof(double))));

/// Updates `count` vectors of each row, from lane `offset` on
template <std::size_t count, bool has_sources>
__attribute__((always_inline)) inline void
sweepVectors(const Sweep & sweep,
             const Sweep::Lanes & constants,
             const double * __restrict now,
             double * __restrict next,
             std::size_t stride,
             std::size_t offset)
{
  Vector zero_above[count], concentrates[count];
  std::memcpy(zero_above, constants.zero_above.data() + offset, sizeof zero_above);
  std::memcpy(concentrates, constants.concentrates.data() + offset, sizeof concentrates);
  const int *cells = sweep.cell.data(), *ends = sweep.end.data(), *rows = sweep.row.data();
  const double *fluxes = sweep.flux.data(), *factors = sweep.factor.data();
  const std::size_t size = sweep.cell.size();

  int entry = 0;
  for (std::size_t i = 0; i < size; ++i)
  {
    const std::size_t place = cells[i] * stride + offset;
    const auto * own = reinterpret_cast<const Vector *>(now + place);
    Vector sum[count] = {};
    if (has_sources && !sweep.source.empty())
      std::memcpy(sum, &sweep.source[i * stride + offset], sizeof sum);
    for (; entry < ends[i]; ++entry)
    {
      const auto * other = reinterpret_cast<const Vector *>(now + rows[entry] * stride + offset);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < count; ++k)
        sum[k] += fluxes[entry] * (other[k] - own[k]);
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k)
    {
      if (has_sources && !sweep.excess.empty())
        sum[k] += sweep.excess[i] * concentrates[k] * own[k];
      const Vector value = own[k] + factors[i] * sum[k];
      reinterpret_cast<Vector *>(next + place)[k] =
          (value > zero_above[k]) & (value < negligible_concentration) ? Vector{} : value;
    }
  }
}

template <bool has_sources>
__attribute__((always_inline)) inline void
sweepRows(const Sweep & sweep,
          const Sweep::Lanes & constants,
          const double * now,
          double * next,
          std::size_t stride)
{
  std::size_t offset = 0;
  for (; offset + 4 * lanes <= stride; offset += 4 * lanes)
    sweepVectors<4, has_sources>(sweep, constants, now, next, stride, offset);
  if (stride - offset == 3 * lanes)
    sweepVectors<3, has_sources>(sweep, constants, now, next, stride, offset);
  else if (stride - offset == 2 * lanes)
    sweepVectors<2, has_sources>(sweep, constants, now, next, stride, offset);
  else if (stride - offset == lanes)
    sweepVectors<1, has_sources>(sweep, constants, now, next, stride, offset);
}

POET_WIDEST_VECTORS void
sweepAll(const Sweep & sweep,
         const Sweep::Lanes & constants,
         const double * now,
         double * next,
         std::size_t stride)
{
  if (sweep.excess.empty() && sweep.source.empty())
    sweepRows<false>(sweep, constants, now, next, stride);
  else
    sweepRows<true>(sweep, constants, now, next, stride);
}
} // namespace

Sweep::Lanes::Lanes(const std::vector<Solute> & solutes, int stride)
  : zero_above(stride, 0), concentrates(stride, 0)
{
  for (std::size_t k = 0; k < solutes.size(); ++k)
  {
    zero_above[k] =
        solutes[k].is_signed ? -negligible_concentration : std::numeric_limits<double>::lowest();
    concentrates[k] = solutes[k].is_solvent ? 0 : 1;
  }
}

void
Sweep::run(const Lanes & lanes, const Concentrations & now, Concentrations & next) const
{
  sweepAll(*this, lanes, now.data(), next.data(), now.stride());
}
} // namespace poet
