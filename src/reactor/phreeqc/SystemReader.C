#include "reactor/phreeqc/SystemReader.h"

#include "model/Text.h"
#include "reactor/equations/Constants.h"
#include "reactor/equations/Guess.h"
#include "reactor/phreeqc/BasicReader.h"
#include "reactor/phreeqc/InteractionReader.h"
#include "reactor/phreeqc/SpeciesReader.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
using System = ChemicalSystem;
using Kind = Species::Kind;
using Obstacle = std::runtime_error;

std::vector<std::string>
siteNames(const ReactantBinding & binding)
{
  std::vector<std::string> names;
  for (const auto * sites : {&binding.exchange, &binding.surface})
    for (const auto & site : *sites)
      names.push_back(site.name);
  return names;
}

int
asInt(std::size_t value)
{
  return static_cast<int>(value);
}

class Reader
{
public:
  Reader(Phreeqc & phreeqc,
         const StateLayout & layout,
         Cell & cell,
         const ReactantBinding & binding)
    : _phreeqc(phreeqc),
      _layout(layout),
      _cell(cell),
      _binding(binding),
      _species(phreeqc, layout, siteNames(binding))
  {
  }

  System read();

private:
  int add(Species species);
  int addScale(const Terms & scaling);
  void addSource(std::size_t variable)
  {
    _system.sources.push_back({asInt(variable), _species.contentOf(variable)});
  }
  /// Counts a species in the variables of the elements that it has
  void hold(Species & species, const ReactantBinding::Totals & totals) const;
  const phase & phaseNamed(const std::string & name) const;
  Species formationOf(const std::string & name) const;

  void readWater();
  void readSites();
  template <typename Component>
  void tie(System::Site & site, const std::vector<Component> & components);
  void readSurfaces();
  void readSorbed(const species & given);
  int soluteOf(const species * given) const
  {
    return asInt(std::find(_solutes.begin(), _solutes.end(), given) - _solutes.begin());
  }
  /// For the exchange species that is added next
  void addRivalry(const species & ion);
  void readLayer(System::Surface & surface, const ReactantBinding::Layer & layer);
  void addMixture(System::Mixture mixture,
                  const std::vector<std::string> & names,
                  const std::size_t * variables);
  void readSolidSolutions();
  void readGas();
  void readPhases();
  void readKinetics();
  /// What a mole of a mineral holds, less the sites that come with it
  Terms carrierContent(std::size_t variable, int System::Site::*carrier, int index);

  Phreeqc & _phreeqc;
  const StateLayout & _layout;
  Cell & _cell;
  const ReactantBinding & _binding;
  const SpeciesReader _species;
  System _system;
  std::vector<const species *> _solutes;
  std::vector<int> _surface_of; ///< for each site, or -1
};

int
Reader::add(Species species)
{
  _system.species.push_back(std::move(species));
  return asInt(_system.species.size()) - 1;
}

int
Reader::addScale(const Terms & scaling)
{
  Species scale;
  scale.kind = Kind::Scale;
  scale.scaling = scaling;
  return add(scale);
}

void
Reader::hold(Species & species, const ReactantBinding::Totals & totals) const
{
  for (const auto & [element, variable] : totals)
    addTerm(species.holdings, asInt(variable), _species.atoms(species.content, element));
}

const phase &
Reader::phaseNamed(const std::string & name) const
{
  int place = 0;
  const phase * found = _phreeqc.phase_bsearch(name.c_str(), &place, FALSE);
  if (!found)
    throw Obstacle("there is no phase " + name);
  return *found;
}

Species
Reader::formationOf(const std::string & name) const
{
  const auto formation = _species.read(phaseNamed(name));
  if (!formation)
    throw Obstacle("the reaction of " + name + " has a species that is not dissolved");
  return *formation;
}

