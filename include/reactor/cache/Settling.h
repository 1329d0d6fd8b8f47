#pragma once

#include "model/StateLayout.h"

#include <cstdint>
#include <vector>

namespace poet
{
/**
 * Finds the cells that need no reaction. A cell has settled if its last reaction changed no amount
 * by more than a billionth of itself, and stays so while its amounts keep their first nine digits.
 * A dissolved trace that this reaction left alone may change freely while it is below 1e-10 of the
 * most that any cell has had.
 */
class Settling
{
public:
  explicit Settling(const StateLayout & layout);

  /// @param largest  of each variable in the run so far
  void setScales(const double * largest);

  bool isInert(const double * before, const double * after) const;
  /// A digest of those digits, as a positive whole number. `dt` is 0 where it does not matter.
  double digest(const double * state, double celsius, double dt, std::uint64_t seed) const;

private:
  std::size_t _components;
  std::vector<double> _traces;  ///< below which an element is one
  std::vector<double> _offsets; ///< added to signed amounts, whose last digits are rounding
};
} // namespace poet
