#include "reactor/cache/Sorbents.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Of all that is sorbed; well above what PHREEQC leaves at any usual convergence tolerance
constexpr double residual = 1e-9;

/// "exchange:X" of "exchange:X:Na"
std::string
sorbent(const StateLayout::Variable & variable)
{
  return variable.name.substr(0, variable.name.rfind(':'));
}
} // namespace

Sorbents::Sorbents(const StateSpace & space)
  : _oxidant(space.record().state), _partners(space.record().state)
{
  const std::vector<StateLayout::Variable> & variables = space.layout().variables;
  std::vector<double> rebased(variables.size());
  for (std::size_t v = 0; v < variables.size(); ++v)
  {
    std::vector<double> content = variables[v].content;
    content.resize(variables.size());
    space.rebase(content.data(), rebased.data());
    _oxidant[v] = rebased[StateSpace::oxidant];
    if (variables[v].kind == StateLayout::Kind::Sorbed && _oxidant[v] != 0)
      _all.push_back(v);
  }
  for (const std::size_t v : _all)
    for (const std::size_t other : _all)
      if (other != v && sorbent(variables[other]) == sorbent(variables[v]))
        _partners[v].push_back(other);
}

void
Sorbents::put(double oxidant,
              const std::vector<std::size_t> & takers,
              const double * state,
              double * change) const
{
  const auto size = [&](std::size_t v) { return std::abs(state[v] + change[v]); };
  const auto largest = std::max_element(
      takers.begin(), takers.end(), [&](auto a, auto b) { return size(a) < size(b); });
  if (largest != takers.end())
    change[*largest] += oxidant / _oxidant[*largest];
}

void
Sorbents::set(std::size_t variable, double value, const double * state, double * change) const
{
  put((change[variable] - value) * _oxidant[variable], _partners[variable], state, change);
  change[variable] = value;
}

void
Sorbents::clean(const double * state, double * change) const
{
  double moved = 0, held = 0;
  for (const std::size_t v : _all)
  {
    moved += change[v] * _oxidant[v];
    held += std::abs(state[v] * _oxidant[v]);
  }
  if (std::abs(moved) < residual * held + 1e-12)
    put(-moved, _all, state, change);
}
} // namespace poet
