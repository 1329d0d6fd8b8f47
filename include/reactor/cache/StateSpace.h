#pragma once

#include "reactor/cache/Key.h"
#include "reactor/cache/Record.h"

#include <limits>
#include <vector>

namespace poet
{
constexpr double infinity = std::numeric_limits<double>::infinity();

/**
 * A question as a point, in coordinates in which nearby points react alike.
 *
 * Acidity and redox state are tiny differences between the totals of H, O and charge, so the
 * components are rewritten in master species: H2O, H+, O2, Ca+2, CO3-2... Variable i of the state
 * is coordinate i; the place of the charge, which the others now imply, holds the temperature, and
 * the logarithm of the step's length comes last.
 */
class StateSpace
{
public:
  static constexpr std::size_t acidity = StateLayout::hydrogen, oxidant = StateLayout::oxygen,
                               temperature = StateLayout::charge;

  explicit StateSpace(const StateLayout & layout);

  const StateLayout & layout() const { return _layout; }
  const Record & record() const { return _record; }
  std::size_t dimensions() const { return _record.state + 1; }
  std::size_t stepCoordinate() const { return _record.state; }

  /// The variables that can run out or appear: minerals, gases and kinetic reactants
  const std::vector<std::size_t> & phases() const { return _phases; }

  /// H+, and the elements that may take or give protons: all but the simple ions, such as Na+
  const std::vector<std::size_t> & acidsAndBases() const { return _acids_and_bases; }

  /// Rewrites a state, or the difference of two, in master species
  void rebase(const double * state, double * coordinates) const;
  void locate(const double * question, double * point) const;

  /**
   * Equal for questions that may be predicted from each other: those of one zone that hold the same
   * phases and, where rates read the clock, are asked at the same time.
   */
  Key family(const double * question) const;
  /// Equal for states that hold the same phases
  std::uint64_t assemblage(const double * state) const;
  /// An assemblage with one more member, by FNV-1a
  static std::uint64_t joined(std::uint64_t assemblage, std::size_t member)
  {
    return (assemblage ^ member) * 0x100000001b3;
  }

  /// Sets the components of a change so that they make up for the change of all other variables
  void balance(double * change) const;

private:
  struct Share
  {
    std::size_t variable, component;
    double moles;
  };

  const StateLayout & _layout;
  const Record _record;
  std::vector<std::size_t> _phases, _acids_and_bases{acidity};
  std::vector<Share> _shares;
};
} // namespace poet
