#pragma once

#include "flow/Openings.h"

namespace poet
{
/**
 * Refuses a mesh in which two active cells touch without sharing a face, as doubled or hanging
 * nodes make them, unless a boundary names that wall. Collective.
 * @param porosity  of each owned cell
 */
void
checkWalls(const Domain & domain, const Openings & openings, const std::vector<double> & porosity);
} // namespace poet
