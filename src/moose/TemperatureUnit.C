#include "moose/TemperatureUnit.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"

#include <cmath>

namespace poet
{
namespace
{
constexpr double zero_celsius = 273.15;
/// Degrees Celsius: the coldest brine of frezchem.dat, and the critical point of water
constexpr double coldest = -73.15, hottest = 374;

bool
canBeLiquid(double celsius)
{
  return celsius >= coldest && celsius <= hottest;
}
} // namespace

std::vector<double>
toCelsius(const Simulation & simulation, std::vector<double> given, bool in_kelvin, bool is_start)
{
  const auto & of_solution = simulation.temperature();
  const auto convert = [&]
  {
    for (std::size_t cell = 0; cell < given.size(); ++cell)
    {
      const double value = given[cell];
      const double celsius = in_kelvin ? value - zero_celsius : value;
      const double other = in_kelvin ? value : value - zero_celsius;
      given[cell] = celsius;
      // Both readings can be right for a value near 300, so the solution's temperature decides
      const bool fits_solution_less =
          is_start && (in_kelvin ? celsius < -10 && of_solution[cell] >= 0
                                 : other >= 0 && std::abs(other - of_solution[cell]) <
                                                     std::abs(celsius - of_solution[cell]));
      if (!canBeLiquid(other) || (canBeLiquid(celsius) && !fits_solution_less))
        continue;
      throw Error(
          "The temperature of " + describe(simulation.grid().cells[cell]) + " is " +
          describe(value) +
          (in_kelvin
               ? " K, or " + describe(celsius) +
                     " degrees Celsius. It seems to be in degrees Celsius: set temperature_unit = "
                     "celsius."
               : " degrees Celsius. It seems to be in kelvin: set temperature_unit = kelvin.") +
          (value == 0 ? " Or does its variable lack an initial value?" : "") +
          (canBeLiquid(celsius) ? " If it is meant, give the zone's SOLUTION that 'temp'." : ""));
    }
  };
  together(simulation.comm(), convert);
  return given;
}
} // namespace poet
