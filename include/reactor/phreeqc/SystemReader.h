#pragma once

#include "reactor/equations/ChemicalSystem.h"
#include "reactor/phreeqc/Binding.h"

namespace poet
{
/**
 * A zone's chemistry as equations, from the tables that PHREEQC has parsed. Throws
 * std::runtime_error with the reason if it has anything for which they are not known to give
 * PHREEQC's result.
 * @param cell  as the PHREEQC file defines it
 */
ChemicalSystem readSystem(Phreeqc & phreeqc,
                          const StateLayout & layout,
                          Cell & cell,
                          const ReactantBinding & binding);

/// The most that Guess::length() can be for that system
std::size_t mostGuessed(const StateLayout & layout, const ReactantBinding & binding);
} // namespace poet
