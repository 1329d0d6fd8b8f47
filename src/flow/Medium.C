#include "flow/Medium.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "parallel/Collective.h"

#include <algorithm>
#include <map>

namespace poet
{
namespace
{
std::string
describeBlock(const Grid & grid, int block)
{
  const auto named = grid.blocks.find(block);
  const bool has_name = named != grid.blocks.end() && !named->second.empty();
  return std::to_string(block) + (has_name ? " ('" + named->second + "')" : "");
}

/// Each block under its name and its number
std::multimap<std::string, int>
blocksByName(const Grid & grid)
{
  std::multimap<std::string, int> blocks;
  for (const auto & [number, name] : grid.blocks)
    blocks.insert({{name, number}, {std::to_string(number), number}});
  return blocks;
}

std::set<int>
blocksAmong(const Grid & grid,
            const std::multimap<std::string, int> & by_name,
            const std::vector<std::string> & names,
            const std::string & path)
{
  std::set<int> found;
  if (names.empty())
    for (const auto & block : grid.blocks)
      found.insert(block.first);
  for (const auto & wanted : names)
  {
    const auto [first, last] = by_name.equal_range(wanted);
    std::for_each(first, last, [&](const auto & block) { found.insert(block.second); });
    if (first != last)
      continue;
    std::string known;
    for (const auto & block : grid.blocks)
      known += (known.empty() ? "" : ", ") + describeBlock(grid, block.first);
    throw Error(path, "The mesh has no block '" + wanted + "'. Its blocks are " + known + ".");
  }
  return found;
}
} // namespace

std::set<int>
findBlocks(const Grid & grid, const std::vector<std::string> & names, const std::string & path)
{
  return blocksAmong(grid, blocksByName(grid), names, path);
}

std::vector<int>
findZones(MPI_Comm comm, const Grid & grid, const std::vector<ZoneSettings> & zones)
{
  const auto by_name = blocksByName(grid);
  std::map<int, int> zone_of_block;
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    const auto & zone = zones[z];
    const std::string path = zone.blocks.empty() ? zone.path : zone.path + "/block";
    for (const int block : blocksAmong(grid, by_name, zone.blocks, path))
      if (const auto [place, is_new] = zone_of_block.emplace(block, z); !is_new)
        throw Error(path,
                    "Block " + describeBlock(grid, block) + " lies in both zone '" +
                        zones[place->second].name + "' and zone '" + zone.name +
                        "'. Every cell must lie in exactly one zone.");
  }

  std::vector<int> zone_of_cell(grid.owned);
  together(comm,
           [&]
           {
             for (int cell = 0; cell < grid.owned; ++cell)
             {
               const int block = grid.cells[cell].block;
               const auto zone = zone_of_block.find(block);
               if (zone == zone_of_block.end())
                 throw Error("ReactiveTransport/Zones",
                             "Block " + describeBlock(grid, block) + ", which holds " +
                                 describe(grid.cells[cell]) +
                                 ", lies in no zone. Name it in a zone's 'block'.");
               zone_of_cell[cell] = zone->second;
             }
           });
  return zone_of_cell;
}

Medium
mediumOf(const std::vector<ZoneSettings> & zones, const std::vector<int> & zone_of_cell)
{
  Medium medium;
  for (const int z : zone_of_cell)
  {
    const auto & zone = zones[z];
    medium.porosity.push_back(zone.active ? zone.porosity : 0);
    medium.permeability.push_back(zone.permeability.value_or(0) * zone.anisotropy);
  }
  return medium;
}

void
checkCellValues(const Domain & domain,
                const std::string & name,
                std::size_t count,
                const std::function<std::string(int cell)> & fault)
{
  const auto & grid = domain.grid;
  together(domain.comm,
           [&]
           {
             if (count != static_cast<std::size_t>(grid.owned))
               throw Error("The " + name + " has " + std::to_string(count) + " values for " +
                           std::to_string(grid.owned) + " cells.");
             for (int cell = 0; cell < grid.owned; ++cell)
               if (const auto text = fault(cell); !text.empty())
                 throw Error("The " + name + " of " + describe(grid.cells[cell]) + " is " + text +
                             ".");
           });
}
} // namespace poet
