#include "reactor/DissolvedSpecies.h"

#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
namespace
{
constexpr double standard_kelvin = 25 + constants::zero_celsius;

/// Of pure water in uPa s, by Patek and others (2009)
double
viscosity(double kelvin)
{
  const double t = kelvin / 300;
  return 280.68 * std::pow(t, -1.9) + 511.45 * std::pow(t, -7.7) + 61.131 * std::pow(t, -19.6) +
         0.45903 * std::pow(t, -40);
}
} // namespace

DissolvedSpecies::DissolvedSpecies(const Chemistry & chemistry, double usual)
  : _system(chemistry.waterSystem()), _equilibrium(_system)
{
  for (const auto & species : _system.species)
    if (species.kind == Species::Kind::Solute) // they are listed first
    {
      const auto own = chemistry.diffusivity(species.name);
      _at_25.push_back(own.coefficient > 0 ? own : Chemistry::Diffusivity{usual, 0});
      _has_own = _has_own || own.coefficient > 0;
    }
}

std::vector<std::pair<std::size_t, double>>
DissolvedSpecies::content(std::size_t species) const
{
  using System = ChemicalSystem;
  Terms terms;
  for (const auto & [quantity, moles] : _system.species[species].content)
    if (quantity == System::water)
    {
      addTerm(terms, StateLayout::oxygen, moles);
      addTerm(terms, StateLayout::hydrogen, 2 * moles);
    }
    else if (quantity == System::proton)
      addTerm(terms, StateLayout::charge, moles);
    else if (quantity == System::electron)
      addTerm(terms, StateLayout::hydrogen, moles);
    else
      addTerm(terms, quantity - System::first_element + int{StateLayout::first_element}, moles);
  std::vector<std::pair<std::size_t, double>> content;
  for (const auto & [component, moles] : terms)
    content.emplace_back(component, moles);
  return content;
}

const std::vector<double> &
DissolvedSpecies::coefficients(double celsius)
{
  if (celsius == _celsius)
    return _coefficients;
  _celsius = celsius;
  static const double standard = viscosity(standard_kelvin);
  const double kelvin = celsius + constants::zero_celsius, fluidity = standard / viscosity(kelvin);
  _coefficients.clear();
  for (const auto & [coefficient, activation] : _at_25)
    _coefficients.push_back(
        coefficient * fluidity *
        (activation == 0 ? 1 : std::exp(activation / kelvin - activation / standard_kelvin)));
  return _coefficients;
}

bool
DissolvedSpecies::solve(
    const double * components, double celsius, double * guess, double * activities, double * moles)
{
  if (const auto & table = _system.b_dot;
      table && (celsius < table->celsius.front() || celsius > table->celsius.back()))
    return false;
  const auto attempt = [&]
  { return _equilibrium.start(celsius, components, guess) && _equilibrium.solve(); };
  if (!attempt())
  {
    std::fill_n(guess, guessLength(), 0.);
    if (!attempt())
      return false;
  }
  const Speciation & speciation = _equilibrium.speciation;
  _equilibrium.guess.write(speciation, 0, guess);
  for (std::size_t i = 0; i < size(); ++i)
  {
    const int local = speciation.basis->subsystem.local[i];
    moles[i] = local < 0 ? 0 : speciation.moles[local];
    activities[i] = local < 0 ? 0 : std::exp(speciation.lnActivity(local));
  }
  return true;
}
} // namespace poet
