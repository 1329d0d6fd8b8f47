// BASIC's functions for properties of the solution, of reactions, of surfaces and of gases
#include "reactor/equations/QuantityBinder.h"

#include "model/Text.h"
#include "reactor/equations/Constants.h"
#include "reactor/equations/DatabaseLookup.h"

#include <algorithm>
#include <cmath>

namespace poet
{
using namespace constants;
using System = ChemicalSystem;

BoundQuantity
QuantityBinder::ofWater(double PureWater::*property)
{
  Bound bound{Form::Water};
  bound.property = property;
  return bound;
}

BoundQuantity
QuantityBinder::solution(const Quantity & quantity)
{
  const std::string & function = quantity.function;
  if (function == "PERCENT_ERROR")
  {
    const Bound ions =
        sum([](const Species & one) { return isDissolved(one) * std::abs(one.charge); });
    return product(100, {{bind({"CHARGE_BALANCE", {}, {}}), 1}, {ions, -1}});
  }
  if (function == "OSMOTIC")
  {
    if (!_system.interaction)
      return constant(0);
    constexpr double water_molality = 55.50837;
    Bound solutes = sum([](const Species & one) { return one.kind == Kind::Solute; });
    solutes.per_kg = true;
    return product(-ln10 * water_molality, {{bind({"LA", {"H2O"}, {}}), 1}, {solutes, -1}});
  }
  if (function == "DH_A" || function == "DH_B")
    return {Form::DebyeHueckel, function == "DH_B"};
  if (_system.b_dot)
    refuse(quantity);
  const Bound permittivity = ofWater(&PureWater::permittivity);
  if (function == "EPS_R")
    return permittivity;
  return product(std::sqrt(vacuum_permittivity * gas_constant / 2000) / faraday,
                 {{permittivity, 0.5}, {bind({"TK", {}, {}}), 0.5}, {bind({"MU", {}, {}}), -0.5}});
}

BoundQuantity
QuantityBinder::density(const Quantity & quantity)
{
  const std::string & function = quantity.function;
  // With a B-dot model, PHREEQC takes a litre for a kg of water, and no volume for the solutes
  const Bound pure = _system.b_dot ? constant(1) : ofWater(&PureWater::density);
  if (function == "RHO_0")
    return pure;

  const DatabaseLookup & database = *_system.database;
  const double water = 1000 * _system.molar_mass;
  const Bound grams = sum(
      [&](const Species & one) {
        return one.kind == Kind::Solute ? database.molarMass(one.name) : isDissolved(one) * water;
      });
  Bound of_solutes =
      sum([this](const Species & one) { return one.kind == Kind::Solute && !_system.b_dot; });
  of_solutes.form = Form::Volume;
  const Bound of_water = product(1, {{sum({{_system.h2o, water}}), 1}, {pure, -1}});
  const Bound volume = combine(Form::Combination, {{of_solutes, 1}, {of_water, 1}});
  if (function == "RHO")
    return product(1, {{grams, 1}, {volume, -1}});

  // The solution's mass is here that of its elements
  std::vector<std::string> elements = _system.elements;
  elements.insert(elements.end(), {"H", "O"});
  Bound mass = sum([](const Species & one) { return isDissolved(one); });
  for (Term & term : mass.species)
    term.coefficient = 0;
  for (const std::string & element : elements)
  {
    const double weight = database.atomicMass(element);
    for (Term & term : mass.species)
      term.coefficient += weight * atoms(_system.species[term.index], element);
  }
  return product(1e-3, {{mass, 1}, {grams, -1}, {volume, 1}});
}

BoundQuantity
QuantityBinder::logK(const Quantity & quantity)
{
  const auto reaction = _system.database->reaction(quantity);
  if (!reaction)
    return constant(quantity.function == "LK_PHASE" ? -999.9 : -999.99);
  Bound at_one_atmosphere{Form::LogK}, change{Form::MolarVolume, 0, -reaction->solid_volume};
  at_one_atmosphere.log_k = reaction->log_k;
  for (const auto & [name, coefficient] : reaction->products)
    if (const int i = find(name, {Kind::Solute, Kind::Water}); i >= 0)
      change.species.push_back({i, coefficient});
    else if (!_system.b_dot && (_system.pressure > 1 || gasMixture() >= 0))
      refuse(quantity);
  return combine(
      Form::Combination,
      {{at_one_atmosphere, 1}, {product(1, {{Bound{Form::Squeeze}, 1}, {change, 1}}), -1 / ln10}});
}

BoundQuantity
QuantityBinder::surface(const Quantity & quantity)
{
  const std::string &name = quantity.names.at(0), what = lowerCase(name);
  const bool named = quantity.names.size() > 1;
  if (name.find('(') != std::string::npos || what == "viscos_ddl" ||
      (!named && (quantity.function == "SURF" || _system.surfaces.empty()) &&
       !_system.sites.empty()))
    refuse(quantity);
  if (_system.sites.empty())
    return constant(0);
  const auto nameOf = [&](const System::Surface & one)
  {
    const std::string & site = _system.sites[one.site].name;
    return site.substr(0, site.find('_'));
  };
  const std::string which = named ? quantity.names[1] : nameOf(_system.surfaces.front());
  if (quantity.function == "SURF")
    return sum([&](const Species & one) { return isOn(one, which) * atoms(one, name); });

  const auto found = std::find_if(_system.surfaces.begin(),
                                  _system.surfaces.end(),
                                  [&](const auto & one) { return nameOf(one) == which; });
  if (found == _system.surfaces.end()) // it may be one with -no_edl
    return sum([&](const Species & one)
               { return what == "charge" && isOn(one, which) ? one.charge : 0; });
  const System::Surface & surface = *found;
  const bool numbered = !what.empty() && (what.back() == '1' || what.back() == '2');
  const int plane = numbered ? what.back() - '0' : 0;
  const std::string stem = what.substr(0, what.size() - numbered);
  if (stem == "psi" || stem == "charge" || stem == "sigma")
  {
    if (plane > 0 && surface.model != System::Surface::Model::ThreePlanes)
      return constant(0);
    if (stem == "psi")
      return product(
          gas_constant / faraday,
          {{{Form::Potential, surface.potential + plane}, 1}, {bind({"TK", {}, {}}), 1}});
    const Bound charge = sum(surface.charges[plane]);
    if (stem == "charge")
      return charge;
    const System::Site & site = _system.sites[surface.site];
    const Bound size =
        site.tied() ? Bound{Form::Auxiliary, site.unknown} : Bound{Form::Variable, surface.grams};
    return product(faraday / surface.specific_area * (site.tied() ? site.per_mole : 1),
                   {{charge, 1}, {size, -1}});
  }
  if (what == "water" && surface.layer_water >= 0)
    return {Form::Auxiliary, surface.layer_water};
  Terms layer;
  for (const int i : surface.layer)
    addTerm(layer, i, _system.database->atoms(_system.species[i], name));
  return sum(layer);
}

/// "-gases" stands for the three columns that SELECTED_OUTPUT writes ahead of the gases
BoundQuantity
QuantityBinder::gasPhase(const Quantity & quantity)
{
  const int m = gasMixture();
  if (m < 0)
    return constant(0);
  const System::Mixture & mixture = _system.mixtures[m];
  const std::string & what = quantity.names.empty() ? quantity.function : quantity.names[0];
  Bound pressure{Form::GasPressure, m}, moles{Form::Sum};
  pressure.gas = mixture.gas;
  for (const int member : mixture.members)
    moles.species.push_back({member, 1});
  if (what == "pressure" && mixture.pressure)
    return constant(*mixture.pressure);
  if (what == "pressure" || what == "GAS_P")
    return pressure;
  if (what == "total mol")
    return moles;
  if (!mixture.pressure)
  {
    const Bound volume{Form::Variable, mixture.volume};
    return what == "volume" ? volume : product(1, {{volume, 1}, {moles, -1}});
  }
  if (mixture.gas && !_at_end)
    refuse(quantity);
  Bound molar = pressure;
  molar.form = Form::GasVolume;
  return what == "volume" ? product(1, {{molar, 1}, {moles, 1}}) : molar;
}

BoundQuantity
QuantityBinder::realGas(const Quantity & quantity)
{
  const bool phi = quantity.function == "PR_PHI";
  const auto named = [&](int species)
  { return lowerCase(_system.species[species].name) == lowerCase(quantity.names.at(0)); };
  Bound bound;
  if (const int m = gasMixture(); m >= 0)
  {
    const System::Mixture & mixture = _system.mixtures[m];
    const auto member = std::find_if(mixture.members.begin(), mixture.members.end(), named);
    if (member != mixture.members.end())
    {
      // Of an ideal gas, PHREEQC gives what an earlier solve left
      if (!mixture.gas)
        refuse(quantity);
      bound = product(1,
                      {{bind({"GAS_P", {}, {}}), 1},
                       {sum({{*member, 1}}), 1},
                       {bind({"-gases", {"total mol"}, {}}), -1}});
      if (phi)
        bound = product(1, {{{Form::Activity, *member}, 1}, {bound, -1}});
      bound.needs = *member;
    }
  }
  else
    for (std::size_t p = 0; p < _system.phases.size(); ++p)
      if (const System::Phase & pure = _system.phases[p]; pure.gas && named(pure.species))
      {
        constexpr double most = 3.5 * ln10;
        const double pressure = std::exp(std::min(pure.target, most));
        bound = {Form::PureGas, static_cast<int>(p)};
        bound.factor = pressure;
        bound.gas = pure.gas;
        if (!phi)
          bound = product(pressure, {});
        bound.needs = pure.species;
      }
  bound.absent = phi ? 1 : 0;
  return bound;
}
} // namespace poet
