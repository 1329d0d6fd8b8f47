#pragma once

#include "reactor/equations/Equilibrium.h"

namespace poet
{
/// The values of a cell that BASIC programs read, bound to the species of one system
class Quantities
{
public:
  /// Adds to the system the phases whose saturation is read. Throws BasicUnsupported.
  Quantities(ChemicalSystem & system, const std::vector<Quantity> & quantities);

  /// Seconds
  struct Clock
  {
    double start = 0;   ///< of the step
    double elapsed = 0; ///< since then
    double step = 0;    ///< its length
    double unit = 1;    ///< for which a rate is asked
  };

  /// @param moles  of the kinetic reactants
  void evaluate(const Equilibrium & equilibrium, const double * moles, const Clock & clock);
  std::vector<double> values;

  /**
   * After evaluate(), from a gradient by the values to one by the totals of the basis's rows, then
   * the reactants' moles, then the time
   */
  void gradient(Equilibrium & equilibrium, const double * by_values, double * out);

  bool readsClock() const { return reads(Form::Time) || reads(Form::Elapsed); }
  bool readsPhases() const { return reads(Form::Phase); }
  /// The kinetic reactant whose moles a value is, or -1
  int reactantOf(std::size_t i) const
  {
    return _bound[i].form == Form::Reactant ? _bound[i].index : -1;
  }
  bool isLogarithm(std::size_t i) const { return _bound[i].logarithm; }

private:
  enum class Form
  {
    Constant,
    Activity,  ///< of the species `index`
    Sum,       ///< of the amounts of `species`
    Auxiliary, ///< e to the power of one
    Phase,
    Reactant,
    Celsius,
    Pressure,
    Unit,
    Step,
    Elapsed,
    Time
  };
  struct Bound
  {
    Form form = Form::Constant;
    int index = 0;
    double offset = 0; ///< added to the value
    double absent = 0; ///< the value where an element is missing
    bool logarithm = false, per_kg = false;
    Terms species{};
  };

  static Bound bind(ChemicalSystem & system, const Quantity & quantity);
  static Bound bindSpecies(const ChemicalSystem & system, const Quantity & quantity);
  static Bound bindTotal(const ChemicalSystem & system, const Quantity & quantity);
  static Bound bindPhase(ChemicalSystem & system, const Quantity & quantity);
  bool reads(Form form) const;

  std::vector<Bound> _bound;
  std::vector<double> _slopes; ///< of each value, by the logarithm or the sum that it is made of
  std::vector<double> _by_unknowns, _part;
  Terms _terms;
  std::size_t _reactants = 0;
};
} // namespace poet
