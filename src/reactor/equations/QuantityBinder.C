#include "reactor/equations/QuantityBinder.h"

#include "model/Text.h"
#include "reactor/equations/Constants.h"
#include "reactor/equations/DatabaseLookup.h"

#include <algorithm>
#include <set>

namespace poet
{
using System = ChemicalSystem;

namespace
{
// PHREEQC's values for a species or a phase of which an element is missing
constexpr double no_amount = 1e-99, no_logarithm = -99.99;

double
entry(const Terms & terms, int index)
{
  for (const Term & term : terms)
    if (term.index == index)
      return term.coefficient;
  return 0;
}
} // namespace

void
QuantityBinder::refuse(const Quantity & quantity)
{
  throw BasicUnsupported("only PHREEQC computes " + quantity.function +
                         (quantity.names.empty() ? "" : "(\"" + quantity.names[0] + "\")"));
}

int
QuantityBinder::find(const std::string & name, std::initializer_list<Kind> kinds) const
{
  for (std::size_t i = 0; i < _system.species.size(); ++i)
    if (const Species & one = _system.species[i];
        std::count(kinds.begin(), kinds.end(), one.kind) && one.name == name)
      return static_cast<int>(i);
  return -1;
}

double
QuantityBinder::atoms(const Species & species, const std::string & element) const
{
  const double oxygen = entry(species.content, System::water);
  if (element == "O" || element == "H")
    return element == "O" ? oxygen : entry(species.content, System::electron) + 2 * oxygen;
  for (const auto & site : _system.sites)
    if (site.name == element)
      return entry(species.content, site.conserved);
  const auto & elements = _system.elements;
  const auto found = std::find(elements.begin(), elements.end(), element);
  return found == elements.end()
             ? 0
             : entry(species.content,
                     System::first_element + static_cast<int>(found - elements.begin()));
}

bool
QuantityBinder::isOn(const Species & species, const std::string & surface) const
{
  return std::any_of(_system.sites.begin(),
                     _system.sites.end(),
                     [&](const System::Site & site)
                     {
                       return site.name.substr(0, site.name.find('_')) == surface &&
                              entry(species.content, site.conserved) != 0;
                     });
}

int
QuantityBinder::gasMixture() const
{
  for (std::size_t m = 0; m < _system.mixtures.size(); ++m)
    if (_system.mixtures[m].pressure || _system.mixtures[m].volume >= 0)
      return static_cast<int>(m);
  return -1;
}

BoundQuantity
QuantityBinder::sum(Terms species)
{
  Bound bound{Form::Sum};
  bound.species = std::move(species);
  return bound;
}

BoundQuantity
QuantityBinder::sum(const std::function<double(const Species &)> & weight) const
{
  Terms terms;
  for (std::size_t i = 0; i < _system.species.size(); ++i)
    if (const Species & one = _system.species[i]; one.hasAmount() && one.kind != Kind::Scale)
      if (const double coefficient = weight(one); coefficient != 0)
        terms.push_back({static_cast<int>(i), coefficient});
  return sum(std::move(terms));
}

BoundQuantity
QuantityBinder::combine(Form form, const Operands & operands, double factor)
{
  Bound bound{form};
  bound.factor = factor;
  for (const auto & [operand, coefficient] : operands)
  {
    bound.operands.push_back({static_cast<int>(_bound.size()), coefficient});
    _bound.push_back(operand);
  }
  return bound;
}

BoundQuantity
QuantityBinder::species(const Quantity & quantity)
{
  const std::string &function = quantity.function, &name = quantity.names.at(0);
  const bool activity = function == "ACT" || function == "LA";
  const bool coefficient = function == "GAMMA" || function == "LG";
  Bound bound;
  bound.logarithm = function[0] == 'L';
  if (!coefficient && function != "VM")
    bound.absent = bound.logarithm ? no_logarithm : no_amount;
  bound.index = find(name, {Kind::Solute, Kind::Water, Kind::Sorbed});
  if (activity && name == "e-")
    bound.index = _system.free_electron;
  if (bound.index < 0)
  {
    // Such as X- and Hfo_psi
    for (const auto & site : _system.sites)
      if (name.rfind(site.name.substr(0, site.name.find('_')), 0) == 0 &&
          (name.find("_psi") != std::string::npos ||
           name.find_first_not_of("+-0123456789", site.name.size()) == std::string::npos))
        refuse(quantity);
    return bound;
  }
  const Species & one = _system.species[bound.index];
  bound.needs = bound.index;
  bound.species = {{bound.index, 1}};
  if (function == "VM")
    bound.form = isDissolved(one) && !_system.b_dot ? Form::MolarVolume : Form::Constant;
  else if (coefficient)
  {
    // PHREEQC's coefficients of water, its isotopes and surface species hold their scales too
    const auto & masters = _system.masters;
    const auto onSurface = [&](int master)
    {
      const Species & bare = _system.species[master];
      return bare.kind == Kind::Sorbed && entry(one.reaction, bare.reaction.at(0).index) != 0;
    };
    if (one.scaling.size() > 1 || std::any_of(masters.begin(), masters.end(), onSurface))
      refuse(quantity);
    bound.form = Form::Coefficient;
  }
  else
  {
    bound.form = activity ? Form::Activity : Form::Sum;
    bound.per_kg = !activity && !(bound.logarithm && one.kind == Kind::Sorbed);
  }
  return bound;
}

BoundQuantity
QuantityBinder::total(const Quantity & quantity)
{
  std::string name = quantity.names.empty() ? "" : quantity.names[0];
  if (const auto plus = name.find("(+"); plus != std::string::npos)
    name.erase(plus + 1, 1);
  const std::string &function = quantity.function, lower = lowerCase(name);
  const bool per_kg = function == "TOT" || function == "ALK";
  if (name == "H(1)" || name == "O(-2)" || name == "E")
    refuse(quantity);
  if (lower == "water")
    return sum({{_system.h2o, per_kg ? _system.molar_mass : 1}});
  Bound bound = sum(
      [&](const Species & one)
      {
        if (function == "ALK")
          return isDissolved(one) * one.alkalinity;
        if (function == "CHARGE_BALANCE" || lower == "charge")
          return isDissolved(one) * one.charge;
        if (name == "H" || name == "O")
          return isDissolved(one) * atoms(one, name);
        const auto found = one.valences.find(name);
        return found == one.valences.end() ? 0 : found->second;
      });
  bound.per_kg = per_kg;
  return bound;
}

BoundQuantity
QuantityBinder::phase(const Quantity & quantity)
{
  const std::string &function = quantity.function, name = lowerCase(quantity.names.at(0));
  // Within a step, PHREEQC's changes are those of its integrator's last trial
  const bool change = function == "EQUI_DELTA" || function == "KIN_DELTA";
  if (change && !_at_end)
    refuse(quantity);
  Bound bound;
  if (function == "SI" || function == "SR")
  {
    bound.logarithm = function == "SI";
    bound.absent = bound.logarithm ? no_logarithm : 0;
    const auto found = _system.catalogue.find(name);
    if (found == _system.catalogue.end())
      return bound;
    bound.form = Form::Activity;
    bound.needs = bound.index = static_cast<int>(_system.species.size());
    _system.species.push_back(found->second);
  }
  else if (function == "GAS" || function == "S_S")
  {
    bound.form = Form::Sum;
    // Of several solid solutions with that member, the first counts
    const std::string * first = nullptr;
    for (const auto & mixture : _system.mixtures)
      for (const int member : mixture.members)
        if ((function == "GAS") == (mixture.pressure || mixture.volume >= 0) &&
            lowerCase(_system.species[member].name) == name && (!first || *first == mixture.name))
        {
          first = &mixture.name;
          bound.species.push_back({member, 1});
        }
  }
  else if (function[0] == 'E')
  {
    for (std::size_t p = 0; p < _system.phases.size(); ++p)
      if (lowerCase(_system.species[_system.phases[p].species].name) == name)
        bound = {change ? Form::PhaseChange : Form::Phase, static_cast<int>(p)};
  }
  else
    for (std::size_t k = 0; k < _system.reactants.size(); ++k)
      if (lowerCase(_system.reactants[k].name) == name)
        bound = {change ? Form::ReactantChange : Form::Reactant, static_cast<int>(k)};
  return bound;
}

BoundQuantity
QuantityBinder::matchingSum(const Quantity & quantity)
{
  const std::string &function = quantity.function, &pattern = quantity.names.at(0);
  const DatabaseLookup & database = *_system.database;
  const auto count = [&](const Species & one)
  { return quantity.names.size() > 1 ? database.atoms(one, quantity.names[1]) : 1; };
  if (function == "SUM_SPECIES")
    return sum(
        [&](const Species & one)
        {
          const bool listed = isDissolved(one) || one.kind == Kind::Sorbed;
          return listed && database.matches(one, pattern) ? count(one) : 0;
        });
  Terms terms;
  for (const auto & mixture : _system.mixtures)
    for (const int member : mixture.members)
      if (const Species & one = _system.species[member];
          mixture.pressure || mixture.volume >= 0
              ? function == "SUM_GAS" && database.matches(one, pattern)
              : function == "SUM_S_S" && lowerCase(mixture.name) == lowerCase(pattern))
        addTerm(terms, member, count(one));
  return sum(terms);
}

BoundQuantity
QuantityBinder::systemTotal(const Quantity & quantity)
{
  static const std::set<std::string> lists{
      "aq", "elements", "equi", "ex", "gas", "kin", "phases", "s_s", "surf"};
  const std::string & element = quantity.names.at(0);
  if (lists.count(lowerCase(element)) || element.find('(') != std::string::npos)
    refuse(quantity);
  const auto count = [&](const Species & one) { return _system.database->atoms(one, element); };
  Operands parts{{sum(count), 1}};
  for (std::size_t p = 0; p < _system.phases.size(); ++p)
    if (const double atoms = count(_system.species[_system.phases[p].species]);
        atoms != 0 && !_system.phases[p].substitute)
      parts.emplace_back(Bound{Form::Phase, static_cast<int>(p)}, atoms);
  return combine(Form::Combination, parts);
}

bool
QuantityBinder::countsWater(const Quantity & quantity) const
{
  const std::string & function = quantity.function;
  const std::string name = quantity.names.empty() ? "" : quantity.names[0];
  if (function == "SUM_SPECIES")
    return _system.database->matches(_system.species[_system.h2o], name);
  if (function == "MOL" || function == "LM")
    return name == "H2O";
  if (function == "SYS" || function == "TOT" || function == "TOTMOLE")
    return name == "H" || name == "O";
  return function == "SOLN_VOL";
}

BoundQuantity
QuantityBinder::bind(const Quantity & quantity)
{
  const std::string & function = quantity.function;
  const auto among = [&](std::initializer_list<const char *> names)
  { return std::find(names.begin(), names.end(), function) != names.end(); };
  if (_system.donnan.debye_lengths > 0 && countsWater(quantity))
    refuse(quantity); // PHREEQC then adds the layers' water in some places, and not in others
  if (among({"ACT", "LA", "MOL", "LM", "GAMMA", "LG", "VM"}))
    return species(quantity);
  if (among({"TOT", "TOTMOLE", "ALK", "CHARGE_BALANCE"}))
    return total(quantity);
  if (among({"SI", "SR", "GAS", "S_S", "EQUI", "EQUI_DELTA", "KIN", "KIN_DELTA"}))
    return phase(quantity);
  if (among({"SUM_SPECIES", "SUM_GAS", "SUM_S_S"}))
    return matchingSum(quantity);
  if (function == "SYS")
    return systemTotal(quantity);
  if (among({"PERCENT_ERROR", "OSMOTIC", "EPS_R", "DH_A", "DH_B", "DEBYE_LENGTH"}))
    return solution(quantity);
  if (among({"RHO", "RHO_0", "SOLN_VOL"}))
    return density(quantity);
  if (among({"LK_PHASE", "LK_SPECIES", "LK_NAMED"}))
    return logK(quantity);
  if (among({"SURF", "EDL"}))
    return surface(quantity);
  if (among({"GAS_P", "GAS_VM", "-gases"}))
    return gasPhase(quantity);
  if (among({"PR_P", "PR_PHI"}))
    return realGas(quantity);
  for (int k = 0; among({"M0", "PARM"}) && k < static_cast<int>(_system.rates.size()); ++k)
    if (_system.rates[k].reactant == quantity.names.at(0))
    {
      Bound bound{function == "M0" ? Form::InitialMoles : Form::Parameter, k};
      bound.factor = quantity.numbers.empty() ? 0 : quantity.numbers[0];
      return bound;
    }
  static const std::map<std::string, Bound> plain{
      {"MU", {Form::Auxiliary, System::ionic_strength}},
      {"TC", {Form::Celsius}},
      {"TK", {Form::Celsius, 0, constants::zero_celsius}},
      {"PRESSURE", ofWater(&PureWater::pressure)},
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
