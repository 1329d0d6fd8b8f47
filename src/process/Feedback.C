#include "process/Feedback.h"

#include "model/Error.h"
#include "model/Text.h"
#include "process/MassBalance.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
bool
isMineral(const StateLayout & layout, const StateLayout::Field & field)
{
  using Kind = StateLayout::Kind;
  return !field.variables.empty() &&
         std::all_of(field.variables.begin(),
                     field.variables.end(),
                     [&](std::size_t variable)
                     {
                       const Kind kind = layout.variables[variable].kind;
                       return kind == Kind::EquilibriumPhase || kind == Kind::Kinetic ||
                              kind == Kind::SolidSolution;
                     });
}
} // namespace

Feedback::Feedback(FeedbackSettings settings, const StateLayout & layout)
  : _settings(std::move(settings))
{
  const auto & minerals = _settings.minerals;
  if (minerals.size() != _settings.molar_volumes.size())
    throw Error(_settings.path + (minerals.empty() ? "/molar_volumes" : "/minerals"),
                "There are " + std::to_string(_settings.molar_volumes.size()) +
                    " 'molar_volumes' for " + std::to_string(minerals.size()) +
                    " 'minerals'. Give one, in m^3/mol, for each.");
  if (_settings.exponent && _settings.permeability_law != FeedbackSettings::Law::Power)
    throw Error(_settings.path + "/exponent", "An exponent needs 'permeability_law = power'.");

  std::vector<std::string> known;
  std::vector<const StateLayout::Field *> fields;
  for (const auto & field : layout.fields)
    if (isMineral(layout, field))
    {
      known.push_back(field.name);
      fields.push_back(&field);
    }
  for (std::size_t i = 0; i < minerals.size(); ++i)
  {
    const auto found = std::find(known.begin(), known.end(), minerals[i]);
    if (found == known.end())
      throw Error(_settings.path + "/minerals",
                  "No zone holds a solid '" + minerals[i] + "'." + nearestHint(minerals[i], known) +
                      (known.empty() ? "" : " The solids are " + join(known) + "."));
    if (std::count(minerals.begin(), minerals.end(), minerals[i]) > 1)
      throw Error(_settings.path + "/minerals", "'" + minerals[i] + "' is named twice.");
    for (const std::size_t variable : fields[found - known.begin()]->variables)
      _volumes.emplace_back(variable, _settings.molar_volumes[i]);
  }
}

double
Feedback::minerals(const double * state, double wet) const
{
  double volume = 0;
  for (const auto & [variable, molar_volume] : _volumes)
    volume += state[variable] * molar_volume;
  return volume * litres_per_m3 * wet;
}

double
Feedback::porosity(double given, double growth) const
{
  return given == 0 ? 0
                    : std::clamp(given - growth, std::min(given, _settings.minimum_porosity), 1.);
}

double
Feedback::permeabilityFactor(double given, double porosity) const
{
  if (porosity == given || given == 0)
    return 1;
  if (_settings.permeability_law == FeedbackSettings::Law::Power)
    return std::pow(porosity / given, _settings.exponent.value_or(0));
  // The law has a pole where no solid is left
  const double solid = std::max(1 - given, 0.01) / std::max(1 - porosity, 0.01);
  return std::pow(porosity / given, 3) * solid * solid;
}
} // namespace poet
