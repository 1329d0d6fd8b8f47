#pragma once

#include "reactor/cache/Sorbents.h"

#include <optional>
#include <vector>

namespace poet
{
struct Sample;

/// Which samples a search takes: all, those that end with this assemblage, or with this phase
struct Sieve
{
  std::optional<std::uint64_t> assemblage;
  std::optional<std::size_t> phase;

  bool passes(const Sample & sample) const;
};

/// A solved state, as a fit reads it
struct Sample
{
  Sample(const Key & its_key,
         const double * record,
         const StateSpace & space,
         const Sorbents & sorbents);

  Key key;
  std::uint64_t assemblage; ///< the phases and the valence states after the solve
  std::vector<double> point;
  /**
   * The change of each variable in master species, then the reported values. A saturation index
   * stands as 1 + SI above zero and 1 / (1 - SI) below, which is bounded and still shows a climb.
   */
  std::vector<double> outcome;
  /// For each of StateSpace::phases(), whether it is there after the solve
  std::vector<bool> holds;
};

inline bool
Sieve::passes(const Sample & sample) const
{
  return (!assemblage || sample.assemblage == *assemblage) && (!phase || sample.holds[*phase]);
}
} // namespace poet
