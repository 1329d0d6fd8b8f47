#pragma once

#include "parallel/Domain.h"

#include <array>

namespace poet
{
/**
 * The fluxes out of one cell, from the potentials at its centre and on its faces, by the hybrid
 * mimetic method (Droniou, Eymard, Gallouet and Herbin, 2010). They are exact for a linear
 * potential in any cell with flat faces, and in a box they are two-point fluxes.
 */
class MimeticCell
{
public:
  static constexpr int most_faces = 6;
  /// In the order of the cell's links; 0 beyond the last
  using Faces = std::array<double, most_faces>;

  /// @param mobility  m2/(Pa s) along the axes, of which one at least is above 0
  MimeticCell(const Domain & domain, int cell, const Point & mobility);

  int faces() const { return _faces; }
  /// m3/s, from the centre's potential less each face's. The map is symmetric and definite.
  Faces fluxes(const Faces & drops) const;

private:
  int _faces = 0;
  double _volume;
  Point _mobility;
  std::array<Point, most_faces> _areas{};   ///< m2, along the outward normals
  std::array<Point, most_faces> _offsets{}; ///< m, from the cell's centroid to the faces'
  Faces _conductances{};                    ///< m3/(Pa s), of the half cells
};
} // namespace poet
