#pragma once

#include "model/Grid.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poet
{
/// A shape's corners and sides, numbered as in Exodus II but from 0
struct Topology
{
  std::string exodus_name;
  int dimension = 0;
  int corners = 0;
  std::vector<std::vector<int>> sides; ///< each one's corners, anticlockwise as seen from outside
};

const Topology & topologyOf(Shape shape);
/// Of a Shape::Column over a polygon of so many edges. It lists no sides.
const Topology & topologyOfColumn(int edges);

/// Cells by their corners, as generators and files give them: one rank's part of a mesh
struct Mesh
{
  static constexpr int most_sides = 6;

  struct Cell
  {
    std::int64_t id = 0;
    int first = 0; ///< `corners[first]` onwards index `vertices`
    int block = 0;
    int owner = 0;
    Shape shape = Shape::Segment;
    int edges = 0; ///< of a Shape::Column
  };

  struct Side
  {
    int cell = 0, side = 0;
  };

  struct SideSet
  {
    std::string name;        ///< may be empty
    std::vector<Side> sides; ///< of owned cells
  };

  int dimension = 0;
  std::int64_t total_cells = 0;
  int owned = 0; ///< cells [0, owned), in the order of their ids; the others share a side with one
  std::vector<Cell> cells;
  std::vector<int> corners;
  std::vector<Point> vertices;
  std::vector<std::int64_t> vertex_ids;

  /// Every rank has all numbers and names of these
  std::map<int, std::string> blocks;
  std::map<int, SideSet> side_sets;
  std::map<std::string, std::vector<double>> fields; ///< a value for each owned cell, or NaN

  /// Of a file that lists them: this rank's cells and faces. The mesh then has no ghosts, and only
  /// gives the cells their outlines and blocks.
  std::optional<Grid> connected;

  const Topology & topology(int cell) const
  {
    const Cell & own = cells[cell];
    return own.shape == Shape::Column ? topologyOfColumn(own.edges) : topologyOf(own.shape);
  }
  int sidesOf(int cell) const { return static_cast<int>(topology(cell).sides.size()); }
  int vertexOf(int cell, int corner) const { return corners[cells[cell].first + corner]; }
  const Point & point(int cell, int corner) const { return vertices[vertexOf(cell, corner)]; }

  /// A side's vertices in ascending order, then -1: the same from both of its cells
  using SideKey = std::array<int, 4>;
  static SideKey keyOf(const std::vector<int> & side_vertices);
  SideKey keyOf(const Side & side) const;

  /**
   * For the side at `cell * most_sides + side`, the same number for the side that it touches, or
   * -1. Throws Error where more than two cells share a side.
   */
  std::vector<int> matchSides() const;

  /// Of the block or side set that the user calls by this name or number. Throws Error(path).
  int blockNumber(const std::string & name, const std::string & path) const;
  int sideSetNumber(const std::string & name, const std::string & path) const;
};
} // namespace poet
