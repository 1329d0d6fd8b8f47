#pragma once

#include "reactor/equations/Quantities.h"

namespace poet
{
/// The rates of a zone's kinetic reactants, in mol/s of each that is used up
class Rates
{
public:
  /// Throws BasicUnsupported. See Quantities for what it adds to the system.
  explicit Rates(ChemicalSystem & system);

  /// The reactants, and the time if a rate reads it
  int unknowns() const { return reactants + (_clock ? 1 : 0); }

  /// At an equilibrium, and the reactants' `moles`. Returns false if a program fails.
  bool evaluate(const Equilibrium & equilibrium,
                const double * moles,
                const Quantities::Clock & clock,
                bool record);
  /// After a recorded evaluate(), sets `gradients` and `jacobian`
  void differentiate(Equilibrium & equilibrium);
  /// From a gradient as Quantities gives it to one by the extents, and the time
  void byExtents(const Basis & basis, const double * gradient, double * out) const;
  /// The length of a gradient as Quantities gives it
  int stride() const { return _system.conserved + reactants + 1; }

  const int reactants;
  Basic programs;
  Quantities quantities;
  std::vector<double> values;    ///< one for each unknown
  std::vector<double> gradients; ///< of each rate
  std::vector<double> jacobian;  ///< by rows
  /// Whether a reactant's moles count in a rate for more than being compared
  std::vector<char> weighs;
  /// After differentiate(): whether a rate changes with each of the programs' inputs
  std::vector<char> acts;
  bool endless = false; ///< the last evaluate() was stopped in a loop

private:
  const ChemicalSystem & _system;
  const bool _clock;
  double _unit = 1;
  std::vector<double> _by_inputs;
  std::vector<char> _spent; ///< reactants that would dissolve, but have run out
};
} // namespace poet
