#include "model/BoxTree.h"

#include "model/Geometry.h"

#include <algorithm>
#include <limits>

namespace poet
{
namespace
{
constexpr std::size_t most_in_leaf = 32;

struct Centre
{
  std::array<float, 3> offset; ///< from the first cell's
  int cell;
};

/// Orders a node's cells so that each half lies together, and sets its box and those below it
void
split(std::size_t node,
      Centre * first,
      Centre * last,
      const std::function<Bounds(int)> & box_of,
      std::vector<Bounds> & boxes)
{
  boxes.resize(std::max(boxes.size(), node + 1));
  const auto grow = [&](const Bounds & box)
  {
    boxes[node].add(box.low);
    boxes[node].add(box.high);
  };
  if (static_cast<std::size_t>(last - first) <= most_in_leaf)
  {
    std::for_each(first, last, [&](const Centre & centre) { grow(box_of(centre.cell)); });
    return;
  }
  Bounds sample;
  for (std::ptrdiff_t i = 0; i < last - first; i += 1 + (last - first) / 61)
    sample.add({first[i].offset[0], first[i].offset[1], first[i].offset[2]});
  const Point extent = sample.high - sample.low;
  const auto axis = std::max_element(extent.begin(), extent.end()) - extent.begin();
  Centre * const middle = first + (last - first) / 2;
  std::nth_element(first,
                   middle,
                   last,
                   [&](const auto & a, const auto & b) { return a.offset[axis] < b.offset[axis]; });
  split(2 * node, first, middle, box_of, boxes);
  split(2 * node + 1, middle, last, box_of, boxes);
  grow(boxes[2 * node]);
  grow(boxes[2 * node + 1]);
}
} // namespace

Bounds::Bounds()
{
  low.fill(std::numeric_limits<double>::infinity());
  high.fill(-std::numeric_limits<double>::infinity());
}

Bounds::Bounds(const Grid & grid, int cell) : Bounds()
{
  for (int corner = 0; corner < grid.cornersOf(cell); ++corner)
    add(grid.vertices[grid.corners[grid.outlines[cell].first + corner]]);
}

void
Bounds::add(const Point & point)
{
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    low[axis] = std::min(low[axis], point[axis]);
    high[axis] = std::max(high[axis], point[axis]);
  }
}

bool
Bounds::holds(const Point & point) const
{
  return point[0] >= low[0] && point[0] <= high[0] && point[1] >= low[1] && point[1] <= high[1] &&
         point[2] >= low[2] && point[2] <= high[2];
}

bool
Bounds::meets(const Point & from, const Point & to) const
{
  double enters = 0, leaves = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (const double run = to[axis] - from[axis]; run != 0)
    {
      const double a = (low[axis] - from[axis]) / run, b = (high[axis] - from[axis]) / run;
      enters = std::max(enters, std::min(a, b));
      leaves = std::min(leaves, std::max(a, b));
    }
    else if (from[axis] < low[axis] || from[axis] > high[axis])
      return false;
  return enters <= leaves;
}

BoxTree::BoxTree(const Grid & grid, const std::function<Bounds(int)> & box_of)
{
  std::vector<Centre> centres(grid.ownedInMesh());
  for (int cell = 0; cell < grid.ownedInMesh(); ++cell)
  {
    const Point offset = grid.cells[cell].centroid - grid.cells[0].centroid;
    std::copy(offset.begin(), offset.end(), centres[cell].offset.begin());
    centres[cell].cell = cell;
  }
  split(1, centres.data(), centres.data() + centres.size(), box_of, _boxes);
  _cells.reserve(centres.size());
  for (const auto & centre : centres)
    _cells.push_back(centre.cell);
}

std::vector<int>
BoxTree::near(const Point & from, const Point & to) const
{
  std::vector<int> found;
  search(1, 0, _cells.size(), {from, to}, found);
  std::sort(found.begin(), found.end());
  return found;
}

void
BoxTree::search(std::size_t node,
                std::size_t first,
                std::size_t last,
                const std::array<Point, 2> & line,
                std::vector<int> & found) const
{
  if (!_boxes[node].meets(line[0], line[1]))
    return;
  if (last - first <= most_in_leaf)
  {
    found.insert(found.end(), _cells.data() + first, _cells.data() + last);
    return;
  }
  const std::size_t middle = first + (last - first) / 2;
  search(2 * node, first, middle, line, found);
  search(2 * node + 1, middle, last, line, found);
}
} // namespace poet
