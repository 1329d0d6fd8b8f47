#pragma once

#include <cstddef>
#include <vector>

namespace poet
{
/**
 * First-order exchange between the waters of one cell, solved exactly in time. Water w > 0 is
 * linked to one earlier water, and V_w dc_w/dt gains rate_w (c_partner - c_w).
 */
class StagnantExchange
{
public:
  /// @param partners  of each water; that of the first is not read
  explicit StagnantExchange(std::vector<std::size_t> partners);

  /// The number of pairs of waters
  std::size_t pairs() const { return _count * (_count - 1) / 2; }
  /**
   * Finds the volume that each pair exchanges in the time `dt`, directly or through others
   * @param volumes  of each water; 0 for one that the cell lacks
   * @param rates    volumes in a second
   */
  void findSwaps(const double * volumes, const double * rates, double dt, double * swaps);
  /// Swaps those volumes. Equal waters stay exactly as they are.
  /// @param litres  of each water, that the moles in its row are for
  void apply(const double * volumes,
             const double * swaps,
             const double * litres,
             double * const * rows,
             std::size_t components);

private:
  /// `to` may be one of the factors
  void multiply(const std::vector<double> & left,
                const std::vector<double> & right,
                std::vector<double> & to);

  const std::vector<std::size_t> _partners;
  const std::size_t _count;
  std::vector<double> _generator, _exponential, _product, _changes; ///< scratch
};
} // namespace poet
