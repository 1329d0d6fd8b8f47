#pragma once

#include "reactor/basic/Basic.h"

class Phreeqc;

namespace poet
{
class DatabaseLookup;

/// What PHREEQC has read and stored so far. The result refers to `phreeqc` for constants.
BasicContext readBasicContext(Phreeqc & phreeqc);

/// It must not outlast PHREEQC's tables
std::shared_ptr<const DatabaseLookup> databaseLookup(Phreeqc & phreeqc);
} // namespace poet
