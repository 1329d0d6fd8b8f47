#pragma once

#include "model/CellStates.h"

namespace poet
{
/**
 * A cell's next state as a function of its present one, laid out as StateLayout says. A result
 * depends on the arguments alone, bit for bit, not on the rank or on what was solved before.
 */
class CellSolver
{
public:
  virtual ~CellSolver() = default;

  /**
   * Returns false if it finds no finite result; `next` and `reported` then mean nothing.
   * @param next      may be `state`
   * @param reported  on entry holds the guess that the cell's last solve left, or zeros
   */
  virtual bool
  react(const Conditions & conditions, const double * state, double * next, double * reported) = 0;
};
} // namespace poet
