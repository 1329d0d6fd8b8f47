// Records that name the same tag meet on the rank that homeOf() gives for it

#include "standalone/mesh/GmshRecords.h"

#include "parallel/Collective.h"
#include "parallel/PlacedError.h"
#include "parallel/Reduce.h"
#include "parallel/Shares.h"
#include "standalone/mesh/GmshStream.h"
#include "standalone/mesh/Room.h"

#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace poet
{
namespace
{
using Element = GmshRecords::Element;

/// What `answer` gives for each tag, at its home
template <typename Answer>
auto
askHomes(MPI_Comm comm, const std::vector<int> & tags, const Answer & answer)
{
  const int ranks = sizeOf(comm);
  std::vector<int> homes(tags.size());
  std::transform(tags.begin(), tags.end(), homes.begin(), [&](int t) { return homeOf(t, ranks); });
  const Route route(comm, homes);
  const auto asked = route.send(tags);
  std::vector<decltype(answer(0))> answers(asked.size());
  std::transform(asked.begin(), asked.end(), answers.begin(), answer);
  return route.reply(answers);
}

/// Replaces the tags of the elements' nodes by their places among all nodes
void
placeNodes(MPI_Comm comm, GmshRecords & records)
{
  struct Node : GmshRecords::Tagged
  {
    int place = 0;
  };
  const int ranks = sizeOf(comm);
  std::vector<Node> nodes;
  auto place = static_cast<int>(Shares(comm, records.node_tags.size()).first());
  for (const auto & tag : std::exchange(records.node_tags, {}))
    nodes.push_back({tag, place++});
  nodes = deliver(comm, nodes, [&](const Node & node) { return homeOf(node.tag, ranks); });
  std::unordered_map<int, int> places;
  togetherInOrder(comm,
                  [&]
                  {
                    for (const Node & node : std::exchange(nodes, {}))
                      if (!places.emplace(node.tag, node.place).second)
                        throw gmshFault(
                            records.is_binary, node.where, "This node's number is already taken.");
                  });

  std::optional<PlacedError> first;
  for (auto & elements : records.elements)
  {
    std::vector<int> tags;
    for (const auto & element : elements)
      tags.insert(tags.end(), element.nodes.begin(), element.nodes.begin() + element.corners);
    const auto found = askHomes(comm,
                                tags,
                                [&](int tag)
                                {
                                  const auto entry = places.find(tag);
                                  return entry == places.end() ? -1 : entry->second;
                                });
    std::size_t next = 0;
    for (auto & element : elements)
      for (int corner = 0; corner < element.corners; ++corner, ++next)
        if ((element.nodes[corner] = found[next]) < 0 && (!first || element.where < first->place))
          first = gmshFault(records.is_binary,
                            element.where,
                            "Element " + std::to_string(element.tag) + " names node " +
                                std::to_string(tags[next]) + ", which the file does not have.");
  }
  together(comm,
           [&]
           {
             if (first)
               throw Error(first->what());
           });
}

void
addCells(MPI_Comm comm, GmshRecords & records, MeshShare & share)
{
  const int dimension = share.mesh.dimension;
  std::vector<int> blocks;
  const auto add = [&]
  {
    share.cells.reserve(records.elements[dimension].size());
    for (const auto & element : std::exchange(records.elements[dimension], {}))
    {
      if (element.groups > 1)
        throw Error("Element " + std::to_string(element.tag) +
                    " is in several physical groups, but a cell can be in only one block.");
      share.cells.push_back(
          {element.nodes, element.tag, element.group, element.entity, element.shape});
      blocks.push_back(element.group);
    }
  };
  together(comm, add);
  for (const int block : unionOver(comm, blocks))
    share.mesh.blocks[block] = records.names[{dimension, block}];
}

void
addFields(MPI_Comm comm, const GmshRecords & records, MeshShare & share)
{
  const int ranks = sizeOf(comm);
  std::vector<int> tags;
  for (const auto & cell : share.cells)
    tags.push_back(cell.label);
  for (const auto & [name, own] : records.data)
  {
    std::unordered_map<int, double> values;
    for (const auto & one : deliver(comm, own, [&](auto & v) { return homeOf(v.element, ranks); }))
      values[one.element] = one.value;
    share.mesh.fields[name] =
        askHomes(comm, tags, [&](int tag) { return values.count(tag) ? values[tag] : NAN; });
  }
}

/// A side, of an element of one dimension less or of a cell
struct KeyedSide
{
  Mesh::SideKey key{};
  MeshShare::Side side;
  int tag = 0;
};

/// The sides of this rank's cells that may be among `marked`, which lie at their homes
std::vector<KeyedSide>
candidates(MPI_Comm comm, const MeshShare & share, const std::vector<KeyedSide> & marked)
{
  const auto forEachSide = [&](const auto & visit)
  {
    std::vector<int> nodes;
    for (int cell = 0; cell < static_cast<int>(share.cells.size()); ++cell)
    {
      const auto & sides = topologyOf(share.cells[cell].shape).sides;
      for (int side = 0; side < static_cast<int>(sides.size()); ++side)
      {
        nodes.clear();
        for (const int corner : sides[side])
          nodes.push_back(share.cells[cell].nodes[corner]);
        visit(Mesh::keyOf(nodes), cell, side);
      }
    }
  };
  std::vector<int> lowest;
  forEachSide([&](const Mesh::SideKey & key, int, int) { lowest.push_back(key[0]); });
  std::unordered_set<int> known;
  for (const auto & side : marked)
    known.insert(side.key[0]);
  const auto is_known =
      askHomes(comm, lowest, [&](int node) { return static_cast<char>(known.count(node)); });

  const auto first = static_cast<int>(Shares(comm, share.cells.size()).first());
  std::vector<KeyedSide> found;
  auto next = is_known.begin();
  forEachSide(
      [&](const Mesh::SideKey & key, int cell, int side)
      {
        if (*next++ != 0)
          found.push_back({key, {first + cell, side}});
      });
  return found;
}

/// A side between two cells goes to the first of them
void
addSides(MPI_Comm comm, GmshRecords & records, MeshShare & share)
{
  const int dimension = share.mesh.dimension - 1, ranks = sizeOf(comm);
  const auto home = [&](const KeyedSide & side) { return homeOf(side.key[0], ranks); };
  std::vector<KeyedSide> marked;
  std::vector<int> sets;
  for (const auto & element : records.elements[dimension])
    if (element.groups > 0)
    {
      const auto key =
          Mesh::keyOf({element.nodes.begin(), element.nodes.begin() + element.corners});
      marked.push_back({key, {0, 0, element.group}, element.tag});
      sets.push_back(element.group);
    }
  for (const int set : unionOver(comm, sets))
    share.mesh.side_sets[set].name = records.names[{dimension, set}];

  marked = deliver(comm, marked, home);
  std::multimap<Mesh::SideKey, const KeyedSide *> unplaced;
  for (const auto & side : marked)
    unplaced.emplace(side.key, &side);
  for (const auto & [key, side, unset] : deliver(comm, candidates(comm, share, marked), home))
  {
    const auto [first, last] = unplaced.equal_range(key);
    for (auto match = first; match != last; ++match)
      share.sides.push_back({side.cell, side.side, match->second->side.set});
    unplaced.erase(first, last);
  }
  togetherInOrder(comm,
                  [&]
                  {
                    if (const auto left = unplaced.begin(); left != unplaced.end())
                      throw PlacedError(
                          left->first[0],
                          "Element " + std::to_string(left->second->tag) +
                              " is in a physical group, but is no side of a cell. Gmsh saves only "
                              "the cells that are in a physical group themselves.");
                  });
}
} // namespace

MeshShare
join(MPI_Comm comm, GmshRecords records)
{
  placeNodes(comm, records);
  MeshShare share;
  share.nodes = std::move(records.points);
  for (int dimension = 1; dimension <= 3; ++dimension)
    if (anyOver(comm, !records.elements[dimension].empty()))
      share.mesh.dimension = dimension;
  if (share.mesh.dimension == 0)
    return share;
  addCells(comm, records, share);
  requireMemory(comm, sumOver(comm, static_cast<double>(share.cells.size())) / sizeOf(comm), "");
  addFields(comm, records, share);
  addSides(comm, records, share);
  return share;
}
} // namespace poet
