#pragma once

#include <string>
#include <vector>

namespace poet
{
struct DatabaseFile
{
  std::string file;     ///< absolute
  std::string checksum; ///< XXH3 (64 bits) of its bytes, in hexadecimal
};

/// The file that a path, or the name of a database that comes with PhreeqcRM, stands for
DatabaseFile identifyDatabase(const std::string & name);

/// The file names of the databases that come with PhreeqcRM, sorted
std::vector<std::string> bundledDatabases();

/// The path of one of them, whatever the case of its name; empty if there is none
std::string bundledDatabase(const std::string & name);

/// What follows the last slash or backslash
std::string baseName(const std::string & path);
} // namespace poet
