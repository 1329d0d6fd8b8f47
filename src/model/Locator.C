#include "model/Locator.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace poet
{
namespace
{
/// The planes of warped faces leave slivers between cells, which this margin covers
constexpr double in_a_sliver = 0.2;
constexpr double endless = std::numeric_limits<double>::infinity();
} // namespace

const BoxTree &
Locator::tree()
{
  if (_tree)
    return *_tree;
  const auto forEachFace = [this](const auto & visit)
  {
    for (int f = 0; f < static_cast<int>(_grid.faces.size()); ++f)
      for (const int cell : {_grid.faces[f].cell, _grid.faces[f].neighbour})
        if (cell >= 0 && cell < _grid.owned && _grid.faces[f].area > 0)
          visit(cell, f);
  };
  _first_face.assign(_grid.owned + 1, 0);
  forEachFace([this](int cell, int) { ++_first_face[cell]; });
  std::partial_sum(_first_face.begin(), _first_face.end(), _first_face.begin());
  _faces.resize(_first_face.back());
  forEachFace([this](int cell, int face) { _faces[--_first_face[cell]] = face; });
  return _tree.emplace(_grid, [this](int cell) { return reachOf(cell); });
}

Bounds
Locator::reachOf(int cell) const
{
  // A cell of fewer dimensions reaches without end along the axes that none of its faces limits
  Bounds box;
  if (_grid.outlines.empty())
    for (int i = _first_face[cell]; i < _first_face[cell + 1]; ++i)
      box.add(_grid.faces[_faces[i]].centroid);
  else
    box = Bounds(_grid, cell);
  const Point extent = box.high - box.low;
  const auto isFlat = [&](double length)
  { return _grid.dimension < 3 && length <= on_the_face * norm(extent); };
  const bool is_tilted = std::count_if(extent.begin(), extent.end(), isFlat) < 3 - _grid.dimension;
  for (std::size_t axis = 0; axis < 3; ++axis)
  {
    const double margin = is_tilted || isFlat(extent[axis]) ? endless : extent[axis] / 2;
    box.low[axis] -= margin;
    box.high[axis] += margin;
  }
  return box;
}

double
Locator::height(int cell, const Grid::Face & face, const Point & point) const
{
  return dot(point - face.centroid, face.normal) /
         dot(face.centroid - _grid.cells[cell].centroid, face.normal);
}

bool
Locator::holds(int cell, const Point & point, double margin) const
{
  if (_grid.layers)
    return columnHolds(_grid, cell, point);
  for (int i = _first_face[cell]; i < _first_face[cell + 1]; ++i)
    if (const auto & face = _grid.faces[_faces[i]];
        !(height(cell, face, point) <= (face.neighbour < 0 ? on_the_face : margin)))
      return false;
  return true;
}

int
Locator::cellAt(const Point & point, const std::string & path)
{
  const auto near = tree().near(point, point);
  for (const double margin : {on_the_face, in_a_sliver})
  {
    const auto none = std::numeric_limits<std::int64_t>::max();
    std::int64_t first = none;
    int found = -1;
    for (const int cell : near)
      if (_grid.cells[cell].id < first && holds(cell, point, margin))
      {
        first = _grid.cells[cell].id;
        found = cell;
      }
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, _comm);
    if (first != none)
      return found >= 0 && _grid.cells[found].id == first ? found : -1;
  }
  throw Error(path, "The point " + describe(point) + " lies outside the mesh.");
}

std::vector<std::pair<int, double>>
Locator::lengthsWithin(const Point & from, const Point & to)
{
  std::vector<std::pair<int, double>> lengths;
  for (const int cell : tree().near(from, to))
  {
    // MODFLOW's outer cells have no faces on the outside
    double enters = 0, leaves = _grid.layers && !Bounds(_grid, cell).meets(from, to) ? 0 : 1;
    for (int i = _first_face[cell]; i < _first_face[cell + 1]; ++i)
    {
      const auto & face = _grid.faces[_faces[i]];
      const double start = height(cell, face, from), rise = height(cell, face, to) - start;
      if (std::abs(rise) <= on_the_face)
        leaves = start > on_the_face ? 0 : leaves;
      else if (rise > 0)
        leaves = std::min(leaves, -start / rise);
      else
        enters = std::max(enters, -start / rise);
    }
    if (leaves - enters > on_the_face)
      lengths.emplace_back(cell, (leaves - enters) * norm(to - from));
  }
  return lengths;
}

std::vector<int>
Locator::labelled(const ObservationSettings & observation)
{
  const auto & numbers = observation.cell;
  const auto & block = observation.block;
  const std::string path = observation.path + "/cell";
  if (!_grid.layers)
    throw Error(path, "Only the cells of a MODFLOW grid have numbers. Give a 'point'.");
  const auto & labels = _grid.layers->labels;
  const auto precedes = [](const auto & a, const auto & b)
  { return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend()); };
  if (_by_label.empty())
  {
    _by_label.resize(_grid.owned);
    std::iota(_by_label.begin(), _by_label.end(), 0);
    std::sort(_by_label.begin(),
              _by_label.end(),
              [&](int a, int b) { return precedes(labels[a], labels[b]); });
  }

  std::vector<int> found;
  const std::vector<int> wanted(numbers.begin(), numbers.end());
  for (auto cell = std::partition_point(_by_label.begin(),
                                        _by_label.end(),
                                        [&](int one) { return precedes(labels[one], wanted); });
       cell != _by_label.end() && wanted.size() <= 3 &&
       std::equal(wanted.rbegin(), wanted.rend(), labels[*cell].rbegin());
       ++cell)
    if (block.empty() ? *cell < _grid.ownedInMesh()
                      : _grid.blocks.at(_grid.cells[*cell].block) == block)
      found.push_back(*cell);
  std::sort(found.begin(), found.end());

  auto count = static_cast<std::int64_t>(found.size());
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, _comm);
  const std::string form = " Give its layer, row and column (DIS), its layer and cell (DISV) or "
                           "its node (DISU), counted from 1.";
  if (count == 0)
    throw Error(path,
                block.empty() ? "The grid has no active cell of these numbers." + form
                              : "No block '" + block + "' has a cell of this number.");
  if (count > 1 && observation.source.empty())
    throw Error(path, "These numbers fit " + std::to_string(count) + " cells, not one." + form);
  return found;
}
} // namespace poet
