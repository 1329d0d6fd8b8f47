#include "site/RowCells.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/FindCells.h"
#include "parallel/PlacedError.h"
#include "parallel/Reduce.h"
#include "site/CellOrder.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace poet
{
namespace
{
using Ids = std::vector<std::int64_t>;

/// Coordinates are rounded, and the planes of warped faces leave slivers between cells
constexpr double wide_margin = 0.2;
const std::string axis_names = "xyz";
const std::string advice =
    " Rows are matched to cells by their coordinates. To take them in the order of the mesh's "
    "cells, give those columns other names.";

class Matcher
{
public:
  Matcher(const Domain & domain, const CsvColumn & table, std::string file)
    : _domain(domain), _table(table), _file(std::move(file))
  {
    const auto & grid = domain.grid;
    Bounds centres;
    double size = 0;
    for (int cell = 0; cell < grid.ownedInMesh(); ++cell)
      centres.add(grid.cells[cell].centroid);
    for (const auto & face : grid.faces)
      size = std::max(size, norm(face.centroid - grid.cells[face.cell].centroid));
    size = maxOver(domain.comm, size);
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      _common[axis] = maxOver(domain.comm, centres.high[axis]);
      _is_needed[axis] = _common[axis] + maxOver(domain.comm, -centres.low[axis]) > 1e-6 * size;
      _is_given[axis] = anyOver(domain.comm, !table.coordinates[axis].empty());
    }
  }

  bool hasAllAxes() const
  {
    bool any = false, all = true;
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      any = any || (_is_needed[axis] && _is_given[axis]);
      all = all && (!_is_needed[axis] || _is_given[axis]);
    }
    return any && all;
  }

  Ids byCoordinates() const
  {
    std::vector<Point> points(_table.lines.size(), _common);
    for (std::size_t axis = 0; axis < 3; ++axis)
      for (std::size_t row = 0; row < points.size() && _is_needed[axis]; ++row)
        points[row][axis] = _table.coordinates[axis][row];
    Ids ids = findCells(_domain.comm, _domain.grid, _domain.links, points, 1e-9);
    if (anyOver(_domain.comm, std::count(ids.begin(), ids.end(), -1) > 0))
    {
      const Ids near = findCells(_domain.comm, _domain.grid, _domain.links, points, wide_margin);
      for (std::size_t row = 0; row < ids.size(); ++row)
        ids[row] = ids[row] < 0 ? near[row] : ids[row];
    }
    requireOneForEach(ids, points);
    return ids;
  }

  Ids inOrder(const std::string & name) const
  {
    requireSameAxes();
    const Shares rows(_domain.comm, _table.lines.size());
    if (const auto cells = _domain.grid.totalInMesh(); rows.total() != cells)
      throw fault(rows.total() > 0
                      ? rows.fetch(Ids{std::min(rows.total() - 1, cells)}, _table.lines)[0]
                      : 1,
                  "The column '" + name + "' has " + std::to_string(rows.total()) +
                      " values, but the mesh has " + std::to_string(cells) + " cells.");
    Ids ids(rows.count());
    std::iota(ids.begin(), ids.end(), rows.first());
    for (std::size_t axis = 0; axis < 3; ++axis)
      if (_is_needed[axis] && _is_given[axis])
        requireOrderAlong(axis, ids);
    return ids;
  }

private:
  PlacedError fault(int line, const std::string & message) const
  {
    return PlacedError(line, _file + ":" + std::to_string(line) + ": " + message);
  }

  void requireOneForEach(const Ids & ids, const std::vector<Point> & points) const
  {
    // The rows of a cell meet on one rank, in the order of their lines
    struct Row
    {
      std::int64_t id;
      int line;
      Point point;
    };
    std::vector<Row> rows;
    for (std::size_t row = 0; row < ids.size(); ++row)
      rows.push_back({ids[row], _table.lines[row], points[row]});
    const auto slabs = Shares::even(_domain.comm, _domain.grid.totalInMesh());
    const int own = rankOf(_domain.comm);
    rows = deliver(
        _domain.comm, rows, [&](const Row & r) { return r.id < 0 ? own : slabs.holderOf(r.id); });
    std::vector<int> lines(slabs.count(), 0);
    const auto check = [&]
    {
      for (const auto & [id, line, point] : rows)
      {
        if (id < 0)
          throw fault(line, "The point " + describe(point) + " lies outside the mesh." + advice);
        if (const int earlier = std::exchange(lines[id - slabs.first()], line); earlier > 0)
          throw fault(line,
                      "The point " + describe(point) + " lies in cell " + std::to_string(id) +
                          ", as does that of line " + std::to_string(earlier) +
                          ". Give one row for each cell, at its centre." + advice);
      }
    };
    togetherInOrder(_domain.comm, check);
  }

  bool variesInTable(std::size_t axis) const
  {
    Bounds given;
    for (const double coordinate : _table.coordinates[axis])
      given.add({coordinate, 0, 0});
    const double highest = maxOver(_domain.comm, given.high[0]);
    return highest > -maxOver(_domain.comm, -given.low[0]);
  }

  /// Such as a table of x and z for a mesh in x and y
  void requireSameAxes() const
  {
    for (std::size_t lacked = 0; lacked < 3; ++lacked)
      for (std::size_t spare = 0; spare < 3 && _is_needed[lacked] && !_is_given[lacked]; ++spare)
        if (!_is_needed[spare] && variesInTable(spare))
          throw Error(_file + ": The table has a column " + axis_names[spare] + " and none " +
                      axis_names[lacked] + ", but the mesh's cells lie along " +
                      axis_names[lacked] + " and not along " + axis_names[spare] + "." + advice);
  }

  /// Too few coordinates cannot place the rows, but can show that their order is wrong
  void requireOrderAlong(std::size_t axis, const Ids & ids) const
  {
    const auto & grid = _domain.grid;
    const CellOrder order(_domain.comm, grid);
    const FileOrder as_read(_domain.comm, ids, grid.totalInMesh());
    const auto given = order.fromFile(as_read.toFile(_table.coordinates[axis]));
    const auto lines = order.fromFile(
        as_read.toFile(std::vector<double>(_table.lines.begin(), _table.lines.end())));
    const auto check = [&]
    {
      for (int cell = 0; cell < grid.ownedInMesh(); ++cell)
        if (const Bounds box(grid, cell);
            std::abs(2 * given[cell] - box.high[axis] - box.low[axis]) >
            (1 + wide_margin) * (box.high[axis] - box.low[axis]))
          throw fault(
              static_cast<int>(lines[cell]),
              std::string("This row has ") + axis_names[axis] + " = " + describe(given[cell]) +
                  ", but stands in the place of " + describe(grid.cells[cell]) +
                  ". Give a column for each of the mesh's axes, or follow the order of its cells.");
    };
    togetherInOrder(_domain.comm, check);
  }

  const Domain & _domain;
  const CsvColumn & _table;
  const std::string _file;
  std::array<bool, 3> _is_needed{},
      _is_given{}; ///< the cells' centres, and the table, vary along it
  Point _common{}; ///< where all centres lie along the other axes
};
} // namespace

Ids
cellsOfRows(const Domain & domain,
            const CsvColumn & table,
            const std::string & file,
            const std::string & name)
{
  const Matcher matcher(domain, table, file);
  return matcher.hasAllAxes() ? matcher.byCoordinates() : matcher.inOrder(name);
}
} // namespace poet
