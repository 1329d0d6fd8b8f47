#pragma once

#include "model/StateLayout.h"

#include <Phreeqc.h>

#include <vector>

namespace poet
{
/**
 * The numbers that a solve leaves behind in PHREEQC and that the next one reads before it writes
 * them, as first guesses. They decide the last bits of a result, so each solve starts from a copy.
 */
class Scratch
{
public:
  using Copy = std::vector<double>;

  /// Leaves out the species and phases of elements that are no components
  Scratch(Phreeqc & phreeqc, const StateLayout & layout);

  Copy copy() const;
  void restore(const Copy & copy);

private:
  Phreeqc & _phreeqc;
  std::vector<double *> _numbers;
  std::vector<phase *> _phases;
};
} // namespace poet
