#pragma once

#include "reactor/phreeqc/Binding.h"

#include <map>

namespace poet
{
/**
 * What one mole of a named reactant of a zone brings to each variable: a mineral its M0 and the
 * sites that are tied to it, a site what it holds, and a surface's site the whole surface, all in
 * the proportions of `initial`. Throws Error.
 */
std::map<std::size_t, double> sharesOf(const std::string & name,
                                       Cell cell,
                                       const ReactantBinding & binding,
                                       const std::vector<double> & initial);
} // namespace poet
