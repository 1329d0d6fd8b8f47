#include "standalone/mesh/ConnectionFile.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "parallel/Collective.h"
#include "parallel/Shares.h"
#include "standalone/mesh/Partition.h"
#include "standalone/mesh/Room.h"
#include "storage/Files.h"
#include "storage/Hdf5.h"

#include <algorithm>
#include <optional>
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

/// This rank's rows of an array of the file
class Table
{
public:
  /// With no `columns` it may have any number of them. It may end before the rows of `own` do.
  Table(const Hdf5Reader & file,
        const std::string & name,
        const Shares & own,
        std::size_t rows,
        std::size_t columns)
    : _first(own.first())
  {
    const auto shape = file.has(name) ? file.shape(name) : std::vector<std::size_t>();
    _width = shape.size() == 2 ? shape[1] : 1;
    if (shape.empty() || shape.size() > 2 || shape[0] != rows || (columns > 0 && _width != columns))
      throw Error("The array /" + name + " is missing, or does not fit the others.");
    if (_first < rows && own.count() > 0)
      _values = file.rows<double>(name, _first, std::min(own.count(), rows - _first));
    if (!std::all_of(_values.begin(), _values.end(), [](double v) { return std::isfinite(v); }))
      throw Error("The array /" + name + " has a value that is not finite.");
  }

  std::size_t width() const { return _width; }
  double at(std::size_t row, std::size_t column = 0) const
  {
    return _values[(row - _first) * _width + column];
  }
  void append(std::size_t row, std::vector<double> & message) const
  {
    std::copy_n(&_values[(row - _first) * _width], _width, std::back_inserter(message));
  }

private:
  std::size_t _first, _width = 1;
  std::vector<double> _values;
};

/// What a rank needs of the file, as lists of numbers
struct Part
{
  std::vector<double> own, ghosts, faces;
};

/// This rank's run of the file's cells, and of its faces
class GridShare
{
public:
  /// Not collective
  GridShare(MPI_Comm comm, const Hdf5Reader & file, const Mesh & mesh, const Grid & grid)
    : _comm(comm),
      _in_mesh(mesh.total_cells),
      _cells(grid.total_cells),
      _faces(file.shape("face_kind").empty() ? 0 : file.shape("face_kind")[0]),
      _own_cells(Shares::even(comm, grid.total_cells)),
      _own_faces(Shares::even(comm, static_cast<std::int64_t>(_faces))),
      _first(_own_cells.first()),
      _end(_first + _own_cells.count()),
      _centroid(file, "centroid", _own_cells, _cells, 3),
      _volume(file, "volume", _own_cells, _cells, 1),
      _block(file, "block", _own_cells, _cells, 1),
      _thickness(file, "thickness", _own_cells, _cells, 1),
      _label(file, "label", _own_cells, _cells, 3),
      _edges(file, "edges", _own_cells, _in_mesh, 1),
      _outline(file, "outline", _own_cells, _in_mesh, 0),
      _pair(file, "faces", _own_faces, _faces, 2),
      _kind(file, "face_kind", _own_faces, _faces, 1),
      _width(file, "face_width", _own_faces, _faces, 1),
      _lengths(file, "face_lengths", _own_faces, _faces, 2),
      _normal(file, "face_normal", _own_faces, _faces, 3)
  {
    for (const auto & field : mesh.fields)
      _fields.emplace_back(file, "fields/" + field.first, _own_cells, _in_mesh, 1);
  }

  /// Collective
  Part distribute(const Mesh & mesh, const Grid & grid)
  {
    together(_comm, [&] { checkCells(mesh, grid); });
    together(_comm, [&] { checkFaces(); });
    std::vector<Point> centres;
    for (std::size_t cell = _first; cell < std::min(_end, _in_mesh); ++cell)
      centres.push_back({_centroid.at(cell, 0), _centroid.at(cell, 1), _centroid.at(cell, 2)});
    _owners = ownersOf(_comm, centres);
    // On one rank, water passes down a whole stream without a message
    _owners.resize(_own_cells.count(), 0);

    Part part;
    part.own = sendCells();
    std::vector<std::int64_t> ghosts;
    part.faces = sendFaces(ghosts);
    std::vector<double> rows;
    for (std::size_t cell = _first; cell < _end; ++cell)
      putCell(cell, rows);
    part.ghosts = _own_cells.fetch(ghosts, rows, cell_width);
    return part;
  }

private:
  static constexpr std::size_t cell_width = 8;

  void putCell(std::size_t cell, std::vector<double> & message) const
  {
    message.push_back(static_cast<double>(cell));
    message.push_back(_owners[cell - _first]);
    for (const auto * table : {&_centroid, &_volume, &_block, &_thickness})
      table->append(cell, message);
  }

