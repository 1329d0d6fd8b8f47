#pragma once

#include "model/StateLayout.h"
#include "reactor/phreeqc/Solver.h"

#include <deque>
#include <vector>

namespace poet
{
/**
 * Solved cells of one zone, of which the most similar is the first guess for a solve. PHREEQC's
 * own guess, the cell's last result, would make results depend on who solved what before; a single
 * guess would cost hundreds of iterations on the far side of a redox front.
 */
class Guesses
{
public:
  struct Guess
  {
    Cell cell; ///< also holds the zone's constants
    Solver::Start start;
    std::vector<double> traits;
  };

  /// States that span what a zone may come to hold, as the given waters displace its own
  static std::vector<std::vector<double>> samples(const StateLayout & layout,
                                                  const std::vector<double> & initial,
                                                  const std::vector<std::vector<double>> & waters);

  void add(const StateLayout & layout, const double * state, const double * result, Guess guess);

  bool empty() const { return _guesses.empty(); }
  const Guess & nearest(const StateLayout & layout, const double * state) const;

private:
  std::deque<Guess> _guesses;
};
} // namespace poet
