#pragma once

#include "reactor/cache/Sample.h"
#include "reactor/cache/Table.h"

#include <array>
#include <deque>
#include <unordered_map>

namespace poet
{
/**
 * Finds the solved states near a point, whichever rank solved them.
 *
 * Each family of questions has a k-d tree whose nodes are entries of a distributed table, and whose
 * leaves list keys of the table of records. A rank keeps a copy of what it reads; the copy never
 * shows in a result. The trees depend only on which records each call of insert() was given, not on
 * who gave them. An evicted node reads as an empty leaf, which costs solves and nothing else.
 */
class NeighbourIndex
{
public:
  /// Collective. Takes `share` of the cache's memory for the nodes.
  NeighbourIndex(MPI_Comm comm,
                 const CacheSettings & settings,
                 double share,
                 const StateSpace & space,
                 Table & records);

  /// About the `count` nearest samples, the nearest first. They last until the next insert().
  void nearest(const Key & family,
               const double * point,
               const std::vector<double> & weights,
               std::size_t count,
               const Sieve & sieve,
               std::vector<const Sample *> & samples);

  /// Collective. Enters records that were just put into their table.
  void insert(const std::vector<double> & records, const std::vector<double> & weights);

  /// Reads the leaves used since the last call in one batch, to spare a round trip for each
  void readAhead();

  Table & nodes() { return _nodes; }
  /// Collective. Drops the local copy, after the tables were replaced.
  void forget() { refresh(true); }

private:
  static constexpr std::size_t capacity = 16;

  /// A node as the table holds it: a leaf, or a cut
  struct Stored
  {
    std::int32_t axis = -1; ///< -1 in a leaf
    std::int32_t count = 0;
    double threshold = 0; ///< points below it go to child 0
    std::array<Key, capacity> keys{};
  };

  struct Node
  {
    std::int32_t axis = -1;
    double threshold = 0;
    std::array<Node *, 2> children{};
    std::uint64_t checked = 0; ///< the generation in which a leaf was last read
    bool used = false;         ///< since the last readAhead()
    Key key;
    std::vector<const Sample *> samples;
    std::vector<float> points; ///< `capacity` values for each axis
  };

  /// The region of a node, and how deep it lies
  struct Box
  {
    std::vector<double> low, high;
    std::size_t depth = 0;
  };

  struct Search;

  void refresh(bool drop);
  Node & root(const Key & family);
  /// Makes sure that a node is as the table has it
  Node & current(Node & node);
  void read(const std::vector<Node *> & nodes);
  const Sample & remember(const Key & key, const double * record);
  Node & leafOf(const double * record, Box & box);
  void visit(Node & node, float distance, Search & search);
  void scan(const Node & leaf, Search & search) const;
  /// Lists the nodes that hold `samples` in place of one leaf
  void build(const Key & key,
             std::vector<const Sample *> samples,
             Box box,
             const std::vector<double> & weights,
             std::vector<Key> & keys,
             std::vector<Stored> & nodes) const;

  MPI_Comm _comm;
  const StateSpace & _space;
  const Sorbents _sorbents;
  Table & _records;
  Table _nodes;

  /// Counts the changes of the tables
  std::uint64_t _generation = 1;
  const std::size_t _sample_limit;
  std::deque<Node> _copy;
  std::unordered_map<Key, Node *, Key::Hash> _roots;
  std::unordered_map<Key, Sample, Key::Hash> _samples;
  std::vector<Node *> _used;
  std::vector<float> _search_space;
};
} // namespace poet
