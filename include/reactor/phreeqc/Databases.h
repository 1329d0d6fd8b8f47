#pragma once

#include <string>
#include <vector>

namespace poet
{
/// The file names of the databases that come with PhreeqcRM, sorted
std::vector<std::string> bundledDatabases();

/// The path of one of them, whatever the case of its name; empty if there is none
std::string bundledDatabase(const std::string & name);

/// What follows the last slash or backslash
std::string baseName(const std::string & path);
} // namespace poet
