#include "transport/StagnantExchange.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poet
{
StagnantExchange::StagnantExchange(std::vector<std::size_t> partners)
  : _partners(std::move(partners)), _count(_partners.size())
{
}

void
StagnantExchange::multiply(const std::vector<double> & left,
                           const std::vector<double> & right,
                           std::vector<double> & to)
{
  const std::size_t n = _count;
  _product.assign(n * n, 0);
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t k = 0; k < n; ++k)
      for (std::size_t j = 0; left[i * n + k] != 0 && j < n; ++j)
        _product[i * n + j] += left[i * n + k] * right[k * n + j];
  to.swap(_product);
}

void
StagnantExchange::findSwaps(const double * volumes, const double * rates, double dt, double * swaps)
{
  const std::size_t n = _count;
  _generator.assign(n * n, 0);
  double fastest = 0;
  for (std::size_t w = 1; w < n; ++w)
    if (const std::size_t partner = _partners[w]; volumes[w] > 0 && volumes[partner] > 0)
      for (const auto & [i, j] : {std::pair(w, partner), std::pair(partner, w)})
      {
        _generator[i * n + j] = rates[w] * dt / volumes[i];
        fastest = std::max(fastest, -(_generator[i * n + i] -= _generator[i * n + j]));
      }

  // Scaling and squaring. Shifted by the fastest rate no entry is negative, so no digit cancels;
  // that each row must sum to 1 undoes the shift.
  constexpr int terms = 12; // the next is below 1e-17 at a norm of 1/4
  const int squarings = fastest > 0.25 ? std::ilogb(fastest) + 3 : 0;
  for (std::size_t i = 0; i < n; ++i)
    _generator[i * n + i] += fastest;
  _exponential.assign(n * n, 0);
  for (int term = terms + 1; term > 0; --term)
  {
    multiply(_generator, _exponential, _exponential);
    const double factor = std::ldexp(1. / term, -squarings);
    for (double & entry : _exponential)
      entry *= factor;
    for (std::size_t i = 0; i < n; ++i)
      _exponential[i * n + i] += 1;
  }
  for (int done = 0; done <= squarings; ++done)
  {
    if (done > 0)
      multiply(_exponential, _exponential, _exponential);
    for (double * row = _exponential.data(); row != _exponential.data() + n * n; row += n)
    {
      const double sum = std::accumulate(row, row + n, 0.);
      std::for_each(row, row + n, [sum](double & entry) { entry /= sum; });
    }
  }

  for (std::size_t i = 1; i < n; ++i)
    for (std::size_t j = 0; j < i; ++j)
      *swaps++ =
          std::min(volumes[i] * _exponential[i * n + j], volumes[j] * _exponential[j * n + i]);
}

void
StagnantExchange::apply(const double * volumes,
                        const double * swaps,
                        const double * litres,
                        double * const * rows,
                        std::size_t components)
{
  _changes.assign(_count * components, 0);
  for (std::size_t i = 1; i < _count; ++i)
    for (std::size_t j = 0; j < i; ++j, ++swaps)
      for (std::size_t k = 0; *swaps > 0 && k < components; ++k)
      {
        const double moved = *swaps * (rows[j][k] / litres[j] - rows[i][k] / litres[i]);
        _changes[i * components + k] += moved;
        _changes[j * components + k] -= moved;
      }
  for (std::size_t w = 0; w < _count; ++w)
    for (std::size_t k = 0; volumes[w] > 0 && k < components; ++k)
      rows[w][k] += litres[w] * _changes[w * components + k] / volumes[w];
}
} // namespace poet
