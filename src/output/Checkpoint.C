#include "output/Checkpoint.h"

#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "storage/CheckedArrays.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
constexpr std::int64_t checkpoint_version = 2;
/// A cell's centroid and volume
constexpr std::size_t geometry_width = 4;
/// The cells' values go this many to an array: more would cost memory, fewer cost messages
constexpr std::size_t group_width = 16;

std::string
groupName(std::size_t first)
{
  return "/cells/numbers_" + std::to_string(first / group_width);
}

template <typename T>
std::vector<std::string>
keysOf(const std::map<std::string, T> & map)
{
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto & entry : map)
    keys.push_back(entry.first);
  return keys;
}

template <typename T>
std::vector<T>
valuesOf(const std::map<std::string, T> & map)
{
  std::vector<T> values;
  values.reserve(map.size());
  for (const auto & entry : map)
    values.push_back(entry.second);
  return values;
}

template <typename T>
std::map<std::string, T>
zipped(const std::vector<std::string> & keys, const std::vector<T> & values)
{
  if (keys.size() != values.size())
    throw Error("its names and values differ in number");
  std::map<std::string, T> map;
  for (std::size_t i = 0; i < keys.size(); ++i)
    map[keys[i]] = values[i];
  return map;
}

/// Any fault in reading is one of the file
template <typename Read>
auto
undamaged(const std::string & path, const Read & read)
{
  try
  {
    return read();
  }
  catch (const Error & error)
  {
    throw DamagedCheckpoint("The checkpoint '" + path + "' is damaged (" + error.what() + ").");
  }
}
} // namespace

CheckpointFormat::CheckpointFormat(MPI_Comm comm, const Grid & grid, const FileOrder & order)
  : _comm(comm), _grid(grid), _order(order)
{
}

std::uint64_t
CheckpointFormat::bytes(const Checkpoint & checkpoint) const
{
  std::uint64_t bytes = 8 * (_order.rows() * (checkpoint.cells.size() + geometry_width));
  // Names are the larger part of a value
  if (rankOf(_comm) == 0)
    for (const auto & entry : checkpoint.values)
      bytes += entry.first.size() + 9;
  for (const auto & part : checkpoint.parts)
    bytes += part.size();
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_SUM, _comm);
  return bytes;
}

void
CheckpointFormat::write(const std::string & path, const Checkpoint & checkpoint) const
{
  const bool root = rankOf(_comm) == 0;
  CheckedWriter file(_comm, path);
  file.attribute("/", "format_version", checkpoint_version);
  file.attribute("/", "cells", _order.total());
  file.attribute("/", "ranks", std::int64_t{sizeOf(_comm)});

  std::vector<double> geometry;
  for (int c = 0; c < _grid.owned; ++c)
  {
    const auto & cell = _grid.cells[c];
    geometry.insert(geometry.end(), cell.centroid.begin(), cell.centroid.end());
    geometry.push_back(cell.volume);
  }
  file.numbers("/geometry", _order.toFile(geometry, geometry_width), geometry_width);
  file.texts("/chemistry/names", keysOf(checkpoint.chemistry));
  file.texts("/chemistry/digests", valuesOf(checkpoint.chemistry));

  const auto names = keysOf(checkpoint.cells);
  file.texts("/cells/names", names);
  for (std::size_t first = 0; first < names.size(); first += group_width)
  {
    const auto width = std::min(group_width, names.size() - first);
    std::vector<double> rows(_grid.owned * width);
    for (std::size_t k = 0; k < width; ++k)
    {
      const auto & values = checkpoint.cells.at(names[first + k]);
      for (std::size_t cell = 0; cell < values.size(); ++cell)
        rows[cell * width + k] = values[cell];
    }
    file.numbers(groupName(first), _order.toFile(rows, width), width);
  }
  file.texts("/values/names", keysOf(checkpoint.values));
  file.numbers("/values/numbers", root ? valuesOf(checkpoint.values) : std::vector<double>());
  file.blobs("/parts", checkpoint.parts);
  const auto mark = checkpoint.mark.value_or(HistoryMark());
  const std::vector history{static_cast<std::int64_t>(mark.bytes),
                            static_cast<std::int64_t>(mark.checksum)};
  file.numbers("/history", root ? history : std::vector<std::int64_t>());
  file.close();
}

