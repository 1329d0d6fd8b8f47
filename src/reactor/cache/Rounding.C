#include "reactor/cache/Rounding.h"

#include "model/Error.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace poet
{
namespace
{
/// mol/L. The totals of H+ and O2 are differences of large numbers, and rounding noise below this.
constexpr double resolution = 1e-12;
/// Their places in a rebased state
constexpr std::size_t acidity = StateLayout::hydrogen, oxidant = StateLayout::oxygen;

/// Writes a value's leading digits as a whole number, and their power of ten
void
leadingDigits(double value, int digits, double * out)
{
  if (std::abs(value) < 1e-280)
  {
    out[0] = out[1] = 0;
    return;
  }
  out[1] = std::floor(std::log10(std::abs(value))) + 1 - digits;
  out[0] = std::round(value * std::pow(10.0, -out[1]));
}
} // namespace

Rounding::Rounding(const StateLayout & layout, const CacheSettings & settings)
  : _layout(layout),
    _logarithm(settings.logarithm),
    _digits(layout.width(), static_cast<int>(settings.digits)),
    _point(layout.width()),
    _rounded(Record::State + 3 * layout.width())
{
  std::map<std::string, std::vector<std::size_t>> known{
      {"H2O", {StateLayout::water}}, {"pH", {acidity}}, {"pe", {oxidant}}};
  for (const StateLayout::Field & field : layout.fields)
    if (!field.variables.empty())
      known.emplace(field.name, field.variables);

  const std::string path = settings.path + "/digit_variables";
  if (settings.digit_variables.size() != settings.variable_digits.size())
    throw Error(path, "Give as many variable_digits as digit_variables.");
  for (std::size_t i = 0; i < settings.digit_variables.size(); ++i)
  {
    const auto named = known.find(settings.digit_variables[i]);
    if (named == known.end())
    {
      std::string message = "This chemistry has no '" + settings.digit_variables[i] + "'. It has:";
      for (const auto & entry : known)
        message += " " + entry.first;
      throw Error(path, message);
    }
    for (const std::size_t variable : named->second)
      _digits[variable] = static_cast<int>(settings.variable_digits[i]);
  }
}

Key
Rounding::digest() const
{
  const std::vector<double> digits(_digits.begin(), _digits.end());
  return keyOf(digits.data(), digits.size(), _logarithm);
}

void
Rounding::rebase(const double * state)
{
  double hydrogen = state[StateLayout::hydrogen], oxygen = state[StateLayout::oxygen],
         protons = state[StateLayout::charge];
  for (std::size_t c = StateLayout::first_element; c < _layout.components; ++c)
  {
    const StateLayout::MasterSpecies & master = _layout.masters[c];
    const double moles = state[c] / master.atoms;
    hydrogen -= moles * master.hydrogen;
    oxygen -= moles * master.oxygen;
    protons -= moles * master.charge;
  }
  const double water = (hydrogen - protons) / 2;
  std::copy_n(state, _point.size(), _point.begin());
  _point[StateLayout::water] += water;
  _point[acidity] = protons;
  _point[oxidant] = (oxygen - water) / 2;
  _point[StateLayout::charge] = 0;
}

Key
Rounding::key(const double * question)
{
  std::copy_n(question, Record::State, _rounded.begin());
  rebase(question + Record::State);
  for (const std::size_t noisy : {acidity, oxidant})
    _point[noisy] = std::round(_point[noisy] / resolution) * resolution;

  for (std::size_t v = 0; v < _point.size(); ++v)
  {
    const double size = std::abs(_point[v]);
    double * out = &_rounded[Record::State + 3 * v];
    out[2] = size > 0 ? std::copysign(1.0, _point[v]) : 0;
    leadingDigits(_logarithm && size > 0 ? std::log10(size) : size, _digits[v], out);
  }
  return keyOf(_rounded.data(), _rounded.size());
}
} // namespace poet
