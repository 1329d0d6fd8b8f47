#include "reactor/equations/PureWater.h"

#include "reactor/equations/Constants.h"

#include <algorithm>
#include <cmath>

namespace poet
{
using namespace constants;

void
PureWater::setTemperature(double celsius)
{
  const double t = std::min(celsius, 350.); // the end of the fits
  _kelvin = t + zero_celsius;

  // Wagner and Pruss (2002), along the boiling curve, in powers of a cube root
  const double r = std::cbrt(1 - _kelvin / 647.096), r2 = r * r, r5 = r2 * r2 * r;
  const double r16 = r5 * r5 * r5 * r, r43 = r16 * r16 * r5 * r5 * r;
  const double r110 = r43 * r43 * r16 * r5 * r2 * r;
  _saturated_density = 322 * (1 + 1.99274064 * r + 1.09965342 * r2 - 0.510839303 * r5 -
                              1.75493479 * r16 - 45.5170352 * r43 - 6.7469445e5 * r110);
  _vapour_pressure = std::exp(11.6702 - 3816.44 / (_kelvin - 46.13));

  // Appelo et al. (2014): what the powers 1, 2, 3 and 3.5 of the excess pressure add to it
  constexpr double fit[4][5] = {
      {5.1880000e-02, -4.1885519e-04, 6.6780748e-06, -3.6648699e-08, 8.3501912e-11},
      {-6.0251348e-06, 3.6696407e-07, -9.2056269e-09, 6.7024182e-11, -1.5947241e-13},
      {-2.2983596e-09, -4.0133819e-10, 1.2619821e-11, -9.8952363e-14, 2.3363281e-16},
      {7.0517647e-11, 6.8566831e-12, -2.2829750e-13, 1.8113313e-15, -4.2475324e-18}};
  for (int i = 0; i < 4; ++i)
  {
    _compression[i] = 0;
    for (int power = 4; power >= 0; --power)
      _compression[i] = _compression[i] * t + fit[i][power];
  }

  // Bradley and Pitzer (1979)
  _permittivity_1000 = 342.79 * std::exp(_kelvin * (-5.0866e-3 + 9.469e-7 * _kelvin));
  _tait_c = -2.0525 + 3115.9 / (_kelvin - 182.89);
  _tait_b = -8032.5 + 4.2142e6 / _kelvin + 2.1417 * _kelvin;
  _permittivity_at = -1;
}

void
PureWater::setPressure(double given, double activity, bool boils)
{
  const double vapour = _vapour_pressure * std::min(activity, 1.);
  pressure = boils ? std::max(given, vapour) : given;
  const double p = std::max(given - vapour, 0.) + 1e-6, root = std::sqrt(p);
  const double * c = _compression;
  const double kg_per_m3 = _saturated_density + p * (c[0] + p * (c[1] + p * (c[2] + root * c[3])));
  density = kg_per_m3 / 1000;

  const double tait = _tait_b + pressure * bar_per_atm;
  if (pressure != _permittivity_at)
    permittivity = _permittivity_1000 + _tait_c * std::log(tait / (_tait_b + 1000));
  _permittivity_at = pressure;

  const double bjerrum = 1.671008e-3 / (permittivity * _kelvin); // cm
  const double screening = std::sqrt(8 * M_PI * avogadro / 1000 * bjerrum * density);
  a = screening * bjerrum / 2;
  b = screening * 1e-8;
  const double compressibility =
      (c[0] + p * (2 * c[1] + p * (3 * c[2] + 3.5 * root * c[3]))) / kg_per_m3;
  const double stiffening = _tait_c / (tait * permittivity); // d ln permittivity / d bar
  a_volume =
      2000 * a * gas_constant_litre * _kelvin * (stiffening * bar_per_atm - compressibility / 3);
  born = 41.84004 * stiffening / permittivity;
}
} // namespace poet
