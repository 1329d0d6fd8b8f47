#include "standalone/mesh/Mesh.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/PlacedError.h"

#include <algorithm>
#include <numeric>

namespace poet
{
namespace
{
/// Sorts the first `count` entries, and fills the rest with -1
Mesh::SideKey
sortedKey(Mesh::SideKey key, std::size_t count)
{
  for (std::size_t i = 0; i < key.size(); ++i)
    if (i >= count)
      key[i] = -1;
    else
      for (std::size_t j = i; j > 0 && key[j] < key[j - 1]; --j)
        std::swap(key[j], key[j - 1]);
  return key;
}

int
numberOf(const std::map<int, std::string> & names,
         const std::string & name,
         const std::string & kind,
         const std::string & path)
{
  std::vector<std::string> known;
  for (const auto & [number, own] : names)
  {
    if (own == name || std::to_string(number) == name)
      return number;
    known.push_back(own.empty() ? std::to_string(number) : own);
  }
  throw Error(path,
              "The mesh has no " + kind + " '" + name + "'. It has: " + join(known) + "." +
                  nearestHint(name, known));
}
} // namespace

const Topology &
topologyOf(Shape shape)
{
  static const std::vector<Topology> all = {
      {"BAR2", 1, 2, {{0}, {1}}},
      {"TRI3", 2, 3, {{0, 1}, {1, 2}, {2, 0}}},
      {"QUAD4", 2, 4, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}},
      {"TETRA4", 3, 4, {{0, 1, 3}, {1, 2, 3}, {0, 3, 2}, {0, 2, 1}}},
      {"HEX8",
       3,
       8,
       {{0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {0, 4, 7, 3}, {0, 3, 2, 1}, {4, 5, 6, 7}}},
      {"WEDGE6", 3, 6, {{0, 1, 4, 3}, {1, 2, 5, 4}, {0, 3, 5, 2}, {0, 2, 1}, {3, 4, 5}}}};
  return all[static_cast<std::size_t>(shape)];
}

const Topology &
topologyOfColumn(int edges)
{
  static std::map<int, Topology> all;
  return all.try_emplace(edges, Topology{"", 3, 2 * edges, {}}).first->second;
}

Mesh::SideKey
Mesh::keyOf(const std::vector<int> & side_vertices)
{
  SideKey key{};
  const auto count = std::min(side_vertices.size(), key.size());
  std::copy_n(side_vertices.begin(), count, key.begin());
  return sortedKey(key, count);
}

Mesh::SideKey
Mesh::keyOf(const Side & side) const
{
  const auto & local = topology(side.cell).sides[side.side];
  SideKey key{};
  for (std::size_t i = 0; i < local.size(); ++i)
    key[i] = vertexOf(side.cell, local[i]);
  return sortedKey(key, local.size());
}

std::vector<int>
Mesh::matchSides() const
{
  const auto forEachSide = [&](const auto & visit)
  {
    for (int cell = 0; cell < static_cast<int>(cells.size()); ++cell)
      for (int side = 0; side < sidesOf(cell); ++side)
        visit(keyOf(Side{cell, side})[0], cell * most_sides + side);
  };

  // Sides that match have the same lowest vertex, so group by that
  std::vector<int> starts(vertices.size() + 1);
  forEachSide([&](int lowest, int) { ++starts[lowest]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> grouped(starts.back());
  forEachSide([&](int lowest, int side) { grouped[--starts[lowest]] = side; });

  std::vector<int> matches(cells.size() * most_sides, -1);
  std::vector<std::pair<SideKey, int>> group;
  for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex)
  {
    group.clear();
    for (int i = starts[vertex]; i < starts[vertex + 1]; ++i)
      group.emplace_back(keyOf(Side{grouped[i] / most_sides, grouped[i] % most_sides}), grouped[i]);
    std::sort(group.begin(), group.end());
    for (std::size_t i = 1; i < group.size(); ++i)
      if (group[i].first == group[i - 1].first)
      {
        if (matches[group[i - 1].second] >= 0)
          throw PlacedError(vertex_ids[vertex],
                            "More than two elements share a side at " + describe(vertices[vertex]) +
                                ".");
        matches[group[i].second] = group[i - 1].second;
        matches[group[i - 1].second] = group[i].second;
      }
  }
  return matches;
}

int
Mesh::blockNumber(const std::string & name, const std::string & path) const
{
  return numberOf(blocks, name, "block", path);
}

int
Mesh::sideSetNumber(const std::string & name, const std::string & path) const
{
  std::map<int, std::string> names;
  for (const auto & [number, set] : side_sets)
    names[number] = set.name;
  return numberOf(names, name, "side set", path);
}
} // namespace poet
