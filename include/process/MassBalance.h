#pragma once

#include "model/StateLayout.h"
#include "state/State.h"
#include "state/Summary.h"
#include "transport/Movement.h"

#include <vector>

namespace poet
{
constexpr double litres_per_m3 = 1000;

/// Each rank books its own part of a step; a reduction joins the parts and adds them to the totals
class MassBalance
{
public:
  /// Adds the totals to the state. Its arguments must outlive it.
  MassBalance(State & state,
              const StateLayout & layout,
              const Openings & openings,
              const Field & amounts,
              const Field & water);

  /// Also counts what a stagnant water holds, whose volume stays
  void include(const Field & amounts, const Field & water)
  {
    _stagnant.emplace_back(&amounts, &water);
  }

  /// Forgets what was booked since the last settle()
  void clear();
  Crossings & crossings() { return _crossings; }
  /// Books m3 times mol/L of a component that the host has added
  void bookHost(std::size_t component, double amount) { _by_host[component] += amount; }

  /// Appends this rank's numbers to those that will be summed over the ranks
  void contribute(std::vector<double> & sums) const;
  /// Takes the sums of those numbers. With `is_start`, what is stored is the initial amount.
  void settle(const double * sums, bool is_start);

  /// Gives a checkpoint of format 1 the totals that it lacks
  void adapt(SavedState & saved) const;

  /// Gives a summary its elements, its water and its passages
  void report(Summary & summary) const;

private:
  /// m3 times mol/L of each variable on this rank
  std::vector<double> sumVariables(const Field & amounts, const Field & volumes) const;

  const StateLayout & _layout;
  const Field &_amounts, &_water;
  std::vector<std::pair<const Field *, const Field *>> _stagnant; ///< amounts and water
  const std::vector<std::string> _elements, _passages;
  Field & _totals;  ///< for each element, the moles at the start, that came in and that went out
  Field & _entered; ///< for each passage, its water and then its moles of each element
  Field & _stored;  ///< the moles of each element
  Field &_initial_water, &_stored_water; ///< m3
  Crossings _crossings;
  std::vector<double> _by_host;
};
} // namespace poet
