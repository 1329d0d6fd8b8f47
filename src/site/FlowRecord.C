#include "site/FlowRecord.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "site/FlowFile.h"
#include "storage/Files.h"

#include <xxhash.h>

#include <numeric>

namespace poet
{
namespace
{
enum Column
{
  Count,
  Digest
};

std::string
fileOf(const std::string & folder, std::size_t snapshot)
{
  return folder + "/flow_" + std::to_string(snapshot) + ".h5";
}

/// Has `fill` write a file under its part name, and gives it its own name once it is whole
template <typename Fill>
void
writeWhole(MPI_Comm comm, const std::string & path, const Fill & fill)
{
  auto part = files::partName(path);
  broadcast(comm, part, 0);
  try
  {
    Hdf5Writer file(comm, part, 0, Hdf5Writer::Checksums::On);
    fill(file);
    file.close();
  }
  catch (const Error & error)
  {
    files::discard(part);
    throw Error("Cannot write '" + path + "': " + error.what());
  }
  onRoot(comm, [&] { files::commit(path); });
}

/// Each rank copies its share of the rows
template <typename T>
void
copyArray(MPI_Comm comm,
          const Hdf5Reader & part,
          const std::string & from,
          Hdf5Writer & file,
          const std::string & to)
{
  std::vector<std::size_t> shape;
  std::vector<T> rows;
  together(comm,
           [&]
           {
             shape = part.shape(from);
             const auto own = Shares::even(comm, static_cast<std::int64_t>(shape.at(0)));
             rows = part.rows<T>(from, own.first(), own.count());
           });
  file.array(to, rows, shape.size() > 1 ? shape[1] : 0);
}

/// Makes the flow of one of a run's attachments a snapshot of the whole file
void
copySnapshot(MPI_Comm comm, const std::string & path, std::size_t snapshot, Hdf5Writer & file)
{
  std::optional<Hdf5Reader> part;
  std::vector<std::string> sources;
  double time = 0;
  together(comm,
           [&]
           {
             time = part.emplace(path).real("/flow", "time");
             if (part->has("/flow/sources"))
               sources = part->names("/flow/sources");
           });
  if (snapshot == 0)
  {
    copyArray<std::int64_t>(comm, *part, "/faces", file, "/faces");
    copyArray<double>(comm, *part, "/face_centroids", file, "/face_centroids");
  }
  const std::string group = "/snapshots/" + std::to_string(snapshot);
  copyArray<double>(comm, *part, "/flow/flux", file, group + "/flux");
  file.attribute(group, "time", time);
  for (const auto & name : sources)
  {
    const std::string cells = "/sources/" + name + "/cells", rate = "/sources/" + name + "/rate";
    copyArray<std::int64_t>(comm, *part, "/flow" + cells, file, group + cells);
    copyArray<double>(comm, *part, "/flow" + rate, file, group + rate);
  }
}
} // namespace

FlowRecord::FlowRecord(const Domain & domain,
                       const Settings & settings,
                       const Openings & openings,
                       State & state,
                       const std::string & file_base)
  : _domain(domain),
    _openings(openings),
    _name(settings.flow.save),
    _path(settings.flow.path + "/save"),
    _run{file_base},
    _written(state.add(
        {"saved_flow:snapshots", "saved_flow:digest"}, Field::Role::Primary, Field::Extent::Run))
{
  if (settings.flow.model == FlowSettings::Model::Snapshots)
    throw Error(_path, "The flow comes from a file already.");
  if (!settings.feedback.minerals.empty())
    throw Error(_path, "Flow snapshots cannot hold a changing porosity, as [Feedback] makes it.");
  for (const auto & well : settings.wells)
    for (const auto & recharge : settings.recharge)
      if (well.name == recharge.name)
        throw Error(recharge.path, "To save the flow, give this and the well different names.");
  onRoot(domain.comm,
         [&]
         {
           if (!files::isFolder(files::folderOf(_name)) || files::isFolder(_name))
             throw Error(_path, "'" + _name + "' must name a file in a folder that exists.");
         });
  findFaces();
}

FlowRecord::~FlowRecord() = default;

void
FlowRecord::note(double time, const FlowField & field)
{
  const auto count = static_cast<std::size_t>(_written[Count]);
  const double digest = digestOf(field);
  if (count > 0 && digest == _written[Digest])
    return;
  onRoot(_domain.comm, [this] { files::prepareFolder(_run.attachments()); });
  writeWhole(_domain.comm,
             fileOf(_run.attachments(), count),
             [&](Hdf5Writer & file)
             {
               file.attribute("/", "digest", digest);
               if (count == 0)
                 writeFaces(file);
               writeFlow(file, time, field);
             });
  _written.change() = {static_cast<double>(count + 1), digest};
}

void
FlowRecord::check(const SavedState & saved) const
{
  const std::string remedy = " Recover without this parameter, or run from the start.";
  if (saved.values.count(_written.columns[Count]) == 0)
    throw Error(_path,
                "The checkpoint does not hold the flow up to its time, so the saved flow would "
                "lack its first part." +
                    remedy);
  const auto count = static_cast<std::size_t>(saved.values.at(_written.columns[Count]));
  for (std::size_t snapshot = 0; !saved.attachments.empty() && snapshot < count; ++snapshot)
  {
    const auto path = fileOf(saved.attachments, snapshot);
    const auto read = [&]
    {
      const Hdf5Reader file(path);
      file.rows<double>("/flow/flux", _face_order->first(), _face_order->rows());
      if (snapshot + 1 == count &&
          file.real("/", "digest") != saved.values.at(_written.columns[Digest]))
        throw Error("it is of another run");
    };
    try
    {
      together(_domain.comm, read);
    }
    catch (const Error & error)
    {
      throw Error(_path,
                  "'" + path + "', a part of the flow so far, is missing or damaged (" +
                      error.what() + ")." + remedy);
    }
  }
}

void
FlowRecord::finish() const
{
  const auto count = static_cast<std::size_t>(_written[Count]);
  const auto join = [&](Hdf5Writer & file)
  {
    file.attribute("/", "format_version", flow_file_version);
    file.attribute("/", "cells", _domain.grid.total_cells);
    for (std::size_t snapshot = 0; snapshot < count; ++snapshot)
      copySnapshot(_domain.comm, fileOf(_run.attachments(), snapshot), snapshot, file);
  };
  if (count > 0)
    writeWhole(_domain.comm, _name, join);
}

void
FlowRecord::findFaces()
{
  const auto & grid = _domain.grid;
  std::vector<double> counts(grid.owned);
  for (int cell = 0; cell < grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
    {
      const std::int64_t other = link.other < 0 ? -1 : grid.cells[link.other].id;
      if (other >= 0 && other < grid.cells[cell].id)
        continue;
      _faces.push_back(link);
      _pairs.insert(_pairs.end(), {grid.cells[cell].id, other});
      ++counts[cell];
    }

  // The faces follow their first cells, so that the file is the same on any number of ranks
  const CellOrder cells(_domain.comm, grid, CellOrder::Cells::WithRouting);
  auto starts = cells.toFile(counts);
  const double here = std::accumulate(starts.begin(), starts.end(), 0.);
  double until_here = 0;
  MPI_Scan(&here, &until_here, 1, MPI_DOUBLE, MPI_SUM, _domain.comm);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), until_here - here);
  starts = cells.fromFile(starts);
  for (int cell = 0; cell < grid.owned; ++cell)
    for (int i = 0; i < counts[cell]; ++i)
      _rows.push_back(static_cast<std::int64_t>(starts[cell]) + i);
  _face_order = std::make_unique<FileOrder>(
      _domain.comm, _rows, static_cast<std::int64_t>(sumOver(_domain.comm, here)));
}

