#include "site/FieldReader.h"

#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "site/RowCells.h"
#include "storage/Files.h"
#include "storage/Hdf5.h"

#include <cmath>
#include <fstream>

namespace poet
{
namespace
{
bool
isHdf5(const std::string & file)
{
  std::string start(4, ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return start == "\x89HDF";
}

std::vector<double>
readSlab(const Hdf5Reader & reader, const std::string & name, const CellOrder & order)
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
  if (shape[0] != static_cast<std::size_t>(order.total()))
    throw Error("it has " + std::to_string(shape[0]) + " values, but the mesh has " +
                std::to_string(order.total()) + " cells.");
  return reader.rows<double>(array, order.first(), order.rows());
}

} // namespace

FieldReader::FieldReader(const Domain & domain, const std::vector<int> & zone_of_cell)
  : _domain(domain), _zone_of_cell(zone_of_cell)
{
}

void
FieldReader::take(const Request & request, const std::function<bool(int, double)> & accept)
{
  const auto [place, is_new] = _read.try_emplace({request.file, request.name, request.kind.noun});
  Column & column = place->second;
  try
  {
    if (is_new)
      column = read(request);
  }
  catch (const Error & error)
  {
    throw Error(request.path, error.what());
  }
  // Routing cells have no values
  column.values.resize(_domain.grid.owned, NAN);
  if (!column.lines.empty())
    column.lines.resize(_domain.grid.owned, 0);
  together(_domain.comm,
           [&]
           {
             for (int cell = 0; cell < _domain.grid.owned; ++cell)
               if (_zone_of_cell[cell] == request.zone && !accept(cell, column.values[cell]))
                 throw refusal(request, column, cell);
           });
}

Error
FieldReader::refusal(const Request & request, const Column & column, int cell) const
{
  const double value = column.values[cell];
  const std::string where = describe(_domain.grid.cells[cell]);
  std::string place = request.file.empty() ? "The mesh file" : request.file;
  if (!column.lines.empty() && column.lines[cell] == 0)
    return {request.path, place + ": No row has coordinates within " + where + "."};
  if (!column.lines.empty())
    place += ":" + std::to_string(static_cast<int>(column.lines[cell]));
  return {request.path,
          place + ": '" + request.name + "' is " +
              (std::isnan(value) ? "NaN or missing" : describe(value)) + " in " + where + ". The " +
              request.kind.noun + " must be " + request.kind.range + "."};
}

FieldReader::Column
FieldReader::read(const Request & request)
{
  const std::string & file = request.file;
  if (file.empty())
    return ofMesh(request.name);
  std::string format;
  onRoot(_domain.comm,
         [&]
         {
           if (!files::isFile(file))
             throw Error("There is no file '" + file + "'.");
           format = isHdf5(file) ? "HDF5" : "CSV";
         });
  broadcast(_domain.comm, format, 0);
  if (!_order)
    _order.emplace(_domain.comm, _domain.grid);
  return format == "HDF5" ? ofHdf5(file, request.name) : ofCsv(request);
}

FieldReader::Column
FieldReader::ofMesh(const std::string & name) const
{
  if (const auto found = _domain.grid.fields.find(name); found != _domain.grid.fields.end())
    return {found->second, {}};
  std::vector<std::string> known;
  for (const auto & field : _domain.grid.fields)
    known.push_back(field.first);
  throw Error("The mesh has no field '" + name + "'." + nearestHint(name, known) +
              " To read it from an HDF5 or CSV file, give 'field_file'.");
}

FieldReader::Column
FieldReader::ofHdf5(const std::string & file, const std::string & name) const
{
  std::vector<double> slab;
  together(_domain.comm,
           [&]
           {
             try
             {
               slab = readSlab(Hdf5Reader(file), name, *_order);
             }
             catch (const Error & error)
             {
               throw Error("Cannot take '" + name + "' from '" + file + "': " + error.what());
             }
           });
  return {_order->fromFile(slab), {}};
}

FieldReader::Column
FieldReader::ofCsv(const Request & request) const
{
  const auto table = readCsvColumn(_domain.comm, request.file, request.name, request.kind);
  const FileOrder as_read(
      _domain.comm, cellsOfRows(_domain, table, request.file, request.name), _order->total());
  const std::vector<double> lines(table.lines.begin(), table.lines.end());
  Column column{_order->fromFile(as_read.toFile(table.values)),
                _order->fromFile(as_read.toFile(lines))};
  for (std::size_t cell = 0; cell < column.lines.size(); ++cell)
    if (column.lines[cell] == 0)
      column.values[cell] = NAN;
  return column;
}
} // namespace poet
