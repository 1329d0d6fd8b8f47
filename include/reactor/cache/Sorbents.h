#pragma once

#include "reactor/cache/StateSpace.h"

#include <vector>

namespace poet
{
/**
 * Corrects a change of what is sorbed without moving electrons.
 *
 * Sorbed amounts are totals of bare elements: taking Ca off an exchanger and nothing else would
 * put metallic calcium into the water. So each correction is made up for in a larger amount.
 */
class Sorbents
{
public:
  explicit Sorbents(const StateSpace & space);

  /// Sets the change of any one variable past the components
  void set(std::size_t variable, double value, const double * state, double * change) const;

  /// Removes a transfer of electrons that is only the solver's residual, which fits would amplify
  void clean(const double * state, double * change) const;

private:
  /// Adds moles of O2 to the largest of `takers`
  void put(double oxidant,
           const std::vector<std::size_t> & takers,
           const double * state,
           double * change) const;

  /// Moles of O2 in each variable, once it is written in master species
  std::vector<double> _oxidant;
  /// The sorbed variables that hold any, and for each the others on its exchanger or surface
  std::vector<std::size_t> _all;
  std::vector<std::vector<std::size_t>> _partners;
};
} // namespace poet
