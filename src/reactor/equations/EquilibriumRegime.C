// The choice of the basis species, and of the phases that are present
#include "reactor/equations/Equilibrium.h"

#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
using System = ChemicalSystem;

bool
Equilibrium::exchange(int row, int species)
{
  const Basis & old = *speciation.basis;
  _chosen.clear();
  for (int r = 0; r < old.waterRow(); ++r)
    _chosen.push_back(r == row ? species : old.subsystem.species[old.species[r]]);
  std::sort(_chosen.begin(), _chosen.end());
  Basis * next = bases.find(old.subsystem, _chosen);
  if (!next)
    return false;
  speciation.changeBasis(*next);
  inventory.rowTotals(*next, speciation.x.data(), balances.totals.data());
  _drift = HUGE_VAL;
  ++regime_changes;
  return true;
}

bool
Equilibrium::improveBasis()
{
  constexpr double hysteresis = 10;
  const Basis & basis = *speciation.basis;
  const double * moles = speciation.moles.data();
  for (int row = 0; row < basis.free; ++row)
  {
    const int own = basis.species[row];
    if (std::max(balances.gains[row], balances.losses[row]) <
        hysteresis * std::min(moles[own], 1e100))
      continue;
    const double * ln_moles = speciation.ln_moles.data();
    double most = ln_moles[own] + std::log(hysteresis);
    int best = -1;
    for (const auto & terms : {basis.gains[row], basis.losses[row]})
      for (const Term & term : terms)
        if (const int i = term.index; ln_moles[i] > most && speciation.species(i).balanced &&
                                      basis.reactions.entry(i, row) != 0)
        {
          most = ln_moles[i];
          best = i;
        }
    if (best >= 0 && exchange(row, basis.subsystem.species[best]))
      return true;
  }
  return false;
}

bool
Equilibrium::dropPhase(bool early)
{
  const Basis & basis = *speciation.basis;
  const double * moles = speciation.moles.data();
  int worst = -1;
  double most = 0;
  bool too_much = false;
  for (int row = basis.free; row < basis.waterRow(); ++row)
  {
    const int p = basis.phases[row - basis.free];
    double change = _changes[row];
    if (early)
    {
      // Before the end this may be wrong, so it is not repeated without end
      if (_departures[p] > _patience || system.phases[p].substitute)
        continue;
      change = balances.totals[row] - basis.gains.dot(row, moles) + basis.losses.dot(row, moles);
    }
    const double below = inventory.leastChange(p) - change,
                 above = change - inventory.mostChange(p);
    if (std::max(below, above) > most)
    {
      most = std::max(below, above);
      worst = row;
      too_much = above > 0;
    }
  }
  if (worst < 0)
    return false;

  const int phase = basis.phases[worst - basis.free];
  ++_departures[phase];
  inventory.withheld[phase] = too_much;
  int heir = -1;
  for (const auto & terms : {basis.gains[worst], basis.losses[worst]})
    for (const Term & term : terms)
      if (const int i = term.index; (heir < 0 || moles[i] > moles[heir]) &&
                                    speciation.species(i).balanced &&
                                    basis.reactions.entry(i, basis.columnOf(worst)) != 0)
        heir = i;
  _stuck = heir < 0 || !exchange(worst, basis.subsystem.species[heir]);
  speciation.evaluate();
  _evaluated = false;
  return true;
}

bool
Equilibrium::enter(int phase)
{
  const Basis & basis = *speciation.basis;
  const int species = system.phases[phase].species, local = basis.subsystem.local[species];
  const double direction = inventory.withheld[phase] ? -1 : 1;

  // It takes the place of the free species that it would use up first, or else of such a phase
  int leaving = -1;
  double least = HUGE_VAL;
  bool grows = false;
  for (const auto & [column, coefficient] : basis.reactions[local])
    if (column < basis.free)
    {
      constexpr double reluctance = 1e30;
      const double room = speciation.moles[basis.species[column]] / std::abs(coefficient) *
                          (direction * coefficient > 0 ? 1 : reluctance);
      if (room < least)
      {
        least = room;
        leaving = column;
      }
    }
  if (leaving < 0)
    for (const auto & [row, coefficient] : basis.contents[local])
      if (row >= basis.free && row < basis.waterRow())
      {
        const int other = basis.phases[row - basis.free];
        const bool gains = direction * coefficient < 0;
        const double bound = gains ? inventory.mostChange(other) : inventory.leastChange(other);
        if (const double room = std::abs((bound - _changes[row]) / coefficient); room < least)
        {
          least = room;
          leaving = row;
          grows = gains;
        }
      }
  if (leaving < 0)
    return false;
  if (leaving >= basis.free)
  {
    // It may reach its own bound first
    const double span = inventory.mostChange(phase) - inventory.leastChange(phase);
    if (span < least)
    {
      inventory.withheld[phase] = !inventory.withheld[phase];
      inventory.rowTotals(*speciation.basis, speciation.x.data(), balances.totals.data());
      ++regime_changes;
      return true;
    }
    inventory.withheld[basis.phases[leaving - basis.free]] = grows;
  }
  inventory.withheld[phase] = false;
  if (!exchange(leaving, species))
    return false;
  sizeSites(phase);
  return true;
}

