#pragma once

#include "reactor/equations/Equilibrium.h"

namespace poet
{
struct BoundQuantity;

/// The values of a cell that BASIC programs read, bound to the species of one system
class Quantities
{
public:
  enum class Use
  {
    Rates,  ///< within a step, and with gradients
    Columns ///< at the end of a step
  };

  /// Adds to the system the phases whose saturation is read. Throws BasicUnsupported.
  Quantities(ChemicalSystem & system,
             const std::vector<Quantity> & quantities,
             Use use = Use::Rates);
  ~Quantities();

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

  bool readsClock() const { return _reads_clock; }
  bool readsPhases() const { return _reads_phases; }
  /// The kinetic reactant whose moles a value is, or -1
  int reactantOf(std::size_t i) const;
  bool isLogarithm(std::size_t i) const;
  /// Whether a value is the mark for a missing species or phase
  bool isAbsent(std::size_t i) const;

private:
  /// Without its offset
  double valueOf(BoundQuantity & bound,
                 const Equilibrium & equilibrium,
                 const double * moles,
                 const Clock & clock);
  bool lacks(const Equilibrium & equilibrium, int species) const;
  double product(BoundQuantity & bound) const;
  /// Add to `_by_unknowns` and `_terms`
  void addGradient(const BoundQuantity & bound, const Speciation & speciation, double by_value);
  void addLnActivity(const Speciation & speciation, int species, double weight);

  const Use _use;
  std::vector<BoundQuantity> _bound; ///< those that were asked for, then their operands
  std::vector<double> _by_unknowns, _part;
  Terms _terms;
  std::size_t _reactants = 0;
  bool _reads_clock = false, _reads_phases = false;
};
} // namespace poet
