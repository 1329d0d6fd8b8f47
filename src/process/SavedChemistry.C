#include "process/SavedChemistry.h"

#include "model/Error.h"

#include <algorithm>
#include <cstdlib>

namespace poet
{
namespace
{
constexpr const char * reported_prefix = "reported:";

/// From "reported:PLACE:NAME"
std::pair<std::size_t, std::string>
placeAndName(const std::string & key)
{
  const std::string rest = key.substr(std::string_view(reported_prefix).size());
  return {std::strtoul(rest.c_str(), nullptr, 10), rest.substr(rest.find(':') + 1)};
}
} // namespace

namespace
{
bool
startsWith(const std::string & text, const std::string & prefix)
{
  return text.rfind(prefix, 0) == 0;
}
} // namespace

bool
matchAmounts(SavedState & saved,
             const ProcessContext & context,
             const PoreWater & water,
             bool starts_new_run)
{
  const auto & columns = water.amounts->columns;
  std::vector<std::string> held;
  for (const auto & entry : saved.cells)
    if (startsWith(entry.first, water.prefix + "state:"))
      held.push_back(entry.first);
  for (const auto & name : held)
    if (std::find(columns.begin(), columns.end(), name) == columns.end())
      throw Error("The checkpoint holds '" + name + "', which this run's chemistry lacks.");

  // A run that did not keep a rate's M0 had its zone's in each cell
  const std::string suffix = Chemistry::initial_moles_suffix;
  for (std::size_t v = 0; v < columns.size(); ++v)
    if (const auto owner = columns[v].substr(0, columns[v].size() - suffix.size());
        owner + suffix == columns[v] && saved.cells.count(owner) && !saved.cells.count(columns[v]))
    {
      auto & values = saved.cells[columns[v]];
      for (const int zone : water.zone)
        values.push_back(context.chemistry->initialState(zone)[v]);
    }

  for (std::size_t v = 0; starts_new_run && !held.empty() && v < columns.size(); ++v)
  {
    const auto kind = context.layout().variables[v].kind;
    // Such as "state:exchange:X:" for "state:exchange:X:Zn"
    const auto sorbent = columns[v].substr(0, columns[v].rfind(':') + 1);
    const auto is_on_it = [&](const std::string & name) { return startsWith(name, sorbent); };
    if (kind == StateLayout::Kind::Component ||
        (kind == StateLayout::Kind::Sorbed && std::any_of(held.begin(), held.end(), is_on_it)))
      saved.cells.try_emplace(columns[v], context.state.cells(), 0.);
  }
  return held.size() == columns.size();
}

std::vector<std::string>
reportedNames(const SavedState & saved)
{
  std::vector<std::string> names;
  for (const auto & entry : saved.cells)
    if (startsWith(entry.first, reported_prefix))
    {
      const auto [place, name] = placeAndName(entry.first);
      names.resize(std::max(names.size(), place + 1));
      names[place] = name;
    }
  return names;
}

bool
matchReported(SavedState & saved,
              const ProcessContext & context,
              const PoreWater & water,
              bool keep_hints)
{
  // Two may have one name
  std::map<std::string, std::map<std::size_t, std::vector<double>>> by_name;
  const std::string prefix = water.prefix + reported_prefix;
  for (auto entry = saved.cells.lower_bound(prefix);
       entry != saved.cells.end() && startsWith(entry->first, prefix);
       entry = saved.cells.erase(entry))
  {
    const auto [place, name] = placeAndName(entry->first.substr(water.prefix.size()));
    by_name[name][place] = std::move(entry->second);
  }

  const auto & reported = context.layout().reported;
  const auto & columns = water.reported->columns;
  bool has_all = true;
  for (std::size_t r = 0; r < reported.size(); ++r)
    if (auto & found = by_name[reported[r].name]; !found.empty())
      saved.cells[columns[r]] = std::move(found.extract(found.begin()).mapped());
    else if (!reported[r].isHint())
      has_all = false;

  // The hints of another chemistry mean something else
  const auto is_used = [](const auto & entry) { return entry.second.empty(); };
  keep_hints = keep_hints && has_all && std::all_of(by_name.begin(), by_name.end(), is_used);
  for (std::size_t r = 0; r < reported.size(); ++r)
    if (saved.cells.count(columns[r]) == 0 || (reported[r].isHint() && !keep_hints))
      saved.cells[columns[r]].assign(context.state.cells(), 0);
  return has_all;
}
} // namespace poet
