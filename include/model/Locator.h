#pragma once

#include "model/BoxTree.h"

#include <mpi.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace poet
{
/// Finds the cells of points, lines and MODFLOW's numbers. The first question of a kind builds an
/// index, so ask one locator all of them.
class Locator
{
public:
  Locator(MPI_Comm comm, const Grid & grid) : _comm(comm), _grid(grid) {}

  /**
   * The owned cell that holds a point, or -1 where another rank's does. Of cells that share the
   * point, the first in the mesh's order holds it. Collective; throws Error(path) for a point
   * outside.
   */
  int cellAt(const Point & point, const std::string & path);

  /// The owned cells through which a straight line passes, with its length in each, in m. Local.
  std::vector<std::pair<int, double>> lengthsWithin(const Point & from, const Point & to);

  /**
   * The owned cells of MODFLOW's grid whose numbers end in an observation's `cell`. Collective;
   * throws Error if there is none, or if there are several and it names no source.
   */
  std::vector<int> labelled(const ObservationSettings & observation);

private:
  const BoxTree & tree();
  Bounds reachOf(int cell) const;
  bool holds(int cell, const Point & point, double margin) const;
  /// -1 at the cell's centroid and 0 on the face's plane
  double height(int cell, const Grid::Face & face, const Point & point) const;

  MPI_Comm _comm;
  const Grid & _grid;
  std::optional<BoxTree> _tree;
  std::vector<int> _first_face, _faces; ///< of each owned cell, those that have an area
  std::vector<int> _by_label;           ///< the owned cells, by their last number first
};
} // namespace poet
