#include "reactor/phreeqc/Databases.h"

#include "model/Text.h"

#include <algorithm>
#include <filesystem>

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

std::string
baseName(const std::string & path)
{
  return path.substr(path.find_last_of("/\\") + 1);
}
} // namespace poet
