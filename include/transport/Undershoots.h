#pragma once

#include "parallel/Domain.h"

#include <optional>
#include <vector>

namespace poet
{
/**
 * Lifts negative concentrations, as a host's transport may leave them, by exchanging a little
 * water with richer neighbours. All components mix alike, so no moles arise and
 * neutral waters stay neutral. What is left below zero is rounding. Collective.
 *
 * @param water      m3 in each owned cell
 * @param is_signed  for each component, whether it may be negative
 * @param rows       mol/L of the components, for each owned cell
 * @return the place in `rows` of a value that stays negative, on the ranks that have one
 */
std::optional<std::size_t> mendUndershoots(Domain & domain,
                                           std::vector<double> water,
                                           const std::vector<bool> & is_signed,
                                           std::vector<double> & rows);
} // namespace poet
