#pragma once

#include "reactor/ReactorSettings.h"
#include "reactor/cache/StateSpace.h"

#include <vector>

namespace poet
{
/// The keys of De Lucia et al. (2021): each variable, or its logarithm, to a few digits
class Rounding
{
public:
  /// Refuses digits for a variable that the chemistry lacks
  Rounding(const StateSpace & space, const CacheSettings & settings);

  Key key(const double * question);
  /// Equal for two roundings that give the same keys
  Key digest() const;

private:
  const StateSpace & _space;
  const bool _logarithm;
  std::vector<int> _digits;
  std::vector<double> _point, _rounded;
};
} // namespace poet
