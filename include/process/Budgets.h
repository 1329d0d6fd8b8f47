#pragma once

#include "state/State.h"
#include "state/Summary.h"
#include "transport/Movement.h"

#include <string>
#include <vector>

namespace poet
{
/**
 * Inflow and outflow apart, of each passage: for the whole domain and for each zone with a budget.
 * A zone has two more terms: what flows to and from other zones, and what disperses, which is the
 * remainder of each step. Every list of amounts has the water, and then the elements.
 */
class Budgets
{
public:
  struct Zones
  {
    Domain & domain;
    const std::vector<ZoneSettings> & settings;
    const std::vector<int> & of_cell;
  };

  /// Collective. Adds its totals to the state, and tells `crossings` of the zones.
  Budgets(State & state,
          const Openings & openings,
          const std::vector<std::string> & passages,
          const std::vector<std::string> & elements,
          const Zones & zones,
          Crossings & crossings);

  std::size_t zones() const { return _regions.size() - 1; }

  /// Appends this rank's numbers. `stored` has the m3 and mol of each zone, one after the other.
  void contribute(const Crossings & crossings,
                  const std::vector<double> & stored,
                  std::vector<double> & sums) const;
  /// Takes the sums of those numbers
  void settle(const double * sums, bool is_start);
  /// Books moles that a host has added to the whole domain
  void bookHost(std::size_t element, double moles);
  /// Gives a checkpoint that lacks the whole domain's totals the net ones in their place
  void adapt(SavedState & saved, const Field & entered) const;
  /// All but what the whole domain stores
  void report(std::vector<Budget> & budgets) const;

private:
  struct Region
  {
    std::string name;
    std::size_t terms;
    Field * flows;            ///< for each term and amount, the inflow and the outflow
    Field * stored = nullptr; ///< of a zone: the amounts at the start, and then those now
  };

  const std::size_t _amounts;
  std::vector<std::string> _terms, _packages;
  std::vector<Region> _regions;
};
} // namespace poet
