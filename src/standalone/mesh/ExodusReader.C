#include "model/Error.h"
#include "model/ExodusRules.h"
#include "model/Text.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/ExodusFile.h"
#include "standalone/mesh/Readers.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
class ExodusReader
{
public:
  explicit ExodusReader(const std::string & file) : _file(file, ExodusFile::Mode::Read) {}

  LoadedMesh read()
  {
    ex_init_params sizes{};
    _file.check(ex_get_init_ext(_file.id(), &sizes));
    requireMemory(static_cast<double>(std::max(sizes.num_elem, sizes.num_nodes / 8)));
    if (sizes.num_elem == 0)
      return {};
    readNodes(sizes.num_nodes);
    for (const auto & [id, name] : entities(EX_ELEM_BLOCK, sizes.num_elem_blk))
      readBlock(id, name);
    _file.check(static_cast<std::int64_t>(_mesh.cells.size()) == sizes.num_elem ? 0 : -1);
    std::vector<FileSideSet> sets;
    for (const auto & [id, name] : entities(EX_SIDE_SET, sizes.num_side_sets))
      sets.push_back(readSideSet(id, name));
    const bool triangles_are_shells = sizes.num_dim == 3 && areTrianglesShells(sets, sizes.title);
    for (auto & block : _blocks)
      block.is_shell = block.is_shell || (block.shape == Shape::Triangle && triangles_are_shells);
    for (const auto & set : sets)
      addSideSet(set);
    readFields();

    std::vector<int> labels(_mesh.cells.size());
    _file.check(ex_get_id_map(_file.id(), EX_ELEM_MAP, labels.data()));
    return {std::move(_mesh), std::move(_patches), {labels.begin(), labels.end()}};
  }

private:
  struct Block
  {
    int id, first, cells, attributes;
    Shape shape;
    bool is_shell; ///< its sides 1 and 2 are its two faces, and its edges follow
  };

  struct FileSideSet
  {
    int id;
    std::string name;
    std::vector<int> elements, sides; ///< from 1
  };

  std::vector<std::pair<int, std::string>> entities(ex_entity_type type, std::int64_t count) const
  {
    std::vector<std::pair<int, std::string>> found;
    if (count == 0)
      return found;
    std::vector<int> ids(count);
    ExodusNames names(static_cast<int>(count));
    _file.check(ex_get_ids(_file.id(), type, ids.data()));
    _file.check(ex_get_names(_file.id(), type, names.data()));
    for (const auto & name : names.names())
      found.emplace_back(ids[found.size()], name);
    return found;
  }

  void readNodes(std::size_t count)
  {
    std::vector<double> x(count), y(count), z(count);
    _file.check(ex_get_coord(_file.id(), x.data(), y.data(), z.data()));
    for (std::size_t node = 0; node < count; ++node)
      _mesh.vertices.push_back({x[node], y[node], z[node]});
  }

  static Shape shapeOf(const std::string & type, int nodes, int block)
  {
    const std::map<std::string, Shape> shapes = {{"bar", Shape::Segment},
                                                 {"bea", Shape::Segment},
                                                 {"edg", Shape::Segment},
                                                 {"tru", Shape::Segment},
                                                 {"tri", Shape::Triangle},
                                                 {"qua", Shape::Quadrilateral},
                                                 {"she", Shape::Quadrilateral},
                                                 {"tet", Shape::Tetrahedron},
                                                 {"hex", Shape::Hexahedron},
                                                 {"wed", Shape::Prism}};
    const bool is_small_shell = type.rfind("she", 0) == 0 && nodes == 3;
    const auto found = shapes.find(is_small_shell ? "tri" : type.substr(0, 3));
    constexpr int most_nodes = 64;
    if (found == shapes.end() || nodes < topologyOf(found->second).corners || nodes > most_nodes)
      throw Error("Block " + std::to_string(block) + " has elements of type '" + type + "' with " +
                  std::to_string(nodes) + " nodes. " + supported_shapes);
    return found->second;
  }

  void readBlock(int id, const std::string & name)
  {
    ex_block block{};
    block.id = id;
    block.type = EX_ELEM_BLOCK;
    _file.check(ex_get_block_param(_file.id(), &block));
    if (block.num_entry == 0)
      return;
    requireMemory(static_cast<double>(block.num_entry));
    const auto cells = static_cast<int>(block.num_entry);
    const auto nodes = static_cast<int>(block.num_nodes_per_entry);
    const auto type = lowerCase(block.topology);
    const Shape shape = shapeOf(type, nodes, id);
    const Topology & topology = topologyOf(shape);
    if (!_blocks.empty() && topology.dimension != _mesh.dimension)
      throw Error("Block " + std::to_string(id) + " has another dimension than block " +
                  std::to_string(_blocks[0].id) + ". All elements must have the same.");
    _mesh.dimension = topology.dimension;
    _mesh.blocks[id] = name;
    _blocks.push_back({id,
                       static_cast<int>(_mesh.cells.size()),
                       cells,
                       static_cast<int>(block.num_attribute),
                       shape,
                       type.find("shell") != std::string::npos});

    std::vector<int> connections(static_cast<std::size_t>(cells) * nodes);
    _file.check(ex_get_conn(_file.id(), EX_ELEM_BLOCK, id, connections.data(), nullptr, nullptr));
    for (std::size_t first = 0; first < connections.size(); first += nodes)
    {
      _mesh.cells.push_back({0, static_cast<int>(_mesh.corners.size()), id, 0, shape});
      _patches.push_back(id);
      for (int corner = 0; corner < topology.corners; ++corner)
      {
        const int node = connections[first + corner];
        if (node < 1 || node > static_cast<int>(_mesh.vertices.size()))
          throw Error("Element " + std::to_string(_mesh.cells.size()) + " names node " +
                      std::to_string(node) + ", which the file does not have.");
        _mesh.corners.push_back(node - 1);
      }
    }
  }

