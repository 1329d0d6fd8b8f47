#include "reactor/EquationZones.h"

#include "model/Text.h"
#include "reactor/Audit.h"

#include <algorithm>
#include <utility>

namespace poet
{
namespace
{
/// The errors that an equilibrium and a step of the kinetics may have, as parts of the tolerance
constexpr double equilibrium_part = 0.03, kinetics_part = 0.3;
/// A factor on the second, once audits find much error
constexpr double strict_part = 0.05;
/// With mode = equations an equilibrium is smooth enough for derivatives by finite differences
constexpr double smooth = 1e-12;
} // namespace

double
workingTolerance(const CacheSettings & settings)
{
  constexpr double finest = 1e-8, usual = 1e-3;
  return std::clamp(
      std::sqrt(usual * settings.tolerance), finest, std::max(settings.tolerance, finest));
}

EquationZones::EquationZones(const ReactorSettings & settings, Chemistry & chemistry)
  : _chemistry(chemistry),
    _obstacles(settings.zones.size()),
    _disagreements(settings.zones.size()),
    _equations(settings.zones.size())
{
  const CacheSettings & cache = settings.cache;
  const double tolerance = workingTolerance(cache);
  const double of_equilibrium =
      cache.mode == CacheSettings::Mode::Equations ? smooth : equilibrium_part * tolerance;
  std::string definitions = numberText(tolerance);
  for (const auto & [name, digest] : chemistry.fingerprint())
    definitions += digest;
  std::map<std::string, int> first_of;
  for (int zone = 0; zone < static_cast<int>(settings.zones.size()); ++zone)
  {
    _names.push_back(settings.zones[zone].name);
    const auto & [signature, first] = *first_of.emplace(chemistry.zoneSignature(zone), zone).first;
    _like.push_back(first);
    _digests.push_back(std::hash<std::string>()(definitions + signature));
    if (_like.back() != zone)
      continue;
    if (!cache.usesEquations())
    {
      _obstacles[zone] = "This mode does not use them.";
      continue;
    }
    try
    {
      _equations[zone] = std::make_unique<Equations>(chemistry.system(zone), chemistry.layout());
    }
    catch (const std::runtime_error & obstacle)
    {
      _obstacles[zone] = std::string("They do not cover this zone: ") + obstacle.what() + ".";
      continue;
    }
    Equations & equations = *_equations[zone];
    equations.setAccuracy(of_equilibrium, kinetics_part * tolerance);
    _accuracy = std::max(
        _accuracy, equations.rates.reactants > 0 ? kinetics_part * tolerance : of_equilibrium);

    constexpr double day = 86400;
    const std::vector<double> no_guess(chemistry.layout().reported.size());
    const std::string disagreement = audit(equations,
                                           chemistry,
                                           {zone, chemistry.temperature(zone), 0, day},
                                           chemistry.initialState(zone).data(),
                                           no_guess.data());
    if (!disagreement.empty())
      giveUp(zone, disagreement);
    else if (const std::string & why = equations.columns.obstacle(); !why.empty())
      chemistry.warn("Output columns cost a solve by PHREEQC in each cell that is written: " + why +
                     (why.back() == '.' ? "" : "."));
  }
  if (cache.mode == CacheSettings::Mode::Off || cache.mode == CacheSettings::Mode::Equations)
    return;
  if (chemistry.columnsReadClock() && !all())
    chemistry.warn("An output column reads TOTAL_TIME, so the cache can reuse little between steps "
                   "in the zones that PHREEQC solves.");
}

bool
EquationZones::any() const
{
  return std::any_of(_like.begin(), _like.end(), [this](int zone) { return equations(zone); });
}

bool
EquationZones::all() const
{
  return std::all_of(_like.begin(), _like.end(), [this](int zone) { return equations(zone); });
}

void
EquationZones::setStrict(bool strict)
{
  if (std::exchange(_strict, strict) != strict)
    for (const auto & one : _equations)
      if (one)
        one->kinetics.tolerance = _accuracy * (strict ? strict_part : 1);
}

void
EquationZones::giveUp(int zone, const std::string & disagreement)
{
  _equations[_like[zone]].reset();
  _disagreements[_like[zone]] = disagreement;
  _obstacles[_like[zone]] = "They failed an audit: " + disagreement + ".";
  _chemistry.warn(
      "PHREEQC solves zone '" + _names[zone] +
      "' itself, which is slower, for POET's equations failed an audit: " + disagreement + ".");
}
} // namespace poet
