#include "reactor/phreeqc/LayoutBuilder.h"

#include "model/Text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet
{
namespace
{
using Layout = StateLayout;
const char * const per_litre = "mol/L";

template <typename Named>
auto
findName(const std::vector<Named> & list, const std::string & name)
{
  return std::find_if(
      list.begin(), list.end(), [&](const Named & item) { return item.name == name; });
}

const phase *
findPhase(Phreeqc & phreeqc, const std::string & name)
{
  int place = 0;
  return phreeqc.phase_bsearch(name.c_str(), &place, FALSE);
}
} // namespace

LayoutBuilder::LayoutBuilder(Phreeqc & phreeqc, StateLayout & layout)
  : _phreeqc(phreeqc), _layout(layout)
{
  std::list<std::string> names;
  phreeqc.list_components(names);
  names.sort();
  names.insert(names.begin(), {"H2O", "H", "O", "Charge"});
  layout.components = names.size();
  for (const auto & name : names)
  {
    const std::size_t i = layout.variables.size();
    Content unit(layout.components);
    unit[i] = 1;
    const bool is_element = i >= Layout::first_element;
    layout.variables.push_back({name, Kind::Component, !is_element && i != Layout::water, unit});
    layout.masters.emplace_back();
    if (!is_element)
      continue;
    const auto & master = *phreeqc.master_bsearch_primary(name.c_str())->s;
    cxxNameDouble atoms(master.next_elt);
    layout.masters.back() = {atoms[name], atoms["H"], atoms["O"], master.z};
    addField({name, per_litre, {i}, -1});
  }
  layout.variables[Layout::water].content = contentOf("H2O");
  addField({"pH", "1", {}, static_cast<int>(addReported("pH", Layout::Reported::Kind::PH))});
  addField({"pe", "1", {}, static_cast<int>(addReported("pe", Layout::Reported::Kind::Pe))});
}

int
LayoutBuilder::component(const std::string & name) const
{
  const auto place = findName(_layout.variables, name) - _layout.variables.begin();
  return place < static_cast<long>(_layout.components) ? static_cast<int>(place) : -1;
}

LayoutBuilder::Content
LayoutBuilder::content(const cxxNameDouble & elements) const
{
  Content result(_layout.components);
  for (const auto & [name, moles] : elements)
    if (const int i = component(name); i >= 0) // sites are no components
      result[i] += moles;
  return result;
}

LayoutBuilder::Content
LayoutBuilder::unitOf(const std::string & component) const
{
  cxxNameDouble one;
  one[component] = 1;
  return content(one);
}

LayoutBuilder::Content
LayoutBuilder::contentOf(const std::string & phase_or_formula) const
{
  if (const auto * found = findPhase(_phreeqc, phase_or_formula))
    return content(cxxNameDouble(found->next_elt));
  _phreeqc.count_elts = 0;
  _phreeqc.paren_count = 0;
  const char * text = phase_or_formula.c_str();
  _phreeqc.get_elts_in_species(&text, 1);
  return content(_phreeqc.elt_list_NameDouble());
}

/// A mineral's formula includes the sites that are tied to it, whose content is counted as sorbed
LayoutBuilder::Content
LayoutBuilder::withoutSites(Content content, Cell & cell, const std::string & name, Kind kind) const
{
  const auto subtract = [&](const auto & sites)
  {
    for (const auto & site : sites)
    {
      const auto & carrier = kind == Kind::Kinetic ? site.Get_rate_name() : site.Get_phase_name();
      if (lowerCase(carrier) != lowerCase(name))
        continue;
      Content held = contentOf(site.Get_formula());
      held[Layout::charge] = kind == Kind::Kinetic ? 0 : site.Get_formula_z();
      for (std::size_t i = 0; i < content.size(); ++i)
        content[i] -= site.Get_phase_proportion() * held[i];
    }
  };
  if (cell.exchange)
    subtract(cell.exchange->Get_exchange_comps());
  if (cell.surface)
    subtract(cell.surface->Get_surface_comps());
  return content;
}

std::size_t
LayoutBuilder::addVariable(const std::string & name, Kind kind, Content content, bool is_signed)
{
  // Zones may give one name to reactants of unlike formulas
  auto & variables = _layout.variables;
  for (int copy = 1;; ++copy)
  {
    const std::string unique = copy == 1 ? name : name + ":" + std::to_string(copy);
    const auto found = findName(variables, unique);
    if (found == variables.end())
    {
      variables.push_back({unique, kind, is_signed, std::move(content)});
      return variables.size() - 1;
    }
    if (found->content == content && found->is_signed == is_signed)
      return found - variables.begin();
  }
}

std::size_t
LayoutBuilder::addProperty(const std::string & name)
{
  return addVariable(name, Kind::Property, Content(_layout.components), false);
}

std::size_t
LayoutBuilder::addReported(const std::string & name, Layout::Reported::Kind kind)
{
  const std::size_t place = findName(_layout.reported, name) - _layout.reported.begin();
  if (place == _layout.reported.size())
    _layout.reported.push_back({name, kind});
  return place;
}

void
LayoutBuilder::addField(Layout::Field field)
{
  const std::string name = field.name;
  for (int copy = 2; findName(_layout.fields, field.name) != _layout.fields.end() ||
                     field.name == "porosity" || field.name == "pressure";
       ++copy)
    field.name = name + "_" + std::to_string(copy);
  _layout.fields.push_back(std::move(field));
}

std::size_t
LayoutBuilder::addSolid(const std::string & prefix, std::string name, Kind kind, Content content)
{
  const auto * mineral = findPhase(_phreeqc, name);
  if (mineral)
    name = mineral->name;
  const std::size_t variable = addVariable(prefix + ":" + name, kind, std::move(content), false);
  if (_solid_fields.emplace(name, _layout.fields.size()).second)
    addField({name, per_litre, {}, -1});
  auto & parts = _layout.fields[_solid_fields[name]].variables;
  if (std::find(parts.begin(), parts.end(), variable) == parts.end())
    parts.push_back(variable);
  return variable;
}

ReactantBinding::Site
LayoutBuilder::addSite(const std::string & prefix, const std::string & name, bool with_charge)
{
  std::set<std::string> elements;
  for (const auto * sorbed : _phreeqc.s)
  {
    // An exchanger's master species, such as X-, never holds anything
    if (sorbed->type != SURF && (sorbed->type != EX || sorbed->primary))
      continue;
    cxxNameDouble atoms(sorbed->next_elt);
    if (atoms.erase(name) == 0 ||
        !std::all_of(atoms.begin(),
                     atoms.end(),
                     [&](const auto & atom) { return component(atom.first) >= 0; }))
      continue;
    for (const auto & atom : atoms)
      elements.insert(atom.first);
    with_charge |= sorbed->type == EX && sorbed->z != 0;
    const std::size_t known = _layout.reported.size();
    const auto place = addReported(sorbed->name, Layout::Reported::Kind::Amount);
    if (place == known)
      addField({sorbed->name, per_litre, {}, static_cast<int>(place)});
    _report.sorbed.emplace_back(sorbed, place);
  }

  const std::string stem = prefix + ":" + name;
  ReactantBinding::Site site{name, addProperty(stem), {}, {}};
  for (const auto & element : elements)
    site.totals.emplace_back(
        element, addVariable(stem + ":" + element, Kind::Sorbed, unitOf(element), false));
  if (with_charge)
    site.charge = addVariable(stem + ":Charge", Kind::Sorbed, unitOf("Charge"), true);
  return site;
}

ReactantBinding::Layer
LayoutBuilder::addLayer(const cxxSurface & surface, const std::string & name)
{
  ReactantBinding::Layer layer;
  layer.name = name;
  layer.grams = addProperty("surface:" + name + ":grams");
  layer.charge = addVariable("surface:" + name + ":Charge", Kind::Sorbed, unitOf("Charge"), true);
  if (surface.Get_dl_type() == cxxSurface::NO_DL)
    return layer;
  const std::string stem = "diffuse_layer:" + name + ":";
  layer.water = addVariable(stem + "H2O", Kind::Sorbed, contentOf("H2O"), false);
  for (std::size_t i = Layout::hydrogen; i < _layout.components; ++i)
  {
    // An integrated layer may lack more co-ions than its water would hold
    const bool is_signed =
        i < Layout::first_element || surface.Get_dl_type() == cxxSurface::BORKOVEK_DL;
    if (const std::string element = _layout.variables[i].name; i != Layout::charge)
      layer.totals.emplace_back(
          element, addVariable(stem + element, Kind::Sorbed, unitOf(element), is_signed));
  }
  return layer;
}

void
LayoutBuilder::addPhases(Cell & cell, ReactantBinding & binding)
{
  constexpr Kind kind = Kind::EquilibriumPhase;
  for (const auto & [name, reactant] : cell.phases->Get_pp_assemblage_comps())
  {
    const auto & other = reactant.Get_add_formula();
    auto held = withoutSites(contentOf(other.empty() ? name : other), cell, name, kind);
    binding.phases.push_back(addSolid("equilibrium_phases", name, kind, std::move(held)));
  }
}

void
LayoutBuilder::addKinetics(Cell & cell, ReactantBinding & binding)
{
  for (const auto & reactant : cell.kinetics->Get_kinetics_comps())
  {
    Content held(_layout.components);
    for (const auto & [formula, moles] : reactant.Get_namecoef())
    {
      const Content part = contentOf(formula);
      for (std::size_t i = 0; i < held.size(); ++i)
        held[i] += moles * part[i];
    }
    const auto & name = reactant.Get_rate_name();
    held = withoutSites(held, cell, name, Kind::Kinetic);
    binding.kinetics.push_back(addSolid("kinetics", name, Kind::Kinetic, std::move(held)));
  }
}

void
LayoutBuilder::addMixtures(Cell & cell, ReactantBinding & binding)
{
  if (cell.solid_solutions)
    for (const auto & [name, solid] : cell.solid_solutions->Get_SSs())
      for (const auto & member : solid.Get_ss_comps())
        binding.solid_solutions.push_back(addSolid("solid_solutions:" + name,
                                                   member.Get_name(),
                                                   Kind::SolidSolution,
                                                   contentOf(member.Get_name())));
  if (!cell.gas)
    return;
  for (const auto & gas : cell.gas->Get_gas_comps())
    binding.gases.push_back(
        addSolid("gas_phase", gas.Get_phase_name(), Kind::Gas, contentOf(gas.Get_phase_name())));
  if (cell.gas->Get_type() == cxxGasPhase::GP_VOLUME)
    binding.gas_volume = addProperty("gas_phase:volume");
}

void
LayoutBuilder::addSorbents(Cell & cell, ReactantBinding & binding)
{
  if (cell.exchange)
  {
    const auto & sites = cell.exchange->Get_exchange_comps();
    const bool charged =
        std::any_of(sites.begin(),
                    sites.end(),
                    [](const auto & site) { return site.Get_charge_balance() != 0; });
    for (const auto & site : sites)
      if (const auto name = siteOf(_phreeqc, site);
          findName(binding.exchange, name) == binding.exchange.end())
        binding.exchange.push_back(addSite("exchange", name, charged));
  }
  if (!cell.surface)
    return;
  const bool electrostatic = cell.surface->Get_type() != cxxSurface::NO_EDL;
  for (const auto & site : cell.surface->Get_surface_comps())
    binding.surface.push_back(addSite("surface", site.Get_master_element(), !electrostatic));
  if (electrostatic)
    for (const auto & charge : cell.surface->Get_surface_charges())
      binding.layers.push_back(addLayer(*cell.surface, charge.Get_name()));
}

std::pair<ReactantBinding, ReportBinding>
LayoutBuilder::addZone(Cell & cell)
{
  ReactantBinding binding;
  binding.water_mass = _phreeqc.gfw_water;
  _report = {};
  if (cell.phases)
    addPhases(cell, binding);
  if (cell.kinetics)
    addKinetics(cell, binding);
  addMixtures(cell, binding);
  addSorbents(cell, binding);
  return {binding, _report};
}

std::size_t
LayoutBuilder::addColumn(const std::string & name, const std::string & units)
{
  const std::size_t place = _layout.reported.size();
  addField({name, units, {}, static_cast<int>(place)});
  _layout.reported.push_back({_layout.fields.back().name, Layout::Reported::Kind::User});
  return place;
}

void
LayoutBuilder::addGuesses(std::size_t count)
{
  for (; _layout.guesses < count; ++_layout.guesses)
    _layout.reported.push_back(
        {"guess:" + std::to_string(_layout.guesses), Layout::Reported::Kind::Guess});
}
} // namespace poet
