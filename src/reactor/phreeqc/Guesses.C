#include "reactor/phreeqc/Guesses.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
using Layout = StateLayout;

/**
 * Numbers whose differences add up to how unlike two cells are. First come the phases that are
 * present, as they fix pH and pe; then the elements that are; then orders of magnitude.
 */
std::vector<double>
traitsOf(const Layout & layout, const double * water, const double * phases)
{
  constexpr double phase_weight = 100, element_weight = 20, trace = 1e-6; // the last in mol
  std::vector<double> traits;
  traits.reserve(2 * layout.width());
  double hydrogen = water[Layout::hydrogen], oxygen = water[Layout::oxygen];
  double charge = water[Layout::charge];
  for (std::size_t i = Layout::first_element; i < layout.components; ++i)
  {
    const auto & master = layout.masters[i];
    hydrogen -= water[i] * master.hydrogen / master.atoms;
    oxygen -= water[i] * master.oxygen / master.atoms;
    charge -= water[i] * master.charge / master.atoms;
    traits.push_back(water[i] > Cell::least_amount ? element_weight : 0);
    traits.push_back(std::asinh(water[i] / trace) / 2);
  }
  const double protons = hydrogen - 2 * oxygen, electrons = protons - charge;
  traits.push_back(std::asinh(protons / trace));
  traits.push_back(std::asinh(electrons / trace));
  for (std::size_t i = layout.components; i < layout.width(); ++i)
    if (layout.variables[i].kind == Layout::Kind::EquilibriumPhase)
      traits.push_back(phases[i] > 0 ? phase_weight : 0);
  return traits;
}
} // namespace

std::vector<std::vector<double>>
Guesses::samples(const Layout & layout,
                 const std::vector<double> & initial,
                 const std::vector<std::vector<double>> & waters)
{
  constexpr std::size_t most_waters = 8;
  std::vector<std::vector<double>> states, used;
  for (const auto & water : waters)
  {
    if (used.size() == most_waters || std::equal(water.begin(), water.end(), initial.begin()) ||
        std::count(used.begin(), used.end(), water))
      continue;
    used.push_back(water);
    for (const double share : {0.01, 0.3, 1.0})
    {
      auto mixed = initial;
      for (std::size_t i = 0; i < layout.components; ++i)
        mixed[i] = (1 - share) * initial[i] + share * water[i];
      states.push_back(mixed);
      for (std::size_t i = layout.components; i < layout.width(); ++i)
        if (layout.variables[i].kind == Layout::Kind::EquilibriumPhase)
          mixed[i] = 0;
      if (mixed != states.back())
        states.push_back(mixed);
    }
  }
  return states;
}

void
Guesses::add(const Layout & layout, const double * state, const double * result, Guess guess)
{
  guess.traits = traitsOf(layout, state, result);
  _guesses.push_back(std::move(guess));
}

const Guesses::Guess &
Guesses::nearest(const Layout & layout, const double * state) const
{
  const std::vector<double> traits = traitsOf(layout, state, state);
  const Guess * best = &_guesses.front();
  double least = INFINITY;
  for (const auto & guess : _guesses)
  {
    double distance = 0;
    for (std::size_t i = 0; i < traits.size(); ++i)
      distance += std::abs(traits[i] - guess.traits[i]);
    if (distance < least)
    {
      least = distance;
      best = &guess;
    }
  }
  return *best;
}
} // namespace poet
