#pragma once

#include "model/StateLayout.h"
#include "process/Budgets.h"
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
              const Field & water,
              const Budgets::Zones & zones);

  /// Also counts these rows, which are laid out as the amounts. The first column of `sizes` has the
  /// m3 that their solutes are for, and the second the m3 that the rest is for.
  void addDrained(State & state, const Field & rows, const Field & sizes);

  /// Also counts what a stagnant water holds, whose volume stays
  void include(const Field & amounts, const Field & water)
  {
    _stores.push_back({amounts, water, 0, 0, false});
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
  /// Rows of amounts, and the columns of their m3
  struct Store
  {
    const Field &rows, &sizes;
    std::size_t of_solutes, of_rest;
    bool counts_water = true;
    /// The sums over blocks of cells, of this rank and then of each zone, and when they were made
    mutable std::vector<std::vector<double>> parts{};
    mutable ChangeLog::Bookmark summed = 0;
    mutable std::uint64_t version_of_sizes = 0;
  };

  /// Adds the m3 of water and the mol of each element on this rank, or in one of its budgets' zones
  void addStored(const Store & store, int zone, double * amounts) const;

  const StateLayout & _layout;
  std::vector<Store> _stores; ///< the cells' own comes first
  const std::vector<std::string> _elements, _passages;
  Field & _totals;  ///< for each element, the moles at the start, that came in and that went out
  Field & _entered; ///< for each passage, its water and then its moles of each element
  Field & _stored;  ///< the moles of each element
  Field &_initial_water, &_stored_water; ///< m3
  Field * _drained = nullptr;            ///< its water, and its moles of each element
  Crossings _crossings;
  Budgets _budgets;
  std::vector<std::vector<int>> _cells_of_zones;
  std::vector<double> _by_host;
};
} // namespace poet
