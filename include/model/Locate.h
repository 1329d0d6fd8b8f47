#pragma once

#include "model/Grid.h"

#include <string>

namespace poet
{
/// How far a point on a face may lie beyond it, as a part of the way from the cell's centroid
constexpr double on_the_face = 1e-9;

/// Whether an upright cell of MODFLOW's grid holds a point, also on its faces. Local.
bool columnHolds(const Grid & grid, int cell, const Point & point);

/// To six digits, for a message
std::string describe(double number);
/// Such as "(0.5, 49.5, 0)"
std::string describe(const Point & point);
/// Such as "cell 12 at (0.5, 49.5, 0)"
std::string describe(const Grid::Cell & cell);
} // namespace poet
