#pragma once

#include "reactor/ReactorSettings.h"
#include "reactor/cache/Key.h"
#include "reactor/cache/Record.h"

#include <vector>

namespace poet
{
/// The keys of De Lucia et al. (2021): each variable, or its logarithm, to a few digits
class Rounding
{
public:
  /// Refuses digits for a variable that the chemistry lacks
  Rounding(const StateLayout & layout, const CacheSettings & settings);

  Key key(const double * question);
  /// Equal for two roundings that give the same keys
  Key digest() const;

private:
  /// Rewrites a state in master species, into `_point`: H2O, H+, O2, Ca+2, CO3-2...
  void rebase(const double * state);

  const StateLayout & _layout;
  const bool _logarithm;
  std::vector<int> _digits;
  std::vector<double> _point, _rounded;
};
} // namespace poet
