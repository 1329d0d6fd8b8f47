#include "transport/Sweep.h"

#include "model/WideVectors.h"

#include <algorithm>
#include <cstring>

namespace poet
{
namespace
{
constexpr std::size_t lanes = Concentrations::lanes;
using Vector = double __attribute__((vector_size(lanes * sizeof(double))));

using Bits = std::int64_t __attribute__((vector_size(lanes * sizeof(double))));

/// Updates `count` vectors of each row, from lane `offset` on, and notes the bits that change
template <std::size_t count, bool has_sources>
__attribute__((always_inline)) inline void
sweepVectors(const Sweep & sweep,
             const Sweep::Lanes & constants,
             const double * __restrict now,
             double * __restrict next,
             std::size_t stride,
             std::size_t offset,
             const Sweep::Piece & piece,
             Bits & flipped)
{
  Vector zero_above[count], concentrates[count];
  std::memcpy(zero_above, constants.zero_above.data() + offset, sizeof zero_above);
  std::memcpy(concentrates, constants.concentrates.data() + offset, sizeof concentrates);
  const int *cells = sweep.cell.data(), *ends = sweep.end.data(), *rows = sweep.row.data();
  const double *fluxes = sweep.flux.data(), *factors = sweep.factor.data();

  int entry = piece.first == 0 ? 0 : ends[piece.first - 1];
  for (std::size_t i = piece.first, end = piece.end; i < end; ++i)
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
      const Vector kept =
          (value > zero_above[k]) & (value < negligible_concentration) ? Vector{} : value;
      flipped |= reinterpret_cast<Bits>(kept) ^ reinterpret_cast<Bits>(own[k]);
      reinterpret_cast<Vector *>(next + place)[k] = kept;
    }
  }
}

template <bool has_sources>
__attribute__((always_inline)) inline void
sweepRows(const Sweep & sweep,
          const Sweep::Lanes & constants,
          const double * now,
          double * next,
          std::size_t stride,
          const Sweep::Piece & piece,
          Bits & flipped)
{
  std::size_t offset = 0;
  for (; offset + 4 * lanes <= stride; offset += 4 * lanes)
    sweepVectors<4, has_sources>(sweep, constants, now, next, stride, offset, piece, flipped);
  if (stride - offset == 3 * lanes)
    sweepVectors<3, has_sources>(sweep, constants, now, next, stride, offset, piece, flipped);
  else if (stride - offset == 2 * lanes)
    sweepVectors<2, has_sources>(sweep, constants, now, next, stride, offset, piece, flipped);
  else if (stride - offset == lanes)
    sweepVectors<1, has_sources>(sweep, constants, now, next, stride, offset, piece, flipped);
}

/// Returns whether any cell changes
POET_WIDEST_VECTORS bool
sweepPiece(const Sweep & sweep,
           const Sweep::Piece & piece,
           const Sweep::Lanes & constants,
           const double * now,
           double * next,
           std::size_t stride)
{
  Bits flipped{};
  if (sweep.excess.empty() && sweep.source.empty())
    sweepRows<false>(sweep, constants, now, next, stride, piece, flipped);
  else
    sweepRows<true>(sweep, constants, now, next, stride, piece, flipped);
  return (flipped[0] | flipped[1] | flipped[2] | flipped[3]) != 0;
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
Sweep::cut(int owned, const Concentrations & now, Changing changing)
{
  constexpr int block = ChangeLog::block;
  for (std::size_t first = 0; first < cell.size(); first += block)
  {
    Piece & piece = pieces.emplace_back();
    piece = {first, std::min(first + block, cell.size()), blocks.size()};
    piece.is_restless = changing == Changing::Fluxes;
    const auto note = [&](int of_row)
    {
      const int start = of_row / block * block;
      if (of_row >= now.inflowRow(0) && of_row < now.scratchRow(0) && changing == Changing::Nothing)
        piece.reads_inflow = true;
      else if (of_row >= owned)
        piece.is_restless = true;
      else if (std::find(blocks.data() + piece.own, blocks.data() + blocks.size(), start) ==
               blocks.data() + blocks.size())
        blocks.push_back(start);
    };
    std::for_each(&cell[first], cell.data() + piece.end, note);
    piece.others = blocks.size();
    std::for_each(
        row.data() + (first == 0 ? 0 : end[first - 1]), row.data() + end[piece.end - 1], note);
    piece.last = blocks.size();
  }
}

void
Sweep::wakeInlets()
{
  for (Piece & piece : pieces)
    piece.swept = piece.reads_inflow ? 0 : piece.swept;
}

void
Sweep::run(const Lanes & lanes,
           ChangeLog::Bookmark start,
           Concentrations & now,
           Concentrations & next)
{
  changed.clear();
  for (Piece & piece : pieces)
  {
    if (!piece.is_restless &&
        std::none_of(&blocks[piece.own],
                     blocks.data() + piece.last,
                     [&](int first) { return now.changes.changed(first, piece.swept); }))
      continue;
    piece.swept = start;
    if (sweepPiece(*this, piece, lanes, now.data(), next.data(), now.stride()))
      changed.push_back(&piece);
  }
  for (const Piece * piece : changed)
    for (std::size_t i = piece->own; i < piece->others; ++i)
      now.changes.touch(blocks[i]);
}

void
Sweep::commit(const Concentrations & next, Concentrations & now) const
{
  const std::size_t stride = now.stride();
  for (const Piece * piece : changed)
    for (std::size_t i = piece->first; i < piece->end; ++i)
      for (std::size_t k = 0; k < stride; k += lanes)
        simd::at(now.row(cell[i]) + k) = simd::at(next.row(cell[i]) + k);
}
} // namespace poet