void
Reader::readWater()
{
  ReactantBinding::Totals elements;
  for (std::size_t c = 0; c < _layout.components; ++c)
  {
    addSource(c);
    if (c < StateLayout::first_element)
      continue;
    _system.elements.push_back(_layout.variables[c].name);
    elements.emplace_back(_layout.variables[c].name, c);
  }
  const bool brine = _phreeqc.pitzer_model || _phreeqc.sit_model;
  System::Relation dilution{System::water_activity, {}}, strength{System::ionic_strength, {}};
  for (const species * given : _phreeqc.s)
    if (auto solute = given->type < H2O ? _species.read(*given) : std::nullopt)
    {
      constexpr int like_water = 9; // isotopes of water, whose activity is their part of it
      solute->scaling = {{System::water_mass, 1}};
      if (!brine)
        solute->law = SpeciesReader::law(*given, given->gflag, given->z, 1);
      if (given->gflag == like_water)
      {
        if (brine)
          throw Obstacle("it has isotopes of water in a model of ion interactions");
        solute->scaling.push_back({System::water_activity, -1});
        solute->ln_factor = -std::log(_system.molar_mass = 0.018);
      }
      hold(*solute, elements);
      const int i = add(*solute);
      _solutes.push_back(given);
      if (given == _phreeqc.s_hplus)
        _system.hydrogen_ion = i;
      if (given->primary || given == _phreeqc.s_o2)
        _system.masters.push_back(i);
      dilution.species.push_back({i, constants::osmotic_slope});
      addTerm(strength.species, i, given->z * given->z / 2);
    }
  if (_system.molar_mass == 0)
    _system.molar_mass = _binding.water_mass;

  Species water = *_species.read(*_phreeqc.s_h2o);
  water.scaling = {{System::water_activity, -1}, {System::water_mass, 1}};
  water.ln_factor = -std::log(_system.molar_mass);
  water.holdings = {{StateLayout::water, _system.molar_mass / _binding.water_mass}};
  _system.h2o = add(water);

  strength.species.push_back(
      {addScale({{System::water_mass, 1}, {System::ionic_strength, 1}}), -1});
  _system.relations.push_back(strength);
  if (brine)
    _system.interaction = readIonInteraction(_phreeqc, _solutes);
  else
  {
    dilution.species.push_back({addScale({{System::water_mass, 1}}), -1});
    dilution.species.push_back({addScale({{System::water_mass, 1}}), 1});
    _system.species.back().reaction = water.reaction;
    _system.species.back().volume = water.volume;
    _system.relations.push_back(dilution);
  }
  if (const auto & p = _phreeqc; !p.llnl_temp.empty())
  {
    if (p.use_phreeqc_dha_dhb)
      throw Obstacle("its B-dot model takes PHREEQC's Debye-Hueckel parameters");
    _system.b_dot = {p.llnl_temp, p.llnl_adh, p.llnl_bdh, p.llnl_bdot, p.llnl_co2_coefs, p.eps_r};
  }
}

template <typename Component>
void
Reader::tie(System::Site & site, const std::vector<Component> & components)
{
  std::set<std::string> carriers;
  for (Component component : components)
  {
    if (!component.Get_totals().count(site.name))
      continue;
    const std::string &mineral = component.Get_phase_name(), &rate = component.Get_rate_name();
    carriers.insert(lowerCase(mineral + " " + rate));
    if (mineral.empty() && rate.empty())
      continue;
    _phreeqc.count_elts = 0;
    _phreeqc.paren_count = 0;
    const char * formula = component.Get_formula().c_str();
    _phreeqc.get_elts_in_species(&formula, component.Get_phase_proportion());
    site.per_mole += _phreeqc.elt_list_NameDouble()[site.name];
    if (mineral.empty())
      site.reactant =
          asInt(_cell.kinetics->Find(rate) - _cell.kinetics->Get_kinetics_comps().data());
    else
      for (const auto & [name, other] : _cell.phases->Get_pp_assemblage_comps())
        if (++site.phase; lowerCase(name) == lowerCase(mineral))
          break;
  }
  if (carriers.size() > 1 || (site.tied() && !(site.per_mole > 0)))
    throw Obstacle(site.name + " is tied to several minerals, or in no proportion");
}

