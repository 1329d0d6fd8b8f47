#include "reactor/equations/Equations.h"

#include "model/WideVectors.h"
#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
Equations::Equations(ChemicalSystem of, const StateLayout & states)
  : layout(states),
    system(std::move(of)),
    rates(system),
    columns(system),
    equilibrium(system),
    kinetics(equilibrium, rates),
    closure(system, layout),
    _no_guess(Guess::length(system)),
    _next(layout.width())
{
  system.catalogue.clear(); // all names are bound
  _has_tangents = !rates.quantities.readsClock() && !rates.quantities.readsPhases();
  for (std::size_t i = 0; i < system.species.size(); ++i)
    if (system.species[i].reported >= 0)
      _sorbed.push_back(static_cast<int>(i));
}

void
Equations::setAccuracy(double of_equilibrium, double of_kinetics)
{
  equilibrium.accuracy = of_equilibrium;
  kinetics.tolerance = of_kinetics;
}

bool
Equations::write(const Basis & basis, const double * amounts, double * next) const
{
  const Inventory & inventory = equilibrium.inventory;
  const double * state = inventory.state;
  simd::copy(state, layout.width(), next);
  // Less is a ghost, or a member of a mixture that is absent
  constexpr double none = 1e-45;
  bool feasible = true;
  for (const int v : basis.subsystem.outputs)
  {
    const double amount = *amounts++;
    next[v] = std::abs(amount) < none ? 0 : amount;
    feasible &= next[v] >= 0 || layout.variables[v].is_signed;
  }
  for (int p = 0; p < static_cast<int>(system.phases.size()); ++p)
  {
    const auto & phase = system.phases[p];
    if (const int row = basis.row_of_phase[p]; row >= 0)
    {
      const double change = amounts[row - basis.free];
      feasible &= change >= inventory.leastChange(p) && change <= inventory.mostChange(p);
      next[phase.variable] = inventory.initial(p) + change;
    }
    else if (state[phase.variable] > 0 && basis.subsystem.local[phase.species] >= 0)
      next[phase.variable] += inventory.changeOutside(p);
  }
  amounts += basis.phases.size();
  for (const auto & reactant : system.reactants)
  {
    const double extent = *amounts++;
    if (std::abs(extent) >= none || extent == state[reactant.variable])
      feasible &= (next[reactant.variable] = std::max(state[reactant.variable], 0.) - extent) >= 0;
  }
  return feasible && closure.close(state, next);
}

void
Equations::report(double * reported) const
{
  const Speciation & speciation = equilibrium.speciation;
  const Subsystem & subsystem = speciation.basis->subsystem;
  const auto minusLog = [&](int species)
  { return -speciation.lnActivity(subsystem.local[species]) / constants::ln10; };
  reported[StateLayout::ph] = minusLog(system.hydrogen_ion);
  reported[StateLayout::pe] = subsystem.redox ? minusLog(system.free_electron) : system.pe;
  for (const int i : _sorbed)
  {
    constexpr double none = 1e-45;
    const double moles = subsystem.local[i] < 0 ? 0 : speciation.moles[subsystem.local[i]];
    reported[system.species[i].reported] = moles < none ? 0 : moles;
  }
  equilibrium.guess.write(
      speciation, std::sqrt(equilibrium.accuracy), reported + layout.firstGuess());
}

bool
Equations::solve(const Conditions & conditions,
                 const double * state,
                 const double * guess,
                 Kinetics::Observer * observer)
{
  if (!equilibrium.start(conditions.temperature, state, guess) || !equilibrium.solve())
    return false;
  if (rates.reactants > 0 && conditions.dt > 0)
  {
    if (!kinetics.advance(conditions.time, conditions.dt, observer))
      return false;
  }
  else if (observer && equilibrium.sharpen(0))
    observer->see(0, true);

  const Basis & basis = *equilibrium.speciation.basis;
  const SparseRows & holdings = basis.subsystem.holdings;
  _amounts.clear();
  for (int i = 0; i < holdings.size(); ++i)
    _amounts.push_back(holdings.dot(i, equilibrium.speciation.moles.data()));
  for (const int p : basis.phases)
    _amounts.push_back(equilibrium.change(p));
  const auto & extents = equilibrium.inventory.extents;
  _amounts.insert(_amounts.end(), extents.begin(), extents.end());
  return write(basis, _amounts.data(), _next.data());
}

bool
Equations::react(const Conditions & conditions,
                 const double * state,
                 double * next,
                 double * reported,
                 Kinetics::Observer * observer)
{
  rates.endless = false;
  if (!(state[StateLayout::water] > 0) || !std::isfinite(conditions.temperature))
    return false;
  if (const auto & table = system.b_dot;
      table && (conditions.temperature < table->celsius.front() ||
                conditions.temperature > table->celsius.back()))
    return false;
  const double * guess = reported + layout.firstGuess();
  if (!solve(conditions, state, guess, observer) &&
      (rates.endless || equilibrium.guess.species.empty() ||
       !solve(conditions, state, _no_guess.data(), observer)))
    return false;
  std::copy(_next.begin(), _next.end(), next);
  report(reported);
  return true;
}

std::optional<std::string>
Equations::endlessRate() const
{
  return rates.endless ? std::optional(rates.programs.culprit()) : std::nullopt;
}
} // namespace poet
