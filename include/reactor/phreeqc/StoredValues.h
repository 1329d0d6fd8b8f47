#pragma once

#include "reactor/phreeqc/BasicPrograms.h"

namespace poet
{
/**
 * Finds a GET or EXISTS that some path through the programs reaches before the PUT of the same
 * subscripts, so that PHREEQC would read what an earlier step has stored.
 * @param programs  that run one after the other, with the CALCULATE_VALUES that they call
 * @param others    that run between steps, and may PUT as well
 * @return  a sentence that names it, or "" if there is none
 */
std::string findMemory(const std::vector<BasicProgram> & programs,
                       const std::vector<BasicProgram> & others);
} // namespace poet