Checkpoint
CheckpointFormat::read(const std::string & path) const
{
  const auto intact = [&](const auto & read) { return undamaged(path, read); };
  const auto file = intact([&] { return CheckedReader(_comm, path); });
  const auto ownRows = [&](const std::string & name, std::size_t width)
  {
    const auto slab = intact([&] { return file.slab(name, _order.first(), _order.rows()); });
    together(_comm,
             [&]
             {
               if (slab.size() != _order.rows() * width)
                 throw Error("The array " + name + " of '" + path + "' has the wrong shape.");
             });
    return _order.fromFile(slab, width);
  };

  const auto version = intact([&] { return file.integer("format_version"); });
  if (version > checkpoint_version)
    throw Error("The checkpoint '" + path + "' has format version " + std::to_string(version) +
                ", from a later POET. This one reads up to version " +
                std::to_string(checkpoint_version) + ".");
  if (const auto cells = intact([&] { return file.integer("cells"); }); cells != _order.total())
    throw Error("The checkpoint '" + path + "' is from another mesh: it has " +
                std::to_string(cells) + " cells, and this mesh has " +
                std::to_string(_order.total()) + ".");
  requireSameMesh(path, ownRows("/geometry", geometry_width));

  Checkpoint checkpoint;
  const auto cell_names = intact([&] { return file.texts("/cells/names"); });
  for (std::size_t first = 0; first < cell_names.size(); first += group_width)
  {
    const auto width = std::min(group_width, cell_names.size() - first);
    const auto rows = ownRows(groupName(first), width);
    for (std::size_t k = 0; k < width; ++k)
    {
      auto & values = checkpoint.cells[cell_names[first + k]];
      values.resize(_grid.owned);
      for (std::size_t cell = 0; cell < values.size(); ++cell)
        values[cell] = rows[cell * width + k];
    }
  }
  intact(
      [&]
      {
        const bool root = rankOf(_comm) == 0;
        const auto names = file.texts("/values/names");
        checkpoint.values = zipped(names, file.numbers<double>("/values/numbers"));
        checkpoint.parts = file.blobs("/parts", rankOf(_comm), sizeOf(_comm));
        const auto parts_of_chemistry = file.texts("/chemistry/names");
        checkpoint.chemistry = zipped(parts_of_chemistry, file.texts("/chemistry/digests"));
        if (version > 1)
        {
          const auto mark = file.numbers<std::int64_t>("/history");
          checkpoint.mark = {static_cast<std::uint64_t>(mark.at(0)),
                             static_cast<std::uint64_t>(mark.at(1))};
          return;
        }
        checkpoint.history.setColumns(file.texts("/table/names"));
        checkpoint.history.addRows(file.numbers<double>("/table/numbers", root));
        for (const auto step : file.numbers<std::int64_t>("/snapshots", root))
          checkpoint.history.addSnapshot(step);
      });
  return checkpoint;
}

void
CheckpointFormat::requireSameMesh(const std::string & path,
                                  const std::vector<double> & geometry) const
{
  const auto compare = [&]
  {
    for (int c = 0; c < _grid.owned; ++c)
    {
      const auto & cell = _grid.cells[c];
      const auto * stored = &geometry[c * geometry_width];
      const Point centroid{stored[0], stored[1], stored[2]};
      // Hosts and partitions may round differently
      const double slack = 1e-6, length = std::pow(cell.volume, 1.0 / _grid.dimension);
      bool same = std::abs(stored[3] - cell.volume) <= slack * cell.volume;
      for (std::size_t axis = 0; axis < 3; ++axis)
        same = same && std::abs(centroid[axis] - cell.centroid[axis]) <= slack * length;
      if (!same)
        throw Error("The checkpoint '" + path + "' is from another mesh: " + describe(cell) +
                    " with " + numberText(cell.volume) + " m3 lies there at " + describe(centroid) +
                    " with " + numberText(stored[3]) + " m3.");
    }
  };
  together(_comm, compare);
}

void
requireSameChemistry(const std::string & path,
                     const std::map<std::string, std::string> & ours,
                     const std::map<std::string, std::string> & theirs)
{
  std::vector<std::string> differences;
  for (const auto & [name, digest] : ours)
    if (const auto found = theirs.find(name); found == theirs.end())
      differences.push_back(name + " is new");
    else if (found->second != digest)
      differences.push_back(name + " differs");
  for (const auto & entry : theirs)
    if (ours.count(entry.first) == 0)
      differences.push_back(entry.first + " is gone");
  if (!differences.empty())
    throw Error("The checkpoint '" + path + "' is from another chemistry: " + join(differences) +
                ".");
}
} // namespace poet
