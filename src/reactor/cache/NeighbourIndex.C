#include "reactor/cache/NeighbourIndex.h"

#include "parallel/Collective.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace poet
{
namespace
{
/// A search gives up after so many leaves, which bounds its cost in a table of any size
constexpr std::size_t leaf_limit = 24;
/// Below this depth cuts halve a node's region, so that a drifting state cannot grow a long chain
constexpr std::size_t free_depth = 28;
} // namespace

struct NeighbourIndex::Search
{
  const double * point;
  const double * weights;
  std::size_t count;
  const Sieve & sieve;
  std::vector<const Sample *> & samples;
  float * distances; ///< squared, of `samples`
  float * offsets;   ///< squared, from the point to the region of the node at hand, on each axis
  std::size_t leaves = 0;

  float worst() const
  {
    return samples.size() < count ? std::numeric_limits<float>::infinity() : distances[count - 1];
  }
};

NeighbourIndex::NeighbourIndex(MPI_Comm comm,
                               const CacheSettings & settings,
                               double share,
                               const StateSpace & space,
                               Table & records)
  : _comm(comm),
    _space(space),
    _sorbents(space),
    _records(records),
    _nodes(comm, settings, share, sizeof(Stored)),
    _sample_limit(static_cast<std::size_t>(settings.memory_per_rank * 1e6) /
                  (space.record().whole * sizeof(double) + 300))
{
}

void
NeighbourIndex::nearest(const Key & family,
                        const double * point,
                        const std::vector<double> & weights,
                        std::size_t count,
                        const Sieve & sieve,
                        std::vector<const Sample *> & samples)
{
  samples.clear();
  _search_space.assign(count + weights.size(), 0);
  Search search{
      point, weights.data(), count, sieve, samples, &_search_space[0], &_search_space[count]};
  visit(root(family), 0, search);
}

void
NeighbourIndex::visit(Node & node, float distance, Search & search)
{
  if (current(node).axis < 0)
  {
    scan(node, search);
    return;
  }
  const auto axis = static_cast<std::size_t>(node.axis);
  const auto gap = static_cast<float>((search.point[axis] - node.threshold) * search.weights[axis]);
  const std::size_t side = search.point[axis] < node.threshold ? 0 : 1;
  visit(*node.children[side], distance, search);

  // Regions that can hold only the outermost neighbours are not worth their time
  const float before = search.offsets[axis];
  const float beyond = distance - before + gap * gap;
  if (search.leaves >= leaf_limit || beyond * 1.5F >= search.worst())
    return;
  search.offsets[axis] = gap * gap;
  visit(*node.children[1 - side], beyond, search);
  search.offsets[axis] = before;
}

void
NeighbourIndex::scan(const Node & leaf, Search & search) const
{
  if (leaf.samples.empty())
    return;
  ++search.leaves;
  std::array<float, capacity> distances{};
  for (std::size_t axis = 0; axis < _space.dimensions(); ++axis)
  {
    const float * values = &leaf.points[axis * capacity];
    const auto centre = static_cast<float>(search.point[axis]);
    const auto weight = static_cast<float>(search.weights[axis]);
    for (std::size_t i = 0; i < capacity; ++i)
    {
      // The offset keeps the square of a vanishing trace from being a slow, subnormal number
      const float gap = (values[i] - centre) * weight + 1e-15F;
      distances[i] += gap * gap;
    }
  }
  for (std::size_t i = 0; i < leaf.samples.size(); ++i)
  {
    if (distances[i] >= search.worst() || !search.sieve.passes(*leaf.samples[i]))
      continue;
    if (search.samples.size() < search.count)
      search.samples.push_back(nullptr);
    std::size_t place = search.samples.size() - 1;
    for (; place > 0 && search.distances[place - 1] > distances[i]; --place)
    {
      search.distances[place] = search.distances[place - 1];
      search.samples[place] = search.samples[place - 1];
    }
    search.distances[place] = distances[i];
    search.samples[place] = leaf.samples[i];
  }
}

NeighbourIndex::Node &
NeighbourIndex::root(const Key & family)
{
  Node *& node = _roots[family];
  if (!node)
  {
    node = &_copy.emplace_back();
    node->key = family;
  }
  return *node;
}

NeighbourIndex::Node &
NeighbourIndex::current(Node & node)
{
  // A cut never changes
  if (node.axis >= 0)
    return node;
  if (node.checked != _generation)
    read({&node});
  if (!node.used)
    _used.push_back(&node);
  node.used = true;
  return node;
}

void
NeighbourIndex::read(const std::vector<Node *> & nodes)
{
  std::vector<Key> keys;
  for (const Node * node : nodes)
    keys.push_back(node->key);
  std::vector<Stored> stored(nodes.size());
  _nodes.read(keys.data(), keys.size(), stored.data());

  const auto unchanged = [](const Node & node, const Stored & leaf)
  {
    return leaf.axis < 0 &&
           std::equal(node.samples.begin(),
                      node.samples.end(),
                      leaf.keys.begin(),
                      leaf.keys.begin() + leaf.count,
                      [](auto sample, const Key & key) { return sample->key == key; });
  };

  keys.clear();
  for (std::size_t n = 0; n < nodes.size(); ++n)
    if (!unchanged(*nodes[n], stored[n]))
      for (std::int32_t i = 0; i < stored[n].count; ++i)
        if (!_samples.count(stored[n].keys[i]))
          keys.push_back(stored[n].keys[i]);
  const std::size_t width = _space.record().whole;
  std::vector<double> records(keys.size() * width);
  const std::vector<bool> found = _records.read(keys.data(), keys.size(), records.data());
  for (std::size_t i = 0; i < keys.size(); ++i)
    if (found[i])
      remember(keys[i], &records[i * width]);

  for (std::size_t n = 0; n < nodes.size(); ++n)
  {
    Node & node = *nodes[n];
    node.checked = _generation;
    if (unchanged(node, stored[n]))
      continue;
    node.axis = stored[n].axis;
    node.threshold = stored[n].threshold;
    node.samples.clear();
    node.points = std::vector<float>(node.axis < 0 ? capacity * _space.dimensions() : 0);
    for (std::size_t side = 0; side < 2 && node.axis >= 0; ++side)
    {
      node.children[side] = &_copy.emplace_back();
      node.children[side]->key = derive(node.key, side);
    }
    for (std::int32_t i = 0; i < stored[n].count; ++i)
      if (const auto known = _samples.find(stored[n].keys[i]); known != _samples.end())
      {
        const std::vector<double> & point = known->second.point;
        for (std::size_t axis = 0; axis < point.size(); ++axis)
          node.points[axis * capacity + node.samples.size()] =
              std::abs(point[axis]) < 1e-25 ? 0 : static_cast<float>(point[axis]);
        node.samples.push_back(&known->second);
      }
  }
}

const Sample &
NeighbourIndex::remember(const Key & key, const double * record)
{
  return _samples.try_emplace(key, key, record, _space, _sorbents).first->second;
}

NeighbourIndex::Node &
NeighbourIndex::leafOf(const double * record, Box & box)
{
  std::vector<double> point(_space.dimensions());
  _space.locate(record, point.data());
  box = {std::vector<double>(point.size(), -infinity), std::vector<double>(point.size(), infinity)};
  Node * node = &root(_space.family(record));
  for (; current(*node).axis >= 0; ++box.depth)
  {
    const bool below = point[node->axis] < node->threshold;
    (below ? box.high : box.low)[node->axis] = node->threshold;
    node = node->children[below ? 0 : 1];
  }
  return *node;
}

void
NeighbourIndex::insert(const std::vector<double> & records, const std::vector<double> & weights)
{
  // All the newcomers of a leaf meet on one rank
  const Record & widths = _space.record();
  std::vector<std::vector<double>> outgoing(sizeOf(_comm));
  Box box;
  for (std::size_t at = 0; at < records.size(); at += widths.whole)
  {
    std::vector<double> & to = outgoing[leafOf(&records[at], box).key.high % outgoing.size()];
    to.insert(to.end(), &records[at], &records[at] + widths.whole);
  }
  const std::vector<double> arrived = allToAll(_comm, outgoing);

  std::map<Key, std::pair<Box, std::vector<const Sample *>>> leaves;
  for (std::size_t at = 0; at < arrived.size(); at += widths.whole)
  {
    const Node & leaf = leafOf(&arrived[at], box);
    auto & samples = leaves.try_emplace(leaf.key, box, leaf.samples).first->second.second;
    samples.push_back(&remember(keyOf(&arrived[at], widths.question), &arrived[at]));
  }

  std::vector<Key> keys;
  std::vector<Stored> nodes;
  for (auto & [key, leaf] : leaves)
  {
    std::vector<const Sample *> & samples = leaf.second;
    std::sort(samples.begin(), samples.end(), [](auto a, auto b) { return a->key < b->key; });
    samples.erase(std::unique(samples.begin(), samples.end()), samples.end());
    build(key, std::move(samples), std::move(leaf.first), weights, keys, nodes);
  }
  _nodes.insert(keys, nodes.data());
  refresh(_samples.size() > _sample_limit);
}

void
NeighbourIndex::build(const Key & key,
                      std::vector<const Sample *> samples,
                      Box box,
                      const std::vector<double> & weights,
                      std::vector<Key> & keys,
                      std::vector<Stored> & nodes) const
{
  Stored node;
  double widest = 1e-12, low = 0, high = 0;
  for (std::size_t axis = 0; axis < weights.size() && samples.size() > capacity; ++axis)
  {
    const auto [least, most] =
        std::minmax_element(samples.begin(),
                            samples.end(),
                            [axis](auto a, auto b) { return a->point[axis] < b->point[axis]; });
    const double spread = ((*most)->point[axis] - (*least)->point[axis]) * weights[axis];
    if (spread > widest)
    {
      widest = spread;
      low = (*least)->point[axis];
      high = (*most)->point[axis];
      node.axis = static_cast<std::int32_t>(axis);
    }
  }

  if (node.axis < 0)
  {
    // Of too many samples that no cut can part, any few will do
    node.count = static_cast<std::int32_t>(std::min(samples.size(), capacity));
    for (std::int32_t i = 0; i < node.count; ++i)
      node.keys[i] = samples[i]->key;
  }
  else
  {
    const auto axis = static_cast<std::size_t>(node.axis);
    if (box.depth < free_depth)
      node.threshold = (low + high) / 2;
    else if (box.high[axis] == infinity)
      node.threshold = high + 1 / weights[axis];
    else if (box.low[axis] == -infinity)
      node.threshold = low - 1 / weights[axis];
    else
      node.threshold = (box.low[axis] + box.high[axis]) / 2;

    const auto middle = std::stable_partition(
        samples.begin(), samples.end(), [&](auto s) { return s->point[axis] < node.threshold; });
    ++box.depth;
    Box upper = box;
    box.high[axis] = upper.low[axis] = node.threshold;
    build(derive(key, 0), {samples.begin(), middle}, std::move(box), weights, keys, nodes);
    build(derive(key, 1), {middle, samples.end()}, std::move(upper), weights, keys, nodes);
  }
  keys.push_back(key);
  nodes.push_back(node);
}

void
NeighbourIndex::refresh(bool drop)
{
  ++_generation;
  // Once the tables evict, a copy would outlive its original and hide from them what is in use
  int evicting = _records.evictions() + _nodes.evictions() > 0;
  MPI_Allreduce(MPI_IN_PLACE, &evicting, 1, MPI_INT, MPI_LOR, _comm);
  if (evicting || drop)
  {
    _copy.clear();
    _roots.clear();
    _samples.clear();
    _used.clear();
  }
}

void
NeighbourIndex::readAhead()
{
  std::vector<Node *> stale;
  for (Node * node : _used)
  {
    node->used = false;
    if (node->axis < 0 && node->checked != _generation)
      stale.push_back(node);
  }
  _used.clear();
  read(stale);
}
} // namespace poet
