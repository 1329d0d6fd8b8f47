#include "model/Error.h"
#include "model/Text.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/GmshStream.h"
#include "standalone/mesh/Readers.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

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

/// Reads the formats 1, 2 and 4, as text or binary. Physical groups become blocks and side sets.
class GmshReader
{
public:
  explicit GmshReader(const std::string & file) : _in(file) {}

  LoadedMesh read()
  {
    readFormat();
    while (_in.advance())
      readSection(std::string(_in.word()));

    for (int dimension = 1; dimension <= 3; ++dimension)
      if (!_elements[dimension].empty())
        _file.mesh.dimension = dimension;
    if (_file.mesh.dimension > 0)
    {
      addCells();
      addSides();
    }
    return std::move(_file);
  }

private:
  struct Element
  {
    int tag = 0, entity = 0;
    Shape shape = Shape::Segment;
    std::vector<int> groups, vertices;
  };
  using Key = std::pair<int, int>; ///< a dimension and a tag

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
      _names[group] = _in.quoted();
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

  void readNodeTag()
  {
    if (!_vertex_of.emplace(readTag(), _vertex_of.size()).second)
      throw _in.fault("This node's number is already taken.");
  }

  void readPoint() { _file.mesh.vertices.push_back({_in.real(), _in.real(), _in.real()}); }

  void readOldNodes(bool are_parametric)
  {
    for (int left = _in.line().integer(); left > 0; --left)
    {
      _in.record();
      readNodeTag();
      readPoint();
      if (are_parametric)
      {
        const Key entity{_in.integer(), _in.integer()};
        _in.skipReals(entity.first % 3);
      }
    }
  }

  /// The numbers of blocks and of their items, with which a section of format 4 starts
  std::pair<int, int> readCounts()
  {
    const std::pair counts{_in.record().size(), _in.size()};
    _in.skipLast(_version > 4 ? 2 : 0, &GmshStream::size);
    return counts;
  }

  Key readEntity()
  {
    const Key pair{_in.record().integer(), _in.integer()};
    return _version > 4 ? pair : Key{pair.second, pair.first};
  }

  void readNodes()
  {
    for (int blocks = readCounts().first; blocks > 0; --blocks)
    {
      const int dimension = readEntity().first, parameters = _in.integer() != 0 ? dimension : 0;
      const int count = _in.size();
      for (int i = 0; i < count && _version > 4; ++i)
      {
        _in.record();
        readNodeTag();
      }
      for (int i = 0; i < count; ++i)
      {
        _in.record();
        if (_version == 4)
          readNodeTag();
        readPoint();
        _in.skipReals(_in.isBinary() ? parameters : 0);
      }
    }
  }

  void readOldElements()
  {
    int left = _in.line().integer();
    requireMemory(left);
    // A binary file gives the type and the number of tags once for a run of elements
    for (int type = 0, tags = 0, in_run = 0; left > 0; --left, --in_run)
    {
      _in.record();
      while (_in.isBinary() && in_run <= 0)
      {
        type = _in.integer();
        in_run = _in.integer();
        tags = _in.integer();
      }
      Element element;
      element.tag = _in.integer();
      if (!_in.isBinary())
      {
        type = _in.integer();
        tags = _version < 2 ? 3 : _in.integer();
      }
      for (int i = 0; i < tags; ++i)
        if (const int tag = _in.integer(); i == 0 && tag != 0)
          element.groups = {tag};
        else if (i == 1)
          element.entity = tag;
      addElement(element, type);
    }
  }

  void readElements()
  {
    auto [blocks, total] = readCounts();
    requireMemory(total);
    for (; blocks > 0; --blocks)
    {
      const Key entity = readEntity();
      Element element;
      element.entity = entity.second;
      element.groups = _groups[entity];
      const int type = _in.integer();
      for (int count = _in.size(); count > 0; --count)
      {
        _in.record();
        element.tag = readTag();
        addElement(element, type);
      }
    }
  }

  /// Reads its nodes from the rest of the record, and keeps the corners
  void addElement(Element element, int type)
  {
    constexpr int point = 15;
    int dimension = 0, corners = 1, nodes = 1;
    if (type != point)
    {
      const auto found = elementTypes().find(type);
      if (found == elementTypes().end())
        throw _in.fault("Element " + std::to_string(element.tag) + " is of Gmsh's type " +
                        std::to_string(type) + ". " + supported_shapes);
      element.shape = found->second.shape;
      nodes = found->second.nodes;
      dimension = topologyOf(element.shape).dimension;
      corners = topologyOf(element.shape).corners;
    }
    for (int corner = 0; corner < corners; ++corner)
    {
      const int node = readTag();
      if (!_vertex_of.count(node))
        throw _in.fault("Element " + std::to_string(element.tag) + " names node " +
                        std::to_string(node) + ", which the file does not have.");
      element.vertices.push_back(_vertex_of[node]);
    }
    _in.skipLast(nodes - corners, tagReader());
    _elements[dimension].push_back(std::move(element));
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
    for (int left = tags[2]; left > 0; --left)
    {
      const int element = _in.record().integer();
      _data[name][element] = _in.real();
    }
  }

  void addCells()
  {
    Mesh & mesh = _file.mesh;
    for (const auto & element : _elements[mesh.dimension])
    {
      if (element.groups.size() > 1)
        throw Error("Element " + std::to_string(element.tag) +
                    " is in several physical groups, but a cell can be in only one block.");
      const int block = element.groups.empty() ? 0 : element.groups[0];
      mesh.blocks[block] = _names[{mesh.dimension, block}];
      mesh.cells.push_back({0, static_cast<int>(mesh.corners.size()), block, 0, element.shape});
      mesh.corners.insert(mesh.corners.end(), element.vertices.begin(), element.vertices.end());
      _file.patches.push_back(element.entity);
      _file.labels.push_back(element.tag);
      for (const auto & [name, values] : _data)
        mesh.fields[name].push_back(values.count(element.tag) ? values.at(element.tag) : NAN);
    }
  }

  void addSides()
  {
    Mesh & mesh = _file.mesh;
    std::multimap<Mesh::SideKey, const Element *> unplaced;
    for (const auto & element : _elements[mesh.dimension - 1])
      if (!element.groups.empty())
        unplaced.emplace(Mesh::keyOf(element.vertices), &element);

    for (int cell = 0; cell < static_cast<int>(mesh.cells.size()); ++cell)
      for (int side = 0; side < mesh.sidesOf(cell); ++side)
      {
        const auto [first, last] = unplaced.equal_range(mesh.keyOf(Mesh::Side{cell, side}));
        for (auto match = first; match != last; ++match)
          for (const int group : match->second->groups)
          {
            mesh.side_sets[group].name = _names[{mesh.dimension - 1, group}];
            mesh.side_sets[group].sides.push_back({cell, side});
          }
        unplaced.erase(first, last);
      }
    if (!unplaced.empty())
      throw Error("Element " + std::to_string(unplaced.begin()->second->tag) +
                  " is in a physical group, but is no side of a cell. Gmsh saves only the cells "
                  "that are in a physical group themselves.");
  }

  GmshStream _in;
  double _version = 1;
  LoadedMesh _file;
  std::map<Key, std::string> _names;
  std::map<Key, std::vector<int>> _groups;
  std::unordered_map<int, int> _vertex_of;
  std::array<std::vector<Element>, 4> _elements; ///< by dimension
  std::map<std::string, std::unordered_map<int, double>> _data;
};
} // namespace

LoadedMesh
readGmsh(const std::string & file)
{
  return GmshReader(file).read();
}
} // namespace poet
