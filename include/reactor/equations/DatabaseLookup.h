#pragma once

#include "reactor/equations/ChemicalSystem.h"

namespace poet
{
/// What BASIC's functions need from the database beyond a system's equations, while they are bound
class DatabaseLookup
{
public:
  virtual ~DatabaseLookup() = default;

  /// g/mol
  virtual double molarMass(const std::string & species) const = 0;
  virtual double atomicMass(const std::string & element) const = 0;

  /// Of an element in the formula of a species or a phase
  virtual double atoms(const Species & species, const std::string & element) const = 0;
  /// Whether that formula fits a template of SUM_SPECIES or SUM_GAS
  virtual bool matches(const Species & species, const std::string & pattern) const = 0;

  struct Reaction
  {
    LogK log_k;
    std::map<std::string, double> products; ///< dissolved species; reactants count negative
    double solid_volume = 0;                ///< cm3/mol, of the phase that dissolves
  };
  /// As the database writes that of LK_PHASE, LK_SPECIES or LK_NAMED; none for an unknown name
  virtual std::optional<Reaction> reaction(const Quantity & quantity) const = 0;
};
} // namespace poet
