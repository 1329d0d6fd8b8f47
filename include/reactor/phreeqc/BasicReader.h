#pragma once

#include "reactor/basic/Basic.h"

class Phreeqc;

namespace poet
{
/// What PHREEQC has read and stored so far. The result refers to `phreeqc` for GFW and PHASE_GFW.
BasicContext readBasicContext(Phreeqc & phreeqc);
} // namespace poet
