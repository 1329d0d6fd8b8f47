#pragma once

#include "reactor/phreeqc/BasicPrograms.h"
#include "reactor/phreeqc/Cell.h"
#include "reactor/phreeqc/PhreeqcText.h"

namespace poet
{
/**
 * Makes a rate's M0 a part of the cell's state, so that it is scaled whenever the moles are: adds a
 * reactant NAME_m0 that never reacts.
 * @param programs  the rate of the reactant NAME, after those that it calls
 * @return  input that defines the new rate, and the old one anew to read the new reactant
 */
PhreeqcText holdInitialMoles(cxxKinetics & kinetics,
                             std::size_t reactant,
                             const std::vector<BasicProgram> & programs);
} // namespace poet
