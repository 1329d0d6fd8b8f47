#include "site/FlowRecord.h"

#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "site/FlowFile.h"
#include "storage/Files.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace poet
{
namespace
{
bool
isSame(const FlowField & a, const FlowField & b)
{
  const auto same = [](const FlowField::Source & s, const FlowField::Source & t)
  { return s.cell == t.cell && s.opening == t.opening && s.rate == t.rate; };
  return a.face_flux == b.face_flux &&
         std::equal(a.sources.begin(), a.sources.end(), b.sources.begin(), b.sources.end(), same);
}
} // namespace

FlowRecord::FlowRecord(const Domain & domain, const Settings & settings, const Openings & openings)
  : _domain(domain),
    _openings(openings),
    _name(settings.flow.save),
    _path(settings.flow.path + "/save")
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
}

FlowRecord::~FlowRecord()
{
  if (!_writer)
    return;
  _writer.reset();
  files::discard(files::partName(_name));
}

void
FlowRecord::note(double time, const FlowField & field, bool may_differ)
{
  if (_written > 0 && time <= _snapshots.front().time)
    throw Error(_path, "The run went back to " + describe(time) + " s, whose flow is written.");
  for (; !_snapshots.empty() && _snapshots.back().time >= time; may_differ = true)
    _snapshots.pop_back();
  if (_snapshots.empty() ||
      (may_differ && anyOver(_domain.comm, !isSame(field, _snapshots.back().field))))
    _snapshots.push_back({time, field});
}

void
FlowRecord::settle(double time)
{
  for (;; ++_written)
  {
    const std::size_t next = _written > 0 ? 1 : 0;
    if (next == _snapshots.size() || _snapshots[next].time >= time)
      return;
    if (_written == 0)
      begin();
    else
      _snapshots.pop_front();
    write(_snapshots.front());
  }
}

void
FlowRecord::finish(double time)
{
  settle(time);
  if (!_writer)
    return;
  _writer->close();
  onRoot(_domain.comm, [this] { files::commit(_name); });
  _writer.reset();
}

void
FlowRecord::begin()
{
  const auto & grid = _domain.grid;
  std::vector<std::int64_t> pairs;
  std::vector<double> centres, counts(grid.owned);
  for (int cell = 0; cell < grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
    {
      const std::int64_t other = link.other < 0 ? -1 : grid.cells[link.other].id;
      if (other >= 0 && other < grid.cells[cell].id)
        continue;
      const Point & centre = grid.faces[link.face].centroid;
      _faces.push_back(link);
      pairs.insert(pairs.end(), {grid.cells[cell].id, other});
      centres.insert(centres.end(), centre.begin(), centre.end());
      ++counts[cell];
    }

  // The faces follow their first cells, so that the file is the same on any number of ranks
  const CellOrder cells(_domain.comm, grid);
  auto starts = cells.toFile(counts);
  const double here = std::accumulate(starts.begin(), starts.end(), 0.);
  double until_here = 0;
  MPI_Scan(&here, &until_here, 1, MPI_DOUBLE, MPI_SUM, _domain.comm);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), until_here - here);
  starts = cells.fromFile(starts);
  std::vector<std::int64_t> rows;
  for (int cell = 0; cell < grid.owned; ++cell)
    for (int i = 0; i < counts[cell]; ++i)
      rows.push_back(static_cast<std::int64_t>(starts[cell]) + i);
  _face_order = std::make_unique<FileOrder>(
      _domain.comm, rows, static_cast<std::int64_t>(sumOver(_domain.comm, here)));

  onRoot(_domain.comm, [this] { files::prepareFolder(files::folderOf(_name)); });
  auto part = files::partName(_name);
  broadcast(_domain.comm, part, 0);
  _writer = std::make_unique<Hdf5Writer>(_domain.comm, part);
  _writer->attribute("/", "format_version", flow_file_version);
  _writer->attribute("/", "cells", grid.total_cells);
  _writer->array("/faces", _face_order->toFile(pairs, 2), 2);
  _writer->array("/face_centroids", _face_order->toFile(centres, 3), 3);
}

void
FlowRecord::write(const Snapshot & snapshot)
{
  const std::string group = "/snapshots/" + std::to_string(_written);
  std::vector<double> fluxes;
  fluxes.reserve(_faces.size());
  for (const auto & link : _faces)
    fluxes.push_back(link.sign * snapshot.field.face_flux[link.face]);
  _writer->array(group + "/flux", _face_order->toFile(fluxes));
  _writer->attribute(group, "time", snapshot.time);

  for (int opening = 0; opening < _openings.size(); ++opening)
  {
    if (_openings[opening].kind == Opening::Kind::Boundary)
      continue;
    std::vector<std::int64_t> cells;
    std::vector<double> rates;
    for (const auto & source : snapshot.field.sources)
      if (source.opening == opening)
      {
        cells.push_back(_domain.grid.cells[source.cell].id);
        rates.push_back(source.rate);
      }
    const std::string source = group + "/sources/" + _openings[opening].name;
    _writer->array(source + "/cells", cells);
    _writer->array(source + "/rate", rates);
  }
}
} // namespace poet
