#include "transport/Influence.h"

#include <algorithm>

namespace poet
{
void
Influence::setScales(const std::vector<Solute> & solutes, const Extremes & extremes)
{
  // Parts of a component's largest value: where its tail ends, and the bounds of its noise
  constexpr double tail = 1e-6, reacting_noise = 1e-6, inert_noise = 1e-9, rounding = 1e-15;
  // Of a signed component, which may consist of nothing but its noise
  constexpr double least_signal_to_noise = 1e4;
  // mol/L: PHREEQC takes less for none
  constexpr double least_significant = 1e-25;

  for (auto * values : {&_scales.largest, &_scales.least, &_scales.per_noise, &_scales.local})
    values->resize(extremes.magnitude.size(), 1);
  for (std::size_t k = 0; k < solutes.size(); ++k)
  {
    const Solute & solute = solutes[k];
    const double largest = extremes.magnitude[k] + least_significant +
                           (solute.is_signed ? least_signal_to_noise * solute.noise : 0);
    const double noise =
        std::min(solute.noise, (solute.reacts ? reacting_noise : inert_noise) * largest);
    _scales.largest[k] = largest;
    _scales.least[k] = solute.is_signed ? 2 * largest : tail * largest;
    _scales.per_noise[k] = 1 / (noise + rounding * largest + least_significant);
    _scales.local[k] = solute.is_signed ? 0 : 1;
  }
}
} // namespace poet
