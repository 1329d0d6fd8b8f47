#pragma once

#include "reactor/equations/Basis.h"
#include "reactor/equations/NonIdeal.h"

namespace poet
{
/**
 * The amounts of all species, by mass action, from the values of a basis's columns.
 *
 * Pressure enters as it does the chemical potential: a column holds ln activity plus
 * V (P - 1 atm) / RT, which is called the potential here.
 */
class Speciation
{
public:
  explicit Speciation(const ChemicalSystem & system);

  void setTemperature(double celsius);
  /// Starts anew, with all columns 0 and ideal mixing
  void reset(Basis & first);
  /// Keeps every potential. Both bases must be of one subsystem.
  void changeBasis(Basis & next);

  /// Sets the pressure, and with it the water's properties, from the present amounts
  void renewPressure();
  /// About how much renewPressure() would change a logarithm
  double pressureLag() const;

  /// Renews `moles` from the columns
  void evaluate();
  /// Changes one column, with all activity coefficients held
  void shift(int column, double change);
  /// Renews slopes() for the present amounts. Returns false if it cannot.
  bool differentiate();
  /// Rows of d ln moles / d unknowns. One more column holds what the non-ideal models still owe.
  const double * slopes() const { return _slopes; }

  double potential(int local) const
  {
    return basis->constants[local] + basis->reactions.dot(local, x.data());
  }
  double lnActivity(int local) const { return potential(local) - compression(local); }
  /// log10 of those of the solutes and the electron, by name
  std::map<std::string, double> activities() const;
  /// ln (IAP / K) of one of the system's phases, less that at its target
  double excessSaturation(int phase) const;
  double & auxiliary(int unknown) { return x[basis->auxiliary(unknown)]; }
  double auxiliary(int unknown) const { return x[basis->auxiliary(unknown)]; }
  const Species & species(int local) const
  {
    return system.species[basis->subsystem.species[local]];
  }
  /// V (P - 1 atm) / RT
  double compression(int local) const { return _squeeze > 0 ? volumeTerm(local) : 0; }

  const ChemicalSystem & system;
  Basis * basis = nullptr;
  std::vector<double> x, moles, ln_moles;
  NonIdeal non_ideal;
  PureWater water;
  double celsius = NAN, kelvin = 0;
  double a = 0, b = 0; ///< of Debye and Hueckel, as the database has them

private:
  double volumeTerm(int local) const;
  double givenPressure() const;
  void adopt(Basis & next);
  void setPhaseColumns();
  void setLaws(Subsystem & subsystem) const;
  void excludeCoIons();
  /// Changes the sorbed species' activity coefficients, and their slopes by the activities
  void blendRivals(double root_of_strength);
  void differentiateByPressure();

  std::vector<double> _ln_k, _targets, _by_strength, _scratch;
  const double * _slopes = nullptr;
  double _b_dot = 0;
  double _squeeze = 0; ///< (P - 1 atm) / RT in mol/cm3
  double _given_pressure = 0, _water_activity = 1;
};
} // namespace poet
