#pragma once

#include "reactor/phreeqc/BasicPrograms.h"
#include "reactor/phreeqc/Cell.h"
#include "reactor/phreeqc/PhreeqcText.h"

namespace poet
{
/// See Chemistry::fingerprint
std::map<std::string, std::string> fingerprintOf(const PhreeqcText & database,
                                                 const PhreeqcText & input,
                                                 const std::vector<BasicProgram> & rates);

/// All of a cell that decides its reactions and is not in its state or its conditions
std::string constantsOf(Cell cell);
} // namespace poet
