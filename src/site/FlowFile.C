#include "site/FlowFile.h"

#include "model/Geometry.h"
#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include <algorithm>
#include <set>

namespace poet
{
FlowFile::FlowFile(const Domain & domain, const FlowSettings & settings, const Openings & openings)
  : _domain(domain),
    _openings(openings),
    _name(settings.file),
    _path(settings.path + "/file"),
    _cells(domain.comm, domain.grid, CellOrder::Cells::WithRouting)
{
  for (int place = 0; place < openings.size(); ++place)
    if (const auto & opening = openings[place]; opening.is_in_file ||
                                                opening.kind == Opening::Kind::Well ||
                                                opening.kind == Opening::Kind::Recharge)
      _named.emplace(opening.name, place);
  reading([this] { readContents(); });
  if (!settings.water_table && std::count(_has_own_end.begin(), _has_own_end.end(), true) > 0)
    throw fault("Its saturation jumps, as only that of a water table can. Set 'water_table'.");
  if (settings.water_table && !_has_saturation)
    throw fault("It has no saturation, which 'water_table' needs.");
  findFaces();
}

Error
FlowFile::fault(const std::string & message) const
{
  return {_path, _name + ": " + message};
}

Error
FlowFile::fault(std::size_t snapshot, const std::string & message) const
{
  return fault("In snapshot " + std::to_string(snapshot) + ", at " + describe(_times[snapshot]) +
               " s, " + message);
}

void
FlowFile::reading(const std::function<void()> & work) const
{
  try
  {
    together(_domain.comm, work);
  }
  catch (const Error & error)
  {
    if (!error.path().empty())
      throw;
    throw fault(error.what());
  }
}

void
FlowFile::readContents()
{
  if (!files::isFile(_name))
    throw Error("There is no such file.");
  const auto & reader = _reader.emplace(_name);
  if (!reader.has("snapshots") || !reader.hasAttribute("/", "format_version") ||
      !reader.hasAttribute("/", "cells"))
    throw Error("Flow snapshots need the group /snapshots and the attributes 'format_version' and "
                "'cells'.");
  if (const auto version = reader.integer("/", "format_version"); version != flow_file_version)
    throw Error("Its format has version " + std::to_string(version) + ", but this POET reads " +
                std::to_string(flow_file_version) + ".");
  if (const auto cells = reader.integer("/", "cells"); cells != _cells.total())
    throw Error("It is for " + std::to_string(cells) + " cells, but the mesh has " +
                std::to_string(_cells.total()) + ".");

  std::set<std::string> sources;
  const auto count = reader.names("snapshots").size();
  for (std::size_t i = 0; i < std::max<std::size_t>(count, 1); ++i)
  {
    const std::string group = "/snapshots/" + std::to_string(i);
    if (!reader.has(group) || !reader.hasAttribute(group, "time"))
      throw Error("There is no group " + group + " with an attribute 'time'.");
    const double time = reader.real(group, "time");
    if (!std::isfinite(time))
      throw Error("The time of snapshot " + std::to_string(i) + " is " + describe(time) + ".");
    if (i > 0 && time <= _times.back())
      throw Error("The times must increase, but snapshot " + std::to_string(i) + " is at " +
                  describe(time) + " s, after one at " + describe(_times.back()) + " s.");
    _times.push_back(time);
    _groups.push_back(group + "/");
    _has_saturation = _has_saturation || reader.has(group + "/saturation");
    _has_own_end.push_back(reader.has(group + "/end_saturation"));
    if (reader.has(group + "/sources"))
      for (const auto & name : reader.names(group + "/sources"))
        sources.insert(name);
  }
  _ends = count > 1 && !reader.has(_groups.back() + "flux");

  for (const auto & opening : _openings)
    if (opening.is_in_file && !sources.count(opening.name))
      throw Error(opening.path,
                  "No snapshot in " + _name + " has a source '" + opening.name + "'." +
                      nearestHint(opening.name, {sources.begin(), sources.end()}));
}

void
FlowFile::checkShape(const std::string & array, std::size_t rows, std::size_t columns) const
{
  if (!_reader->has(array))
    throw Error("The array " + array + " is missing.");
  const auto text = [](const std::vector<std::size_t> & shape)
  {
    std::string words;
    for (const auto extent : shape)
      words += (words.empty() ? "" : " by ") + std::to_string(extent);
    return words.empty() ? "no" : words;
  };
  const auto wanted = columns > 0 ? std::vector{rows, columns} : std::vector{rows};
  if (const auto shape = _reader->shape(array); shape != wanted)
    throw Error("The array " + array + " has " + text(shape) + " values, not " + text(wanted) +
                ".");
}

std::size_t
FlowFile::rowsOf(const std::string & array, std::size_t columns) const
{
  std::size_t rows = 0;
  reading(
      [&]
      {
        if (_reader->has(array) && !_reader->shape(array).empty())
          rows = _reader->shape(array)[0];
        checkShape(array, rows, columns);
      });
  return rows;
}

void
FlowFile::checkCell(std::int64_t id, const std::string & array, std::size_t row) const
{
  if (id < 0 || id >= _cells.total())
    throw Error("Row " + std::to_string(row) + " of " + array + " names cell " +
                std::to_string(id) + ", but the cells count from 0 to " +
                std::to_string(_cells.total() - 1) + ".");
}

void
FlowFile::findFaces()
{
  const std::size_t total = rowsOf("/faces", 2);
  const auto slab = Shares::even(_domain.comm, static_cast<std::int64_t>(total));
  std::vector<std::int64_t> pairs;
  std::vector<double> centres(3 * slab.count(), NAN);
  reading(
      [&]
      {
        pairs = _reader->rows<std::int64_t>("/faces", slab.first(), slab.count());
        for (std::size_t i = 0; i < pairs.size(); ++i)
          if (i % 2 == 0 || pairs[i] != -1)
            checkCell(pairs[i], "/faces", slab.first() + i / 2);
        if (!_reader->has("/face_centroids"))
          return;
        checkShape("/face_centroids", total, 3);
        centres = _reader->rows<double>("/face_centroids", slab.first(), slab.count());
      });

  // Each row goes to the owners of its cells
  auto ids = pairs;
  for (std::size_t i = 1; i < ids.size(); i += 2)
    ids[i] = ids[i] < 0 ? ids[i - 1] : ids[i];
  const auto owners = _cells.owners(ids);
  constexpr std::size_t width = 6;
  std::vector<std::vector<double>> outgoing(sizeOf(_domain.comm));
  for (std::size_t i = 0; i < slab.count(); ++i)
    for (const int rank : std::set{owners[2 * i], owners[2 * i + 1]})
    {
      auto & out = outgoing[rank];
      out.push_back(static_cast<double>(slab.first() + i));
      out.insert(out.end(), &pairs[2 * i], &pairs[2 * i] + 2);
      out.insert(out.end(), &centres[3 * i], &centres[3 * i] + 3);
    }
  const auto arrived = allToAll(_domain.comm, outgoing);

  std::vector<std::int64_t> rows, row_of_face(_domain.grid.faces.size(), -1);
  const auto take = [&](const double * entry)
  {
    const auto row = static_cast<std::int64_t>(entry[0]);
    const auto from = static_cast<std::int64_t>(entry[1]), to = static_cast<std::int64_t>(entry[2]);
    const bool owns_first = _cells.own(from) >= 0;
    const auto & link = linkOf(_cells.own(owns_first ? from : to),
                               owns_first ? to : from,
                               {entry[3], entry[4], entry[5]},
                               row);
    if (row_of_face[link.face] >= 0)
      throw Error("Rows " + std::to_string(row_of_face[link.face]) + " and " + std::to_string(row) +
                  " of /faces are the same face, of cell " + std::to_string(from) + ".");
    row_of_face[link.face] = row;
    rows.push_back(row);
    _faces.push_back({link.face, owns_first ? link.sign : -link.sign});
  };
  reading(
      [&]
      {
        for (std::size_t i = 0; i < arrived.size(); i += width)
          take(&arrived[i]);
      });
  _face_order.emplace(_domain.comm, rows, total);
}

const Links::Link &
FlowFile::linkOf(int cell, std::int64_t other, const Point & centre, std::int64_t row) const
{
  const auto & grid = _domain.grid;
  std::vector<const Links::Link *> candidates;
  for (const auto & link : _domain.links.of(cell))
    if ((link.other < 0 ? -1 : grid.cells[link.other].id) == other)
      candidates.push_back(&link);
  // Routing cells may be joined in both directions
  for (const auto * link : candidates)
    if (grid.layers && grid.layers->connections[link->face].row == row)
      return *link;
  const bool is_placed = std::isfinite(norm(centre));
  if (candidates.size() == 1 && (other >= 0 || !is_placed))
    return *candidates[0];
  for (const auto * link : candidates)
  {
    const Point & middle = grid.faces[link->face].centroid;
    if (norm(centre - middle) < 0.5 * norm(middle - grid.cells[cell].centroid))
      return *link;
  }
  throw Error("Row " + std::to_string(row) +
              " of /faces does not fit the mesh: " + describe(grid.cells[cell]) +
              (other >= 0           ? " shares no face with cell " + std::to_string(other)
               : candidates.empty() ? " is not on the boundary"
               : is_placed          ? " has no boundary face at " + describe(centre)
                                    : " has several boundary faces. Give /face_centroids") +
              ".");
}

FlowField
FlowFile::flow(std::size_t snapshot) const
{
  const std::string array = _groups[snapshot] + "flux", sources = _groups[snapshot] + "sources";
  std::vector<double> slab;
  std::vector<std::string> names;
  reading(
      [&]
      {
        checkShape(array, _face_order->total());
        slab = _reader->rows<double>(array, _face_order->first(), _face_order->rows());
        if (_reader->has(sources))
          names = _reader->names(sources);
      });
  const auto fluxes = _face_order->fromFile(slab);
  FlowField field;
  field.face_flux.assign(_domain.grid.faces.size(), 0);
  for (std::size_t i = 0; i < _faces.size(); ++i)
    field.face_flux[_faces[i].face] = _faces[i].sign * fluxes[i];

  for (const auto & name : names)
    addSource(field, snapshot, name);
  std::stable_sort(field.sources.begin(),
                   field.sources.end(),
                   [](const auto & a, const auto & b) { return a.opening < b.opening; });
  return field;
}

int
FlowFile::openingOf(const std::string & source) const
{
  const auto found = _named.lower_bound(source);
  if (_named.count(source) > 1)
    throw Error(_openings[found->second].path,
                "Several blocks bear the name of the source '" + source + "'.");
  return _named.count(source) == 0 ? _openings.size() : found->second;
}

void
FlowFile::addSource(FlowField & field, std::size_t snapshot, const std::string & name) const
{
  const std::string group = _groups[snapshot] + "sources/" + name;
  const int opening = openingOf(name);
  const std::size_t total = rowsOf(group + "/cells", 0);
  const auto slab = Shares::even(_domain.comm, static_cast<std::int64_t>(total));
  const bool has_water = opening == _openings.size() || _openings[opening].carriesWater();
  std::vector<std::int64_t> ids;
  std::vector<double> rates;
  reading(
      [&]
      {
        checkShape(group + "/rate", total);
        ids = _reader->rows<std::int64_t>(group + "/cells", slab.first(), slab.count());
        rates = _reader->rows<double>(group + "/rate", slab.first(), slab.count());
        for (std::size_t i = 0; i < ids.size(); ++i)
        {
          checkCell(ids[i], group + "/cells", slab.first() + i);
          if (!has_water && !(rates[i] >= 0 && std::isfinite(rates[i])))
            throw fault(snapshot,
                        "the source '" + name + "' has the rate " + describe(rates[i]) +
                            ", but a loading or a fixed cell needs one of at least 0.");
          if (rates[i] > 0 && opening == _openings.size())
            throw fault(snapshot,
                        "water flows into cell " + std::to_string(ids[i]) + " from the source '" +
                            name + "'. Give its 'solution' in [Sources/" + name + "].");
        }
      });

  const auto owners = _cells.owners(ids);
  std::vector<std::vector<double>> outgoing(sizeOf(_domain.comm));
  for (std::size_t i = 0; i < ids.size(); ++i)
    outgoing[owners[i]].insert(outgoing[owners[i]].end(), {static_cast<double>(ids[i]), rates[i]});
  const auto arrived = allToAll(_domain.comm, outgoing);
  for (std::size_t i = 0; i < arrived.size(); i += 2)
    (has_water ? field.sources : field.additions)
        .push_back({_cells.own(static_cast<std::int64_t>(arrived[i])), opening, arrived[i + 1]});
}

std::vector<double>
FlowFile::saturation(std::size_t snapshot) const
{
  return cellValues(_groups[snapshot] + "saturation");
}

std::vector<double>
FlowFile::endSaturation(std::size_t snapshot) const
{
  if (snapshot + 1 == _times.size())
    return saturation(snapshot);
  return _has_own_end[snapshot] ? cellValues(_groups[snapshot] + "end_saturation")
                                : saturation(snapshot + 1);
}

std::vector<double>
FlowFile::cellValues(const std::string & array) const
{
  if (!_has_saturation)
    return {};
  std::vector<double> slab;
  reading(
      [&]
      {
        checkShape(array, _cells.total());
        slab = _reader->rows<double>(array, _cells.first(), _cells.rows());
      });
  return _cells.fromFile(slab);
}
} // namespace poet
