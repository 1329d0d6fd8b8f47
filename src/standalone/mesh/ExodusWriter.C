#include "standalone/mesh/ExodusWriter.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/ExodusFile.h"
#include "storage/Files.h"

#include <algorithm>
#include <set>

namespace poet
{
ExodusWriter::ExodusWriter(MPI_Comm comm, const Mesh & mesh, std::string file, bool nodal)
  : _comm(comm), _name(std::move(file)), _nodal(nodal), _whole(gather(comm, mesh))
{
  arrangeBlocks();
  auto ids = _whole.vertex_ids;
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  _nodes = static_cast<int>(ids.size());
  for (const auto id : _whole.vertex_ids)
    _node_of.push_back(
        static_cast<int>(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin()));
}

ExodusWriter::~ExodusWriter() = default;

void
ExodusWriter::arrangeBlocks()
{
  std::vector<int> by_id(_whole.cells.size());
  for (int cell = 0; cell < _whole.owned; ++cell)
    by_id[_whole.cells[cell].id] = cell;
  std::map<std::pair<int, Shape>, std::vector<int>> groups;
  for (const int cell : by_id)
    groups[{_whole.cells[cell].block, _whole.cells[cell].shape}].push_back(cell);

  std::set<int> begun;
  int spare = _whole.blocks.rbegin()->first;
  for (auto & [key, cells] : groups)
  {
    const auto & name = _whole.blocks.at(key.first);
    if (begun.insert(key.first).second)
      _blocks.push_back({key.first, name, std::move(cells)});
    else
      _blocks.push_back({++spare,
                         (name.empty() ? std::to_string(key.first) : name) + "_" +
                             topologyOf(key.second).exodus_name,
                         std::move(cells)});
  }
}

void
ExodusWriter::create(const std::vector<std::string> & names)
{
  _fields = names;
  onRoot(_comm, [this] { createFile(_name); });
}

void
ExodusWriter::createFile(const std::string & path)
{
  files::prepareFolder(files::folderOf(path));
  _file = std::make_unique<ExodusFile>(path, ExodusFile::Mode::Create);
  writeMesh();
  ExodusNames list(_fields);
  const auto count = static_cast<int>(_fields.size());
  for (const auto type : {EX_ELEM_BLOCK, EX_NODAL})
    if (count > 0 && (type != EX_NODAL || _nodal))
    {
      _file->check(ex_put_variable_param(_file->id(), type, count));
      _file->check(ex_put_variable_names(_file->id(), type, count, list.data()));
    }
  // Defining every variable now spares a rewrite of the file for each
  std::vector<int> everywhere(_blocks.size() * count, 1);
  if (count > 0)
    _file->check(ex_put_truth_table(
        _file->id(), EX_ELEM_BLOCK, static_cast<int>(_blocks.size()), count, everywhere.data()));
  _file->check(ex_update(_file->id()));
}

void
ExodusWriter::keepOnly(const std::vector<double> & times)
{
  // The library cannot remove a step
  const auto old = std::move(_file);
  createFile(files::partName(_name));
  std::vector<double> values;
  const auto copy = [&](int step, ex_entity_type type, int variable, int id, std::size_t size)
  {
    values.resize(size);
    const auto count = static_cast<int>(size);
    old->check(ex_get_var(old->id(), step, type, variable, id, count, values.data()));
    _file->check(ex_put_var(_file->id(), step, type, variable, id, count, values.data()));
  };
  for (int step = 1; step <= static_cast<int>(times.size()); ++step)
  {
    for (int variable = 1; variable <= static_cast<int>(_fields.size()); ++variable)
    {
      for (const auto & block : _blocks)
        copy(step, EX_ELEM_BLOCK, variable, block.id, block.cells.size());
      if (_nodal)
        copy(step, EX_NODAL, variable, 1, _nodes);
    }
    _file->check(ex_put_time(_file->id(), step, &times[step - 1]));
  }
  _file->check(ex_update(_file->id()));
  files::commit(_name);
}

void
ExodusWriter::resume(const std::vector<std::string> & names, double time)
{
  int exists = rankOf(_comm) == 0 && files::isFile(_name);
  MPI_Bcast(&exists, 1, MPI_INT, 0, _comm);
  if (!exists)
    return create(names);
  _fields = names;
  onRoot(_comm,
         [&]
         {
           _file = std::make_unique<ExodusFile>(_name, ExodusFile::Mode::Append);
           if (_file->variableNames(EX_ELEM_BLOCK) != names ||
               _file->variableNames(EX_NODAL).empty() == _nodal ||
               ex_inquire_int(_file->id(), EX_INQ_ELEM) != _whole.total_cells)
             throw Error(_name +
                         " has other fields or cells than this run. Move it away to recover.");
           auto times = _file->times();
           for (const double written : times)
           {
             if (written > time || (_steps > 0 && written <= _last_time))
               break;
             ++_steps;
             _last_time = written;
           }
           // Later steps are those of the run that broke off
           if (_steps == static_cast<int>(times.size()))
             return;
           times.resize(_steps);
           keepOnly(times);
         });
  MPI_Bcast(&_steps, 1, MPI_INT, 0, _comm);
  MPI_Bcast(&_last_time, 1, MPI_DOUBLE, 0, _comm);
}

void
ExodusWriter::writeMesh()
{
  const int file = _file->id();
  std::array<std::vector<double>, 3> coordinates;
  int dimension = _whole.dimension;
  for (int axis = 0; axis < 3; ++axis)
  {
    coordinates[axis].resize(_nodes);
    for (std::size_t vertex = 0; vertex < _node_of.size(); ++vertex)
      if ((coordinates[axis][_node_of[vertex]] = _whole.vertices[vertex][axis]) != 0)
        dimension = std::max(dimension, axis + 1);
  }
  _file->check(ex_put_init(file,
                           "POET",
                           dimension,
                           _nodes,
                           _whole.total_cells,
                           static_cast<int>(_blocks.size()),
                           0,
                           static_cast<int>(_whole.side_sets.size())));
  _file->check(
      ex_put_coord(file, coordinates[0].data(), coordinates[1].data(), coordinates[2].data()));
  _file->check(ex_put_coord_names(file, ExodusNames({"x", "y", "z"}).data()));

  std::vector<int> labels;
  for (const auto & block : _blocks)
  {
    const Topology & topology = _whole.topology(block.cells[0]);
    std::vector<int> connections;
    for (const int cell : block.cells)
    {
      labels.push_back(static_cast<int>(_whole.cells[cell].id + 1));
      for (int corner = 0; corner < topology.corners; ++corner)
        connections.push_back(_node_of[_whole.vertexOf(cell, corner)] + 1);
    }
    const auto cells = static_cast<int>(block.cells.size());
    // Readers disagree on the sides of a TRI3 with three coordinates
    const bool is_shell = dimension == 3 && _whole.cells[block.cells[0]].shape == Shape::Triangle;
    const char * const type = is_shell ? "TRISHELL3" : topology.exodus_name.c_str();
    _file->check(
        ex_put_block(file, EX_ELEM_BLOCK, block.id, type, cells, topology.corners, 0, 0, 0));
    _file->check(ex_put_conn(file, EX_ELEM_BLOCK, block.id, connections.data(), nullptr, nullptr));
    _file->check(ex_put_name(file, EX_ELEM_BLOCK, block.id, block.name.c_str()));
  }
  _file->check(ex_put_id_map(file, EX_ELEM_MAP, labels.data()));
  writeSideSets(dimension == 3);
}

void
ExodusWriter::writeSideSets(bool triangles_are_shells)
{
  std::vector<int> element_of(_whole.cells.size());
  int element = 0;
  for (const auto & block : _blocks)
    for (const int cell : block.cells)
      element_of[cell] = ++element;

  for (const auto & [id, set] : _whole.side_sets)
  {
    std::set<std::pair<int, int>> sorted;
    for (const auto & side : set.sides)
    {
      const bool is_shell =
          triangles_are_shells && _whole.cells[side.cell].shape == Shape::Triangle;
      sorted.emplace(element_of[side.cell], side.side + (is_shell ? 3 : 1));
    }
    std::vector<int> elements, sides;
    for (const auto & entry : sorted)
    {
      elements.push_back(entry.first);
      sides.push_back(entry.second);
    }
    _file->check(ex_put_set_param(_file->id(), EX_SIDE_SET, id, static_cast<int>(sides.size()), 0));
    if (!sides.empty())
      _file->check(ex_put_set(_file->id(), EX_SIDE_SET, id, elements.data(), sides.data()));
  }
  std::vector<std::string> names;
  for (const auto & entry : _whole.side_sets)
    names.push_back(entry.second.name);
  if (!names.empty())
    _file->check(ex_put_names(_file->id(), EX_SIDE_SET, ExodusNames(names).data()));
}

void
ExodusWriter::write(double time, const Fields & fields)
{
  if (_steps > 0 && time <= _last_time)
    return;
  ++_steps;
  _last_time = time;
  for (int variable = 0; variable < static_cast<int>(_fields.size()); ++variable)
  {
    std::vector<std::vector<double>> outgoing(sizeOf(_comm));
    outgoing[0] = fields(_fields[variable]);
    const auto values = allToAll(_comm, outgoing);
    onRoot(_comm, [&] { writeField(variable + 1, values); });
  }
  onRoot(_comm,
         [&]
         {
           _file->check(ex_put_time(_file->id(), _steps, &time));
           _file->check(ex_update(_file->id()));
         });
}

void
ExodusWriter::writeField(int variable, const std::vector<double> & values)
{
  std::vector<double> sums(_nodal ? _nodes : 0), counts(sums.size());
  for (const auto & block : _blocks)
  {
    std::vector<double> own;
    for (const int cell : block.cells)
    {
      own.push_back(values[cell]);
      for (int corner = 0; _nodal && corner < _whole.topology(cell).corners; ++corner)
      {
        const int node = _node_of[_whole.vertexOf(cell, corner)];
        sums[node] += values[cell];
        ++counts[node];
      }
    }
    const auto cells = static_cast<int>(own.size());
    _file->check(
        ex_put_var(_file->id(), _steps, EX_ELEM_BLOCK, variable, block.id, cells, own.data()));
  }
  if (!_nodal)
    return;
  for (int node = 0; node < _nodes; ++node)
    sums[node] /= counts[node];
  _file->check(ex_put_var(_file->id(), _steps, EX_NODAL, variable, 1, _nodes, sums.data()));
}
} // namespace poet
