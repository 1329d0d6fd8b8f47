#include "library/Census.h"

#include "model/Text.h"
#include "reactor/cache/Image.h"
#include "reactor/phreeqc/Binding.h"

#include <algorithm>

namespace poet
{
namespace
{
std::string
nameOf(Phreeqc & phreeqc, Cell & cell)
{
  std::vector<std::string> names;
  const auto add = [&](const std::string & name)
  {
    if (!std::count(names.begin(), names.end(), name))
      names.push_back(name);
  };
  if (cell.phases)
    for (const auto & entry : cell.phases->Get_pp_assemblage_comps())
      add(entry.first);
  if (cell.exchange)
    for (const auto & site : cell.exchange->Get_exchange_comps())
      add(siteOf(phreeqc, site));
  if (cell.surface)
    for (const auto & site : cell.surface->Get_surface_comps())
      add(site.Get_master_element());
  if (cell.gas)
    for (const auto & gas : cell.gas->Get_gas_comps())
      add(gas.Get_phase_name());
  if (cell.solid_solutions)
    for (const auto & entry : cell.solid_solutions->Get_SSs())
      add(entry.first);
  if (cell.kinetics)
    for (const auto & reactant : cell.kinetics->Get_kinetics_comps())
      add("kinetic " + reactant.Get_rate_name());
  return names.empty() ? "water alone" : join(names);
}

void
describe(Phreeqc & phreeqc, Cell & cell, CellKind & kind)
{
  kind.name = nameOf(phreeqc, cell);
  kind.has_gas = cell.gas.has_value();
  kind.has_kinetics = cell.kinetics.has_value();
  if (!cell.gas) // which sets the pressure
    kind.matter.push_back(0);
  else if (cell.gas->Get_gas_comps().empty())
    kind.obstacle = "Its gas phase has no gas.";
  if (!cell.kinetics)
    return;

  std::vector<BasicProgram> rates;
  std::size_t place = 1;
  for (auto & reactant : cell.kinetics->Get_kinetics_comps())
  {
    int unused = 0;
    const rate * found = phreeqc.rate_search(reactant.Get_rate_name().c_str(), &unused);
    if (!found)
    {
      kind.obstacle = "There are no RATES for " + reactant.Get_rate_name() + ".";
      return;
    }
    const auto programs =
        withCalled({std::string("RATES ") + found->name, found->commands}, callableOf(phreeqc));
    rates.insert(rates.end(), programs.begin(), programs.end());
    if (examine(programs).initial_moles)
      kind.matter.push_back(place);
    for (std::size_t i = 0; i < reactant.Get_d_params().size(); ++i)
      kind.matter.push_back(++place);
    ++place;
  }
  const BasicNeeds needs = examine(rates, punchesOf(phreeqc));
  kind.reads_stored = needs.stored;
  if (!needs.refusal.empty())
    kind.obstacle = needs.refusal.substr(0, needs.refusal.find(", but")) + ".";
}

/// The arrays of a summary. A packed cell follows for each count.
enum SummaryArray : std::size_t
{
  ElementNames,
  CellCounts,
  FirstCell
};
} // namespace

std::map<std::string, std::string>
callableOf(const Phreeqc & phreeqc)
{
  std::map<std::string, std::string> callable;
  for (const auto * program : phreeqc.calculate_value)
    callable[program->name] = program->commands;
  return callable;
}

std::vector<BasicProgram>
punchesOf(Phreeqc & phreeqc)
{
  std::vector<BasicProgram> programs;
  for (auto & [number, block] : phreeqc.UserPunch_map)
    for (auto & program :
         withCalled({"USER_PUNCH " + std::to_string(number), block.Get_rate()->commands},
                    callableOf(phreeqc)))
      programs.push_back(std::move(program));
  return programs;
}

int
CellKind::zoneWith(const CellConstants & constants) const
{
  for (const auto & zone : zones)
    if (std::all_of(matter.begin(),
                    matter.end(),
                    [&](std::size_t i) { return zone.second[i] == constants[i]; }))
      return zone.first;
  return -1;
}

void
Census::add(Cell & cell, long count)
{
  elements.merge(elementsOf(_phreeqc, cell));
  Group & group = groups[structureOf(_phreeqc, cell)];
  if (group.count == 0)
    describe(_phreeqc, cell, group.kind);
  group.count += count;
  const CellConstants constants = cellConstants(cell);
  CellConstants key;
  for (const std::size_t place : group.kind.matter)
    key.push_back(constants[place]);
  constexpr long common = 8;
  if ((group.counts[key] += count) >= common || group.cells.empty())
    group.cells.try_emplace(key, cell);
}

std::vector<Census::Variant>
Census::Group::variants() const
{
  std::vector<std::pair<long, const Cell *>> ranked;
  for (const auto & [key, cell] : cells)
    ranked.emplace_back(counts.at(key), &cell);
  std::stable_sort(ranked.begin(),
                   ranked.end(),
                   [](const auto & a, const auto & b) { return a.first > b.first; });
  // A table serves few cells too seldom to pay for its zone
  constexpr long least = 100, part = 20;
  std::vector<Variant> chosen;
  for (const auto & [own, cell] : ranked)
    if (chosen.empty() || own >= std::max(least, count / part))
      chosen.push_back({*cell, own});
  return chosen;
}

std::string
Census::summary()
{
  const std::string names = join({elements.begin(), elements.end()}, " ");
  std::vector<long> counts;
  std::vector<char> bytes, cells;
  for (const auto & entry : groups)
    for (auto & [cell, count] : entry.second.variants())
    {
      counts.push_back(count);
      Image::append(cells, pack(cell));
    }
  Image::append(bytes, std::vector<char>(names.begin(), names.end()));
  Image::append(bytes, counts);
  return std::string(bytes.begin(), bytes.end()).append(cells.begin(), cells.end());
}

void
Census::merge(const std::string & summary)
{
  const Image image(summary);
  std::istringstream names{std::string(image.bytes(ElementNames))};
  for (std::string name; names >> name;)
    elements.insert(name);
  std::size_t place = FirstCell;
  for (const long count : image.array<long>(CellCounts))
  {
    Cell cell = unpack(image.bytes(place++));
    add(cell, count);
  }
}
} // namespace poet