double
FlowRecord::digestOf(const FlowField & field) const
{
  std::uint64_t sum = 0;
  const auto add = [&](double value, std::int64_t place)
  {
    value += 0.; // -0 becomes 0
    sum += XXH64(&value, sizeof(value), place);
  };
  for (std::size_t i = 0; i < _faces.size(); ++i)
    add(_faces[i].sign * field.face_flux[_faces[i].face], _rows[i]);
  for (const auto & source : field.sources)
    add(source.rate, ~(_domain.grid.cells[source.cell].id * _openings.size() + source.opening));
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, _domain.comm);
  return static_cast<double>(sum >> 12U);
}

void
FlowRecord::writeFaces(Hdf5Writer & file) const
{
  std::vector<double> centres;
  for (const auto & link : _faces)
  {
    const Point & centre = _domain.grid.faces[link.face].centroid;
    centres.insert(centres.end(), centre.begin(), centre.end());
  }
  file.array("/faces", _face_order->toFile(_pairs, 2), 2);
  file.array("/face_centroids", _face_order->toFile(centres, 3), 3);
}

void
FlowRecord::writeFlow(Hdf5Writer & file, double time, const FlowField & field) const
{
  std::vector<double> fluxes;
  fluxes.reserve(_faces.size());
  for (const auto & link : _faces)
    fluxes.push_back(link.sign * field.face_flux[link.face]);
  file.array("/flow/flux", _face_order->toFile(fluxes));
  file.attribute("/flow", "time", time);

  std::vector<std::vector<std::int64_t>> cells(_openings.size() + 1);
  std::vector<std::vector<double>> rates(cells.size());
  for (const auto & source : field.sources)
  {
    cells[source.opening].push_back(_domain.grid.cells[source.cell].id);
    rates[source.opening].push_back(source.rate);
  }
  for (int opening = 0; opening < _openings.size(); ++opening)
  {
    if (_openings[opening].kind == Opening::Kind::Boundary || !_openings[opening].carriesWater())
      continue;
    const std::string source = "/flow/sources/" + _openings[opening].name;
    file.array(source + "/cells", cells[opening]);
    file.array(source + "/rate", rates[opening]);
  }
}
} // namespace poet
