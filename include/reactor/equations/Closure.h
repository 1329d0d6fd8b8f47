#pragma once

#include "model/StateLayout.h"
#include "reactor/equations/Basis.h"

namespace poet
{
/// Writes the amounts that a solve or the table found into a state, so that mass is conserved
class Closure
{
public:
  Closure(const ChemicalSystem & system, const StateLayout & layout);

  /**
   * `after` starts as a copy of `before` in which all that reacts has its new amount. Sets the
   * sites that are tied to minerals, and gives the water what the balances leave for it. Returns
   * false if that is more than an error of a solve.
   */
  bool close(const double * before, double * after) const;

  /// For each component of the layout, the zone's other variables that hold it
  const SparseRows & holders() const { return _holders; }

private:
  const ChemicalSystem & _system;
  SparseRows _holders;
};
} // namespace poet