void
Reader::readSites()
{
  for (const auto * sites : {&_binding.exchange, &_binding.surface})
    for (const auto & bound : *sites)
    {
      System::Site site{bound.name, _system.conserved++, asInt(bound.amount)};
      if (sites == &_binding.exchange)
        tie(site, _cell.exchange->Get_exchange_comps());
      else
        tie(site, _cell.surface->Get_surface_comps());
      if (site.tied())
        site.unknown = _system.solved++;
      else
        _system.sources.push_back({site.variable, {{site.conserved, 1}}});
      for (const auto & total : bound.totals)
        addSource(total.second);
      if (bound.charge)
        addSource(*bound.charge);
      _system.sites.push_back(site);
    }
  _surface_of.assign(_system.sites.size(), -1);
}

void
Reader::readSurfaces()
{
  using Model = System::Surface::Model;
  if (_binding.layers.empty())
    return;
  cxxSurface & given = *_cell.surface;
  const bool layered = given.Get_dl_type() != cxxSurface::NO_DL;
  if (given.Get_dl_type() == cxxSurface::BORKOVEK_DL)
    throw Obstacle(
        "a surface has -diffuse_layer, whose composition PHREEQC integrates; -donnan is covered");
  if (layered && given.Get_correct_D())
    throw Obstacle("a Donnan layer has -correct_D");
  if (layered && given.Get_type() == cxxSurface::CD_MUSIC && given.Get_only_counter_ions())
    throw Obstacle("a CD-MUSIC surface has -only_counter_ions");
  if (layered)
    _system.donnan = {given.Get_thickness(),
                      given.Get_debye_lengths(),
                      given.Get_DDL_limit(),
                      given.Get_only_counter_ions()};
  for (const auto & layer : _binding.layers)
  {
    const cxxSurfaceCharge & charge = *given.Find_charge(layer.name);
    System::Surface surface;
    if (given.Get_type() == cxxSurface::CD_MUSIC)
      surface.model = Model::ThreePlanes;
    else if (given.Get_type() == cxxSurface::CCM && !layered)
      surface.model = Model::ConstantCapacitance;
    surface.potential = _system.solved;
    _system.solved += surface.model == Model::ThreePlanes ? 3 : 1;
    if (layered)
    {
      surface.layer_potential = _system.solved++;
      surface.layer_water = _system.solved++;
    }
    surface.capacitance = {charge.Get_capacitance0(), charge.Get_capacitance1()};
    surface.specific_area = charge.Get_specific_area();
    surface.grams = asInt(layer.grams);
    const auto & sites = given.Get_surface_comps();
    for (std::size_t i = sites.size(); i-- > 0;)
      if (sites[i].Get_charge_name() == layer.name)
      {
        surface.site = asInt(_binding.exchange.size() + i);
        _surface_of[surface.site] = asInt(_system.surfaces.size());
      }
    addSource(layer.charge);
    _system.surfaces.push_back(surface);
  }
}

void
Reader::addRivalry(const species & ion)
{
  if (!ion.secondary || ion.primary)
    return;
  for (const master * other : _phreeqc.master)
    if (other->elt->primary == ion.secondary->elt->primary && !other->s->primary &&
        other->s->z == 0 && soluteOf(other->s) < asInt(_solutes.size()))
    {
      _system.rivalries.push_back(
          {asInt(_system.species.size()), soluteOf(&ion), soluteOf(other->s), other->coef});
      return;
    }
}

