#pragma once

#include "reactor/equations/Basis.h"
#include "reactor/equations/Dense.h"

namespace poet
{
class Speciation;

/**
 * The activity coefficients that depend on the amounts of many species: those of brines, real gases
 * and non-ideal solids. Their logarithms are unknowns of Newton's method too, but are eliminated
 * from it, block by block, with the few abundant species of each block.
 */
class NonIdeal
{
public:
  explicit NonIdeal(const ChemicalSystem & system);

  bool any() const { return _any; }
  void setTemperature(double kelvin);
  void reset(const Subsystem & subsystem);

  /// Gives `excess` the values that the present amounts imply, and keeps the basis species' amounts
  void settle(Speciation & speciation);
  /// The slopes of Speciation, with `excess` following the amounts. Null on failure.
  const double * differentiate(Speciation & speciation);
  /// Follows a step of the unknowns, whose last entry is the part of the step that was taken
  void advance(const Basis & basis, const double * step);

  /// Whether a mixture can form: the second half of a solid that does not unmix cannot
  bool possible(int mixture) const { return _ranges[mixture][0] <= _ranges[mixture][1]; }
  /// ln atm, of a gas phase of fixed volume
  double lnGasPressure() const;
  /// Its gradient by the unknowns, then what the gas's coefficients owe it, after differentiate()
  std::vector<double> pressure_slopes;

  std::vector<double> excess; ///< what is taken from ln moles of each local species
  double owed = 0;            ///< the most by which one of them was wrong
  bool ordinary = true;       ///< see PengRobinson::Result
  double ln_water_activity = 0;
  std::vector<double> water_slopes; ///< a row

private:
  /// Each sets `_members`, their `_values`, and `_by` for the `_leaders`; false if there is no
  /// block
  bool brine(Speciation & speciation, bool with_slopes);
  bool mixture(Speciation & speciation, std::size_t which, bool with_slopes);
  void solid(std::size_t which, double first, double second);
  void differentiatePressure(const Speciation & speciation);
  bool eliminate(const Basis & basis, int water_column);

  const ChemicalSystem & _system;
  bool _any = false;
  std::vector<std::optional<PengRobinson>> _gases;
  std::vector<std::array<double, 2>>
      _ranges; ///< of the second member's fraction, where it is stable
  double _kelvin = 0, _gas_pressure = 0;

  std::vector<int> _members, _leaders, _places;
  std::vector<double> _values, _by, _water_by, _amounts, _all_values, _all_by;
  std::vector<double> _slopes, _leading;
  dense::Factors _factors;
};
} // namespace poet
