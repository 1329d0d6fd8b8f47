#include "model/Error.h"
#include "model/Text.h"
#include "standalone/mesh/GmshRecords.h"
#include "standalone/mesh/GmshStream.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
struct ElementType
{
  Shape shape;
  int nodes;
};

/// By Gmsh's numbers, up to the fourth order
const std::map<int, ElementType> &
elementTypes()
{
  static const auto types = []
  {
    const std::map<Shape, std::map<int, int>> nodes_of_types = {
        {Shape::Segment, {{1, 2}, {8, 3}, {26, 4}, {27, 5}}},
        {Shape::Triangle, {{2, 3}, {9, 6}, {20, 9}, {21, 10}, {22, 12}, {23, 15}}},
        {Shape::Quadrilateral, {{3, 4}, {10, 9}, {16, 8}, {36, 16}, {37, 25}, {39, 12}, {40, 16}}},
        {Shape::Tetrahedron, {{4, 4}, {11, 10}, {29, 20}, {30, 35}, {32, 22}, {137, 16}}},
        {Shape::Hexahedron, {{5, 8}, {12, 27}, {17, 20}, {92, 64}, {93, 125}, {99, 32}, {100, 44}}},
        {Shape::Prism, {{6, 6}, {13, 18}, {18, 15}, {90, 40}, {91, 75}, {111, 24}, {112, 33}}}};
    std::map<int, ElementType> all;
    for (const auto & [shape, nodes_of] : nodes_of_types)
      for (const auto & [type, nodes] : nodes_of)
        all[type] = {shape, nodes};
    return all;
  }();
  return types;
}

/// Reads the formats 1, 2 and 4, as text or binary.
class GmshReader
{
public:
  GmshReader(MPI_Comm comm, const std::string & file) : _in(comm, file) {}

  GmshRecords read()
  {
    readFormat();
    while (_in.advance())
      readSection(std::string(_in.word()));
    _file.is_binary = _in.isBinary();
    return std::move(_file);
  }

private:
  using Element = GmshRecords::Element;
  using Key = GmshRecords::Key;
  static constexpr std::size_t int_bytes = 4, real_bytes = 8;

  void readFormat()
  {
    const std::string first = _in.advance() ? _in.word() : "";
    if (first == "$NOD")
      return readOldNodes(false);
    if (first != "$MeshFormat")
      throw Error("It is not a Gmsh mesh: it does not start with $MeshFormat.");
    _version = _in.line().real();
    if (std::floor(_version) != 2 && _version != 4 && _version != 4.1)
      throw _in.fault("Gmsh's format " + numberText(_version) +
                      " cannot be read. Save the mesh in format 4.1 (gmsh -format msh41).");
    if (_in.integer() != 0)
      _in.beginBinary(_in.integer());
  }

  void readSection(const std::string & section)
  {
    if (section == "$PhysicalNames")
      readNames();
    else if (section == "$Entities" && _version >= 4)
      readEntities();
    else if (section == "$Nodes" || section == "$ParametricNodes")
      _version < 4 ? readOldNodes(section != "$Nodes") : readNodes();
    else if (section == "$Elements" || section == "$ELM")
      _version < 4 ? readOldElements() : readElements();
    else if (section == "$ElementData")
      readData();
    else if (section == "$PartitionedEntities")
      throw _in.fault("The mesh is partitioned. Save it whole: POET partitions it.");
    else if (section.rfind("$End", 0) != 0)
      _in.skipSection();
  }

  void readNames()
  {
    for (int left = _in.line().integer(); left > 0; --left)
    {
      const Key group{_in.line().integer(), _in.integer()};
      _file.names[group] = _in.quoted();
    }
  }

  void readEntities()
  {
    const std::array counts{_in.record().size(), _in.size(), _in.size(), _in.size()};
    for (int dimension = 0; dimension <= 3; ++dimension)
      for (int left = counts[dimension]; left > 0; --left)
      {
        auto & groups = _groups[{dimension, _in.record().integer()}];
        _in.skipReals(dimension == 0 && _version > 4 ? 3 : 6);
        for (int tags = _in.size(); tags > 0; --tags)
          groups.push_back(std::abs(_in.integer()));
        if (dimension > 0 && _in.isBinary())
          _in.skipLast(_in.size(), &GmshStream::integer);
      }
  }

  /// How the numbers of nodes and elements are read
  auto tagReader() const { return _version > 4 ? &GmshStream::size : &GmshStream::integer; }
  int readTag() { return (_in.*tagReader())(); }
  std::size_t tagBytes() const { return _version > 4 ? _in.bytesOfSize() : int_bytes; }

  void readNodeTag()
  {
    const int tag = readTag();
    _file.node_tags.push_back({_in.where(), tag});
  }

  void readPoint() { _file.points.push_back({_in.real(), _in.real(), _in.real()}); }

  void readOldNodes(bool are_parametric)
  {
    const auto read = [&]
    {
      readNodeTag();
      readPoint();
      if (!are_parametric)
        return;
      const Key entity{_in.integer(), _in.integer()};
      _in.skipReals(entity.first % 3);
    };
    int left = _in.line().integer();
    if (!are_parametric || !_in.isBinary())
      return _in.forOwnRecords(left, int_bytes + 3 * real_bytes, read);
    for (; left > 0; --left)
    {
      const bool is_own = _in.record().ownsNextByte();
      read();
      if (is_own)
        continue;
      _file.node_tags.pop_back();
      _file.points.pop_back();
    }
  }

