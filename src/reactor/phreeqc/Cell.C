#include "reactor/phreeqc/Cell.h"

#include "model/Error.h"
#include "model/Text.h"

#include <Reaction.h>
#include <Temperature.h>
#include <cxxMix.h>

#include <sstream>

namespace poet
{
namespace
{
template <typename Reactant>
void
requireDefined(const std::map<int, Reactant> & defined,
               int number,
               const std::string & keyword,
               const std::string & parameter)
{
  if (number >= 0 && defined.count(number))
    return;
  constexpr std::size_t most = 20;
  std::vector<std::string> numbers;
  for (auto known = defined.lower_bound(0); known != defined.end() && numbers.size() <= most;
       ++known)
    numbers.push_back(numbers.size() < most ? std::to_string(known->first) : "...");
  throw Error(parameter,
              keyword + " " + std::to_string(number) + " is not defined in the PHREEQC file, " +
                  (numbers.empty() ? "which has no " + keyword
                                   : "which has " + keyword + " " + join(numbers, ", ")) +
                  ".");
}

/// PhreeqcRM, too, fills a cell by mixing, which marks a reactant as ready to react
template <typename Reactant>
Reactant
scaled(std::map<int, Reactant> & defined, int number, double factor, PHRQ_io * io)
{
  cxxMix mixture;
  mixture.Add(number, factor);
  return Reactant(defined, mixture, Cell::slot, io);
}
} // namespace

cxxSolution
solutionOf(Phreeqc & phreeqc, int number, bool litre, const std::string & parameter)
{
  auto & defined = phreeqc.Rxn_solution_map;
  requireDefined(defined, number, "SOLUTION", parameter);
  const double factor = litre ? 1 / defined.at(number).Get_soln_vol() : 1;
  return scaled(defined, number, factor, phreeqc.Get_phrq_io());
}

Cell
defineCell(Phreeqc & phreeqc, const ReactorSettings::Zone & zone, bool litre)
{
  Cell cell;
  const auto & numbers = zone.reactants;
  cell.solution = solutionOf(phreeqc, numbers.solution, litre, zone.path + "/solution");
  const auto define = [&](auto & reactant, auto & defined, auto number, const std::string & keyword)
  {
    if (!number)
      return;
    requireDefined(defined, *number, keyword, zone.path + "/" + lowerCase(keyword));
    reactant = scaled(defined, *number, zone.factor, phreeqc.Get_phrq_io());
  };
  define(
      cell.phases, phreeqc.Rxn_pp_assemblage_map, numbers.equilibrium_phases, "EQUILIBRIUM_PHASES");
  define(cell.exchange, phreeqc.Rxn_exchange_map, numbers.exchange, "EXCHANGE");
  define(cell.surface, phreeqc.Rxn_surface_map, numbers.surface, "SURFACE");
  define(cell.gas, phreeqc.Rxn_gas_phase_map, numbers.gas_phase, "GAS_PHASE");
  define(cell.solid_solutions,
         phreeqc.Rxn_ss_assemblage_map,
         numbers.solid_solutions,
         "SOLID_SOLUTIONS");
  define(cell.kinetics, phreeqc.Rxn_kinetics_map, numbers.kinetics, "KINETICS");

  const auto requireCarrier = [&](const auto & sites, const std::string & parameter)
  {
    for (const auto & site : sites)
    {
      const auto &phase = site.Get_phase_name(), &rate = site.Get_rate_name();
      if ((!phase.empty() && !(cell.phases && cell.phases->Find(phase))) ||
          (!rate.empty() && !(cell.kinetics && cell.kinetics->Find(rate))))
        throw Error(zone.path + "/" + parameter,
                    site.Get_formula() + " is tied to " + phase + rate + ", which the zone's " +
                        (rate.empty() ? "equilibrium_phases" : "kinetics") + " must then hold.");
    }
  };
  if (cell.exchange)
    requireCarrier(cell.exchange->Get_exchange_comps(), "exchange");
  if (cell.surface)
    requireCarrier(cell.surface->Get_surface_comps(), "surface");
  return cell;
}

void
fillDiffuseLayers(Cell & cell, Cell & reacted, double kg_per_mole)
{
  if (!cell.surface || !reacted.surface || cell.surface->Get_dl_type() == cxxSurface::NO_DL)
    return;
  for (auto & layer : cell.surface->Get_surface_charges())
    if (auto & totals = layer.Get_diffuse_layer_totals(); totals.empty())
    {
      const double water = reacted.surface->Find_charge(layer.Get_name())->Get_mass_water();
      layer.Set_mass_water(water);
      totals["H"] = 2 * water / kg_per_mole;
      totals["O"] = water / kg_per_mole;
    }
}

void
clearReactants(Phreeqc & phreeqc)
{
  Cell none;
  forEachKind(none, phreeqc, [](auto &, auto & defined) { defined.clear(); });
  phreeqc.Rxn_solution_map.clear();
  phreeqc.Rxn_mix_map.clear();
  phreeqc.Rxn_reaction_map.clear();
  phreeqc.Rxn_temperature_map.clear();
  phreeqc.Rxn_pressure_map.clear();
}

void
putCell(Cell && cell, Phreeqc & phreeqc, int slot)
{
  cell.solution.Set_n_user_both(slot);
  phreeqc.Rxn_solution_map[slot] = cell.solution;
  forEachKind(cell,
              phreeqc,
              [slot](auto & reactant, auto & held)
              {
                if (reactant)
                  (held[slot] = std::move(*reactant)).Set_n_user_both(slot);
                else
                  held.erase(slot);
              });
}

Cell
takeCell(Phreeqc & phreeqc)
{
  Cell cell;
  cell.solution = phreeqc.Rxn_solution_map.at(Cell::slot);
  forEachKind(cell,
              phreeqc,
              [](auto & reactant, auto & held)
              {
                if (const auto found = held.find(Cell::slot); found != held.end())
                  reactant = std::move(found->second);
              });
  return cell;
}

std::string
dumpCell(const Cell & cell)
{
  std::ostringstream text;
  int number = 1;
  cell.solution.dump_raw(text, 0, &number);
  const auto dump = [&](const auto & reactant)
  {
    if (reactant)
      reactant->dump_raw(text, 0, &number);
  };
  dump(cell.phases);
  dump(cell.kinetics);
  dump(cell.exchange);
  dump(cell.surface);
  dump(cell.gas);
  dump(cell.solid_solutions);
  return text.str();
}
} // namespace poet