void
Reader::readSorbed(const species & given)
{
  auto sorbed = given.type == SURF || (given.type == EX && !given.primary) ? _species.read(given)
                                                                           : std::nullopt;
  if (!sorbed)
    return;
  const int first_site = _system.sites.front().conserved;
  const auto isSite = [&](const Term & term) { return term.index >= first_site; };
  const Terms & reaction = sorbed->reaction;
  if (std::count_if(reaction.begin(), reaction.end(), isSite) != 1)
    throw Obstacle(sorbed->name + " does not stand on one kind of site");
  if (given.a_f != 0)
    throw Obstacle(sorbed->name + " has an active fraction");
  const std::size_t s = std::find_if(reaction.begin(), reaction.end(), isSite)->index - first_site;
  const System::Site & site = _system.sites[s];
  const auto & bound =
      given.type == EX ? _binding.exchange[s] : _binding.surface[s - _binding.exchange.size()];
  System::Surface * surface = _surface_of[s] < 0 ? nullptr : &_system.surfaces[_surface_of[s]];
  const bool planes = surface && surface->model == System::Surface::Model::ThreePlanes;

  sorbed->scaling = {{site.unknown, 1}};
  sorbed->ln_factor = planes && !_phreeqc.sit_model ? 0 : -std::log(std::abs(given.equiv));
  hold(*sorbed, bound.totals);
  if (bound.charge)
    addTerm(sorbed->holdings, asInt(*bound.charge), given.z);
  for (std::size_t i = 0; i < _layout.reported.size(); ++i)
    if (_layout.reported[i].kind == StateLayout::Reported::Kind::Amount &&
        _layout.reported[i].name == given.name)
      sorbed->reported = asInt(i);

  double taken = 0, on_site = 0; // charges of what it is formed from
  const species * ion = nullptr;
  const bool gammas = given.type == EX && _cell.exchange->Get_pitzer_exchange_gammas();
  for (const rxn_token * token = given.rxn_s.token.data() + 1; token->s; ++token)
  {
    (token->s->type == given.type ? on_site : taken) += token->coef * token->s->z;
    if (!gammas || token->s->type >= H2O)
      continue;
    if (_system.interaction)
      addTerm(sorbed->borrowed, soluteOf(token->s), token->coef);
    else if (given.exch_gflag != 0)
    {
      sorbed->law = SpeciesReader::law(given, given.exch_gflag, token->s->z, token->coef);
      ion = token->s;
    }
  }
  if (ion)
    addRivalry(*ion);
  const int index = asInt(_system.species.size());
  if (surface)
  {
    addTerm(sorbed->holdings, asInt(_binding.layers[_surface_of[s]].charge), given.z);
    const double * shifts = given.rxn_s.dz;
    if (planes && std::abs(shifts[0] + shifts[1] + shifts[2] - taken) > 1e-9)
      throw Obstacle("the -cd_music charges of " + sorbed->name +
                     " do not add up to that of its reaction");
    for (int plane = 0; plane < (planes ? 3 : 1); ++plane)
    {
      const double shift = planes ? shifts[plane] : taken;
      addTerm(sorbed->scaling, surface->potential + plane, -shift);
      addTerm(surface->charges[plane], index, shift + (plane == 0 ? on_site : 0));
    }
  }
  if (given.primary)
    _system.masters.push_back(index);
  add(*sorbed);
}

void
Reader::readLayer(System::Surface & surface, const ReactantBinding::Layer & layer)
{
  System::Relation neutrality{surface.layer_potential, {}};
  for (const Terms & plane : surface.charges)
    for (const auto & [species, charge] : plane)
      addTerm(neutrality.species, species, charge);
  const bool planes = surface.model == System::Surface::Model::ThreePlanes;
  if (planes)
    surface.charges[2].clear();
  for (int i = 0; i < asInt(_solutes.size()); ++i)
  {
    Species share = _system.species[i];
    if (share.scaling.size() > 1)
      throw Obstacle("it has isotopes of water in a Donnan layer");
    share.kind = Kind::InLayer;
    share.balanced = false;
    share.valences.clear();
    share.holdings.clear();
    share.scaling = {{surface.layer_water, 1}};
    addTerm(share.scaling, surface.layer_potential, -share.charge);
    share.ln_factor = std::log(std::max(_solutes[i]->erm_ddl, 1e-30));
    share.borrowed = {{i, 1}};
    hold(share, layer.totals);
    addTerm(share.holdings, asInt(layer.charge), share.charge);
    surface.layer.push_back(add(share));
    addTerm(neutrality.species, surface.layer.back(), share.charge);
    if (!planes || share.charge == 0)
      continue;
    // Beside three planes PHREEQC has the layer, at the opposite potential, equal the diffuse
    // charge
    share.kind = Kind::Scale;
    share.content.clear();
    share.holdings.clear();
    share.scaling.back().coefficient = share.charge;
    addTerm(surface.charges[2], add(share), share.charge);
  }
  _system.relations.push_back(neutrality);

  Species & water = _system.species[addScale({{surface.layer_water, 1}})];
  water.content = _species.contentOf(*layer.water);
  water.ln_factor = -std::log(_system.molar_mass);
  water.holdings = {{asInt(*layer.water), 1}};
  addSource(*layer.water);
  for (const auto & total : layer.totals)
    addSource(total.second);
}

