#pragma once

#include "reactor/equations/BoundQuantity.h"

namespace poet
{
/// Knows what BASIC's functions mean in a chemical system
class QuantityBinder
{
public:
  /**
   * Appends operands to `bound`, each after its own.
   * @param at_end  of a step, where its changes are known and no gradient is needed
   */
  QuantityBinder(ChemicalSystem & system, std::vector<BoundQuantity> & bound, bool at_end)
    : _system(system), _bound(bound), _at_end(at_end)
  {
  }

  /// Throws BasicUnsupported
  BoundQuantity bind(const Quantity & quantity);

private:
  using Bound = BoundQuantity;
  using Form = Bound::Form;
  using Kind = Species::Kind;
  using Operands = std::vector<std::pair<Bound, double>>;

  Bound species(const Quantity & quantity);
  Bound total(const Quantity & quantity);
  Bound phase(const Quantity & quantity);
  Bound matchingSum(const Quantity & quantity);
  Bound systemTotal(const Quantity & quantity);

  Bound solution(const Quantity & quantity);
  Bound density(const Quantity & quantity);
  Bound logK(const Quantity & quantity);
  Bound surface(const Quantity & quantity);
  Bound gasPhase(const Quantity & quantity);
  Bound realGas(const Quantity & quantity);

  Bound combine(Form form, const Operands & operands, double factor = 1);
  Bound product(double factor, const Operands & powers)
  {
    return combine(Form::Product, powers, factor);
  }
  static Bound constant(double value) { return {Form::Constant, 0, value}; }
  static Bound sum(Terms species);
  /// Of the amounts of all species, each times its weight
  Bound sum(const std::function<double(const Species &)> & weight) const;
  static Bound ofWater(double PureWater::*property);

  /// The first species of that name that is of one of the kinds, or -1
  int find(const std::string & name, std::initializer_list<Kind> kinds) const;
  /// Of an element or a site, with all H or O
  double atoms(const Species & species, const std::string & element) const;
  /// Whether it is sorbed on a site of that surface, such as "Hfo"
  bool isOn(const Species & species, const std::string & surface) const;
  static bool isDissolved(const Species & species)
  {
    return species.kind == Kind::Solute || species.kind == Kind::Water;
  }
  /// Whether the moles of H2O are a part of it
  bool countsWater(const Quantity & quantity) const;
  /// The place of the gas phase among the mixtures, or -1
  int gasMixture() const;
  [[noreturn]] static void refuse(const Quantity & quantity);

  ChemicalSystem & _system;
  std::vector<BoundQuantity> & _bound;
  const bool _at_end;
};
} // namespace poet
