#include "reactor/phreeqc/SpeciesReader.h"

#include <algorithm>

namespace poet
{
using System = ChemicalSystem;

namespace
{
LogK
logKOf(const double * values)
{
  return {{values[logK_T0],
           values[delta_h],
           values[T_A1],
           values[T_A2],
           values[T_A3],
           values[T_A4],
           values[T_A5],
           values[T_A6]}};
}

Terms
waterPart(double hydrogen, double oxygen, double charge)
{
  Terms content;
  addTerm(content, System::water, oxygen);
  addTerm(content, System::proton, charge);
  addTerm(content, System::electron, hydrogen - 2 * oxygen);
  return content;
}

MolarVolume
volumeOf(const species & given)
{
  const double * k = given.logk;
  MolarVolume volume{{k[vma1], k[vma2], k[vma3], k[vma4]},
                     k[wref],
                     k[b_Av] < 1e-5 ? 0 : k[b_Av],
                     {k[vmi1], k[vmi2], k[vmi3], k[vmi4]}};
  std::copy_n(given.millero, volume.millero.size(), volume.millero.begin());
  volume.of_water = given.type == H2O;
  return volume;
}
} // namespace

SpeciesReader::SpeciesReader(Phreeqc & phreeqc,
                             const StateLayout & layout,
                             const std::vector<std::string> & sites)
  : _phreeqc(phreeqc),
    _layout(layout),
    _master_contents{waterPart(2, 1, 0), waterPart(1, 0, 1), waterPart(0, 0, -1)}
{
  std::vector<std::string> names;
  for (std::size_t c = StateLayout::first_element; c < layout.components; ++c)
    names.push_back(layout.variables[c].name);
  names.insert(names.end(), sites.begin(), sites.end());
  for (const std::string & name : names)
  {
    const int q = _conserved[name] = static_cast<int>(_master_contents.size());
    const master & primary = *phreeqc.master_bsearch_primary(name.c_str());
    _master_contents.push_back(waterPart(primary.s->h, primary.s->o, primary.s->z));
    addTerm(_master_contents.back(), q, primary.coef);
  }
}

bool
SpeciesReader::addMaster(const species & master, double coefficient, Species & to) const
{
  if (&master == _phreeqc.s_h2o || &master == _phreeqc.s_hplus || &master == _phreeqc.s_eminus)
  {
    addTerm(to.reaction,
            &master == _phreeqc.s_h2o     ? System::water
            : &master == _phreeqc.s_hplus ? System::proton
                                          : System::electron,
            coefficient);
    return true;
  }
  if (master.primary)
  {
    const auto found = _conserved.find(master.primary->elt->name);
    if (found != _conserved.end())
      addTerm(to.reaction, found->second, coefficient);
    return found != _conserved.end();
  }
  if (!master.secondary)
    return false;
  const CReaction & reaction = master.secondary->rxn_primary;
  to.log_k.add(logKOf(reaction.logk), coefficient);
  for (const rxn_token * token = reaction.token.data() + 1; token->s; ++token)
    if (token->s == &master || !addMaster(*token->s, coefficient * token->coef, to))
      return false;
  return true;
}

bool
SpeciesReader::addReaction(const CReaction & reaction, double sign_of_log_k, Species & to) const
{
  if (reaction.token.size() < 2)
    return false;
  to.log_k.add(logKOf(reaction.logk), sign_of_log_k);
  for (const rxn_token * token = reaction.token.data() + 1; token->s; ++token)
    if (!addMaster(*token->s, token->coef, to))
      return false;
  return true;
}

bool
SpeciesReader::addValence(const master & state, double coefficient, Species & to) const
{
  if (state.s == _phreeqc.s_h2o || state.s == _phreeqc.s_hplus || state.s == _phreeqc.s_eminus)
    return true;
  const master & own = state.s->secondary ? *state.s->secondary : *state.s->primary;
  const std::string name = own.elt->name, element = own.elt->primary->elt->name;
  const double atoms = coefficient * own.coef;
  // PHREEQC's totals count what is dissolved of an element, and what there is of a site
  if ((to.kind == Species::Kind::Sorbed) == (own.type == EX || own.type == SURF))
  {
    to.valences[name] += atoms;
    if (element != name)
      to.valences[element] += atoms;
  }
  if (element == "H" || element == "O")
    return true;
  const auto found = _conserved.find(element);
  if (found != _conserved.end())
    addTerm(to.content, found->second, atoms);
  return found != _conserved.end();
}

std::optional<Species>
SpeciesReader::read(const species & given) const
{
  using Kind = Species::Kind;
  Species one;
  one.name = given.name;
  one.kind = given.type == H2O      ? Kind::Water
             : given.type == EMINUS ? Kind::Probe
             : given.type < H2O     ? Kind::Solute
                                    : Kind::Sorbed;
  if (!addReaction(given.rxn_s, 1, one))
    return {};
  one.charge = given.z;
  one.alkalinity = given.alk;
  one.volume = volumeOf(given);
  one.content = waterPart(given.h, given.o, given.z);
  if (given.next_secondary.empty())
  {
    for (const rxn_token * token = given.rxn_s.token.data() + 1; token->s; ++token)
      if (!addValence(
              token->s->secondary ? *token->s->secondary : *token->s->primary, token->coef, one))
        return {};
  }
  else // its -mole_balance
    for (const elt_list * part = given.next_secondary.data(); part->elt; ++part)
      if (!part->elt->master || !addValence(*part->elt->master, part->coef, one))
        return {};

  Terms excess = one.content;
  for (const auto & [master, coefficient] : one.reaction)
    for (const Term & term : _master_contents[master])
      addTerm(excess, term.index, -coefficient * term.coefficient);
  one.balanced = excess.empty() && (one.kind == Kind::Solute || one.kind == Kind::Sorbed);
  return one;
}

std::optional<Species>
SpeciesReader::read(const phase & given) const
{
  Species one;
  one.name = given.name;
  one.kind = Species::Kind::Probe;
  one.volume.constant = given.logk[vm0];
  return addReaction(given.rxn_s, -1, one) ? std::optional(one) : std::nullopt;
}

Terms
SpeciesReader::contentOf(std::size_t variable) const
{
  const std::vector<double> & parts = _layout.variables[variable].content;
  Terms content = waterPart(
      parts[StateLayout::hydrogen], parts[StateLayout::oxygen], parts[StateLayout::charge]);
  for (std::size_t c = StateLayout::first_element; c < _layout.components; ++c)
    addTerm(content,
            static_cast<int>(c - StateLayout::first_element) + System::first_element,
            parts[c]);
  return content;
}

double
SpeciesReader::atoms(const Terms & content, const std::string & name) const
{
  const auto at = [&](int index)
  {
    const auto found = std::find_if(
        content.begin(), content.end(), [&](const Term & t) { return t.index == index; });
    return found == content.end() ? 0 : found->coefficient;
  };
  if (name == "H")
    return at(System::electron) + 2 * at(System::water);
  return at(name == "O" ? System::water : name == "Charge" ? System::proton : _conserved.at(name));
}

ActivityLaw
SpeciesReader::law(const species & given, int flag, double charge, double power)
{
  using Form = ActivityLaw::Form;
  enum Flag
  {
    Neutral = 0,
    Davies = 1,
    Extended = 2,
    BDot = 7,
    CarbonDioxide = 8
  };
  const double weight = power * charge * charge;
  switch (flag)
  {
    case Neutral:
      return {Form::Plain, 0, 0, given.dhb};
    case Davies:
      return {Form::Davies, weight};
    case Extended:
      return {Form::Plain, weight, given.dha, power * given.dhb};
    case BDot:
      return {Form::BDot, weight, given.dha, charge != 0 || given.type == EX ? power : 0};
    case CarbonDioxide:
      return {Form::CarbonDioxide};
    default:
      return {};
  }
}
} // namespace poet