void
Reader::addMixture(System::Mixture mixture,
                   const std::vector<std::string> & names,
                   const std::size_t * variables)
{
  System::Relation whole{mixture.unknown, {}};
  for (const std::string & name : names)
  {
    const std::size_t variable = *variables++;
    Species member = formationOf(name);
    member.kind = Kind::Member;
    member.content = _species.contentOf(variable);
    member.scaling = {{mixture.unknown, 1}};
    member.ln_factor = -std::log(mixture.pressure.value_or(1));
    member.holdings = {{asInt(variable), 1}};
    member.balanced = true;
    if (mixture.branch != 2)
      addSource(variable);
    mixture.members.push_back(add(member));
    whole.species.push_back({mixture.members.back(), 1});
  }
  if (mixture.volume < 0)
  {
    whole.species.push_back({addScale({{mixture.unknown, 1}}), -1});
    _system.relations.push_back(whole);
  }
  _system.mixtures.push_back(std::move(mixture));
}

void
Reader::readSolidSolutions()
{
  const std::size_t * variables = _binding.solid_solutions.data();
  for (auto & [name, solid] : _cell.solid_solutions->Get_SSs())
  {
    std::vector<std::string> names;
    for (const auto & member : solid.Get_ss_comps())
      names.push_back(member.Get_name());
    System::Mixture mixture;
    mixture.name = name;
    const bool ideal = solid.Get_a0() == 0 && solid.Get_a1() == 0;
    if (!ideal && names.size() != 2)
      throw Obstacle("the solid solution " + name + " is neither ideal nor binary");
    mixture.guggenheim = {solid.Get_ag0(), solid.Get_ag1()};
    for (mixture.branch = ideal ? 0 : 1; mixture.branch <= (ideal ? 0 : 2); ++mixture.branch)
    {
      mixture.unknown = _system.solved++;
      addMixture(mixture, names, variables);
    }
    variables += names.size();
  }
}

/// The last to take an unknown that is solved for
void
Reader::readGas()
{
  std::vector<std::string> names;
  std::vector<const phase *> gases;
  for (const auto & gas : _cell.gas->Get_gas_comps())
  {
    names.push_back(gas.Get_phase_name());
    gases.push_back(&phaseNamed(names.back()));
  }
  System::Mixture mixture;
  if (std::any_of(gases.begin(),
                  gases.end(),
                  [](const phase * gas) { return gas->t_c > 0 && gas->p_c > 0; }))
    mixture.gas = readPengRobinson(_phreeqc, gases);
  _system.boils = false;
  mixture.unknown = _system.solved;
  if (_binding.gas_volume)
  {
    mixture.volume = asInt(*_binding.gas_volume);
    _system.gas_pressure = _system.solved++;
    mixture.unknown = _system.solved;
    _system.auxiliaries = 1;
  }
  else
  {
    ++_system.solved;
    mixture.pressure = _cell.gas->Get_total_p();
    if (constexpr double same = 0.01; std::abs(*mixture.pressure - _system.pressure) > same)
      _system.pressure = *mixture.pressure;
  }
  addMixture(mixture, names, _binding.gases.data());
}

Terms
Reader::carrierContent(std::size_t variable, int System::Site::*carrier, int index)
{
  Terms content = _species.contentOf(variable);
  for (const auto & site : _system.sites)
    if (site.*carrier == index)
    {
      addTerm(content, site.conserved, -site.per_mole);
      _system.sources.push_back({asInt(variable), {{site.conserved, site.per_mole}}});
    }
  return content;
}

