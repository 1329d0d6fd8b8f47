#include "reactor/cache/Positivity.h"

#include <algorithm>

namespace poet
{
bool
Positivity::apply(const double * state, double * change, double * next) const
{
  const StateLayout & layout = _space.layout();
  const std::size_t width = layout.width();
  for (int pass = 0; pass < 8; ++pass)
  {
    bool sound = true;
    for (std::size_t v = layout.components; v < width; ++v)
      if (state[v] + change[v] < 0 && !layout.variables[v].is_signed)
      {
        _sorbents.set(v, -state[v], state, change);
        sound = false;
      }
    if (!sound)
      continue;

    _space.balance(change);
    for (std::size_t c = StateLayout::first_element; c < layout.components && sound; ++c)
    {
      const double lack = -(state[c] + change[c]);
      if (lack <= 0)
        continue;
      // What took up most of the element gives some back, and a trace more against rounding
      std::size_t taker = 0;
      double most = 0;
      for (std::size_t v = layout.components; v < width; ++v)
        if (const auto & content = layout.variables[v].content;
            c < content.size() && content[c] * change[v] > most)
        {
          most = content[c] * change[v];
          taker = v;
        }
      if (most == 0)
        return false;
      const double kept = std::max(0.0, 1 - lack / most - 1e-14);
      _sorbents.set(taker, change[taker] * kept, state, change);
      sound = false;
    }
    if (!sound)
      continue;

    for (std::size_t v = 0; v < width; ++v)
      next[v] = state[v] + change[v];
    return true;
  }
  return false;
}
} // namespace poet
