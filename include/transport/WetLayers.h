#pragma once

#include "flow/Flow.h"

#include <vector>

namespace poet
{
/// The parts of MODFLOW's cells below the water table, measured as its transport model does
class WetLayers
{
public:
  /// What a face is to one of its two cells
  struct Side
  {
    double area = 0;     ///< m2; 0 if nothing disperses through it
    double distance = 0; ///< m, along the normal
    Point half{};        ///< from the first cell to the face, or from the face to the second
  };

  /// Collective
  WetLayers(Domain & domain, const FlowField & flow);

  double saturation(int cell) const { return _saturation[cell]; }
  /// Of each cell and ghost
  const std::vector<Point> & centres() const { return _centres; }
  /// Darcy's, in an owned cell: fitted to the flow through its faces
  Point velocity(int cell) const;
  /// @param as_xt3d  cells above one another exchange between their own centres. If not, they do
  ///                 between those of their wet parts, and only where these touch.
  std::array<Side, 2> sidesOf(int face, bool as_xt3d) const;

private:
  const Domain & _domain;
  const Grid::Layers & _layers;
  const FlowField & _flow;
  std::vector<double> _saturation;
  std::vector<Point> _centres;
};
} // namespace poet
