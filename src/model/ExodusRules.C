#include "model/ExodusRules.h"

#include "model/Text.h"

#include <set>

namespace poet
{
bool
hasExodusExtension(const std::string & file)
{
  const std::set<std::string> known{".e", ".exo", ".exd", ".ex2", ".g", ".gen"};
  const auto dot = file.rfind('.');
  return dot != std::string::npos && known.count(lowerCase(file.substr(dot))) > 0;
}

bool
areTrianglesShells(int lowest, int highest, const std::string & title)
{
  if (highest > 3 || lowerCase(title).rfind("cubit", 0) == 0)
    return true;
  return lowest == 3 && title != "POET" && !hasExodusExtension(title);
}
} // namespace poet
