#include "reactor/phreeqc/ReportBinding.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
constexpr double absent = -99;
/// mol/L of a valence state, below which PHREEQC's rounding of the totals of H and O decides
constexpr double least_valence = 1e-10;

double
excessOf(const ReportBinding::Saturation & saturation)
{
  using Kind = StateLayout::Kind;
  double sum = 0;
  for (const auto * member : saturation.phases)
  {
    if (member->in == FALSE)
      continue;
    double index = -member->lk - saturation.target;
    for (const auto * token = member->rxn_x.token.data() + 1; token->s; ++token)
      index += token->coef * token->s->la;
    if (saturation.kind == Kind::SolidSolution)
      index -= member->log10_lambda;
    else if (saturation.kind != Kind::Kinetic)
      index -= member->pr_si_f; // from a gas's fugacity to its pressure
    sum += std::pow(10.0, std::min(index, -absent));
  }
  return std::max(std::log10(sum), absent);
}
} // namespace

void
ReportBinding::read(const Phreeqc & phreeqc, const StateLayout & layout, double * reported) const
{
  for (std::size_t i = 0; i < layout.reported.size(); ++i)
    reported[i] = layout.reported[i].kind == StateLayout::Reported::Kind::Saturation ? absent : 0;
  reported[ph] = phreeqc.ph_x;
  reported[pe] = phreeqc.solution_pe_x;
  for (const auto & saturation : saturations)
  {
    const double excess = excessOf(saturation);
    for (const std::size_t place : saturation.places)
      reported[place] = excess;
  }
  for (const auto & [member, place] : sorbed)
    reported[place] = member->in == FALSE ? 0 : member->moles;
  for (const auto & [state, place] : valences)
    reported[place] = state->total < least_valence ? 0 : state->total;
}
} // namespace poet
