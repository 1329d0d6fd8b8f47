#pragma once

#include "standalone/mesh/Readers.h"

namespace poet
{
/// The records in one rank's part of a Gmsh file. They know each other only by their tags.
struct GmshRecords
{
  /// A tag, and its line or byte in the file
  struct Tagged
  {
    std::int64_t where = 0;
    int tag = 0;
  };
  /// It stands once for each of its physical groups, or once if it is in none
  struct Element : Tagged
  {
    std::array<int, 8> nodes{};
    int corners = 0, entity = 0, group = 0, groups = 0;
    Shape shape = Shape::Segment;
  };
  struct Value
  {
    int element = 0;
    double value = 0;
  };
  using Key = std::pair<int, int>; ///< a dimension and a tag

  /// In the file's order, but a node's tag and its point may lie on different ranks
  std::vector<Tagged> node_tags;
  std::vector<Point> points;
  std::array<std::vector<Element>, 4> elements; ///< by dimension

  // Every rank has all names
  std::map<Key, std::string> names;
  std::map<std::string, std::vector<Value>> data;
  bool is_binary = false;
};

/// Finds the nodes, sides and values of the elements. Collective; throws Error on every rank.
MeshShare join(MPI_Comm comm, GmshRecords records);
} // namespace poet
