#pragma once

#include "standalone/mesh/Mesh.h"
#include "storage/FileOrder.h"

#include <functional>
#include <optional>

namespace poet
{
/**
 * A mesh in the order of an Exodus II file, of which each rank has a slab: the elements block by
 * block and then by their ids, and the nodes by their ids. All count from 0.
 */
class ExodusLayout
{
public:
  /// Exodus has one shape in a block, so a block of several shapes becomes several
  struct Block
  {
    int id = 0;
    std::string name;
    Shape shape = Shape::Segment;
    std::int64_t first = 0, count = 0;
  };
  struct SideSet
  {
    int id = 0;
    std::string name;
    std::int64_t count = 0;
  };
  struct Element
  {
    int label = 0;
    std::array<int, 8> nodes{};
  };
  struct Side
  {
    int set = 0; ///< its place in `side_sets`
    int element = 0, side = 0;
  };

  /// Collective; throws Error on every rank. Only one that is `nodal` has meansAtNodes().
  ExodusLayout(MPI_Comm comm, const Mesh & mesh, bool nodal);

  const Block & blockOf(std::int64_t element) const;
  /// Readers disagree on the sides of a TRI3 with three coordinates
  bool isShell(const Block & block) const
  {
    return dimension == 3 && block.shape == Shape::Triangle;
  }
  /// Splits consecutive elements by their blocks. `start` counts from the block's first.
  void forEachRun(std::int64_t first,
                  std::int64_t count,
                  const std::function<void(const Block &, std::int64_t start, std::int64_t count)> &
                      visit) const;
  /// For this rank's nodes, from the values of its slab of elements. Collective.
  std::vector<double> meansAtNodes(const std::vector<double> & values) const;

  // The same on every rank
  int dimension = 0; ///< of the coordinates
  std::int64_t total_nodes = 0;
  std::vector<Block> blocks;
  std::vector<SideSet> side_sets;

  std::optional<FileOrder> elements; ///< of the owned cells
  std::vector<Element> slab;
  std::vector<Point> points;
  std::vector<Side> sides; ///< of the slab's elements, sorted

private:
  /// Returns the element of each owned cell
  std::vector<std::int64_t> arrangeBlocks(const Mesh & mesh);
  /// Returns the node of each vertex of an owned cell
  std::vector<int> arrangeNodes(const Mesh & mesh);
  void arrangeSides(const Mesh & mesh, const std::vector<std::int64_t> & element_of);

  MPI_Comm _comm;
  std::optional<FileOrder> _corners; ///< from those of the slab's elements to their nodes
  std::vector<double> _corners_at_node;
};
} // namespace poet
