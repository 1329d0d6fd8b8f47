#pragma once

#include "model/StateLayout.h"

#include <cstdint>
#include <vector>

namespace poet
{
/**
 * Finds the cells that need no reaction. A cell has settled if its last reaction changed no amount
 * by more than a billionth of itself, and stays so while its amounts keep their first nine digits.
 * A dissolved trace that this reaction left alone may change freely while it is below about 1e-10
 * of the most that any cell has had.
 */
class Settling
{
public:
  explicit Settling(const StateLayout & layout);

  /// For a step, with the most of each variable in the run so far. Returns whether all digests
  /// stay as they were.
  bool prepare(const double * largest, double dt);

  bool isInert(const double * before, const double * after) const;
  /// A digest of those digits, as a positive whole number
  double digest(const double * state, double celsius, bool has_rates, std::uint64_t seed) const;

private:
  std::size_t _components;
  std::uint64_t _step = 0;      ///< the binary exponent of its length
  std::vector<double> _traces;  ///< below which an element is one
  std::vector<double> _offsets; ///< added to signed amounts, whose last digits are rounding
};
} // namespace poet
