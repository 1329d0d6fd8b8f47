#pragma once

#include "reactor/equations/Balances.h"
#include "reactor/equations/Guess.h"

namespace poet
{
/**
 * Finds a cell's equilibrium by Newton's method. On the way it exchanges basis species for more
 * abundant ones, and lets phases come and go. A result depends on the arguments of start() alone.
 */
class Equilibrium
{
public:
  explicit Equilibrium(const ChemicalSystem & system);

  /// `guess` is as Guess lays it out. Returns false if no species can hold what the cell has.
  bool start(double celsius, const double * state, const double * guess);
  /// After a solve has failed: starts again as start() did, and solves
  bool restart();
  /// For the inventory's present extents, from the last result. False if it finds none.
  bool solve();
  /// Makes the factors in `balances` good to `accuracy` at the result
  bool sharpen(double wanted);

  /// By how much a phase's moles have changed since the start
  double change(int phase) const
  {
    const int row = speciation.basis->row_of_phase[phase];
    return row < 0 ? inventory.changeOutside(phase) : _changes[row];
  }
  bool isPresent(const ChemicalSystem::Mixture & mixture) const
  {
    return mixture.volume >= 0 || !balances.pinned[mixture.unknown];
  }

  const ChemicalSystem & system;
  Bases bases;
  Inventory inventory;
  Guess guess;
  Speciation speciation;
  Balances balances;
  double accuracy = 1e-10;     ///< of the logarithm of any amount
  std::int64_t iterations = 0; ///< a count of the work
  int regime_changes = 0;      ///< of the basis or the phases, since start() took the guess's

private:
  enum class Step
  {
    Failed,
    Taken,
    Last
  };

  Basis * firstBasis();
  void startAuxiliaries(const double * numbers);
  void startNonIdeal();

  /// Terms of the Jacobian that weigh less are left out
  double negligible() const { return 0.02 * std::sqrt(accuracy); }
  /// May lower `accuracy`
  bool iterate();
  Step newton(double residual);
  /// Solves one balance after the other for its own unknown, until Newton's method can take over
  void relax();
  double relaxRow(int row);
  /// Lets each basis species take what its balance lacks
  void close();

  bool exchange(int row, int species);
  /// Exchanges one basis species for one that is far more abundant, if there is any
  bool improveBasis();
  /// Removes the phase that is furthest out of its bounds, if any
  bool dropPhase(bool early);
  /// Removes an undersaturated mixture, if any. One that holds next to nothing has no equation.
  bool dropMixture();
  /// Adds the phase or mixture that is furthest from equilibrium, if any
  bool admitPhase();
  bool enter(int phase);
  /// Starts the sites that are tied to a new phase from about what will form of it
  void sizeSites(int phase);
  void enter(const ChemicalSystem::Mixture & mixture);
  void leave(const ChemicalSystem::Mixture & mixture);
  /// Whether PHREEQC is known to end with the same phases
  bool isRegular() const;

  const double * _first_guess = nullptr;
  std::vector<double> _step, _changes;
  std::vector<int> _chosen;
  std::vector<int> _departures; ///< of each phase, then each mixture, in this solve
  bool _evaluated = false;      ///< the amounts are those of the columns
  bool _stuck = false;
  int _patience = 0; ///< how often a phase may be dropped before the iterations have converged
  double _drift = HUGE_VAL; ///< how far the unknowns have moved since the Jacobian was factored
};
} // namespace poet
