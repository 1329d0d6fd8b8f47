#include "reactor/equations/PhiFunctions.h"

#include "reactor/equations/Dense.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poet
{
namespace
{
constexpr int functions = 4;
static_assert(functions % dense::lanes == 0);

/// The four functions of a number
std::array<double, functions>
scalar(double z)
{
  if (std::abs(z) > 0.1)
  {
    const double e = std::expm1(z), first = e / z, second = (first - 1) / z;
    return {e, first, second, (second - 0.5) / z};
  }
  double third = 1;
  for (int k = 10; k > 3; --k)
    third = 1 + third * z / k;
  third /= 6;
  const double second = 0.5 + z * third, first = 1 + z * second;
  return {z * first, first, second, third};
}
} // namespace

/// A norm of Z that does not depend much on the units of the unknowns (Collatz and Wielandt)
double
PhiFunctions::bound()
{
  const std::size_t n = _size;
  double least = HUGE_VAL;
  double *const weights = _next.data(), *const grown = weights + n;
  std::fill_n(weights, n, 1.);
  for (int round = 0; round < 4 && least > 1; ++round)
  {
    double largest = 0;
    for (std::size_t i = 0; i < n; ++i)
    {
      grown[i] = 0;
      for (std::size_t j = 0; j < n; ++j)
        grown[i] += std::abs(_z[i * n + j]) * weights[j];
      largest = std::max(largest, grown[i] / weights[i]);
    }
    least = std::min(least, largest);
    for (std::size_t i = 0; i < n; ++i)
      weights[i] += 4 * grown[i];
  }
  return least;
}

bool
PhiFunctions::set(int size, const double * matrix, double factor)
{
  _size = size;
  const std::size_t n = size, width = functions * n;
  _z.resize(n * n);
  _rows.assign(n * width, 0);
  _next.resize(n * width);
  bool diagonal = true;
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j < n; ++j)
    {
      sum += std::abs(_z[i * n + j] = factor * matrix[i * n + j]);
      diagonal &= i == j || matrix[i * n + j] == 0;
    }
  if (!std::isfinite(sum))
    return false;
  // Entry j of function k stands at functions * j + k of its row
  const auto at = [&](std::vector<double> & rows, std::size_t i, std::size_t j)
  { return &rows[i * width + functions * j]; };
  if (diagonal)
  {
    for (std::size_t i = 0; i < n; ++i)
      std::copy_n(scalar(_z[i * n + i]).begin(), functions, at(_rows, i, i));
    return std::isfinite(std::accumulate(_rows.begin(), _rows.end(), 0.));
  }

  // Taylor's series for a small fraction of Z, by Horner's rule, and then doubling
  const int doublings = std::max(std::ilogb(bound()) + 3, size > 4 ? 1 : 0);
  const double fraction = std::ldexp(1., -doublings);
  for (double & entry : _z)
    entry *= fraction;
  constexpr double inverse_factorial[] = {1,
                                          1,
                                          1. / 2,
                                          1. / 6,
                                          1. / 24,
                                          1. / 120,
                                          1. / 720,
                                          1. / 5040,
                                          1. / 40320,
                                          1. / 362880,
                                          1. / 3628800};
  for (int power = 7; power >= 0; --power)
  {
    for (std::size_t i = 0; i < n; ++i)
    {
      double * row = at(_next, i, 0);
      std::fill_n(row, width, 0.);
      for (int k = power > 0 ? 0 : 1; k < functions; ++k)
        row[functions * i + k] = inverse_factorial[power + k];
    }
    dense::addProduct(_z.data(), size, 1, _rows.data(), functions * size, _next.data());
    _rows.swap(_next);
  }
  for (int round = 0; round < doublings; ++round)
  {
    for (std::size_t e = 0; e < n * width; e += functions)
    {
      const double * phi = &_rows[e];
      _next[e] = 2 * phi[0];
      _next[e + 1] = 2 * phi[1];
      _next[e + 2] = 2 * phi[2] + phi[1];
      _next[e + 3] = 2 * phi[3] + phi[2] + phi[1] / 2;
    }
    dense::addProduct(_rows.data(), size, functions, _rows.data(), functions * size, _next.data());
    constexpr double halves[functions] = {1, 0.5, 0.25, 0.125};
    for (std::size_t e = 0; e < n * width; e += functions)
      for (int k = 0; k < functions; ++k)
        _rows[e + k] = _next[e + k] * halves[k];
  }
  return std::isfinite(std::accumulate(_rows.begin(), _rows.end(), 0.));
}

void
PhiFunctions::apply(int k, double factor, const double * vector, double * out) const
{
  const double * entry = &_rows[k];
  for (int i = 0; i < _size; ++i)
  {
    double sum = 0;
    for (int j = 0; j < _size; ++j, entry += functions)
      sum += *entry * vector[j];
    out[i] += factor * sum;
  }
}
} // namespace poet
