#include "reactor/phreeqc/Binding.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
using Layout = StateLayout;

double
totalOf(const cxxNameDouble & totals, const std::string & element)
{
  const auto found = totals.find(element);
  return found == totals.end() ? 0 : found->second;
}

/// Atoms of an element in a molecule of water
double
inWater(const std::string & element)
{
  return element == "H" ? 2 : element == "O" ? 1 : 0;
}

/// Before their first reaction several components may share a site, as NaX and CaX2 do
template <typename Component>
void
readSite(const ReactantBinding::Site & site, std::vector<Component> & components, double * state)
{
  const auto sum = [&](auto value)
  {
    double total = 0;
    for (auto & component : components)
      if (component.Get_totals().count(site.name))
        total += value(component);
    return total;
  };
  // PHREEQC returns the number of sites with its residual, even where it cannot have changed
  const double amount = sum([&](Component & c) { return totalOf(c.Get_totals(), site.name); });
  const bool tied =
      sum([](Component & c) { return c.Get_phase_name().size() + c.Get_rate_name().size(); }) > 0;
  if (tied || std::abs(amount - state[site.amount]) > 1e-7 * amount)
    state[site.amount] = amount;
  for (const auto & total : site.totals)
    state[total.second] = sum([&](Component & c) { return totalOf(c.Get_totals(), total.first); });
  if (site.charge)
    state[*site.charge] = sum([](Component & c) { return c.Get_charge_balance(); });
}

template <typename Component>
void
writeSite(const double * state,
          const ReactantBinding::Site & site,
          std::vector<Component> & components)
{
  for (auto & component : components)
    if (auto & totals = component.Get_totals(); totals.count(site.name))
    {
      totals.clear();
      totals[site.name] = state[site.amount];
      for (const auto & [element, variable] : site.totals)
        if (state[variable] > 0)
          totals[element] = state[variable];
      if (site.charge)
        component.Set_charge_balance(state[*site.charge]);
    }
}
} // namespace

SolutionBinding::SolutionBinding(Phreeqc & phreeqc, const StateLayout & layout)
  : _water_mass(phreeqc.gfw_water)
{
  for (std::size_t i = Layout::first_element; i < layout.components; ++i)
    _elements.push_back(layout.variables[i].name);
}

int
SolutionBinding::find(const std::string & name) const
{
  const std::string_view element = std::string_view(name).substr(0, name.find('('));
  const auto found = std::find(_elements.begin(), _elements.end(), element);
  return found == _elements.end() ? -1 : static_cast<int>(found - _elements.begin());
}

void
SolutionBinding::read(const cxxSolution & solution, double * state) const
{
  const double water = solution.Get_mass_water() / _water_mass;
  state[Layout::water] = water;
  state[Layout::hydrogen] = solution.Get_total_h() - 2 * water;
  state[Layout::oxygen] = solution.Get_total_o() - water;
  state[Layout::charge] = solution.Get_cb();
  double * const totals = state + Layout::first_element;
  std::fill_n(totals, _elements.size(), 0.0);
  for (const auto & [name, moles] : solution.Get_totals())
    if (const int i = find(name); i >= 0)
      totals[i] += moles;
}

void
SolutionBinding::write(const double * state, cxxSolution & solution) const
{
  constexpr double least = Cell::least_amount;
  std::vector<double> before(Layout::first_element + _elements.size());
  read(solution, before.data());

  auto & activities = solution.Get_master_activity();
  for (auto & [name, logarithm] : activities)
    if (const int i = find(name); i >= 0)
    {
      const double was = before[Layout::first_element + i], is = state[Layout::first_element + i];
      if (was > least && is > least)
        logarithm += std::log10(is / was);
    }

  solution.Set_mass_water(state[Layout::water] * _water_mass);
  solution.Set_total_h(state[Layout::hydrogen] + 2 * state[Layout::water]);
  solution.Set_total_o(state[Layout::oxygen] + state[Layout::water]);
  solution.Set_cb(state[Layout::charge]);
  solution.Get_totals().clear();
  for (std::size_t i = 0; i < _elements.size(); ++i)
    if (const double moles = state[Layout::first_element + i]; moles > least)
    {
      solution.Get_totals()[_elements[i]] = moles;
      if (before[Layout::first_element + i] <= least)
        activities[_elements[i]] = std::log10(moles);
    }
}

