#include "reactor/equations/PengRobinson.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace poet
{
namespace
{
// The constants are rounded as in PHREEQC; the exact ones would move ln phi by up to 1e-5
constexpr double rounded_gas_constant = 0.0820597; ///< L atm/(mol K)
constexpr double omega_a = 0.457235, omega_b = 0.077796;
constexpr double root8 = 2.828427, root2_plus_1 = 2.41421356, root2_minus_1 = 0.41421356;

// PHREEQC's limits
constexpr double min_ln_phi = -4.6, max_ln_phi = 4.44;
constexpr double min_pressure = 1e-10;                             ///< atm
constexpr double min_molar_volume = 0.016, max_molar_volume = 1e4; ///< L/mol
/// Below both, it gives a fluid that should split in two the pressure of the vapour's spinodal
constexpr double two_phase_pressure = 150, two_phase_molar_volume = 1.01;

/// Z^3 + c2 Z^2 + c1 Z + c0 = 0 for the compressibility factor Z = P v / (R T)
struct CompressibilityCubic
{
  CompressibilityCubic(double a, double b, double pressure, double rt)
  {
    const double big_a = a * pressure / (rt * rt), big_b = b * pressure / rt;
    c2 = big_b - 1;
    c1 = big_a - big_b * (3 * big_b + 2);
    c0 = big_b * (big_b * (big_b + 1) - big_a);
  }

  double largestRoot() const
  {
    const double q = (c2 * c2 - 3 * c1) / 9, r = (c2 * (2 * c2 * c2 - 9 * c1) + 27 * c0) / 54;
    const double discriminant = r * r - q * q * q;
    if (discriminant < 0)
    {
      const double cosine = std::clamp(-r / (q * std::sqrt(q)), -1.0, 1.0);
      return 2 * std::sqrt(q) * std::cos(std::acos(cosine) / 3) - c2 / 3;
    }
    const double u = -std::copysign(std::cbrt(std::abs(r) + std::sqrt(discriminant)), r);
    return (u == 0 ? 0 : u + q / u) - c2 / 3;
  }

  bool hasRootAbove(double root) const
  {
    // The other two roots solve Z^2 + p Z + q = 0
    const double p = c2 + root, q = c1 + root * p, discriminant = p * p - 4 * q;
    return discriminant >= 0 && std::sqrt(discriminant) - p > 2 * root;
  }

  double c2, c1, c0;
};
} // namespace

PengRobinson::PengRobinson(std::vector<CriticalPoint> gases, std::vector<double> binary)
  : _gases(std::move(gases)),
    _binary(std::move(binary)),
    _attraction(_binary.size()),
    _fraction(_gases.size()),
    _mean_attraction(_gases.size())
{
  if (_binary.size() != _gases.size() * _gases.size())
    throw std::invalid_argument("Peng-Robinson needs a binary factor for each pair of gases.");
  for (const auto & gas : _gases)
  {
    if (!(gas.temperature > 0 && gas.pressure > 0))
      throw std::invalid_argument("Peng-Robinson needs the critical point of each gas.");
    _covolume.push_back(omega_b * rounded_gas_constant * gas.temperature / gas.pressure);
  }
}

PengRobinson::Result
PengRobinson::atPressure(
    double kelvin, double pressure, const double * moles, double * ln_phi, double * slopes)
{
  setTemperature(kelvin);
  pressure = std::max(pressure, min_pressure);
  const double pure = 1;
  if (!(mix(_gases.size() == 1 ? &pure : moles) > 0))
  {
    ideal(ln_phi, slopes);
    return {pressure, _rt / pressure, false};
  }
  const double v = CompressibilityCubic(_a, _b, pressure, _rt).largestRoot() * _rt / pressure;
  fugacities(Fixed::pressure, pressure, v, ln_phi, slopes);
  return {pressure, v, true};
}

PengRobinson::Result
PengRobinson::atVolume(
    double kelvin, double volume, const double * moles, double * excess, double * slopes)
{
  constexpr double infinity = std::numeric_limits<double>::infinity();
  setTemperature(kelvin);
  const double total = mix(moles);
  if (total == 0)
  {
    ideal(excess, slopes);
    return {0, infinity, true};
  }
  const double v = volume / total;
  if (!(v > _b))
  {
    ideal(excess, slopes);
    return {infinity, v, false};
  }
  const double pressure = isotherm(v).pressure;
  fugacities(Fixed::volume, pressure, v, excess, slopes);

  const bool splits = pressure < two_phase_pressure && v < two_phase_molar_volume &&
                      CompressibilityCubic(_a, _b, pressure, _rt).hasRootAbove(pressure * v / _rt);
  return {pressure, v, pressure > 0 && !splits && v >= min_molar_volume && v <= max_molar_volume};
}

void
PengRobinson::setTemperature(double kelvin)
{
  if (kelvin == _kelvin)
    return;
  _kelvin = kelvin;
  _rt = rounded_gas_constant * kelvin;
  const auto root_of_attraction = [kelvin](const CriticalPoint & gas)
  {
    const double kappa = 0.37464 + gas.acentric * (1.54226 - 0.26992 * gas.acentric);
    return std::sqrt(omega_a / gas.pressure) * rounded_gas_constant * gas.temperature *
           std::abs(1 + kappa * (1 - std::sqrt(kelvin / gas.temperature)));
  };
  const std::size_t n = _gases.size();
  for (std::size_t i = 0; i < n; ++i)
  {
    const double root = root_of_attraction(_gases[i]);
    for (std::size_t j = 0; j <= i; ++j)
      _attraction[i * n + j] = _attraction[j * n + i] =
          _binary[i * n + j] * root * root_of_attraction(_gases[j]);
  }
}

double
PengRobinson::mix(const double * moles)
{
  const std::size_t n = _gases.size();
  double total = 0;
  for (std::size_t i = 0; i < n; ++i)
    total += moles[i];
  for (std::size_t i = 0; i < n; ++i)
    _fraction[i] = total > 0 ? moles[i] / total : 0;
  _a = _b = 0;
  for (std::size_t i = 0; i < n; ++i)
  {
    double mean = 0;
    for (std::size_t j = 0; j < n; ++j)
      mean += _fraction[j] * _attraction[i * n + j];
    _mean_attraction[i] = mean;
    _a += _fraction[i] * mean;
    _b += _fraction[i] * _covolume[i];
  }
  return total;
}

PengRobinson::Isotherm
PengRobinson::isotherm(double v) const
{
  const double over_free = 1 / (v - _b), over_square = 1 / (v * (v + 2 * _b) - _b * _b);
  const double repulsion = _rt * over_free, attraction = _a * over_square;
  return {repulsion - attraction,
          2 * attraction * over_square * (v + _b) - repulsion * over_free,
          -over_square,
          2 * attraction * over_square * (v - _b) + repulsion * over_free};
}

// With r_i = b_i / b and s_i the mean attraction of gas i,
//   ln(phi_i Z) = r_i (Z - 1) - ln(1 - b / v) + (a r_i - 2 s_i) w,
//   w = ln((v + (sqrt 2 + 1) b) / (v - (sqrt 2 - 1) b)) / (sqrt 8 b R T).
// Unlike ln phi, this is finite at a negative pressure, which an iteration may pass through.
void
PengRobinson::fugacities(
    Fixed fixed, double pressure, double v, double * values, double * slopes) const
{
  const std::size_t n = _gases.size();
  const double z = pressure * v / _rt, ln_z = z > 0 ? std::log(z) : 0;
  const double upper = v + root2_plus_1 * _b, lower = v - root2_minus_1 * _b;
  const double scale = 1 / (root8 * _b * _rt), w = scale * std::log(upper / lower);
  const double crowding = -std::log1p(-_b / v);
  const auto unlimited = [&](std::size_t i)
  {
    const double r = _covolume[i] / _b;
    return r * (z - 1) + crowding + (_a * r - 2 * _mean_attraction[i]) * w - ln_z;
  };
  for (std::size_t i = 0; i < n; ++i)
    values[i] = z > 0 ? std::clamp(unlimited(i), min_ln_phi, max_ln_phi) : unlimited(i);

  if (slopes)
  {
    const Isotherm p = isotherm(v);
    for (std::size_t k = 0; k < n; ++k)
    {
      const double x = _fraction[k];
      const double da = 2 * x * (_mean_attraction[k] - _a), db = x * (_covolume[k] - _b);
      const double by_mixing = p.by_a * da + p.by_b * db;
      const double dv = fixed == Fixed::volume ? -x * v : -by_mixing / p.by_volume;
      const double dp = fixed == Fixed::volume ? by_mixing + p.by_volume * dv : 0;
      const double dz = (dp * v + pressure * dv) / _rt;
      const double dw =
          scale * ((dv + root2_plus_1 * db) / upper - (dv - root2_minus_1 * db) / lower) -
          w * db / _b;
      const double d_crowding = (db - _b * dv / v) / (v - _b);
      for (std::size_t i = 0; i < n; ++i)
      {
        const double r = _covolume[i] / _b, dr = -r * db / _b;
        const double s = _mean_attraction[i], ds = x * (_attraction[i * n + k] - s);
        const bool limited = z > 0 && (values[i] == min_ln_phi || values[i] == max_ln_phi);
        const double d_excess = limited
                                    ? dz / z
                                    : dr * (z - 1) + r * dz + d_crowding +
                                          (da * r + _a * dr - 2 * ds) * w + (_a * r - 2 * s) * dw;
        slopes[i * n + k] = fixed == Fixed::volume ? d_excess : d_excess - dz / z;
      }
    }
  }
  if (fixed == Fixed::volume)
    for (std::size_t i = 0; i < n; ++i)
      values[i] += ln_z;
}

void
PengRobinson::ideal(double * values, double * slopes) const
{
  std::fill_n(values, _gases.size(), 0.0);
  if (slopes)
    std::fill_n(slopes, _binary.size(), 0.0);
}
} // namespace poet
