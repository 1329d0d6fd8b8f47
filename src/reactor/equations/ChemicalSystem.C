#include "reactor/equations/ChemicalSystem.h"

#include "reactor/equations/Constants.h"

#include <algorithm>
#include <cmath>

namespace poet
{
void
addTerm(Terms & terms, int index, double coefficient)
{
  auto found = std::find_if(
      terms.begin(), terms.end(), [index](const Term & term) { return term.index == index; });
  if (found == terms.end())
    found = terms.insert(found, {index, 0});
  found->coefficient += coefficient;
  if (std::abs(found->coefficient) < constants::zero_coefficient)
    terms.erase(found);
}

std::array<double, 8>
LogK::factors(double kelvin)
{
  using namespace constants;
  const double t = kelvin;
  return {ln10,
          1000 / gas_constant * (1 / standard_kelvin - 1 / t),
          ln10,
          ln10 * t,
          ln10 / t,
          std::log(t),
          ln10 / (t * t),
          ln10 * t * t};
}

void
LogK::add(const LogK & other, double times)
{
  for (std::size_t i = 0; i < coefficients.size(); ++i)
    coefficients[i] += times * other.coefficients[i];
}

std::array<double, 2>
MolarVolume::at(const PureWater & water, double celsius, double z, double strength) const
{
  if (of_water)
    return {18.016 / water.density, 0};
  const double root = std::sqrt(strength), limiting = 0.5 * z * z * water.a_volume * root;
  const auto quadratic = [celsius](const double * c)
  { return c[0] + celsius * (c[1] + celsius * c[2]); };
  if (hkf[0] == 0)
  {
    if (millero[0] == 0)
      return {constant, 0};
    const double linear = z != 0 ? quadratic(&millero[3]) * strength : 0;
    return {quadratic(millero.data()) + limiting + linear, limiting / 2 + linear};
  }
  const double bar = 2600 + water.pressure * constants::bar_per_atm, warmth = celsius + 45.15;
  double volume = hkf[0] + hkf[1] / bar + (hkf[2] + hkf[3] / bar) / warmth - born * water.born;
  if (z == 0)
    return {volume, 0};
  const double damping = 1 / (1 + ion_size * water.b * root);
  double salting = ionic[0] + ionic[1] / warmth + ionic[2] * warmth;
  if (salting != 0)
    salting *= ionic[3] == 1 ? strength : std::pow(strength, ionic[3]);
  return {volume + limiting * damping + salting,
          limiting * damping * damping / 2 + ionic[3] * salting};
}
} // namespace poet
