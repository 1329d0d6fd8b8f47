#include "reactor/equations/Closure.h"

#include "reactor/equations/Constants.h"

#include <set>

namespace poet
{
Closure::Closure(const ChemicalSystem & system, const StateLayout & layout) : _system(system)
{
  std::set<int> variables;
  for (const auto & source : system.sources)
    variables.insert(source.variable);
  for (const auto & phase : system.phases)
    variables.insert(phase.variable);
  for (const auto & reactant : system.reactants)
    variables.insert(reactant.variable);
  for (std::size_t c = 0; c < layout.components; ++c)
  {
    for (const int v : variables)
      if (const double content = layout.variables[v].content[c];
          content != 0 && (v == StateLayout::water || v >= static_cast<int>(layout.components)))
        _holders.add(v, content);
    _holders.endRow();
  }
}

bool
Closure::close(const double * before, double * after) const
{
  for (const auto & site : _system.sites)
    if (site.tied())
      after[site.variable] =
          site.per_mole * after[site.phase >= 0 ? _system.phases[site.phase].variable
                                                : _system.reactants[site.reactant].variable];
  for (const auto & surface : _system.surfaces)
    if (const auto & site = _system.sites[surface.site]; site.tied())
      after[surface.grams] = after[site.variable] / site.per_mole;

  constexpr double harmless = 1e-6, rounding = 1e-13;
  bool closed = after[StateLayout::water] > 0;
  for (int c = StateLayout::hydrogen; c < _holders.size(); ++c)
  {
    double gained = 0, held = std::abs(before[c]);
    for (const auto & [v, content] : _holders[c])
    {
      gained += content * (after[v] - before[v]);
      held += std::abs(content) * (before[v] + after[v]);
    }
    const double left = before[c] - gained, lack = std::abs(left - after[c]);
    // A trace that stands beside a large solid keeps its digits, at the cost of that one's rounding
    if (c < static_cast<int>(StateLayout::first_element) || lack <= harmless * after[c])
      after[c] = left;
    else
      closed &= after[c] >= 0 ? lack <= rounding * held + constants::least_element
                              : after[c] == before[c];
    closed &= std::isfinite(left);
  }
  return closed;
}
} // namespace poet
