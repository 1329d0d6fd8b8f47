#pragma once

#include "standalone/mesh/Mesh.h"

namespace poet
{
/// The averages of the corners, which MOOSE's generators test
Point cornerAverage(const Mesh & mesh, int cell);
Point cornerAverage(const Mesh & mesh, const Mesh::Side & side);

/// Sets the area, centroid and outward normal
void measure(const Mesh & mesh, const Mesh::Side & side, Grid::Face & face);
/// Sets the volume and centroid
void measure(const Mesh & mesh, int cell, Grid::Cell & measured);

/// A segment's direction or a polygon's normal, of unit length. Zero for a solid or a flat cell.
Point senseOf(const Mesh & mesh, int cell);
/// Whether it is neither flat, twisted nor inside out. One that is no solid must follow `sense`.
bool isUpright(const Mesh & mesh, int cell, const Point & sense);
} // namespace poet
