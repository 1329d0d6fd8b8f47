#pragma once

#include "process/ProcessContext.h"
#include "transport/DispersionTensor.h"

#include <optional>

namespace poet
{
/// The coefficients of each owned cell, if any zone names a field of them. Collective.
std::optional<std::vector<Dispersivity>> readDispersivities(const ProcessContext & context);
} // namespace poet