void
Reader::readPhases()
{
  using Direction = System::Phase::Direction;
  for (const auto & [name, given] : _cell.phases->Get_pp_assemblage_comps())
  {
    const int p = asInt(_system.phases.size());
    Species mineral = formationOf(name);
    mineral.kind = Kind::Phase;
    mineral.content = carrierContent(_binding.phases[p], &System::Site::phase, p);
    System::Phase entry;
    entry.species = add(mineral);
    entry.variable = asInt(_binding.phases[p]);
    entry.target = constants::ln10 * given.Get_si_org();
    if (const phase & gas = phaseNamed(name); gas.t_c > 0 && gas.p_c > 0)
      entry.gas = readPengRobinson(_phreeqc, {&gas});
    if (given.Get_dissolve_only() || given.Get_precipitate_only())
      entry.direction =
          given.Get_dissolve_only() ? Direction::DissolveOnly : Direction::PrecipitateOnly;
    entry.forced = given.Get_force_equality();
    entry.substitute = !given.Get_add_formula().empty();
    _system.phases.push_back(entry);
  }
}

void
Reader::readKinetics()
{
  _system.unit_time = _cell.kinetics->Get_use_cvode();
  for (auto & given : _cell.kinetics->Get_kinetics_comps())
  {
    const int k = asInt(_system.reactants.size());
    const std::string & name = given.Get_rate_name();
    Species formula;
    formula.kind = Kind::Probe;
    formula.content = carrierContent(_binding.kinetics[k], &System::Site::reactant, k);
    _system.reactants.push_back({name, add(formula), asInt(_binding.kinetics[k])});
    int place = 0;
    const rate & program = *_phreeqc.rate_search(name.c_str(), &place);
    _system.rates.push_back({std::string("RATES ") + program.name,
                             program.commands,
                             name,
                             given.Get_d_params(),
                             given.Get_m0()});
  }
}

System
Reader::read()
{
  _system.conserved =
      System::first_element + asInt(_layout.components - StateLayout::first_element);
  _system.solved = System::ionic_strength + 1;
  _system.pressure = _cell.solution.Get_patm();
  _system.pe = _cell.solution.Get_pe();
  _system.context = readBasicContext(_phreeqc);
  _system.database = databaseLookup(_phreeqc);
  readWater();
  _system.boils = !_system.b_dot;
  readSites();
  readSurfaces();
  if (_cell.solid_solutions)
    readSolidSolutions();
  if (_cell.gas)
    readGas();
  _system.auxiliaries += _system.solved;
  for (auto & site : _system.sites)
    if (!site.tied())
      site.unknown = _system.auxiliaries++;

  for (const species * given : _phreeqc.s)
    if (!_system.sites.empty())
      readSorbed(*given);
  for (const auto & site : _system.sites)
    if (site.tied())
    {
      System::Relation filled{site.unknown, {{addScale({{site.unknown, 1}}), -1}}};
      for (int i = 0; i < asInt(_system.species.size()); ++i)
        addTerm(filled.species, i, _species.atoms(_system.species[i].content, site.name));
      _system.relations.push_back(filled);
    }
  for (std::size_t i = 0; i < _binding.layers.size(); ++i)
    if (_binding.layers[i].water)
      readLayer(_system.surfaces[i], _binding.layers[i]);

  // Species without an amount come last, the phases first among them
  if (_cell.phases)
    readPhases();
  if (_cell.kinetics)
    readKinetics();
  _system.free_electron = add(*_species.read(*_phreeqc.s_eminus));
  for (const phase * given : _phreeqc.phases)
    if (auto probe = _species.read(*given))
      _system.catalogue[lowerCase(given->name)] = std::move(*probe);
  return std::move(_system);
}
} // namespace

ChemicalSystem
readSystem(Phreeqc & phreeqc,
           const StateLayout & layout,
           Cell & cell,
           const ReactantBinding & binding)
{
  return Reader(phreeqc, layout, cell, binding).read();
}

std::size_t
mostGuessed(const StateLayout & layout, const ReactantBinding & binding)
{
  constexpr std::size_t for_site = 2, for_surface = 5;
  return layout.components + System::ionic_strength + Guess::Notes +
         for_site * (binding.exchange.size() + binding.surface.size()) +
         for_surface * binding.layers.size() + binding.solid_solutions.size() +
         !binding.gases.empty();
}
} // namespace poet
