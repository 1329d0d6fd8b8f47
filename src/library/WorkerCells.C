#include "library/WorkerCells.h"

#include "model/Text.h"
#include "reactor/cache/Image.h"
#include "reactor/phreeqc/Binding.h"
#include "reactor/phreeqc/Fingerprint.h"

#include <Dictionary.h>
#include <IPhreeqcPhast.h>
#include <Reaction.h>
#include <Temperature.h>
#include <cxxMix.h>

#include <memory>

namespace poet
{
namespace
{
template <typename Visit>
void
forEachReactant(Cell & cell, Visit visit)
{
  visit(cell.phases);
  visit(cell.exchange);
  visit(cell.surface);
  visit(cell.gas);
  visit(cell.solid_solutions);
  visit(cell.kinetics);
}

/// Takes an entry out of a map, and returns what puts it back at its old address
template <typename Map>
std::function<void()>
setAside(Map & map, int number)
{
  auto node = std::make_shared<typename Map::node_type>(map.extract(number));
  return [&map, number, node]
  {
    map.erase(number);
    map.insert(std::move(*node));
  };
}
} // namespace

Cell
cellOf(Phreeqc & phreeqc, int number)
{
  Cell cell;
  cell.solution = phreeqc.Rxn_solution_map.at(number);
  forEachKind(cell,
              phreeqc,
              [number](auto & reactant, auto & all)
              {
                if (const auto found = all.find(number); found != all.end())
                  reactant = found->second;
              });
  return cell;
}

bool
hasExtras(const Phreeqc & phreeqc, int number)
{
  return phreeqc.Rxn_mix_map.lower_bound(0) != phreeqc.Rxn_mix_map.end() ||
         phreeqc.Rxn_reaction_map.count(number) || phreeqc.Rxn_temperature_map.count(number) ||
         phreeqc.Rxn_pressure_map.count(number);
}

std::set<std::string>
elementsOf(Phreeqc & phreeqc, Cell & cell)
{
  std::set<std::string> elements;
  const auto add = [&](const cxxNameDouble & totals)
  {
    for (const auto & [name, moles] : totals)
      if (std::string element = name.substr(0, name.find('('));
          moles != 0 && element != "H" && element != "O")
        if (const master * found = phreeqc.master_bsearch(element.c_str());
            !found || found->type == AQ)
          elements.insert(std::move(element));
  };
  add(cell.solution.Get_totals());
  if (cell.exchange)
    for (auto & site : cell.exchange->Get_exchange_comps())
      add(site.Get_totals());
  if (!cell.surface)
    return elements;
  for (auto & site : cell.surface->Get_surface_comps())
    add(site.Get_totals());
  for (auto & layer : cell.surface->Get_surface_charges())
    add(layer.Get_diffuse_layer_totals());
  return elements;
}

CellConstants
cellConstants(Cell & cell)
{
  CellConstants constants{cell.solution.Get_patm()};
  if (cell.kinetics)
    for (auto & reactant : cell.kinetics->Get_kinetics_comps())
    {
      const auto & parameters = reactant.Get_d_params();
      constants.push_back(reactant.Get_m0());
      constants.insert(constants.end(), parameters.begin(), parameters.end());
    }
  return constants;
}

void
setConstants(const CellConstants & constants, Cell & cell)
{
  auto next = constants.begin();
  cell.solution.Set_patm(*next++);
  if (cell.kinetics)
    for (auto & reactant : cell.kinetics->Get_kinetics_comps())
    {
      reactant.Set_m0(*next++);
      for (double & parameter : reactant.Get_d_params())
        parameter = *next++;
    }
}

std::string
structureOf(Phreeqc & phreeqc, const Cell & whole)
{
  Cell cell{cxxSolution(),
            whole.phases,
            whole.exchange,
            whole.surface,
            whole.gas,
            whole.solid_solutions,
            whole.kinetics};
  setConstants(CellConstants(cellConstants(cell).size()), cell);
  std::set<std::string> sites;
  if (cell.exchange)
    for (auto & site : cell.exchange->Get_exchange_comps())
    {
      constexpr double residual = 1e-8;
      const std::string name = siteOf(phreeqc, site);
      const bool charged = std::abs(site.Get_charge_balance()) > residual * site.Get_totals()[name];
      sites.insert(name + (charged ? " charged" : ""));
    }
  return constantsOf(cell) + join({sites.begin(), sites.end()});
}

std::vector<char>
pack(Cell & cell)
{
  Dictionary names;
  std::vector<int> integers;
  std::vector<double> reals;
  cell.solution.Serialize(names, integers, reals);
  forEachReactant(cell,
                  [&](auto & reactant)
                  {
                    integers.push_back(reactant.has_value());
                    if (reactant)
                      reactant->Serialize(names, integers, reals);
                  });
  const std::string words = names.GetDictionaryOss().str();
  std::vector<char> bytes;
  Image::append(bytes, std::vector<char>(words.begin(), words.end()));
  Image::append(bytes, integers);
  Image::append(bytes, reals);
  return bytes;
}

Cell
unpack(std::string_view bytes)
{
  const Image image(bytes);
  std::string words(image.bytes(0));
  Dictionary names(words);
  auto integers = image.array<int>(1);
  auto reals = image.array<double>(2);
  int integer = 0, real = 0;
  Cell cell;
  cell.solution.Deserialize(names, integers, reals, integer, real);
  forEachReactant(cell,
                  [&](auto & reactant)
                  {
                    if (integers[integer++])
                      reactant.emplace().Deserialize(names, integers, reals, integer, real);
                  });
  return cell;
}

std::optional<Cell>
runAside(IPhreeqcPhast & worker, int number, Cell cell, double time, double dt, bool punch)
{
  Phreeqc & p = *worker.Get_PhreeqcPtr();
  std::vector<std::function<void()>> undo{setAside(p.Rxn_solution_map, number),
                                          setAside(p.Rxn_mix_map, number),
                                          setAside(p.Rxn_reaction_map, number),
                                          setAside(p.Rxn_temperature_map, number),
                                          setAside(p.Rxn_pressure_map, number)};
  forEachKind(cell, p, [&](auto &, auto & all) { undo.push_back(setAside(all, number)); });
  putCell(std::move(cell), p, number);

  const bool printed = worker.GetOutputStringOn();
  const int punched = p.pr.punch;
  const auto stored = p.save_values;
  worker.SetOutputStringOn(false);
  const std::string input = std::string("PRINT; -selected_output ") + (punch ? "true" : "false") +
                            "\nRUN_CELLS; -start_time " + numberText(time) + "; -time_step " +
                            numberText(dt) + "; -cells " + std::to_string(number) + "\nEND\n";
  std::optional<Cell> result;
  if (worker.RunString(input.c_str()) == 0)
    result = cellOf(p, number);
  worker.SetOutputStringOn(printed);
  p.pr.punch = punched;
  p.save_values = stored;
  for (const auto & restore : undo)
    restore();
  return result;
}
} // namespace poet
