#include "reactor/phreeqc/Databases.h"

#include "model/Text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace poet
{
namespace
{
namespace fs = std::filesystem;

/// Beside an installed program, or else where the build put them
fs::path
directory()
{
  std::error_code ignored;
  const fs::path program = fs::read_symlink("/proc/self/exe", ignored);
  const fs::path installed = program.parent_path().parent_path() / "share/poet/databases";
  return !program.empty() && fs::is_directory(installed, ignored) ? installed
                                                                  : fs::path(PHREEQCRM_DATABASES);
}
} // namespace

std::vector<std::string>
bundledDatabases()
{
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto & entry : fs::directory_iterator(directory(), ignored))
    if (entry.path().extension() == ".dat")
      names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

std::string
bundledDatabase(const std::string & name)
{
  for (const auto & known : bundledDatabases())
    if (lowerCase(known) == lowerCase(name))
      return directory() / known;
  return "";
}

DatabaseFile
identifyDatabase(const std::string & name)
{
  const fs::path file = fs::is_regular_file(name) ? name : bundledDatabase(name);
  std::ostringstream content, checksum;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string bytes = content.str();
  checksum << std::hex << std::setfill('0') << std::setw(16)
           << XXH3_64bits(bytes.data(), bytes.size());
  return {fs::weakly_canonical(fs::absolute(file)), checksum.str()};
}

std::string
baseName(const std::string & path)
{
  return path.substr(path.find_last_of("/\\") + 1);
}
} // namespace poet
