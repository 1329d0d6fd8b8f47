#include "model/Error.h"
#include "model/ExodusRules.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "parallel/Shares.h"
#include "standalone/mesh/ExodusFile.h"
#include "standalone/mesh/Readers.h"
#include "standalone/mesh/Room.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace poet
{
namespace
{
/// Every rank opens the file, and reads its own run of the nodes, the elements and each side set
class ExodusReader
{
public:
  ExodusReader(MPI_Comm comm, const ExodusFile & file) : _comm(comm), _file(file) {}

  MeshShare read()
  {
    ex_init_params sizes{};
    together(_comm, [&] { _file.check(ex_get_init_ext(_file.id(), &sizes)); });
    requireMemory(_comm,
                  static_cast<double>(std::max(sizes.num_elem, sizes.num_nodes / 8)) /
                      sizeOf(_comm),
                  "");
    if (sizes.num_elem == 0)
      return {};
    _total_nodes = sizes.num_nodes;
    const auto cells = Shares::even(_comm, sizes.num_elem);
    _first = static_cast<int>(cells.first());
    _count = static_cast<int>(cells.count());

    std::vector<FileSideSet> sets;
    const auto readOwn = [&]
    {
      readNodes();
      for (const auto & [id, name] : entities(EX_ELEM_BLOCK, sizes.num_elem_blk))
        addBlock(id, name, sizes.num_elem);
      _file.check(!_blocks.empty() && _blocks.back().end() == sizes.num_elem ? 0 : -1);
      for (const auto & block : _blocks)
        readCells(block);
      readLabels();
      readFields();
      for (const auto & [id, name] : entities(EX_SIDE_SET, sizes.num_side_sets))
        sets.push_back(readSideSet(id, name));
    };
    together(_comm, readOwn);
    const bool triangles_are_shells = sizes.num_dim == 3 && areTrianglesShells(sets, sizes.title);
    for (auto & block : _blocks)
      block.is_shell = block.is_shell || (block.shape == Shape::Triangle && triangles_are_shells);
    addSideSets(sets);
    return std::move(_share);
  }

private:
  struct Block
  {
    int id, first, cells, nodes, attributes;
    Shape shape;
    bool is_shell; ///< its sides 1 and 2 are its two faces, and its edges follow

    int end() const { return first + cells; }
  };

  /// This rank's cells of a block, with where they start in the block (from 1) and in the share
  struct Run
  {
    int count, in_block, in_share;
  };

  Run runOf(const Block & block) const
  {
    const int first = std::max(block.first, _first), end = std::min(block.end(), _first + _count);
    return {std::max(end - first, 0), first - block.first + 1, first - _first};
  }

  struct FileSideSet
  {
    int id;
    std::string name;
    int total;
    std::vector<int> elements, sides; ///< this rank's, from 1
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

  void readNodes()
  {
    const auto own = Shares::even(_comm, _total_nodes);
    const auto count = static_cast<std::int64_t>(own.count());
    std::vector<double> x(count), y(count), z(count);
    if (count > 0)
      _file.check(
          ex_get_partial_coord(_file.id(), own.first() + 1, count, x.data(), y.data(), z.data()));
    for (std::int64_t node = 0; node < count; ++node)
      _share.nodes.push_back({x[node], y[node], z[node]});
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

  void addBlock(int id, const std::string & name, std::int64_t total_cells)
  {
    ex_block block{};
    block.id = id;
    block.type = EX_ELEM_BLOCK;
    _file.check(ex_get_block_param(_file.id(), &block));
    if (block.num_entry == 0)
      return;
    const int first = _blocks.empty() ? 0 : _blocks.back().end();
    _file.check(block.num_entry <= total_cells - first ? 0 : -1);
    const auto cells = static_cast<int>(block.num_entry);
    const auto nodes = static_cast<int>(block.num_nodes_per_entry);
    const auto type = lowerCase(block.topology);
    const Shape shape = shapeOf(type, nodes, id);
    const Topology & topology = topologyOf(shape);
    if (!_blocks.empty() && topology.dimension != _share.mesh.dimension)
      throw Error("Block " + std::to_string(id) + " has another dimension than block " +
                  std::to_string(_blocks[0].id) + ". All elements must have the same.");
    _share.mesh.dimension = topology.dimension;
    _share.mesh.blocks[id] = name;
    _blocks.push_back({id,
                       first,
                       cells,
                       nodes,
                       static_cast<int>(block.num_attribute),
                       shape,
                       type.find("shell") != std::string::npos});
  }

  void readCells(const Block & block)
  {
    const Run run = runOf(block);
    if (run.count == 0)
      return;
    std::vector<int> nodes(static_cast<std::size_t>(run.count) * block.nodes);
    _file.check(ex_get_partial_conn(_file.id(),
                                    EX_ELEM_BLOCK,
                                    block.id,
                                    run.in_block,
                                    run.count,
                                    nodes.data(),
                                    nullptr,
                                    nullptr));
    for (std::size_t first = 0; first < nodes.size(); first += block.nodes)
    {
      _share.cells.push_back({{}, 0, block.id, block.id, block.shape});
      for (int corner = 0; corner < topologyOf(block.shape).corners; ++corner)
      {
        const int node = nodes[first + corner];
        if (node < 1 || node > _total_nodes)
          throw Error("Element " + std::to_string(_first + _share.cells.size()) + " names node " +
                      std::to_string(node) + ", which the file does not have.");
        _share.cells.back().nodes[corner] = node - 1;
      }
    }
  }

  void readLabels()
  {
    std::vector<int> labels(_count);
    if (_count > 0)
      _file.check(
          ex_get_partial_id_map(_file.id(), EX_ELEM_MAP, _first + 1, _count, labels.data()));
    for (int cell = 0; cell < _count; ++cell)
      _share.cells[cell].label = labels[cell];
  }

  FileSideSet readSideSet(int id, const std::string & name) const
  {
    int total = 0, factors = 0;
    _file.check(ex_get_set_param(_file.id(), EX_SIDE_SET, id, &total, &factors));
    const auto own = Shares::even(_comm, total);
    const auto count = static_cast<int>(own.count());
    FileSideSet set{id, name, total, std::vector<int>(count), std::vector<int>(count)};
    if (count > 0)
      _file.check(ex_get_partial_side_set(
          _file.id(), id, own.first() + 1, count, set.elements.data(), set.sides.data()));
    return set;
  }

  /// Null for an element that the file does not have
  const Block * blockOf(int element) const
  {
    const auto found = std::partition_point(
        _blocks.begin(), _blocks.end(), [&](const Block & block) { return block.end() < element; });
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
    return poet::areTrianglesShells(-static_cast<int>(maxOver(_comm, -static_cast<double>(lowest))),
                                    static_cast<int>(maxOver(_comm, highest)),
                                    title);
  }

  /// Returns how many of this rank's sides are no faces of shells
  double addSides(const FileSideSet & set)
  {
    const std::size_t before = _share.sides.size();
    for (std::size_t i = 0; i < set.sides.size(); ++i)
    {
      const Block * block = blockOf(set.elements[i]);
      const int first = block && block->is_shell ? 3 : 1, side = set.sides[i];
      if (!block || side < 1 ||
          side - first >= static_cast<int>(topologyOf(block->shape).sides.size()))
        throw Error("Side set " + std::to_string(set.id) + " names side " + std::to_string(side) +
                    " of element " + std::to_string(set.elements[i]) +
                    ", which is no side of a cell.");
      if (side >= first)
        _share.sides.push_back({set.elements[i] - 1, side - first, set.id});
    }
    return static_cast<double>(_share.sides.size() - before);
  }

  /// Leaves out a set of shells' faces, which can be no boundary
  void addSideSets(const std::vector<FileSideSet> & sets)
  {
    for (const auto & set : sets)
    {
      double count = 0;
      together(_comm, [&] { count = addSides(set); });
      if (count = sumOver(_comm, count); count == set.total)
        _share.mesh.side_sets[set.id].name = set.name;
      else if (count > 0)
        throw Error("Side set " + std::to_string(set.id) +
                    " has both faces and edges of shells. A boundary can have edges only.");
    }
  }

  /// Every rank must learn the name, even with no value of it
  std::vector<double> & field(const std::string & name)
  {
    return _share.mesh.fields.try_emplace(name, _count, NAN).first->second;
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
      const auto [cells, start, place] = runOf(block);
      ExodusNames attributes(block.attributes);
      if (block.attributes > 0)
        _file.check(ex_get_attr_names(file, EX_ELEM_BLOCK, block.id, attributes.data()));
      int index = 0;
      for (const auto & name : attributes.names())
        if (++index; !name.empty())
          if (auto & values = field(name); cells > 0)
            _file.check(ex_get_partial_one_attr(
                file, EX_ELEM_BLOCK, block.id, start, cells, index, &values[place]));

      std::vector<int> present(count);
      if (count > 0)
        _file.check(
            ex_get_object_truth_vector(file, EX_ELEM_BLOCK, block.id, count, present.data()));
      for (int v = 0; v < count; ++v)
        if (present[v])
          if (auto & values = field(variables[v]); cells > 0)
            _file.check(ex_get_partial_var(
                file, last, EX_ELEM_BLOCK, v + 1, block.id, start, cells, &values[place]));
    }
  }

  MPI_Comm _comm;
  const ExodusFile & _file;
  std::int64_t _total_nodes = 0;
  int _first = 0, _count = 0; ///< of this rank's cells
  MeshShare _share;
  std::vector<Block> _blocks;
};
} // namespace

MeshShare
readExodus(MPI_Comm comm, const std::string & file)
{
  std::unique_ptr<ExodusFile> opened;
  together(comm, [&] { opened = std::make_unique<ExodusFile>(file, ExodusFile::Mode::Read); });
  return ExodusReader(comm, *opened).read();
}
} // namespace poet
