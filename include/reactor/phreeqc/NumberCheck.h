#pragma once

#include "reactor/phreeqc/PhreeqcText.h"

namespace poet
{
/**
 * PHREEQC reads a number as far as it can and drops the rest, so that "0,3" is 0. Throws Error for
 * `parameter`, with the lines on which that would happen.
 */
void refuseMisreadNumbers(const PhreeqcText & text, const std::string & parameter);
} // namespace poet
