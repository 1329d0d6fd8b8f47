#pragma once

#include "reactor/equations/Equations.h"
#include "reactor/phreeqc/Chemistry.h"

namespace poet
{
/**
 * Compares the equations with PHREEQC on what has one right answer: a state's equilibrium, and the
 * rates there. Returns what they disagree on, or nothing, also if either cannot solve the state.
 * @param reported  holds the cell's guess
 */
std::string audit(Equations & equations,
                  Chemistry & chemistry,
                  const Conditions & conditions,
                  const double * state,
                  const double * reported);
} // namespace poet
