#include "reactor/phreeqc/Balance.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace poet
{
namespace
{
using Role = StateLayout::Kind;

/// The largest residual: a part of what the cell holds, and mol
constexpr double most_relative = 1e-6, most_absolute = 1e-12;
/// A part of a dissolved amount that is below the accuracy of any solver
constexpr double harmless = 1e-10;
/// The most that a remainder may change its holders: a part, and mol. PHREEQC's residual for n mol
/// is up to sqrt(1e-25 n).
constexpr double most_change = 0.01, unresolved = 1e-22;

struct Balance
{
  double dissolved = 0; ///< what the balance leaves for the water
  double remainder = 0; ///< what the result lacks
  double held = 0;      ///< the sum of the magnitudes of all amounts

  bool isRounding() const
  {
    return std::abs(remainder) <= 2 * std::numeric_limits<double>::epsilon() * held;
  }
  bool isResidual() const { return std::abs(remainder) <= most_relative * held + most_absolute; }
};

Balance
balanceOf(const StateLayout & layout, std::size_t c, const double * before, const double * after)
{
  double gained = 0, held = std::abs(before[c]);
  const auto add = [&](std::size_t v)
  {
    const double content = layout.variables[v].content[c];
    gained += content * (after[v] - before[v]);
    held += std::abs(content * before[v]);
  };
  add(StateLayout::water);
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    add(v);
  const double dissolved = before[c] - gained;
  return {dissolved, dissolved - after[c], held};
}

bool
sorbs(const StateLayout & layout, std::size_t v, std::size_t element, const double * state)
{
  const auto & variable = layout.variables[v];
  return variable.kind == Role::Sorbed && variable.content[element] == 1 && state[v] > 0;
}

/// What is dissolved or sorbed of an element. For a trace, these are in proportion to each other.
double
poolOf(const StateLayout & layout, std::size_t element, const double * state)
{
  double pool = state[element];
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    if (sorbs(layout, v, element, state))
      pool += state[v];
  return pool;
}

/// Gives an element's remainder to the solid or gas that holds most of it, if that does least harm
void
giveToPhase(const StateLayout & layout,
            std::size_t element,
            double remainder,
            const double * before,
            double * after)
{
  const double pool = poolOf(layout, element, after);
  std::size_t phase = 0;
  double most = std::max(pool, std::abs(remainder));
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    if (const double amount = std::abs(layout.variables[v].content[element]) * after[v];
        amount > most && layout.variables[v].kind != Role::Sorbed)
    {
      most = amount;
      phase = v;
    }
  if (phase == 0)
    return;

  // The pools of its other elements must then give or take their parts
  const auto & content = layout.variables[phase].content;
  const double moles = remainder / content[element];
  for (std::size_t other = StateLayout::first_element; other < layout.components; ++other)
    if (other != element && content[other] != 0)
    {
      Balance theirs = balanceOf(layout, other, before, after);
      theirs.remainder -= content[other] * moles;
      if (!theirs.isRounding() &&
          std::abs(theirs.remainder) * pool > std::abs(remainder) * poolOf(layout, other, after))
        return;
    }
  after[phase] = std::max(after[phase] + moles, 0.0);
}

void
giveToPool(const StateLayout & layout, std::size_t element, double remainder, double * after)
{
  const double pool = poolOf(layout, element, after);
  if (std::abs(remainder) > most_change * pool + unresolved)
    return;
  if (pool <= 0)
  {
    after[element] = std::max(remainder, 0.0);
    return;
  }
  const double part = std::max(remainder / pool, -1.0);
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    if (sorbs(layout, v, element, after))
      after[v] += part * after[v];
  after[element] += part * after[element];
}
} // namespace

std::string
closeBalance(const StateLayout & layout, const double * before, double * after)
{
  const auto isHarmless = [&](const Balance & balance, std::size_t element)
  { return std::abs(balance.remainder) <= harmless * after[element]; };

  // Phases come first, since they hold several elements
  bool is_open = false;
  for (std::size_t c = StateLayout::first_element; c < layout.components; ++c)
  {
    const Balance balance = balanceOf(layout, c, before, after);
    if (isHarmless(balance, c))
      after[c] = balance.dissolved;
    else if (!balance.isResidual())
      return layout.variables[c].name;
    else if (!balance.isRounding())
    {
      giveToPhase(layout, c, balance.remainder, before, after);
      is_open = true;
    }
  }
  for (std::size_t c = StateLayout::first_element; is_open && c < layout.components; ++c)
  {
    const Balance balance = balanceOf(layout, c, before, after);
    if (isHarmless(balance, c))
      after[c] = balance.dissolved;
    else if (!balance.isRounding())
      giveToPool(layout, c, balance.remainder, after);
  }

  for (std::size_t c = StateLayout::hydrogen; c < StateLayout::first_element; ++c)
  {
    const Balance balance = balanceOf(layout, c, before, after);
    if (!(std::abs(balance.remainder) <= most_relative))
      return layout.variables[c].name;
    after[c] = balance.dissolved;
  }
  return "";
}
} // namespace poet