void
SolutionBinding::suggest(const Phreeqc & phreeqc,
                         const std::map<std::string, double> & activities,
                         cxxSolution & solution)
{
  for (const master * one : phreeqc.master)
    if (const auto found = activities.find(one->s->name); found != activities.end())
    {
      if (one->s == phreeqc.s_hplus)
        solution.Set_ph(-found->second);
      else if (one->s == phreeqc.s_eminus)
        solution.Set_pe(-found->second);
      else if (one->type == AQ)
        solution.Get_master_activity()[one->elt->name] = found->second;
    }
}

void
ReactantBinding::read(Cell & cell, double * state) const
{
  auto next = phases.begin();
  if (cell.phases)
    for (auto & entry : cell.phases->Get_pp_assemblage_comps())
      state[*next++] = std::max(entry.second.Get_moles(), 0.0);
  next = kinetics.begin();
  if (cell.kinetics)
    for (auto & reactant : cell.kinetics->Get_kinetics_comps())
      state[*next++] = std::max(reactant.Get_m(), 0.0);
  next = solid_solutions.begin();
  if (cell.solid_solutions)
    for (auto & entry : cell.solid_solutions->Get_SSs())
      for (auto & member : entry.second.Get_ss_comps())
        state[*next++] = std::max(member.Get_moles(), 0.0);
  next = gases.begin();
  if (cell.gas)
    for (auto & gas : cell.gas->Get_gas_comps())
      state[*next++] = std::max(gas.Get_moles(), 0.0);
  if (cell.gas && gas_volume)
    state[*gas_volume] = cell.gas->Get_volume();

  if (cell.exchange)
    for (const auto & site : exchange)
      readSite(site, cell.exchange->Get_exchange_comps(), state);
  if (!cell.surface)
    return;
  for (const auto & site : surface)
    readSite(site, cell.surface->Get_surface_comps(), state);
  for (const auto & layer : layers)
  {
    const auto & charge = *cell.surface->Find_charge(layer.name);
    state[layer.grams] = charge.Get_grams();
    state[layer.charge] = charge.Get_charge_balance();
    if (!layer.water)
      continue;
    const auto & totals = charge.Get_diffuse_layer_totals();
    const double water = totals.empty() ? 0 : charge.Get_mass_water() / water_mass;
    state[*layer.water] = water;
    for (const auto & [element, variable] : layer.totals)
      state[variable] = totalOf(totals, element) - inWater(element) * water;
  }
}

void
ReactantBinding::write(const double * state, Cell & cell) const
{
  const auto amount = [state](std::size_t variable) { return std::max(state[variable], 0.0); };
  auto next = phases.begin();
  if (cell.phases)
    for (auto & entry : cell.phases->Get_pp_assemblage_comps())
      entry.second.Set_moles(amount(*next++));
  next = kinetics.begin();
  if (cell.kinetics)
    for (auto & reactant : cell.kinetics->Get_kinetics_comps())
      reactant.Set_m(amount(*next++));
  next = solid_solutions.begin();
  if (cell.solid_solutions)
    for (auto & entry : cell.solid_solutions->Get_SSs())
      for (auto & member : entry.second.Get_ss_comps())
        member.Set_moles(amount(*next++));
  next = gases.begin();
  if (cell.gas)
    for (auto & gas : cell.gas->Get_gas_comps())
      gas.Set_moles(amount(*next++));
  if (cell.gas && gas_volume)
    cell.gas->Set_volume(state[*gas_volume]);

  if (cell.exchange)
    for (const auto & site : exchange)
      writeSite(state, site, cell.exchange->Get_exchange_comps());
  if (!cell.surface)
    return;
  for (const auto & site : surface)
    writeSite(state, site, cell.surface->Get_surface_comps());
  for (const auto & layer : layers)
  {
    auto & charge = *cell.surface->Find_charge(layer.name);
    charge.Set_grams(state[layer.grams]);
    charge.Set_charge_balance(state[layer.charge]);
    if (!layer.water)
      continue;
    const double water = state[*layer.water];
    charge.Set_mass_water(water * water_mass);
    auto & totals = charge.Get_diffuse_layer_totals();
    totals.clear();
    for (const auto & [element, variable] : layer.totals)
      if (const double moles = state[variable] + inWater(element) * water; moles != 0)
        totals[element] = moles;
  }
}

std::string
siteOf(Phreeqc & phreeqc, const cxxExchComp & component)
{
  for (const auto & total : component.Get_totals())
    if (const auto * found = phreeqc.master_bsearch(total.first.c_str());
        found && found->type == EX)
      return total.first;
  return "";
}
} // namespace poet
