#pragma once

#include "model/StateLayout.h"

#include <string>

namespace poet
{
/**
 * Removes PHREEQC's residuals from the components of a result, so that it holds what the state
 * before it held, to round-off. Residuals would add up over the steps, and those of H and O decide
 * the redox state. A dissolved trace that the correction would change noticeably stays as solved.
 *
 * Returns the name of a component whose imbalance is too large to be a residual, and which was
 * therefore not corrected; empty if there is none.
 */
std::string closeBalance(const StateLayout & layout, const double * before, double * after);
} // namespace poet
