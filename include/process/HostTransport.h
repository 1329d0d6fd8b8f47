#pragma once

#include "process/ProcessContext.h"

#include <map>

namespace poet
{
/// As Simulation::setComponents()
void takeTransported(ProcessContext & context,
                     const std::map<std::size_t, std::vector<double>> & concentrations);
} // namespace poet
