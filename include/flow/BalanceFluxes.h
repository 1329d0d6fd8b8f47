#pragma once

#include "flow/FluxScheme.h"

#include <string>

namespace poet
{
/**
 * Corrects a scheme's potentials and fluxes until the water of every node balances to rounding.
 * Collective; throws Error(path) if it does not.
 */
void balanceFluxes(const Domain & domain, FluxScheme & scheme, const std::string & path);
} // namespace poet
