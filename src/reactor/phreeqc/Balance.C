#include "reactor/phreeqc/Balance.h"

#include <cmath>

namespace poet
{
std::string
closeBalance(const StateLayout & layout, const double * before, double * after)
{
  constexpr double relative = 1e-6, absolute = 1e-12; // of a residual; the latter in mol
  std::string unbalanced;
  for (std::size_t c = StateLayout::hydrogen; c < layout.components; ++c)
  {
    double gained = 0, held = std::abs(before[c]);
    for (std::size_t v = 0; v < layout.width(); ++v)
      if (const double content = layout.variables[v].content[c]; content != 0 && v != c)
      {
        gained += content * (after[v] - before[v]);
        held += std::abs(content * before[v]);
      }
    const double exact = before[c] - gained;
    const double imbalance = std::abs(after[c] - exact);
    const bool is_element = c >= StateLayout::first_element;
    if (imbalance <= relative * (is_element ? after[c] : 1))
      after[c] = exact;
    else if (imbalance > relative * (is_element ? held : 1) + absolute)
      unbalanced = layout.variables[c].name;
  }
  return unbalanced;
}
} // namespace poet
