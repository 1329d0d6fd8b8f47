#pragma once

#include "model/Grid.h"

#include <functional>
#include <vector>

namespace poet
{
struct Bounds
{
  /// Of no point at all
  Bounds();
  /// Of an owned cell's corners
  Bounds(const Grid & grid, int cell);

  void add(const Point & point);
  bool holds(const Point & point) const;
  /// Whether the straight line between two points passes through it
  bool meets(const Point & from, const Point & to) const;

  Point low{}, high{};
};

/// Finds the owned cells near a point or a line, without a look at the others
class BoxTree
{
public:
  /// @param box_of  what an owned cell reaches, which may be endless
  BoxTree(const Grid & grid, const std::function<Bounds(int cell)> & box_of);

  /// In ascending order: each cell whose box the line meets, and some of those around them
  std::vector<int> near(const Point & from, const Point & to) const;

private:
  /// Node n has the children 2n and 2n + 1, which halve its range of `_cells`
  void search(std::size_t node,
              std::size_t first,
              std::size_t last,
              const std::array<Point, 2> & line,
              std::vector<int> & found) const;

  std::vector<int> _cells;
  std::vector<Bounds> _boxes;
};
} // namespace poet