  /// The number of blocks, with which a section of format 4 starts. That of their items follows.
  int readCounts()
  {
    const int blocks = _in.record().size();
    _in.size();
    _in.skipLast(_version > 4 ? 2 : 0, &GmshStream::size);
    return blocks;
  }

  Key readEntity()
  {
    const Key pair{_in.record().integer(), _in.integer()};
    return _version > 4 ? pair : Key{pair.second, pair.first};
  }

  void readNodes()
  {
    for (int blocks = readCounts(); blocks > 0; --blocks)
    {
      const int dimension = readEntity().first;
      const int parameters = _in.integer() != 0 && _in.isBinary() ? std::max(dimension, 0) : 0;
      const int count = _in.size();
      if (_version > 4)
        _in.forOwnRecords(count, tagBytes(), [this] { readNodeTag(); });
      _in.forOwnRecords(count,
                        (_version > 4 ? 0 : tagBytes()) + real_bytes * 3 + real_bytes * parameters,
                        [&]
                        {
                          if (_version == 4)
                            readNodeTag();
                          readPoint();
                          _in.skipReals(parameters);
                        });
    }
  }

  void readOldElements()
  {
    int type = 0, tags = 0;
    std::vector<int> groups;
    const auto read = [&]
    {
      Element element;
      element.tag = _in.integer();
      if (!_in.isBinary())
      {
        type = _in.integer();
        tags = _version < 2 ? 3 : _in.integer();
      }
      groups.clear();
      for (int i = 0; i < tags; ++i)
        if (const int tag = _in.integer(); i == 0 && tag != 0)
          groups = {tag};
        else if (i == 1)
          element.entity = tag;
      addElement(element, type, groups);
    };
    int left = _in.line().integer();
    if (!_in.isBinary())
      return _in.forOwnRecords(left, 1, read);
    // A binary file gives the type and the number of tags once for a run of elements
    while (left > 0)
    {
      type = _in.record().integer();
      const int in_run = std::clamp(_in.integer(), 0, left);
      tags = std::max(_in.integer(), 0);
      forOwnElements(in_run, type, int_bytes * tags, read);
      left -= in_run;
    }
  }

  void readElements()
  {
    for (int blocks = readCounts(); blocks > 0; --blocks)
    {
      const Key entity = readEntity();
      const int type = _in.integer();
      const auto & groups = _groups[entity];
      const auto read = [&]
      {
        Element element;
        element.entity = entity.second;
        element.tag = readTag();
        addElement(element, type, groups);
      };
      forOwnElements(_in.size(), type, 0, read);
    }
  }

  /// @param more_bytes  that a binary record has beside its own tag and those of its nodes
  void
  forOwnElements(int count, int type, std::size_t more_bytes, const std::function<void()> & read)
  {
    const auto found = elementTypes().find(type);
    const int nodes = found == elementTypes().end() ? 1 : found->second.nodes;
    _in.forOwnRecords(count, tagBytes() * (1 + nodes) + more_bytes, read);
  }

  /// Reads its nodes from the rest of the record, and keeps the corners
  void addElement(Element element, int type, const std::vector<int> & groups)
  {
    constexpr int point = 15;
    int dimension = 0, nodes = element.corners = 1;
    if (type != point)
    {
      const auto found = elementTypes().find(type);
      if (found == elementTypes().end())
        throw _in.fault("Element " + std::to_string(element.tag) + " is of Gmsh's type " +
                        std::to_string(type) + ". " + supported_shapes);
      element.shape = found->second.shape;
      nodes = found->second.nodes;
      dimension = topologyOf(element.shape).dimension;
      element.corners = topologyOf(element.shape).corners;
    }
    for (int corner = 0; corner < element.corners; ++corner)
      element.nodes[corner] = readTag();
    element.where = _in.where();
    _in.skipLast(nodes - element.corners, tagReader());
    element.groups = static_cast<int>(groups.size());
    for (int i = 0; i < std::max(element.groups, 1); ++i)
    {
      element.group = groups.empty() ? 0 : groups[i];
      _file.elements[dimension].push_back(element);
    }
  }

  /// Takes views of one component; of several times, the last
  void readData()
  {
    std::string name;
    for (int i = 0, count = _in.line().integer(); i < count; ++i)
      if (_in.line(); i == 0)
        name = _in.quoted();
    for (int left = _in.line().integer(); left > 0; --left)
      _in.line();
    std::vector<int> tags;
    for (int left = _in.line().integer(); left > 0; --left)
      tags.push_back(_in.line().integer());
    if (tags.size() < 3 || tags[1] != 1)
      return _in.skipSection();
    if (tags[2] > 0)
      _in.forOwnRecords(tags[2],
                        int_bytes + real_bytes,
                        [this, &values = _file.data[name]] {
                          values.push_back({_in.integer(), _in.real()});
                        });
  }

  GmshStream _in;
  double _version = 1;
  GmshRecords _file;
  std::map<Key, std::vector<int>> _groups;
};
} // namespace

MeshShare
readGmsh(MPI_Comm comm, const std::string & file)
{
  GmshReader reader(comm, file);
  GmshRecords records;
  togetherInOrder(comm, [&] { records = reader.read(); });
  return join(comm, std::move(records));
}
} // namespace poet
