#include "model/Text.h"
#include "parallel/Collective.h"
#include "standalone/mesh/Generator.h"
#include "standalone/mesh/Room.h"

#include <cmath>

namespace poet
{
namespace
{
using Index = std::array<std::int64_t, 3>;

/// The cells or vertices from `low` up to, but not with, `high`
struct Box
{
  Index low{}, high{};

  std::int64_t size(int axis) const { return high[axis] - low[axis]; }
  std::int64_t count() const { return size(0) * size(1) * size(2); }
  /// x runs fastest, as in libMesh
  std::int64_t placeOf(const Index & at) const
  {
    return at[0] - low[0] + size(0) * (at[1] - low[1] + size(1) * (at[2] - low[2]));
  }

  int axesOutside(const Index & at) const
  {
    int outside = 0;
    for (int axis = 0; axis < 3; ++axis)
      outside += at[axis] < low[axis] || at[axis] >= high[axis];
    return outside;
  }

  template <typename Visit>
  void forEach(const Visit & visit) const
  {
    for (auto k = low[2]; k < high[2]; ++k)
      for (auto j = low[1]; j < high[1]; ++j)
        for (auto i = low[0]; i < high[0]; ++i)
          visit(Index{i, j, k});
  }
};

/**
 * Halves the ranks and cuts the box's longest side to match, until one rank is left. Returns that
 * rank, and leaves its cells in `box`.
 * @param in_upper  picks a half, given the cut's axis, and the upper half's first index and rank
 */
template <typename Choice>
int
descend(Box & box, int ranks, const Choice & in_upper)
{
  int rank = 0;
  while (ranks > 1)
  {
    int axis = 2;
    for (const int other : {1, 0})
      if (box.size(other) > box.size(axis))
        axis = other;
    const int lower = ranks / 2;
    const auto cut = box.low[axis] + (box.size(axis) * lower + ranks / 2) / ranks;
    if (in_upper(axis, cut, rank + lower))
    {
      box.low[axis] = cut;
      rank += lower;
      ranks -= lower;
    }
    else
    {
      box.high[axis] = cut;
      ranks = lower;
    }
  }
  return rank;
}

/// Each rank makes only its own box of cells and their ghosts
class GeneratedMesh : public Generator
{
public:
  void declare(Parameters & p) override
  {
    p.choose("dim", _dim_less_one, {"1", "2", "3"}, "The dimension of the mesh").required();
    for (int axis = 0; axis < 3; ++axis)
    {
      const std::string x = nameOf(axis);
      p.add("n" + x, _cells[axis], "Number of cells along " + x).atLeast(1);
      p.add(x + "min", _min[axis], "Lowest " + x).unit("m");
      p.add(x + "max", _max[axis], "Highest " + x).unit("m");
      p.add("bias_" + x, _bias[axis], "Growth from one cell to the next along " + x)
          .atLeast(0.5)
          .atMost(2);
    }
    p.add("elem_type", _element, "EDGE2, QUAD4 or HEX8, to match dim");
    p.add("subdomain_ids", _blocks, "The block of all cells, or that of each").atLeast(0);
  }

  void apply(MPI_Comm comm, Mesh & mesh) const override
  {
    Box all{{}, {1, 1, 1}};
    double total = 1;
    for (int axis = 0; axis < dimension(); ++axis)
    {
      all.high[axis] = _cells[axis];
      total *= _cells[axis];
    }
    const int ranks = sizeOf(comm), rank = rankOf(comm);
    requireMemory(comm, total / ranks, path);
    check(all);

    mesh = {};
    mesh.dimension = dimension();
    mesh.total_cells = all.count();
    for (const int block : _blocks.empty() ? std::vector{0} : _blocks)
      mesh.blocks[block] = "";
    for (const auto & boundary : boundaries())
      mesh.side_sets[static_cast<int>(mesh.side_sets.size())].name = boundary.name;

    Box own = all;
    descend(own, ranks, [&](int, std::int64_t, int first) { return rank >= first; });
    together(comm, [&] { fill(mesh, all, own, ranks); });
  }

private:
  struct Boundary
  {
    const char * name;
    int axis;
    bool high;
    int side;
  };

  static std::string nameOf(int axis) { return std::string("xyz").substr(axis, 1); }
  int dimension() const { return _dim_less_one + 1; }

  /// In the order of libMesh's numbers
  std::vector<Boundary> boundaries() const
  {
    if (dimension() == 1)
      return {{"left", 0, false, 0}, {"right", 0, true, 1}};
    std::vector<Boundary> all = {
        {"bottom", 1, false, 0}, {"right", 0, true, 1}, {"top", 1, true, 2}, {"left", 0, false, 3}};
    if (dimension() == 3)
    {
      all.insert(all.begin(), {"back", 2, false, 4});
      all.push_back({"front", 2, true, 5});
    }
    return all;
  }

