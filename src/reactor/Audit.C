#include "reactor/Audit.h"

#include "model/Text.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace poet
{
namespace
{
/// The relative difference that passes. In a fixed volume PHREEQC finds the pressure to 0.001 atm.
constexpr double usual_agreement = 1e-6, agreement_in_volume = 3e-5;
/// Moles of oxygen, and a part of the ionic strength in charge, that PHREEQC's balances may lack
constexpr double unresolved_oxygen = 2e-10, unresolved_charge = 1e-11;

/// The next state, pH and the moles that each rate would react in the step; empty on failure
std::vector<double>
ownAnswer(Equations & equations,
          const Conditions & conditions,
          const std::vector<double> & state,
          const double * guess)
{
  std::vector<double> answer(state.size()),
      reported(guess, guess + equations.layout.reported.size());
  Conditions instant = conditions;
  instant.dt = 0;
  if (!equations.react(instant, state.data(), answer.data(), reported.data()))
    return {};
  answer.push_back(reported[StateLayout::ph]);
  if (equations.rates.reactants == 0 || conditions.dt == 0)
    return answer;
  if (!equations.kinetics.begin(conditions.time, conditions.dt))
    return {};
  for (int k = 0; k < equations.rates.reactants; ++k)
    answer.push_back(equations.rates.programs.saved(k) / equations.kinetics.unit() * conditions.dt);
  return answer;
}
} // namespace

std::string
audit(Equations & equations,
      Chemistry & chemistry,
      const Conditions & conditions,
      const double * given,
      const double * reported)
{
  const StateLayout & layout = equations.layout;
  const std::size_t width = layout.width();
  const std::vector<double> state(given, given + width);
  const auto exactly = [&](const std::vector<double> & of)
  {
    const double usual = std::exchange(equations.equilibrium.accuracy, 1e-11);
    std::vector<double> answer = ownAnswer(equations, conditions, of, reported);
    equations.equilibrium.accuracy = usual;
    return answer;
  };
  const std::vector<double> ours = exactly(state);
  if (ours.empty())
    return "";
  const bool with_rates = ours.size() > width + 1;
  const double unit = equations.kinetics.unit();
  const auto probe =
      chemistry.probe(conditions, given, with_rates ? unit : 0, equations.activities());
  if (!probe)
    return "";
  std::vector<double> theirs = probe->next;
  theirs.push_back(probe->ph);
  for (const double saved : probe->saved)
    theirs.push_back(saved / unit * conditions.dt);

  // PHREEQC's residuals count against all that there is of an element
  std::vector<double> allowed(ours.size());
  const double agreement =
      equations.system.gas_pressure < 0 ? usual_agreement : agreement_in_volume;
  double most = 0;
  for (std::size_t v = StateLayout::first_element; v < width; ++v)
    if (layout.variables[v].kind != StateLayout::Kind::Property)
      most = std::max(most, std::abs(ours[v]));
  for (std::size_t i = 0; i < ours.size(); ++i)
  {
    constexpr double residual = 1e-11, least = 1e-13;
    const bool difference = i < width && (layout.variables[i].is_signed || i >= layout.components);
    allowed[i] = agreement * std::abs(ours[i]) + least +
                 (difference ? 1e3 * residual * most : residual * most);
  }
  for (const std::size_t v : {StateLayout::hydrogen, StateLayout::oxygen})
    allowed[v] += 1e-8;
  const auto worst = [&]
  {
    std::size_t place = 0;
    for (std::size_t i = 0; i < ours.size(); ++i)
      if (std::abs(ours[i] - theirs[i]) / allowed[i] >
          std::abs(ours[place] - theirs[place]) / allowed[place])
        place = i;
    return std::abs(ours[place] - theirs[place]) > allowed[place] ? place : ours.size();
  };
  if (worst() == ours.size())
    return "";

  // What hangs on less than PHREEQC resolves cannot be compared
  for (const double sign : {-1., 1.})
    for (const std::size_t v : {StateLayout::oxygen, StateLayout::charge})
    {
      std::vector<double> shaken = state;
      const double amount =
          sign *
          (v == StateLayout::oxygen ? unresolved_oxygen : unresolved_charge * std::max(most, 0.01));
      shaken[v] += amount;
      if (v == StateLayout::charge)
        shaken[StateLayout::hydrogen] += amount;
      const std::vector<double> other = exactly(shaken);
      if (other.empty())
        return "";
      for (std::size_t i = 0; i < ours.size(); ++i)
        allowed[i] += 3 * std::abs(other[i] - ours[i]);
    }
  const std::size_t place = worst();
  if (place == ours.size())
    return "";
  const std::string name =
      place < width    ? layout.variables[place].name
      : place == width ? "pH"
                       : "the rate of " + equations.system.reactants[place - width - 1].name;
  return "they gave " + numberText(ours[place]) + " for " + name + " where PHREEQC gives " +
         numberText(theirs[place]);
}

double
steadyLot(const StateLayout & layout, const double * state, double step)
{
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  constexpr int dropped_bits = 40;
  // In mol/L. It hides traces, whose digits may be noise.
  constexpr double offset = 1.1e-9;
  std::uint64_t sum = (static_cast<std::uint64_t>(step) + 1) * odd;
  for (std::size_t v = StateLayout::first_element; v < layout.width(); ++v)
    if (!layout.variables[v].is_signed)
    {
      const double amount = state[v] + offset;
      std::uint64_t bits = 0;
      std::memcpy(&bits, &amount, sizeof bits);
      sum = (sum ^ sum >> 29 ^ bits >> dropped_bits) * odd;
    }
  return static_cast<double>(((sum ^ sum >> 32) * odd) >> 11) * 0x1p-53;
}
} // namespace poet
