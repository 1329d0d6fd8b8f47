#pragma once

#include "reactor/ReactorSettings.h"

#include <functional>
#include <string>

// "${name}" in a PHREEQC file
namespace poet
{
/// From the text between the braces to its value. Throws Error if it has none.
using ValueOf = std::function<std::string(const std::string &)>;

/// For a host: reads the PHREEQC files, and sets `settings.values` to all that they ask for
void takeValues(ChemistrySettings & settings, const ValueOf & value_of);

/// Answers from `settings.values`
ValueOf takenValues(const ChemistrySettings & settings);

/// The line with each "${...}" replaced, except in a REM of BASIC
std::string withValues(const std::string & line, const ValueOf & value_of);
} // namespace poet
