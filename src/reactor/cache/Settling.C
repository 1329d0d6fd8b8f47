#include "reactor/cache/Settling.h"

#include "reactor/cache/Key.h"
#include "reactor/equations/Constants.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace poet
{
namespace
{
constexpr int kept_bits = 30, mantissa_bits = 52;
constexpr double precision = 1. / (1 << kept_bits), trace_part = 1e-10;
/// In mol/L. A billionth of it is a tenth of the least oxidant that the equations resolve.
constexpr double signed_offset = 1e-5;

std::uint64_t
leadingBits(double value, int kept)
{
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits >> (mantissa_bits - kept);
}
} // namespace

Settling::Settling(const StateLayout & layout)
  : _components(layout.components), _traces(layout.width(), -HUGE_VAL)
{
  for (const auto & variable : layout.variables)
    _offsets.push_back(variable.is_signed ? signed_offset : 0);
}

bool
Settling::prepare(const double * largest, double dt)
{
  bool same = std::exchange(_step, leadingBits(dt, 0)) == leadingBits(dt, 0);
  for (std::size_t c = StateLayout::first_element; c < _components; ++c)
  {
    // A power of 2, which seldom changes
    const double trace = largest[c] > 0 ? std::ldexp(1., std::ilogb(trace_part * largest[c])) : 0;
    same &= std::exchange(_traces[c], trace) == trace;
  }
  return same;
}

bool
Settling::isInert(const double * before, const double * after) const
{
  for (std::size_t v = _offsets.size(); v-- > 0;)
    if (std::abs(after[v] - before[v]) > precision * (std::abs(before[v]) + _offsets[v]))
      return false;
  return true;
}

double
Settling::digest(const double * state, double celsius, bool has_rates, std::uint64_t seed) const
{
  RunningDigest digest(seed ^ leadingBits(celsius, kept_bits) ^ (has_rates ? _step : 0) << 44);
  for (std::size_t v = 0; v < _offsets.size(); ++v)
    // No reaction has seen an element that was absent, so its arrival counts
    digest.addBits(state[v] < _traces[v] ? state[v] > constants::least_element
                                         : leadingBits(state[v] + _offsets[v], kept_bits));
  return digest.asNumber();
}
} // namespace poet
