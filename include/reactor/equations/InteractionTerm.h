#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace poet
{
/// Moles in a kilogram of water, as PHREEQC's osmotic coefficient has it
constexpr double osmotic_water_molality = 55.50837;
/// Keeps the functions of the ionic strength finite in water without ions
constexpr double min_interaction_strength = 1e-30;

/// The coefficients of a parameter's dependence on temperature, for TemperatureTerms
using TemperatureSeries = std::array<double, 6>;

/// 1, 1/T, ln T, T, T^2 and 1/T^2; all but the first less their value at 25 C
class TemperatureTerms
{
public:
  /// A temperature less than `margin` from 25 C counts as 25 C, as in PHREEQC
  TemperatureTerms(double kelvin, double margin)
  {
    constexpr double standard = 298.15;
    if (std::abs(kelvin - standard) >= margin)
      _terms = {1,
                1 / kelvin - 1 / standard,
                std::log(kelvin / standard),
                kelvin - standard,
                kelvin * kelvin - standard * standard,
                1 / (kelvin * kelvin) - 1 / (standard * standard)};
  }

  double operator()(const TemperatureSeries & series) const
  {
    return std::inner_product(series.begin(), series.end(), _terms.begin(), 0.0);
  }

private:
  TemperatureSeries _terms{1};
};

/// A parameter for the interaction of two or three species
template <typename Kind>
struct InteractionTerm
{
  Kind kind;
  std::vector<int> species;
  TemperatureSeries series;
  double alpha = 0; ///< in Pitzer's g(alpha sqrt I)
};

/// The charges of `kept`, and the terms among them, with the species numbered in that order
template <typename Parameters>
Parameters
restrictInteractions(Parameters parameters, const std::vector<int> & kept)
{
  std::vector<int> number(parameters.charges.size(), -1);
  std::vector<double> charges;
  for (const int old : kept)
  {
    number.at(old) = static_cast<int>(charges.size());
    charges.push_back(parameters.charges[old]);
  }
  parameters.charges = std::move(charges);

  auto & terms = parameters.terms;
  for (auto & term : terms)
    for (int & species : term.species)
      species = number[species];
  const auto dropped = [](const auto & term)
  { return std::count(term.species.begin(), term.species.end(), -1) > 0; };
  terms.erase(std::remove_if(terms.begin(), terms.end(), dropped), terms.end());
  terms.shrink_to_fit();
  return parameters;
}

/// A function of the ionic strength, with its first two derivatives
struct StrengthFunction
{
  double value = 0, slope = 0, curvature = 0;
};
} // namespace poet
