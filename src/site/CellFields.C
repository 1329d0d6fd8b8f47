#include "site/CellFields.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "site/CellOrder.h"
#include "site/CsvColumn.h"
#include "storage/Files.h"
#include "storage/Hdf5.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <numeric>

namespace poet
{
namespace
{
/// A value for each owned cell
struct Column
{
  std::vector<double> values;
  std::vector<double> lines; ///< of a CSV file
};

bool
isHdf5(const std::string & file)
{
  std::string start(4, ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return start == "\x89HDF";
}

/// Reads each column once, however many zones name it
class Columns
{
public:
  Columns(MPI_Comm comm, const Grid & grid) : _comm(comm), _grid(grid), _order(comm, grid) {}

  /// Collective. `path` is the parameter that names it.
  const Column & get(const std::string & file, const std::string & name, const std::string & path)
  {
    const auto [place, is_new] = _read.try_emplace({file, name});
    try
    {
      if (is_new)
        place->second = file.empty() ? ofMesh(name) : ofFile(file, name);
    }
    catch (const Error & error)
    {
      throw Error(path, error.what());
    }
    return place->second;
  }

private:
  Column ofMesh(const std::string & name) const
  {
    if (const auto found = _grid.fields.find(name); found != _grid.fields.end())
      return {found->second, {}};
    std::vector<std::string> known;
    for (const auto & field : _grid.fields)
      known.push_back(field.first);
    throw Error("The mesh has no field '" + name + "'." + nearestHint(name, known) +
                " To read it from an HDF5 or CSV file, give 'field_file'.");
  }

  Column ofFile(const std::string & file, const std::string & name) const
  {
    std::string format;
    onRoot(_comm,
           [&]
           {
             if (!files::isFile(file))
               throw Error("There is no file '" + file + "'.");
             format = isHdf5(file) ? "HDF5" : "CSV";
           });
    broadcast(_comm, format, 0);
    return format == "HDF5" ? ofHdf5(file, name) : ofCsv(file, name);
  }

  Column ofHdf5(const std::string & file, const std::string & name) const
  {
    std::vector<double> slab;
    together(_comm,
             [&]
             {
               try
               {
                 slab = readSlab(Hdf5Reader(file), name);
               }
               catch (const Error & error)
               {
                 throw Error("Cannot take '" + name + "' from '" + file + "': " + error.what());
               }
             });
    return {_order.fromFile(slab), {}};
  }

  std::vector<double> readSlab(const Hdf5Reader & reader, const std::string & name) const
  {
    // POET's own snapshots keep their arrays in a group
    const std::string array = !reader.has(name) && reader.has("fields") ? "fields/" + name : name;
    if (!reader.has(array))
      throw Error("there is no such array." +
                  nearestHint(name, reader.names(array == name ? "/" : "fields")));
    const auto shape = reader.shape(array);
    if (shape.empty() || shape.size() > 2 || (shape.size() == 2 && shape[1] != 1))
      throw Error("it has " + std::to_string(shape.size()) +
                  " dimensions. Flatten it, in the order of the mesh's cells.");
    if (shape[0] != static_cast<std::size_t>(_grid.total_cells))
      throw Error("it has " + std::to_string(shape[0]) + " values, but the mesh has " +
                  std::to_string(_grid.total_cells) + " cells.");
    return reader.rows<double>(array, _order.first(), _order.rows());
  }

  Column ofCsv(const std::string & file, const std::string & name) const
  {
    CsvColumn table;
    onRoot(_comm,
           [&]
           {
             table = readCsvColumn(file, name);
             const auto rows = table.lines.size(), cells = static_cast<std::size_t>(_order.total());
             if (rows != cells)
               throw Error(file + ":" +
                           std::to_string(rows > 0 ? table.lines[std::min(rows - 1, cells)] : 1) +
                           ": The column '" + name + "' has " + std::to_string(rows) +
                           " values, but the mesh has " + std::to_string(cells) + " cells.");
           });
    std::vector<std::int64_t> rows(table.lines.size());
    std::iota(rows.begin(), rows.end(), 0);
    const FileOrder from_root(_comm, rows, _order.total());
    const std::vector<double> lines(table.lines.begin(), table.lines.end());
    return {_order.fromFile(from_root.toFile(table.values)),
            _order.fromFile(from_root.toFile(lines))};
  }

  MPI_Comm _comm;
  const Grid & _grid;
  const CellOrder _order;
  std::map<std::pair<std::string, std::string>, Column> _read;
};

void
checkNames(const ZoneSettings & zone, int dimension)
{
  const auto axes = zone.permeability_field.size();
  if (!zone.field_file.empty() && zone.porosity_field.empty() && axes == 0)
    throw Error(zone.path + "/field_file",
                "Name what to take from this file in 'porosity_field' or 'permeability_field'.");
  if (axes > 1 && axes != 3 && axes != static_cast<std::size_t>(dimension))
    throw Error(zone.path + "/permeability_field",
                "There are " + std::to_string(axes) + " names. Give one, or one for each axis.");
}
} // namespace

Medium
readMedium(MPI_Comm comm,
           const Grid & grid,
           const std::vector<ZoneSettings> & zones,
           const std::vector<int> & zone_of_cell)
{
  Medium medium = mediumOf(zones, zone_of_cell);
  std::optional<Columns> columns;
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    const auto & zone = zones[z];
    checkNames(zone, grid.dimension);
    const auto take = [&](const std::string & quantity,
                          const std::string & name,
                          const std::string & range,
                          const std::function<bool(int, double)> & accept)
    {
      const std::string path = zone.path + "/" + quantity + "_field";
      if (!columns)
        columns.emplace(comm, grid);
      const Column & column = columns->get(zone.field_file, name, path);
      const auto refusal = [&](int cell)
      {
        const double value = column.values[cell];
        std::string place = zone.field_file.empty() ? "The mesh file" : zone.field_file;
        if (!column.lines.empty())
          place += ":" + std::to_string(static_cast<int>(column.lines[cell]));
        return Error(path,
                     place + ": '" + name + "' is " +
                         (std::isnan(value) ? "NaN or missing" : describe(value)) + " in " +
                         describe(grid.cells[cell]) + ". A " + quantity + " must be " + range +
                         ".");
      };
      together(comm,
               [&]
               {
                 for (int cell = 0; cell < grid.owned; ++cell)
                   if (zone_of_cell[cell] == z && zone.active && !accept(cell, column.values[cell]))
                     throw refusal(cell);
               });
    };

    if (!zone.porosity_field.empty())
      take("porosity",
           zone.porosity_field,
           "from 0, for an inactive cell, to 1",
           [&](int cell, double value)
           {
             medium.porosity[cell] = value;
             return value >= 0 && value <= 1;
           });
    const auto & names = zone.permeability_field;
    for (std::size_t axis = 0; !names.empty() && axis < 3; ++axis)
      take("permeability",
           names[std::min(axis, names.size() - 1)],
           "in m^2, at least 0 and below 1",
           [&](int cell, double value)
           {
             const bool is_active = medium.porosity[cell] > 0;
             medium.permeability[cell][axis] = is_active ? value * zone.anisotropy[axis] : 0;
             return !is_active || (value >= 0 && value < 1);
           });
  }
  return medium;
}
} // namespace poet
