#pragma once

#include "reactor/cache/Sorbents.h"

namespace poet
{
/**
 * Turns a predicted change of what stays in a cell into a next state that conserves every element
 * and the charge, and in which nothing is negative.
 */
class Positivity
{
public:
  explicit Positivity(const StateSpace & space) : _space(space), _sorbents(space) {}

  /**
   * Returns false if no small correction will do.
   * @param change  on entry that of the variables past the components; on return the whole of what
   *                was applied
   */
  bool apply(const double * state, double * change, double * next) const;

private:
  const StateSpace & _space;
  const Sorbents _sorbents;
};
} // namespace poet
