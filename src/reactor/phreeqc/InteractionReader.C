#include "reactor/phreeqc/InteractionReader.h"

#include "reactor/equations/PitzerModel.h"
#include "reactor/equations/SitModel.h"

#include <Phreeqc.h>

#include <map>
#include <stdexcept>
#include <string>

namespace poet
{
namespace
{
using SpeciesNumbers = std::map<std::string, int>;

TemperatureSeries
seriesOf(const pitz_param * parameter, double factor = 1)
{
  TemperatureSeries series{};
  if (parameter)
    for (std::size_t k = 0; k < series.size(); ++k)
      series[k] = factor * parameter->a[k];
  return series;
}

/// Empty if one of them is no solute
std::vector<int>
speciesOf(const pitz_param & parameter, const SpeciesNumbers & numbers)
{
  std::vector<int> found;
  for (const char * name : parameter.species)
    if (name)
    {
      const auto number = numbers.find(name);
      if (number == numbers.end())
        return {};
      found.push_back(number->second);
    }
  return found;
}

std::runtime_error
refusal(const pitz_param & parameter, const std::string & reason)
{
  return std::runtime_error(std::string("The interaction parameter of ") + parameter.species[0] +
                            " and " + parameter.species[1] + " " + reason + ".");
}

void
addPitzerTerm(const pitz_param & parameter, const std::vector<int> & ids, PitzerParameters & model)
{
  using Kind = PitzerParameters::Kind;
  const auto add = [&](Kind kind, double factor) {
    model.terms.push_back({kind, ids, seriesOf(&parameter, factor), parameter.alpha});
  };
  switch (parameter.type)
  {
    case TYPE_B0:
    case TYPE_THETA:
      return add(Kind::constant, 1);
    case TYPE_B1:
    case TYPE_B2:
      return add(Kind::screened, 1);
    case TYPE_C0:
    {
      const double product = std::abs(model.charges[ids[0]] * model.charges[ids[1]]);
      if (product == 0)
        throw refusal(parameter, "is a C0, which needs two ions");
      return add(Kind::charge, 1 / (2 * std::sqrt(product)));
    }
    // os_coef counts the distinct orders of the species
    case TYPE_LAMBDA:
      return add(Kind::constant, parameter.os_coef);
    case TYPE_MU:
      return add(Kind::triple, parameter.os_coef);
    case TYPE_PSI:
    case TYPE_ZETA:
    case TYPE_ETA:
      return add(Kind::triple, 1);
    case TYPE_ALPHAS: // already in the alpha of B1 and B2
    case TYPE_ETHETA: // follows from the charges
      return;
    default:
      throw refusal(parameter, "is of an unknown kind");
  }
}

PitzerParameters
readPitzer(const Phreeqc & phreeqc, std::vector<double> charges, SpeciesNumbers numbers)
{
  PitzerParameters model;
  model.charges = std::move(charges);
  model.unsymmetric_mixing = phreeqc.use_etheta != FALSE;
  if (phreeqc.aphi)
    model.a_phi = seriesOf(phreeqc.aphi);
  if (phreeqc.ICON != FALSE)
  {
    const auto [chloride, absent] = numbers.emplace("Cl-", model.charges.size());
    if (absent)
      model.charges.push_back(-1);
    model.mac_innes = {chloride->second,
                       seriesOf(phreeqc.mcb0),
                       seriesOf(phreeqc.mcb1),
                       seriesOf(phreeqc.mcc0),
                       absent};
  }
  for (const auto * parameter : phreeqc.pitz_params)
    if (const auto ids = speciesOf(*parameter, numbers);
        !ids.empty() && seriesOf(parameter) != TemperatureSeries{})
      addPitzerTerm(*parameter, ids, model);
  return model;
}

SitParameters::Kind
sitKind(const pitz_param & parameter)
{
  switch (parameter.type)
  {
    case TYPE_SIT_EPSILON:
      return SitParameters::Kind::constant;
    case TYPE_SIT_EPSILON_MU:
      return SitParameters::Kind::strength;
    case TYPE_SIT_EPSILON2:
      return SitParameters::Kind::log10_strength;
    default:
      throw refusal(parameter, "is of an unknown kind");
  }
}

SitParameters
readSit(const Phreeqc & phreeqc, std::vector<double> charges, const SpeciesNumbers & numbers)
{
  SitParameters model{std::move(charges), {}};
  for (const auto * parameter : phreeqc.sit_params)
    if (const auto ids = speciesOf(*parameter, numbers); !ids.empty())
    {
      auto series = seriesOf(parameter);
      series.back() = 0; // PHREEQC reads a sixth coefficient, but SIT does not use it
      model.terms.push_back({sitKind(*parameter), ids, series});
    }
  return model;
}
} // namespace

PengRobinson
readPengRobinson(Phreeqc & phreeqc, const std::vector<const phase *> & gases)
{
  std::vector<CriticalPoint> points;
  std::vector<double> binary;
  for (const auto * gas : gases)
  {
    if (!(gas->t_c > 0 && gas->p_c > 0))
      throw std::runtime_error(std::string("The gas ") + gas->name +
                               " has no critical temperature and pressure.");
    points.push_back({gas->t_c, gas->p_c, gas->omega});
    for (const auto * other : gases)
      binary.push_back(phreeqc.calc_gas_binary_parameter(gas->name, other->name));
  }
  return {std::move(points), std::move(binary)};
}

std::unique_ptr<IonInteraction>
readIonInteraction(Phreeqc & phreeqc, const std::vector<const species *> & solutes)
{
  const bool pitzer = phreeqc.pitzer_model != FALSE, sit = phreeqc.sit_model != FALSE;
  if (!pitzer && !sit)
    return nullptr;
  if ((pitzer && sit) || !phreeqc.llnl_temp.empty())
    throw std::runtime_error(
        "Only one of PITZER, SIT and LLNL_AQUEOUS_MODEL_PARAMETERS can be used.");

  std::vector<double> charges;
  SpeciesNumbers numbers;
  for (const auto * solute : solutes)
  {
    numbers.emplace(solute->name, charges.size());
    charges.push_back(solute->z);
  }
  if (pitzer)
    return std::make_unique<PitzerModel>(readPitzer(phreeqc, charges, numbers));
  return std::make_unique<SitModel>(readSit(phreeqc, charges, numbers));
}
} // namespace poet