  FileSideSet readSideSet(int id, const std::string & name) const
  {
    int count = 0, factors = 0;
    _file.check(ex_get_set_param(_file.id(), EX_SIDE_SET, id, &count, &factors));
    FileSideSet set{id, name, std::vector<int>(count), std::vector<int>(count)};
    if (count > 0)
      _file.check(ex_get_set(_file.id(), EX_SIDE_SET, id, set.elements.data(), set.sides.data()));
    return set;
  }

  /// Null for an element that the file does not have
  const Block * blockOf(int element) const
  {
    const auto found = std::partition_point(_blocks.begin(),
                                            _blocks.end(),
                                            [&](const Block & block)
                                            { return block.first + block.cells < element; });
    return element < 1 || found == _blocks.end() ? nullptr : &*found;
  }

  bool areTrianglesShells(const std::vector<FileSideSet> & sets, const std::string & title) const
  {
    int lowest = 3, highest = 3;
    for (const auto & set : sets)
      for (std::size_t i = 0; i < set.sides.size(); ++i)
        if (const Block * block = blockOf(set.elements[i]);
            block && block->shape == Shape::Triangle && !block->is_shell)
        {
          lowest = std::min(lowest, set.sides[i]);
          highest = std::max(highest, set.sides[i]);
        }
    return poet::areTrianglesShells(lowest, highest, title);
  }

  /// Leaves out a set of shells' faces, which can be no boundary
  void addSideSet(const FileSideSet & set)
  {
    std::vector<Mesh::Side> sides;
    for (std::size_t i = 0; i < set.sides.size(); ++i)
    {
      const Block * block = blockOf(set.elements[i]);
      const int first = block && block->is_shell ? 3 : 1, side = set.sides[i];
      if (!block || side < 1 || side - first >= _mesh.sidesOf(set.elements[i] - 1))
        throw Error("Side set " + std::to_string(set.id) + " names side " + std::to_string(side) +
                    " of element " + std::to_string(set.elements[i]) +
                    ", which is no side of a cell.");
      if (side >= first)
        sides.push_back({set.elements[i] - 1, side - first});
    }
    if (sides.size() == set.sides.size())
      _mesh.side_sets[set.id] = {set.name, sides};
    else if (!sides.empty())
      throw Error("Side set " + std::to_string(set.id) +
                  " has both faces and edges of shells. A boundary can have edges only.");
  }

  double * field(const std::string & name, const Block & block)
  {
    auto & values = _mesh.fields[name];
    values.resize(_mesh.cells.size(), NAN);
    return &values[block.first];
  }

  /// Named attributes, and element variables at the last time
  void readFields()
  {
    const auto last = static_cast<int>(_file.times().size());
    const auto variables = _file.variableNames(EX_ELEM_BLOCK);
    const auto count = last > 0 ? static_cast<int>(variables.size()) : 0;
    const int file = _file.id();
    for (const auto & block : _blocks)
    {
      ExodusNames attributes(block.attributes);
      if (block.attributes > 0)
        _file.check(ex_get_attr_names(file, EX_ELEM_BLOCK, block.id, attributes.data()));
      int index = 0;
      for (const auto & name : attributes.names())
        if (++index; !name.empty())
          _file.check(ex_get_one_attr(file, EX_ELEM_BLOCK, block.id, index, field(name, block)));

      std::vector<int> present(count);
      if (count > 0)
        _file.check(
            ex_get_object_truth_vector(file, EX_ELEM_BLOCK, block.id, count, present.data()));
      for (int v = 0; v < count; ++v)
        if (present[v])
          _file.check(ex_get_var(
              file, last, EX_ELEM_BLOCK, v + 1, block.id, block.cells, field(variables[v], block)));
    }
  }

  ExodusFile _file;
  Mesh _mesh;
  std::vector<int> _patches;
  std::vector<Block> _blocks;
};
} // namespace

LoadedMesh
readExodus(const std::string & file)
{
  return ExodusReader(file).read();
}
} // namespace poet
