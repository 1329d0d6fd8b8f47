#pragma once

#include "reactor/equations/Basis.h"

namespace poet
{
/// What a cell holds at the start of a step, and how far its kinetic reactions have gone since
class Inventory
{
public:
  explicit Inventory(const ChemicalSystem & system);

  /// The state must outlast its use here
  void load(const double * state);

  /**
   * The totals of a basis's rows. A phase's row leaves out what the cell had of that phase, so a
   * large amount of a mineral costs no digits.
   * @param x  about the free species' columns
   */
  void rowTotals(Basis & basis, const double * x, double * totals) const;

  /// The least and the most by which a phase's moles may change
  double leastChange(int phase) const
  {
    return direction(phase) == Direction::PrecipitateOnly ? 0 : -initial(phase);
  }
  double mostChange(int phase) const
  {
    return direction(phase) == Direction::DissolveOnly ? 0 : HUGE_VAL;
  }
  double initial(int phase) const { return std::max(state[_system.phases[phase].variable], 0.); }
  /// The change of a phase that is not in the basis
  double changeOutside(int phase) const { return withheld[phase] ? 0 : leastChange(phase); }

  const double * state = nullptr;
  std::vector<double> conserved; ///< without the pure phases
  std::vector<double> reachable; ///< with those that may dissolve
  Presence presence;
  std::vector<double> extents; ///< moles that each kinetic reactant has lost
  std::vector<char> withheld;  ///< phases that would grow, but may only dissolve

private:
  using Direction = ChemicalSystem::Phase::Direction;
  Direction direction(int phase) const { return _system.phases[phase].direction; }

  const ChemicalSystem & _system;
  SparseRows _sources; ///< for each conserved quantity
  Presence _always;
};
} // namespace poet
