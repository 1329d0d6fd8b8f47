#pragma once

#include "reactor/equations/Equilibrium.h"
#include "reactor/phreeqc/Chemistry.h"

namespace poet
{
/// The species of a water on its own, from the model's equations, and how fast each diffuses
class DissolvedSpecies
{
public:
  /// Throws std::runtime_error if the equations do not cover the water
  /// @param usual  m2/s at 25 degrees Celsius, for species to which the database gives none
  DissolvedSpecies(const Chemistry & chemistry, double usual);

  std::size_t size() const { return _at_25.size(); }
  double charge(std::size_t species) const { return _system.species[species].charge; }
  /// Moles of each of the layout's components in a mole
  std::vector<std::pair<std::size_t, double>> content(std::size_t species) const;
  /// Whether the database gives a coefficient for any of them
  bool hasOwnCoefficients() const { return _has_own; }
  /// m2/s of each in free water; valid until the next call
  const std::vector<double> & coefficients(double celsius);

  std::size_t guessLength() const { return Guess::length(_system); }
  /**
   * Gives each species' activity and moles, which are 0 if it cannot form. False if it fails.
   * @param guess  where to start, or all 0; is replaced by where the solve has ended
   */
  bool solve(const double * components,
             double celsius,
             double * guess,
             double * activities,
             double * moles);

private:
  const ChemicalSystem _system;
  Equilibrium _equilibrium;
  std::vector<Chemistry::Diffusivity> _at_25;
  bool _has_own = false;
  double _celsius = NAN;
  std::vector<double> _coefficients; ///< at that temperature
};
} // namespace poet