  double coordinate(int axis, std::int64_t index) const
  {
    const double n = _cells[axis], bias = _bias[axis];
    const auto i = static_cast<double>(index);
    const double width = _max[axis] - _min[axis];
    if (bias == 1)
      return _min[axis] + width * i / n;
    return _min[axis] + width * (1 - std::pow(bias, i)) / (1 - std::pow(bias, n));
  }

  void check(const Box & all) const
  {
    const std::vector<std::string> elements = {"EDGE2", "QUAD4", "HEX8"};
    const auto & element = elements[_dim_less_one];
    if (!_element.empty() && lowerCase(_element) != lowerCase(element))
      throw Error(path + "/elem_type",
                  "In this dimension, any type but " + element + " needs the MOOSE build.");
    if (_blocks.size() > 1 && static_cast<std::int64_t>(_blocks.size()) != all.count())
      throw Error(path + "/subdomain_ids",
                  "Give one block, or one for each of the " + std::to_string(all.count()) +
                      " cells, not " + std::to_string(_blocks.size()) + ".");
    for (int axis = 0; axis < dimension(); ++axis)
    {
      const std::string x = nameOf(axis);
      if (_max[axis] <= _min[axis] || !std::isfinite(_max[axis] - _min[axis]))
        throw Error(path + "/" + x + "max",
                    numberText(_max[axis]) + " must be above " + x + "min, which is " +
                        numberText(_min[axis]) + ".");
      // The thinnest cell is at one end
      for (const auto index : {std::int64_t{0}, all.high[axis] - 1})
        if (!(coordinate(axis, index + 1) > coordinate(axis, index)))
          throw Error(path + "/n" + x, "Some cells are too thin to tell their sides apart.");
    }
  }

  void fill(Mesh & mesh, const Box & all, const Box & own, int ranks) const
  {
    if (own.count() == 0)
      return;
    Box reach = own, points = own, all_points = all;
    for (int axis = 0; axis < dimension(); ++axis)
    {
      points.low[axis] = reach.low[axis] = std::max(own.low[axis] - 1, all.low[axis]);
      reach.high[axis] = std::min(own.high[axis] + 1, all.high[axis]);
      points.high[axis] = reach.high[axis] + 1;
      ++all_points.high[axis];
    }

    mesh.vertices.reserve(points.count());
    mesh.vertex_ids.reserve(points.count());
    points.forEach(
        [&](const Index & at)
        {
          Point & vertex = mesh.vertices.emplace_back();
          for (int axis = 0; axis < dimension(); ++axis)
            vertex[axis] = coordinate(axis, at[axis]);
          mesh.vertex_ids.push_back(all_points.placeOf(at));
        });

    const Shape shape =
        std::array{Shape::Segment, Shape::Quadrilateral, Shape::Hexahedron}[_dim_less_one];
    const int corners = topologyOf(shape).corners;
    mesh.cells.reserve(reach.count());
    mesh.corners.reserve(reach.count() * corners);
    const auto addCell = [&](const Index & at)
    {
      Box box = all;
      const int owner =
          descend(box, ranks, [&](int axis, std::int64_t cut, int) { return at[axis] >= cut; });
      const auto id = all.placeOf(at);
      const int block = _blocks.empty() ? 0 : _blocks[_blocks.size() > 1 ? id : 0];
      mesh.cells.push_back({id, static_cast<int>(mesh.corners.size()), block, owner, shape});
      // Anticlockwise around the lower face, and then the upper
      for (int c = 0; c < corners; ++c)
        mesh.corners.push_back(static_cast<int>(
            points.placeOf({at[0] + (c + 1) / 2 % 2, at[1] + c / 2 % 2, at[2] + c / 4})));
    };
    own.forEach(addCell);
    mesh.owned = static_cast<int>(mesh.cells.size());
    reach.forEach(
        [&](const Index & at)
        {
          if (own.axesOutside(at) == 1)
            addCell(at);
        });

    int number = 0;
    for (const auto & boundary : boundaries())
    {
      auto & sides = mesh.side_sets[number++].sides;
      const auto layer = boundary.high ? all.high[boundary.axis] - 1 : 0;
      own.forEach(
          [&](const Index & at)
          {
            if (at[boundary.axis] == layer)
              sides.push_back({static_cast<int>(own.placeOf(at)), boundary.side});
          });
    }
  }

  int _dim_less_one = 0;
  std::array<unsigned int, 3> _cells{1, 1, 1};
  Point _min{}, _max{1, 1, 1}, _bias{1, 1, 1};
  std::string _element;
  std::vector<int> _blocks;
};
} // namespace

std::unique_ptr<Generator>
makeGeneratedMesh()
{
  return std::make_unique<GeneratedMesh>();
}
} // namespace poet
