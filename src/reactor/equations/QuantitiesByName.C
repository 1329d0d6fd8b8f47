// What BASIC's functions mean in a chemical system
#include "reactor/equations/Quantities.h"

#include "model/Text.h"
#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
using System = ChemicalSystem;
using Kind = Species::Kind;

namespace
{
// PHREEQC's values for a species or a phase of which an element is missing
constexpr double no_amount = 1e-99, no_logarithm = -99.99;

/// The first species of that name that is of one of the kinds, or -1
int
findSpecies(const System & system,
            const std::string & name,
            std::initializer_list<Kind> kinds,
            bool any_case)
{
  const std::string wanted = any_case ? lowerCase(name) : name;
  for (std::size_t i = 0; i < system.species.size(); ++i)
    if (const Species & one = system.species[i];
        std::count(kinds.begin(), kinds.end(), one.kind) &&
        (any_case ? lowerCase(one.name) : one.name) == wanted)
      return static_cast<int>(i);
  return -1;
}

double
entry(const Terms & terms, int index)
{
  for (const Term & term : terms)
    if (term.index == index)
      return term.coefficient;
  return 0;
}

/// Of an element, with all its H or O
double
atomsOf(const System & system, const Species & species, const std::string & element)
{
  const double oxygen = entry(species.content, System::water);
  if (element == "O" || element == "H")
    return element == "O" ? oxygen : entry(species.content, System::electron) + 2 * oxygen;
  const auto found = std::find(system.elements.begin(), system.elements.end(), element);
  return found == system.elements.end()
             ? 0
             : entry(species.content,
                     System::first_element + static_cast<int>(found - system.elements.begin()));
}

template <typename Weight>
Terms
weighted(const System & system, Weight weight)
{
  Terms terms;
  for (std::size_t i = 0; i < system.species.size(); ++i)
    if (const double coefficient = system.species[i].hasAmount() ? weight(system.species[i]) : 0;
        coefficient != 0)
      terms.push_back({static_cast<int>(i), coefficient});
  return terms;
}

bool
isDissolved(const Species & species)
{
  return species.kind == Kind::Solute || species.kind == Kind::Water;
}

[[noreturn]] void
refuse(const Quantity & quantity)
{
  throw BasicUnsupported("only PHREEQC computes " + quantity.function +
                         (quantity.names.empty() ? "" : "(\"" + quantity.names[0] + "\")"));
}
} // namespace

Quantities::Bound
Quantities::bindSpecies(const System & system, const Quantity & quantity)
{
  const std::string &function = quantity.function, &name = quantity.names.at(0);
  Bound bound;
  bound.logarithm = function[0] == 'L';
  bound.absent = bound.logarithm ? no_logarithm : no_amount;
  const bool activity = function == "ACT" || function == "LA";
  bound.index = findSpecies(system, name, {Kind::Solute, Kind::Water, Kind::Sorbed}, false);
  if (activity && name == "e-")
    bound.index = system.free_electron;
  if (bound.index < 0)
  {
    // Such as X- and Hfo_psi
    for (const auto & site : system.sites)
      if (name.rfind(site.name.substr(0, site.name.find('_')), 0) == 0 &&
          (name.find("_psi") != std::string::npos ||
           name.find_first_not_of("+-0123456789", site.name.size()) == std::string::npos))
        refuse(quantity);
    bound.offset = bound.absent;
    return bound;
  }
  bound.form = activity ? Form::Activity : Form::Sum;
  bound.species = {{bound.index, 1}};
  bound.per_kg =
      !activity && !(bound.logarithm && system.species[bound.index].kind == Kind::Sorbed);
  return bound;
}

