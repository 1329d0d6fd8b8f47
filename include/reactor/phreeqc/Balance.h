#pragma once

#include "model/StateLayout.h"

#include <string>

namespace poet
{
/**
 * Removes a solver's residuals from a result, so that it holds what the state before it held, to
 * round-off and at any concentration. Residuals would add up over the steps, and those of H and O
 * decide the redox state.
 *
 * An element's remainder goes where it changes an amount least: to a phase that holds most of the
 * element, or else to the water and the sorbents, in proportion. No amount turns negative.
 *
 * Returns the name of a component whose imbalance is too large to be a residual, and which was
 * therefore not corrected; empty if there is none.
 */
std::string closeBalance(const StateLayout & layout, const double * before, double * after);
} // namespace poet
