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

/**
 * From 0 to 1, by the step and the leading digits of a state. An audit can tighten the integrator,
 * so a run whose parameters are nudged for a derivative must pick the same cells.
 */
double steadyLot(const StateLayout & layout, const double * state, double step);
} // namespace poet
