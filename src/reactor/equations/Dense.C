#include "reactor/equations/Dense.h"

#include "model/WideVectors.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace poet::dense
{
namespace
{
using simd::at, simd::Vector;
static_assert(lanes == simd::lanes);
typedef std::int64_t Bits __attribute__((vector_size(8 * lanes), aligned(8)));

/// Keeps N vectors of a sum in registers. `entry(i)` gives a weight and where its vectors start.
template <int N, bool adds, typename Entry>
__attribute__((always_inline)) inline void
sumBlock(int count, const Entry & entry, int offset, double * out)
{
  Vector sums[N] = {};
  for (int i = 0; i < count; ++i)
  {
    const auto [weight, values] = entry(i);
#pragma GCC unroll 6
    for (int k = 0; k < N; ++k)
      sums[k] += weight * at(values + offset + k * lanes);
  }
  double * target = out + offset;
#pragma GCC unroll 6
  for (int k = 0; k < N; ++k, target += lanes)
    at(target) = adds ? at(target) + sums[k] : sums[k];
}

template <bool adds, typename Entry>
__attribute__((always_inline)) inline void
sumAll(int count, const Entry & entry, int length, double * out)
{
  int done = 0;
  for (; length - done > 5 * lanes; done += 5 * lanes)
    sumBlock<5, adds>(count, entry, done, out);
  switch ((length - done) / lanes)
  {
    case 1:
      return sumBlock<1, adds>(count, entry, done, out);
    case 2:
      return sumBlock<2, adds>(count, entry, done, out);
    case 3:
      return sumBlock<3, adds>(count, entry, done, out);
    case 4:
      return sumBlock<4, adds>(count, entry, done, out);
    case 5:
      return sumBlock<5, adds>(count, entry, done, out);
  }
}

POET_WIDEST_VECTORS bool
eliminate(
    int size, int width, double * upper, double * lower, double * reciprocals, int * exchanges)
{
  constexpr double safe_pivot = 0.05;
  for (int k = 0; k < size; ++k)
  {
    double * pivot = upper + static_cast<std::ptrdiff_t>(k) * width;
    double * best = pivot;
    exchanges[k] = k;
    if (!(std::abs(pivot[k]) > safe_pivot))
    {
      double * row = pivot + width;
      for (int i = k + 1; i < size; ++i, row += width)
        if (std::abs(row[k]) > std::abs(best[k]))
        {
          best = row;
          exchanges[k] = i;
        }
      if (!(std::abs(best[k]) > 0))
        return false;
      if (best != pivot)
        std::swap_ranges(pivot, pivot + width, best);
    }
    const double reciprocal = reciprocals[k] = 1 / pivot[k];
    double * factors = lower + static_cast<std::ptrdiff_t>(k) * width;
    double * row = pivot + width;
    const int first = (k + 1) / lanes * lanes;
    for (int i = k + 1; i < size; ++i, row += width)
      if (const double factor = factors[i] = row[k] * reciprocal; factor != 0)
        for (int j = first; j < width; j += lanes)
          at(row + j) -= factor * at(pivot + j);
  }
  return true;
}

/// Applies the row operations of eliminate() and of the back substitution to the rows of `matrix`
POET_WIDEST_VECTORS void
substitute(int size,
           int width,
           const double * upper,
           const double * lower,
           const double * reciprocals,
           const int * exchanges,
           double * matrix)
{
  const std::ptrdiff_t stride = width;
  for (int k = 0; k < size; ++k)
  {
    double * const own = matrix + k * stride;
    if (exchanges[k] != k)
      std::swap_ranges(own, own + width, matrix + exchanges[k] * stride);
    for (int i = k + 1; i < size; ++i)
      if (const double factor = lower[k * stride + i]; factor != 0)
        for (int j = 0; j < width; j += lanes)
          at(matrix + i * stride + j) -= factor * at(own + j);
  }
  for (int k = size - 1; k >= 0; --k)
  {
    double * const own = matrix + k * stride;
    for (int j = 0; j < width; j += lanes)
      at(own + j) *= reciprocals[k];
    for (int i = 0; i < k; ++i)
      if (const double factor = upper[i * stride + k]; factor != 0)
        for (int j = 0; j < width; j += lanes)
          at(matrix + i * stride + j) -= factor * at(own + j);
  }
}
} // namespace

POET_WIDEST_VECTORS void
addColumns(const double * columns, const double * weights, int count, int height, double * out)
{
  const auto column = [=](std::ptrdiff_t c) { return std::pair(weights[c], columns + c * height); };
  sumAll<true>(count, column, height, out);
}

POET_WIDEST_VECTORS void
addProduct(const double * left, int size, int stride, const double * right, int width, double * out)
{
  for (int i = 0; i < size; ++i, left += static_cast<std::ptrdiff_t>(size) * stride, out += width)
  {
    const auto row = [=](std::ptrdiff_t j)
    { return std::pair(left[j * stride], right + j * width); };
    sumAll<true>(size, row, width, out);
  }
}

POET_WIDEST_VECTORS void
sumRows(const Term * terms, int count, const double * rows, int width, double * out)
{
  const std::ptrdiff_t stride = width;
  const auto row = [=](int i)
  { return std::pair(terms[i].coefficient, rows + terms[i].index * stride); };
  sumAll<false>(count, row, width, out);
}

POET_WIDEST_VECTORS void
applyStep(const double * rows, int height, int width, const double * step, double * moles)
{
  for (int i = 0; i < height; ++i, rows += width)
  {
    Vector sum = {};
    for (int j = 0; j < width; j += lanes)
      sum += at(rows + j) * at(step + j);
    const double change = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    moles[i] += moles[i] * change;
  }
}

POET_WIDEST_VECTORS void
exponentials(const double * in, int length, double * out)
{
  constexpr double bound = 500, rounder = 0x1.8p52;
  constexpr double ln2_high = 0x1.62e42fee00000p-1, ln2_low = 0x1.a39ef35793c76p-33;
  for (int i = 0; i < length; i += lanes)
  {
    Vector x = at(in + i);
    x = x < -bound ? -bound : x;
    x = x > bound ? bound : x;
    // x = k ln 2 + r; adding `rounder` leaves k in the last bits
    const Vector shifted = x * M_LOG2E + rounder, k = shifted - rounder;
    const Vector r = (x - k * ln2_high) - k * ln2_low, r2 = r * r;
    // The Pade approximant of degree 6 is 1 + 2 odd / (even - odd)
    const Vector even = 665280. + r2 * (75600. + r2 * (840. + r2));
    const Vector odd = r * (332640. + r2 * (10080. + r2 * 42.));
    const Vector scaled = 1. + 2. * odd / (even - odd);
    at(out + i) = scaled * (Vector)(((Bits)shifted + 1023) << 52);
  }
}

POET_WIDEST_VECTORS void
subtractDebyeHueckel(const double * law,
                     int length,
                     double a,
                     double b,
                     double s,
                     double * ln_moles,
                     double * slopes)
{
  const double *weight = law, *size = weight + length, *unit = size + length;
  const double *linear = unit + length, *davies = linear + length;
  for (int i = 0; i < length; i += lanes)
  {
    const Vector damping = 1. / (1. + (b * at(size + i) + at(unit + i)) * s);
    const Vector limiting = -a * s * at(weight + i) * damping;
    const Vector salting = (at(linear + i) + a * at(davies + i)) * (s * s);
    at(ln_moles + i) -= limiting + salting;
    at(slopes + i) = 0.5 * limiting * damping + salting;
  }
}

void
Factors::resize(int size, int width)
{
  _size = size;
  _width = width;
  if (const auto entries = static_cast<std::size_t>(size) * width; _upper.size() < entries)
  {
    _upper.resize(entries);
    _lower.resize(entries);
  }
  if (_exchanges.size() < static_cast<std::size_t>(size))
  {
    _exchanges.resize(size);
    _reciprocals.resize(size);
  }
}

bool
Factors::factor()
{
  _inverted = false;
  return eliminate(
      _size, _width, _upper.data(), _lower.data(), _reciprocals.data(), _exchanges.data());
}

void
Factors::solve(double * vector) const
{
  const double * factors = _lower.data();
  for (int k = 0; k < _size; ++k, factors += _width)
  {
    if (_exchanges[k] != k)
      std::swap(vector[k], vector[_exchanges[k]]);
    const double value = vector[k];
    for (int i = k + 1; i < _size; ++i)
      vector[i] -= factors[i] * value;
  }
  for (int k = _size - 1; k >= 0; --k)
  {
    const double * row = &_upper[static_cast<std::size_t>(k) * _width];
    double sum = vector[k];
    for (int j = _size - 1; j > k; --j)
      sum -= row[j] * vector[j];
    vector[k] = sum * _reciprocals[k];
  }
}

void
Factors::solveTransposed(double * vector) const
{
  for (int k = 0; k < _size; ++k)
  {
    const double * row = &_upper[static_cast<std::size_t>(k) * _width];
    const double value = vector[k] *= _reciprocals[k];
    for (int j = k + 1; j < _size; ++j)
      vector[j] -= row[j] * value;
  }
  for (int k = _size - 1; k >= 0; --k)
  {
    const double * factors = &_lower[static_cast<std::size_t>(k) * _width];
    double sum = vector[k];
    for (int i = k + 1; i < _size; ++i)
      sum -= factors[i] * vector[i];
    vector[k] = vector[_exchanges[k]];
    vector[_exchanges[k]] = sum;
  }
}

void
Factors::solveByInverse(double * vector)
{
  if (!std::exchange(_inverted, true))
  {
    _inverse.assign(static_cast<std::size_t>(_size) * _width, 0);
    for (std::size_t i = 0; i < _inverse.size(); i += _width + 1)
      _inverse[i] = 1;
    substitute(_size,
               _width,
               _upper.data(),
               _lower.data(),
               _reciprocals.data(),
               _exchanges.data(),
               _inverse.data());
  }
  _product.assign(_width, 0);
  addColumns(_inverse.data(), vector, _size, _width, _product.data());
  std::copy_n(_product.begin(), _size, vector);
}

void
Factors::solveCarried()
{
  for (int k = _size - 1; k >= 0; --k)
  {
    double * own = row(k);
    for (int i = k + 1; i < _size; ++i)
    {
      const double factor = own[i], *later = row(i);
      for (int j = _size; j < _width; ++j)
        own[j] -= factor * later[j];
    }
    for (int j = _size; j < _width; ++j)
      own[j] *= _reciprocals[k];
  }
}
} // namespace poet::dense
