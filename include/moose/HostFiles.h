#pragma once

#include "output/OutputOptions.h"

class MooseApp;

namespace poet
{
/// The files that MOOSE reads for an application, and its CSV and Exodus outputs, which must exist
HostFiles hostFiles(MooseApp & app);
} // namespace poet
