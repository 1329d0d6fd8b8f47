#pragma once

#include "reactor/equations/PhiFunctions.h"
#include "reactor/equations/Rates.h"

namespace poet
{
/**
 * Integrates the extents of the kinetic reactions over a step, with the cell at equilibrium in all
 * else. The method is the exponential Rosenbrock method exprb32 of Hochbruck, Ostermann and
 * Schweitzer (2009): exact for linear rates, however stiff. A substep ends where a reactant or an
 * element runs out.
 */
class Kinetics
{
public:
  /// Is told of the start and of the end of each substep, while the rates hold their derivatives
  class Observer
  {
  public:
    virtual ~Observer() = default;
    /// @param length  of the substep, 0 at the start
    virtual void see(double length, bool last) = 0;
  };

  Kinetics(Equilibrium & equilibrium, Rates & rates);

  /// From a solved equilibrium to that at the end of the step. Returns false if it does not get
  /// there.
  bool advance(double time, double dt, Observer * observer);
  /// The rates at the start of such a step, in `rates`
  bool begin(double time, double dt);

  /// The seconds for which the rates are asked
  double unit() const { return _clock.unit; }
  double moles(int reactant) const { return std::max(_initial[reactant] - _extents[reactant], 0.); }

  double tolerance = 1e-6; ///< of a substep's error, relative to the changes and to the amounts
  bool smooth = true;      ///< nothing ran out in the last step, and no rate took another branch

private:
  /// Solves the equilibrium for these extents
  bool moveTo(const std::vector<double> & extents);
  /// Renews the rates, for the equilibrium at these extents
  bool evaluate(const std::vector<double> & extents, double elapsed, bool record);
  /// The second-order stage. It shortens the substep so that no amount gets negative.
  bool predict(double & length);
  /// The part of the way from `_extents` to `extents` at which an amount first reaches zero
  double feasiblePart(const std::vector<double> & extents) const;
  /// Takes back what is slightly too much
  void clip(std::vector<double> & extents);
  /// An error of the extents `_next`, in units of what is allowed
  double weigh(const std::vector<double> & error);
  /// Clips `_next`, and weighs what that takes back
  double overdraft();
  /// Tries a substep, which it may shorten. Returns the error of `_next`, as weigh() does.
  double attempt(double & length);

  Equilibrium & _equilibrium;
  Rates & _rates;
  const int _reactants, _size;
  SparseRows _releases; ///< of each element or site that a reactant has: its coefficients
  std::vector<int> _released;
  PhiFunctions _phi;
  Quantities::Clock _clock;
  double _elapsed = 0;
  std::uint64_t _branches = 0; ///< that the rates took at `_extents`
  std::vector<double> _initial, _moles, _extents, _stage, _next, _error, _work, _by_row;
  std::vector<double> _forecast;         ///< the extents by the first, longest attempt
  std::vector<double> _slope, _jacobian; ///< at `_extents`
};
} // namespace poet
