#pragma once

#include "model/Grid.h"

// Axisymmetric (RZ) meshes. Cells are rings; their centroids stay those of the cross-section.
namespace poet
{
/// Turns a plane grid about an axis, by scaling its volumes and areas. Local; throws Error.
void revolve(Grid & grid, int radial_axis);

/// m: the circumference through a point, or 1 for a grid that is not revolved. Never 0.
double thicknessAt(const Grid & grid, const Point & point);

/// Whether a face lies on the axis of a revolved grid, and so has next to no area
bool isOnAxis(const Grid & grid, const Grid::Face & face);

/// The resistance from a cell's centroid to a face, over that of a way as wide as the face
double narrowing(const Grid & grid, const Grid::Face & face, const Grid::Cell & cell);
} // namespace poet
