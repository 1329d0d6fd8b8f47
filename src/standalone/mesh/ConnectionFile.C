#include "standalone/mesh/ConnectionFile.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "parallel/Collective.h"
#include "standalone/mesh/Distribution.h"
#include "storage/Files.h"
#include "storage/Hdf5.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace poet
{
namespace
{
constexpr std::int64_t grid_file_version = 1;
using Kind = Grid::Layers::Kind;

/// Gives a mesh what every rank needs of the file: its counts and names
void
readHeading(const Hdf5Reader & file, Mesh & mesh, Grid & grid, Grid::Layers & layers)
{
  if (!file.hasAttribute("/", "format_version") || !file.has("face_kind") || !file.has("blocks"))
    throw Error("It is no grid of cells and connections, as poet-tools from-modflow writes one.");
  if (const auto version = file.integer("/", "format_version"); version != grid_file_version)
    throw Error("Its format has version " + std::to_string(version) + ", but this POET reads " +
                std::to_string(grid_file_version) + ".");
  mesh.dimension = grid.dimension = 3;
  mesh.total_cells = file.integer("/", "cells");
  layers.routing_cells = file.integer("/", "routing_cells");
  grid.total_cells = mesh.total_cells + layers.routing_cells;
  if (mesh.total_cells < 1 || layers.routing_cells < 0)
    throw Error("It has no cells.");
  layers.has_directions = file.integer("/", "has_directions") != 0;
  const auto site = file.whole<char>("site");
  layers.site.assign(site.begin(), site.end());
  for (const auto & name : file.names("blocks"))
  {
    const auto number = static_cast<int>(file.integer("blocks/" + name, "number"));
    (file.integer("blocks/" + name, "routes") != 0 ? grid.blocks : mesh.blocks)[number] = name;
  }
  if (file.has("fields"))
    for (const auto & name : file.names("fields"))
      mesh.fields[name] = {};
}

/// An array of the file
class Table
{
public:
  /// With no `columns` it may have any number of them
  Table(const Hdf5Reader & file, const std::string & name, std::size_t rows, std::size_t columns)
  {
    const auto shape = file.has(name) ? file.shape(name) : std::vector<std::size_t>();
    _width = shape.size() == 2 ? shape[1] : 1;
    if (shape.empty() || shape.size() > 2 || shape[0] != rows || (columns > 0 && _width != columns))
      throw Error("The array /" + name + " is missing, or does not fit the others.");
    _values = file.whole<double>(name);
    if (!std::all_of(_values.begin(), _values.end(), [](double v) { return std::isfinite(v); }))
      throw Error("The array /" + name + " has a value that is not finite.");
  }

  std::size_t width() const { return _width; }
  double at(std::size_t row, std::size_t column = 0) const
  {
    return _values[row * _width + column];
  }
  void append(std::size_t row, std::vector<double> & message) const
  {
    message.insert(message.end(), &_values[row * _width], &_values[row * _width] + _width);
  }

private:
  std::size_t _width = 1;
  std::vector<double> _values;
};

/// The file's arrays, on the rank that shares them out
class WholeGrid
{
public:
  WholeGrid(const Hdf5Reader & file, const Mesh & mesh, const Grid & grid)
    : _in_mesh(mesh.total_cells),
      _cells(grid.total_cells),
      _faces(file.shape("face_kind").empty() ? 0 : file.shape("face_kind")[0]),
      _centroid(file, "centroid", _cells, 3),
      _volume(file, "volume", _cells, 1),
      _block(file, "block", _cells, 1),
      _thickness(file, "thickness", _cells, 1),
      _label(file, "label", _cells, 3),
      _edges(file, "edges", _in_mesh, 1),
      _outline(file, "outline", _in_mesh, 0),
      _pair(file, "faces", _faces, 2),
      _kind(file, "face_kind", _faces, 1),
      _width(file, "face_width", _faces, 1),
      _lengths(file, "face_lengths", _faces, 2),
      _normal(file, "face_normal", _faces, 3)
  {
    for (const auto & field : mesh.fields)
      _fields.emplace_back(file, "fields/" + field.first, _in_mesh, 1);
    checkCells(mesh, grid);
    checkFaces();
  }

  /// For each rank: its own cells, its ghosts and its faces, each list after its length
  std::vector<std::vector<double>> messages(int ranks) const
  {
    std::vector<Point> centres(_in_mesh);
    for (std::size_t cell = 0; cell < _in_mesh; ++cell)
      centres[cell] = {_centroid.at(cell, 0), _centroid.at(cell, 1), _centroid.at(cell, 2)};
    auto owners = ownersOf(centres, ranks);
    // On one rank, water passes down a whole stream without a message
    owners.resize(_cells, 0);

    std::vector<std::vector<std::size_t>> own(ranks), faces(ranks);
    std::vector<std::set<std::size_t>> ghosts(ranks);
    std::vector<double> first_vertex(_in_mesh + 1, 0);
    for (std::size_t cell = 0; cell < _cells; ++cell)
      own[owners[cell]].push_back(cell);
    for (std::size_t cell = 0; cell < _in_mesh; ++cell)
      first_vertex[cell + 1] = first_vertex[cell] + 2 * _edges.at(cell);
    for (std::size_t face = 0; face < _faces; ++face)
    {
      const auto a = cellOf(face, 0), b = cellOf(face, 1);
      faces[owners[a]].push_back(face);
      if (owners[a] == owners[b])
        continue;
      faces[owners[b]].push_back(face);
      ghosts[owners[a]].insert(b);
      ghosts[owners[b]].insert(a);
    }

    std::vector<std::vector<double>> all(ranks);
    for (int rank = 0; rank < ranks; ++rank)
    {
      auto & message = all[rank];
      const auto put = [&](auto value) { message.push_back(static_cast<double>(value)); };
      const auto putCell = [&](std::size_t cell)
      {
        put(cell), put(owners[cell]);
        for (const auto * table : {&_centroid, &_volume, &_block, &_thickness})
          table->append(cell, message);
      };
      put(own[rank].size());
      for (const auto cell : own[rank])
      {
        putCell(cell);
        _label.append(cell, message);
        if (cell >= _in_mesh)
          continue;
        for (const auto & field : _fields)
          field.append(cell, message);
        put(first_vertex[cell]), put(_edges.at(cell));
        for (std::size_t k = 0; k < 2 * static_cast<std::size_t>(_edges.at(cell)); ++k)
          put(_outline.at(cell, k));
      }
      put(ghosts[rank].size());
      std::for_each(ghosts[rank].begin(), ghosts[rank].end(), putCell);
      put(faces[rank].size());
      for (const auto face : faces[rank])
      {
        put(face);
        for (const auto * table : {&_pair, &_kind, &_width, &_lengths, &_normal})
          table->append(face, message);
      }
    }
    return all;
  }

private:
  std::size_t cellOf(std::size_t face, std::size_t side) const
  {
    return static_cast<std::size_t>(_pair.at(face, side));
  }

  void checkCells(const Mesh & mesh, const Grid & grid) const
  {
    for (std::size_t cell = 0; cell < _cells; ++cell)
    {
      const bool routes = cell >= _in_mesh;
      const auto & blocks = routes ? grid.blocks : mesh.blocks;
      if (_volume.at(cell) <= 0 || (!routes && _thickness.at(cell) <= 0))
        throw Error("Cell " + std::to_string(cell) + " has no volume or no thickness.");
      if (std::abs(_block.at(cell)) > 1e9 || !blocks.count(static_cast<int>(_block.at(cell))))
        throw Error("Cell " + std::to_string(cell) + " lies in none of /blocks.");
      if (!routes &&
          (_edges.at(cell) < 3 || 2 * _edges.at(cell) > static_cast<double>(_outline.width())))
        throw Error("The /edges of cell " + std::to_string(cell) + " do not fit its /outline.");
    }
  }

  void checkFaces() const
  {
    for (std::size_t face = 0; face < _faces; ++face)
    {
      const double a = _pair.at(face, 0), b = _pair.at(face, 1), kind = _kind.at(face);
      const auto cells = static_cast<double>(kind == 0 ? _cells : _in_mesh);
      if (kind < 0 || kind > static_cast<int>(Kind::Staggered) || a == b || std::min(a, b) < 0 ||
          std::max(a, b) >= cells)
        throw Error("Face " + std::to_string(face) + " is of no known kind, or lacks two cells.");
      if (kind != 0 && std::min({_width.at(face), _lengths.at(face, 0), _lengths.at(face, 1)}) <= 0)
        throw Error("Face " + std::to_string(face) + " has no width or no length.");
    }
  }

  const std::size_t _in_mesh, _cells, _faces;
  const Table _centroid, _volume, _block, _thickness, _label, _edges, _outline;
  const Table _pair, _kind, _width, _lengths, _normal;
  std::vector<Table> _fields;
};

/// Builds a rank's part from its message
class Unpacker
{
public:
  Unpacker(const std::vector<double> & message, Mesh & mesh, Grid & grid, Grid::Layers & layers)
    : _next(message.begin()), _mesh(mesh), _grid(grid), _layers(layers)
  {
  }

  void run()
  {
    _grid.owned = integer();
    for (int cell = 0; cell < _grid.owned; ++cell)
    {
      takeCell();
      _layers.labels.push_back({integer(), integer(), integer()});
      if (_grid.cells.back().id < _mesh.total_cells)
        takeOutline();
    }
    for (int left = integer(); left > 0; --left)
      takeCell();
    for (int left = integer(); left > 0; --left)
      takeFace();
  }

private:
  int integer() { return static_cast<int>(*_next++); }
  std::int64_t id() { return static_cast<std::int64_t>(*_next++); }
  Point point() { return {*_next++, *_next++, *_next++}; }

  void takeCell()
  {
    auto & cell = _grid.cells.emplace_back();
    cell.id = id();
    cell.owner = integer();
    cell.centroid = point();
    cell.volume = *_next++;
    cell.block = integer();
    _layers.thickness.push_back(*_next++);
    _place.emplace(cell.id, _place.size());
  }

  void takeOutline()
  {
    for (auto & field : _mesh.fields)
      field.second.push_back(*_next++);
    const auto & own = _grid.cells.back();
    auto vertex = id();
    const int edges = integer();
    const Shape shape = edges == 3 ? Shape::Prism : edges == 4 ? Shape::Hexahedron : Shape::Column;
    _mesh.cells.push_back(
        {own.id, static_cast<int>(_mesh.corners.size()), own.block, own.owner, shape, edges});
    ++_mesh.owned;
    const auto plan = _next;
    for (const double side : {-0.5, 0.5})
    {
      _next = plan;
      for (int corner = 0; corner < edges; ++corner)
      {
        _mesh.corners.push_back(static_cast<int>(_mesh.vertices.size()));
        _mesh.vertex_ids.push_back(vertex++);
        _mesh.vertices.push_back(
            {*_next++, *_next++, own.centroid[2] + side * _layers.thickness.back()});
      }
    }
  }

  void takeFace()
  {
    auto & face = _grid.faces.emplace_back();
    auto & connection = _layers.connections.emplace_back();
    connection.row = id();
    face.cell = _place.at(id());
    face.neighbour = _place.at(id());
    connection.kind = static_cast<Kind>(integer());
    connection.width = *_next++;
    connection.lengths = {*_next++, *_next++};
    face.normal = point();

    const Point & from = face.centroid = _grid.cells[face.cell].centroid;
    if (connection.kind == Kind::Routing)
      return;
    const double part = connection.lengths[0] / (connection.lengths[0] + connection.lengths[1]);
    face.centroid = from + part * (_grid.cells[face.neighbour].centroid - from);
    const double height = (_layers.thickness[face.cell] + _layers.thickness[face.neighbour]) / 2;
    face.area = connection.width * (connection.kind == Kind::Vertical ? 1 : height);
  }

  std::vector<double>::const_iterator _next;
  Mesh & _mesh;
  Grid & _grid;
  Grid::Layers & _layers;
  std::unordered_map<std::int64_t, int> _place; ///< of each cell and ghost, by its id
};
} // namespace

Mesh
readConnections(MPI_Comm comm, const std::string & file, const std::string & path)
{
  Mesh mesh;
  Grid & grid = mesh.connected.emplace();
  Grid::Layers & layers = grid.layers.emplace(Grid::Layers{});
  std::vector<std::vector<double>> messages(sizeOf(comm));
  const auto read = [&]
  {
    if (!files::isFile(file))
      throw Error("There is no such file.");
    const Hdf5Reader reader(file);
    readHeading(reader, mesh, grid, layers);
    if (rankOf(comm) != 0)
      return;
    requireMemory(static_cast<double>(grid.total_cells));
    messages = WholeGrid(reader, mesh, grid).messages(sizeOf(comm));
  };
  try
  {
    together(comm, read);
  }
  catch (const Error & error)
  {
    throw Error(path, file + ": " + error.what());
  }
  const auto message = allToAll(comm, messages);
  Unpacker(message, mesh, grid, layers).run();
  return mesh;
}
} // namespace poet
