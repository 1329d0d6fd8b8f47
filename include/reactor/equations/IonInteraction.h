#pragma once

#include <memory>
#include <vector>

namespace poet
{
/// Activities in a brine, from the specific interactions of its solutes: Pitzer's model or SIT
class IonInteraction
{
public:
  virtual ~IonInteraction() = default;

  /// A copy without the terms of all other species; those kept are numbered in the given order
  virtual std::unique_ptr<IonInteraction> restrictedTo(const std::vector<int> & species) const = 0;

  struct Water
  {
    double kelvin;
    double pressure; ///< atm
    double a_phi;    ///< Debye-Hueckel's osmotic slope; a database's -APHI takes its place
  };

  /// `molality` and `ln_gamma` have a value for each species. Returns ln(activity of water).
  virtual double evaluate(const Water & water, const double * molality, double * ln_gamma) = 0;

  /// At the last evaluate(): slopes[i * count + c] = d ln_gamma[i] / d ln molality[columns[c]],
  /// and water_slopes[c] the same for ln(activity of water). Both include the ionic strength's
  /// part.
  /// No species may be in `columns` twice.
  virtual void
  differentiate(const int * columns, int count, double * slopes, double * water_slopes) = 0;
};
} // namespace poet