  std::vector<double> sendCells() const
  {
    const auto cornersOf = [this](std::size_t cell)
    { return cell < _in_mesh ? 2 * static_cast<std::size_t>(_edges.at(cell)) : 0; };
    std::size_t vertices = 0;
    for (std::size_t cell = _first; cell < _end; ++cell)
      vertices += cornersOf(cell);
    std::size_t vertex = Shares(_comm, vertices).first();

    std::vector<std::vector<double>> outgoing(sizeOf(_comm));
    for (std::size_t cell = _first; cell < _end; vertex += cornersOf(cell++))
    {
      auto & message = outgoing[_owners[cell - _first]];
      putCell(cell, message);
      _label.append(cell, message);
      if (cell >= _in_mesh)
        continue;
      for (const auto & field : _fields)
        field.append(cell, message);
      message.insert(message.end(), {static_cast<double>(vertex), _edges.at(cell)});
      for (std::size_t k = 0; k < cornersOf(cell); ++k)
        message.push_back(_outline.at(cell, k));
    }
    return allToAll(_comm, outgoing);
  }

  /// Each goes to the owners of both its cells. Also gives this rank's ghosts, in ascending order.
  std::vector<double> sendFaces(std::vector<std::int64_t> & ghosts) const
  {
    const std::size_t first = _own_faces.first();
    std::vector<std::int64_t> cells;
    for (std::size_t i = 0; i < 2 * _own_faces.count(); ++i)
      cells.push_back(static_cast<std::int64_t>(_pair.at(first + i / 2, i % 2)));
    const auto owners = _own_cells.fetch(cells, _owners);

    std::vector<std::vector<double>> outgoing(sizeOf(_comm));
    std::vector<int> needed_by;
    for (std::size_t i = 0; i < cells.size(); ++i)
    {
      if (owners[i] != owners[i ^ 1U])
      {
        ghosts.push_back(cells[i ^ 1U]);
        needed_by.push_back(owners[i]);
      }
      else if (i % 2 == 1)
        continue;
      const std::size_t face = first + i / 2;
      outgoing[owners[i]].push_back(static_cast<double>(face));
      for (const auto * table : {&_pair, &_kind, &_width, &_lengths, &_normal})
        table->append(face, outgoing[owners[i]]);
    }
    ghosts = Route(_comm, needed_by).send(ghosts);
    std::sort(ghosts.begin(), ghosts.end());
    ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
    return allToAll(_comm, outgoing);
  }

  void checkCells(const Mesh & mesh, const Grid & grid) const
  {
    for (std::size_t cell = _first; cell < _end; ++cell)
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
    const std::size_t first = _own_faces.first();
    for (std::size_t face = first; face < first + _own_faces.count(); ++face)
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

  MPI_Comm _comm;
  const std::size_t _in_mesh, _cells, _faces;
  const Shares _own_cells, _own_faces;
  const std::size_t _first, _end; ///< of its cells
  const Table _centroid, _volume, _block, _thickness, _label, _edges, _outline;
  const Table _pair, _kind, _width, _lengths, _normal;
  std::vector<Table> _fields;
  std::vector<int> _owners;
};

/// Builds a rank's part from its lists
class Unpacker
{
public:
  Unpacker(Mesh & mesh, Grid & grid, Grid::Layers & layers)
    : _mesh(mesh), _grid(grid), _layers(layers)
  {
  }

  void run(const Part & part)
  {
    for (_next = part.own.begin(); _next != part.own.end(); ++_grid.owned)
    {
      takeCell();
      _layers.labels.push_back({integer(), integer(), integer()});
      if (_grid.cells.back().id < _mesh.total_cells)
        takeOutline();
    }
    for (_next = part.ghosts.begin(); _next != part.ghosts.end();)
      takeCell();
    for (_next = part.faces.begin(); _next != part.faces.end();)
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
readConnections(MPI_Comm comm, const std::string & file)
{
  Mesh mesh;
  Grid & grid = mesh.connected.emplace();
  Grid::Layers & layers = grid.layers.emplace(Grid::Layers{});
  std::optional<Hdf5Reader> reader;
  together(comm,
           [&]
           {
             if (!files::isFile(file))
               throw Error("There is no such file.");
             readHeading(reader.emplace(file), mesh, grid, layers);
           });
  requireMemory(comm, static_cast<double>(grid.total_cells) / sizeOf(comm), "");
  std::optional<GridShare> share;
  together(comm, [&] { share.emplace(comm, *reader, mesh, grid); });
  const Part part = share->distribute(mesh, grid);
  share.reset();
  Unpacker(mesh, grid, layers).run(part);
  return mesh;
}
} // namespace poet