void
Equilibrium::sizeSites(int phase)
{
  const Basis & basis = *speciation.basis;
  for (const auto & site : system.sites)
    if (site.phase == phase)
    {
      speciation.evaluate();
      const int row = basis.row_of_phase[phase];
      balances.sumOne(row);
      constexpr double least_part = 1e-9;
      const double moles = inventory.initial(phase) + balances.losses[row] - balances.gains[row];
      speciation.auxiliary(site.unknown) =
          std::log(site.per_mole * std::max(moles, least_part * balances.gains[row]));
    }
}

void
Equilibrium::enter(const System::Mixture & mixture)
{
  // It starts with a part of what it can take from its scarcest free species
  const Basis & basis = *speciation.basis;
  double most = 1e-3 / std::exp(constants::absent_mixture);
  for (const int member : mixture.members)
    if (const int i = basis.subsystem.local[member]; i >= 0)
      for (const auto & [row, coefficient] : basis.contents[i])
        if (row < basis.free && coefficient > 0)
          most = std::min(most, balances.gains[row] / (coefficient * speciation.moles[i]));
  const double excess = balances.residuals[basis.auxiliary(mixture.unknown)];
  speciation.auxiliary(mixture.unknown) += std::log(most * std::min(excess, 1.) / 4);
  balances.pinned[mixture.unknown] = false;
  ++regime_changes;
}

void
Equilibrium::leave(const System::Mixture & mixture)
{
  speciation.auxiliary(mixture.unknown) = constants::absent_mixture;
  balances.pinned[mixture.unknown] = true;
  speciation.evaluate();
  for (int swaps = 0; swaps < system.conserved && (balances.sum(), improveBasis());)
    ++swaps;
  _evaluated = false;
  _drift = HUGE_VAL;
  ++regime_changes;
}

bool
Equilibrium::dropMixture()
{
  for (const auto & mixture : system.mixtures)
    if (mixture.volume < 0 && isPresent(mixture) &&
        balances.residuals[speciation.basis->auxiliary(mixture.unknown)] < 0)
    {
      leave(mixture);
      return true;
    }
  return false;
}

bool
Equilibrium::admitPhase()
{
  const Basis & basis = *speciation.basis;
  const int phases = static_cast<int>(system.phases.size());
  int best = -1;
  double most = 0;
  const auto offer = [&](int candidate, double excess, double size)
  {
    // One that has just left must be off by more than the error of a solve
    constexpr double rounding = 1e-11;
    if (excess > rounding + 10 * accuracy * _departures[candidate] && excess / size > most)
    {
      most = excess / size;
      best = candidate;
    }
  };
  for (int p = 0; p < phases; ++p)
    if (const int local = basis.subsystem.local[system.phases[p].species];
        local >= 0 && basis.row_of_phase[p] < 0 &&
        inventory.mostChange(p) > inventory.leastChange(p))
      if (const double excess = speciation.excessSaturation(p) * (inventory.withheld[p] ? -1 : 1);
          !(excess <= 0))
      {
        double size = 1e-3;
        for (const Term & term : basis.reactions[local])
          size += term.index < basis.free ? std::abs(term.coefficient) : 0;
        _stuck |= std::isnan(excess);
        offer(p, excess, size);
      }
  for (int m = 0; m < static_cast<int>(system.mixtures.size()); ++m)
    if (const auto & mixture = system.mixtures[m];
        !isPresent(mixture) && speciation.non_ideal.possible(m))
    {
      const int unknown = basis.auxiliary(mixture.unknown);
      offer(phases + m,
            balances.residuals[unknown] = balances.sumOne(balances.balanceOf(unknown)),
            2);
    }
  if (best < 0)
    return false;
  if (best < phases)
    _stuck |= !enter(best);
  else
    enter(system.mixtures[best - phases]);
  _evaluated = false;
  _drift = HUGE_VAL;
  return true;
}

bool
Equilibrium::isRegular() const
{
  const Basis & basis = *speciation.basis;
  for (int p = 0; p < static_cast<int>(system.phases.size()); ++p)
    if (const auto & phase = system.phases[p]; basis.row_of_phase[p] < 0)
      if (phase.forced || (phase.substitute && inventory.initial(p) > 0))
        return false;
  // Below this PHREEQC bends its formula for the activity of water
  constexpr double least_activity = -1.5;
  return speciation.non_ideal.ordinary &&
         (system.interaction || speciation.auxiliary(System::water_activity) > least_activity);
}
} // namespace poet
