#pragma once

#include "process/ProcessContext.h"
#include "transport/DispersionTensor.h"

#include <optional>

namespace poet
{
/// The coefficients of each owned cell, if any zone names a field of them. Collective.
std::optional<std::vector<Dispersivity>> readDispersivities(const ProcessContext & context);

/// Those of heat in each zone, as of a solute in as much water as holds the same heat
std::vector<Dispersivity> thermalCoefficientsOf(const Settings & settings);
/// And in each owned cell, if fields make them differ from their zone's. Collective.
std::optional<std::vector<Dispersivity>> readThermalCoefficients(const ProcessContext & context);
} // namespace poet