Quantities::Bound
Quantities::bindTotal(const System & system, const Quantity & quantity)
{
  std::string name = quantity.names.empty() ? "" : quantity.names[0];
  if (const auto plus = name.find("(+"); plus != std::string::npos)
    name.erase(plus + 1, 1);
  const std::string &function = quantity.function, lower = lowerCase(name);
  Bound bound{Form::Sum};
  bound.per_kg = function == "TOT" || function == "ALK";
  if (function == "ALK")
    bound.species =
        weighted(system, [](const Species & one) { return isDissolved(one) * one.alkalinity; });
  else if (function == "CHARGE_BALANCE" || lower == "charge")
    bound.species =
        weighted(system, [](const Species & one) { return isDissolved(one) * one.charge; });
  else if (lower == "water")
  {
    bound.species = {{system.h2o, bound.per_kg ? system.molar_mass : 1}};
    bound.per_kg = false;
  }
  else if (name == "H" || name == "O")
    bound.species = weighted(
        system, [&](const Species & one) { return isDissolved(one) * atomsOf(system, one, name); });
  else
    bound.species = weighted(system,
                             [&](const Species & one)
                             {
                               const auto found = one.valences.find(name);
                               return found == one.valences.end() ? 0 : found->second;
                             });
  return bound;
}

Quantities::Bound
Quantities::bindPhase(System & system, const Quantity & quantity)
{
  const std::string &function = quantity.function, name = lowerCase(quantity.names.at(0));
  Bound bound;
  if (function == "SI" || function == "SR")
  {
    bound.logarithm = function == "SI";
    bound.absent = bound.logarithm ? no_logarithm : 0;
    const auto found = system.catalogue.find(name);
    if (found == system.catalogue.end())
    {
      bound.offset = bound.absent;
      return bound;
    }
    bound.form = Form::Activity;
    bound.index = static_cast<int>(system.species.size());
    system.species.push_back(found->second);
  }
  else if (function == "GAS" || function == "S_S")
  {
    bound.form = Form::Sum;
    for (const auto & mixture : system.mixtures)
      for (const int member : mixture.members)
        if ((function == "GAS") == (mixture.pressure || mixture.volume >= 0) &&
            lowerCase(system.species[member].name) == name)
          bound.species.push_back({member, 1});
  }
  else if (function == "EQUI")
  {
    for (std::size_t p = 0; p < system.phases.size(); ++p)
      if (lowerCase(system.species[system.phases[p].species].name) == name)
        bound = {Form::Phase, static_cast<int>(p)};
  }
  else
    for (std::size_t k = 0; k < system.reactants.size(); ++k)
      if (lowerCase(system.reactants[k].name) == name)
        bound = {Form::Reactant, static_cast<int>(k)};
  return bound;
}

Quantities::Bound
Quantities::bind(System & system, const Quantity & quantity)
{
  const std::string & function = quantity.function;
  const auto among = [&](std::initializer_list<const char *> names)
  { return std::find(names.begin(), names.end(), function) != names.end(); };
  if (among({"ACT", "LA", "MOL", "LM"}))
    return bindSpecies(system, quantity);
  if (among({"TOT", "TOTMOLE", "ALK", "CHARGE_BALANCE"}))
    return bindTotal(system, quantity);
  if (among({"SI", "SR", "GAS", "S_S", "EQUI", "KIN"}))
    return bindPhase(system, quantity);
  if (function == "SURF" && quantity.names.size() == 2 &&
      quantity.names[0].find('(') == std::string::npos)
  {
    Bound bound{Form::Sum};
    for (const auto & site : system.sites)
      if (site.name.substr(0, site.name.find('_')) == quantity.names[1])
        for (const Term & term : weighted(system,
                                          [&](const Species & one)
                                          {
                                            const bool on = entry(one.content, site.conserved) != 0;
                                            return on * atomsOf(system, one, quantity.names[0]);
                                          }))
          bound.species.push_back(term);
    return bound;
  }
  static const std::map<std::string, Bound> plain{
      {"MU", {Form::Auxiliary, System::ionic_strength}},
      {"TC", {Form::Celsius}},
      {"TK", {Form::Celsius, 0, constants::zero_celsius}},
      {"PRESSURE", {Form::Pressure}},
      {"TIME", {Form::Unit}},
      {"KIN_TIME", {Form::Step}},
      {"SIM_TIME", {Form::Elapsed}},
      {"TOTAL_TIME", {Form::Time}}};
  const auto found = plain.find(function);
  if (found == plain.end())
    refuse(quantity);
  return found->second;
}
} // namespace poet
