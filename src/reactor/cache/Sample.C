#include "reactor/cache/Sample.h"

#include <algorithm>

namespace poet
{
namespace
{
/// mol/L: a valence state with less than this poises nothing
constexpr double least_valence = 1e-7;
} // namespace

Sample::Sample(const Key & its_key,
               const double * record,
               const StateSpace & space,
               const Sorbents & sorbents)
  : key(its_key),
    assemblage(space.assemblage(record + space.record().question)),
    point(space.dimensions()),
    outcome(record + space.record().question, record + space.record().whole)
{
  const std::size_t width = space.record().state;
  const double * state = record + Record::State;
  space.locate(record, point.data());
  for (const std::size_t phase : space.phases())
    holds.push_back(outcome[phase] > 0);

  // The components' change follows from that of the others, without the solver's noise
  std::vector<double> change(width);
  for (std::size_t v = 0; v < width; ++v)
    change[v] = outcome[v] - state[v];
  sorbents.clean(state, change.data());
  space.balance(change.data());
  space.rebase(change.data(), outcome.data());

  const auto & reported = space.layout().reported;
  for (std::size_t r = 0; r < reported.size(); ++r)
    if (reported[r].kind == StateLayout::Reported::Kind::Saturation)
    {
      double & index = outcome[width + r];
      index = index < 0 ? 1 / (1 - index) : 1 + std::min(index, 2.0);
    }
    else if (reported[r].kind == StateLayout::Reported::Kind::Valence &&
             outcome[width + r] > least_valence)
      assemblage = StateSpace::joined(assemblage, width + r);
}
} // namespace poet
