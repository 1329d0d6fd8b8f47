#include "reactor/equations/UnsymmetricMixing.h"

namespace poet
{
namespace
{
// Harvie's (1981) Chebyshev series for J(x) - x / 4 + 1: in 4 x^0.2 - 2 up to x = 1, and in
// (40 x^-0.1 - 22) / 9 above
using Series = std::array<double, 21>;
constexpr Series small_x = {1.925154014814667,  -0.060076477753119, -0.029779077456514,
                            -0.007299499690937, 0.000388260636404,  0.000636874599598,
                            0.000036583601823,  -0.000045036975204, -0.000004537895710,
                            0.000002937706971,  0.000000396566462,  -0.000000202099617,
                            -0.000000025267769, 0.000000013522610,  0.000000001229405,
                            -0.000000000821969, -0.000000000050847, 0.000000000046333,
                            0.000000000001943,  -0.000000000002563, -0.000000000010991};
constexpr Series large_x = {0.628023320520852,  0.462762985338493,  0.150044637187895,
                            -0.028796057604906, -0.036552745910311, -0.001668087945272,
                            0.006519840398744,  0.001130378079086,  -0.000887171310131,
                            -0.000242107641309, 0.000087294451594,  0.000034682122751,
                            -0.000004583768938, -0.000003548684306, -0.000000250453880,
                            0.000000216991779,  0.000000080779570,  0.000000004558555,
                            -0.000000006944757, -0.000000002849257, 0.000000000237816};

/// c_0 / 2 + the sum of c_k T_k(t / 2), as coefficients of the powers of t
constexpr Series
inPowers(const Series & chebyshev)
{
  // P_k = 2 T_k(t / 2) obeys P_k+1 = t P_k - P_k-1
  Series powers{chebyshev[0] / 2}, previous{2}, current{0, 1};
  for (std::size_t k = 1; k < powers.size(); ++k)
  {
    Series next{};
    for (std::size_t p = 0; p < powers.size(); ++p)
    {
      powers[p] += chebyshev[k] * current[p] / 2;
      next[p] = (p > 0 ? current[p - 1] : 0) - previous[p];
    }
    previous = current;
    current = next;
  }
  return powers;
}
constexpr Series small_x_powers = inPowers(small_x), large_x_powers = inPowers(large_x);
} // namespace

int
UnsymmetricMixing::add(double charge, double other_charge)
{
  const double low = std::min(std::abs(charge), std::abs(other_charge));
  const double high = std::max(std::abs(charge), std::abs(other_charge));
  const Pair pair = {integralFor(low * high), integralFor(low * low), integralFor(high * high)};
  const auto number = std::find(_pairs.begin(), _pairs.end(), pair) - _pairs.begin();
  if (number == size())
    _pairs.push_back(pair);
  return static_cast<int>(number);
}

int
UnsymmetricMixing::integralFor(double charge_product)
{
  for (std::size_t i = 0; i < _integrals.size(); ++i)
    if (_integrals[i].charge_product == charge_product)
      return static_cast<int>(i);
  _integrals.push_back({charge_product, std::pow(charge_product, -0.1)});
  return static_cast<int>(_integrals.size()) - 1;
}

void
UnsymmetricMixing::evaluate(double a_phi, double ionic_strength, StrengthFunction * terms)
{
  if (_pairs.empty())
    return;
  const double unit_x = 6 * a_phi * std::sqrt(ionic_strength), unit_power = std::pow(unit_x, -0.1);
  for (auto & integral : _integrals)
  {
    const double x = unit_x * integral.charge_product, power = unit_power * integral.product_power;
    const bool small = x <= 1;
    const double exponent = small ? 0.2 : -0.1;
    const double varying = small ? 4 / (power * power) : 40.0 / 9 * power;
    const double t = varying - (small ? 2 : 22.0 / 9), dt = exponent * varying;

    const Series & powers = small ? small_x_powers : large_x_powers;
    double sum = 0, first = 0, half_second = 0;
    for (auto coefficient = powers.rbegin(); coefficient != powers.rend(); ++coefficient)
    {
      half_second = half_second * t + first;
      first = first * t + sum;
      sum = sum * t + *coefficient;
    }
    integral.value = x / 4 - 1 + sum;
    integral.slope = x / 4 + first * dt;
    integral.curvature = x / 4 + (2 * half_second * dt + first * exponent) * dt;
  }

  // E-theta = z_i z_j (J_ij - J_ii / 2 - J_jj / 2) / (4 I), and d ln x = d I / (2 I)
  const double inverse = 1 / ionic_strength;
  for (const auto & pair : _pairs)
  {
    const Integral &ij = _integrals[pair[0]], &ii = _integrals[pair[1]], &jj = _integrals[pair[2]];
    const double value = ij.value - (ii.value + jj.value) / 2;
    const double slope = ij.slope - (ii.slope + jj.slope) / 2;
    const double curvature = ij.curvature - (ii.curvature + jj.curvature) / 2;
    const double scale = ij.charge_product * inverse / 4;
    *terms++ = {scale * value,
                scale * inverse * (slope / 2 - value),
                scale * inverse * inverse * (curvature / 4 - 1.5 * slope + 2 * value)};
  }
}
} // namespace poet
