#include "reactor/phreeqc/ReportBinding.h"

#include <algorithm>

namespace poet
{
void
ReportBinding::read(const Phreeqc & phreeqc, const StateLayout & layout, double * reported) const
{
  std::fill_n(reported, layout.firstGuess(), 0.);
  reported[StateLayout::ph] = phreeqc.ph_x;
  reported[StateLayout::pe] = phreeqc.solution_pe_x;
  for (const auto & [member, place] : sorbed)
    reported[place] = member->in == FALSE ? 0 : member->moles;
}
} // namespace poet
