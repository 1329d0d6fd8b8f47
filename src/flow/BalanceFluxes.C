// Each correction is added to the fluxes themselves. They then balance to their own rounding, and
// not merely to that of potentials which are far larger than their differences.

#include "flow/BalanceFluxes.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <numeric>

namespace poet
{
namespace
{
// A node balances if its surplus is within the sum of these parts: of its own flow, of the largest
// node's, and (for water at rest) of the largest flow before any correction
constexpr double of_own_flow = 1e-14, of_largest_flow = 1e-18, of_first_flow = 1e-40;
/// Fluxes that have shrunk by more than this carry too much of the rounding of what they were
constexpr double most_shrinking = 1e9;
/// Two corrections usually do. After the first few, steps of conjugate gradients take turns with
/// plain ones, which remove the rounding that the long steps leave in permeable rock.
constexpr int plain_corrections = 5, most_corrections = 300;
/// A step is conjugate to this many before it
constexpr std::size_t most_directions = 30;

class Balancer
{
public:
  Balancer(const Domain & domain, FluxScheme & scheme) : _domain(domain), _scheme(scheme) {}

  bool run()
  {
    _scheme.reset();
    measure();
    _first_flow = _largest_flow;
    if (!converge())
      return false;
    if (_first_flow <= most_shrinking * _largest_flow)
      return true;
    _scheme.reset();
    measure();
    return converge();
  }

  /// Throws on every rank
  void refuse(const std::string & path) const
  {
    const auto explain = [&]
    {
      const auto & cells = _domain.grid.cells;
      for (std::size_t node = 0; node < _surplus.size(); ++node)
        if (_surplus[node] != 0 && excess(node) == _largest_excess)
          throw Error(path,
                      "The Darcy flow does not balance: " +
                          describe(cells[node / (_surplus.size() / cells.size())]) + " is off by " +
                          describe(std::abs(_surplus[node])) + " of " + describe(_through[node]) +
                          " m^3/s. The permeabilities differ too much, or PETSc's options "
                          "-flow_... are too loose. Give rock that lets nothing through "
                          "'is_active = false'.");
    };
    together(_domain.comm, explain);
  }

private:
  double excess(std::size_t node) const
  {
    const double beyond = std::abs(_surplus[node]) - of_own_flow * _through[node];
    return std::isnan(beyond) ? std::numeric_limits<double>::infinity() : beyond;
  }

  void measure()
  {
    _scheme.findImbalance(_surplus, _through);
    std::vector<double> none, largest{0, 0};
    for (std::size_t node = 0; node < _surplus.size(); ++node)
    {
      largest[0] = std::max(largest[0], excess(node));
      largest[1] = std::max(largest[1], _through[node]);
    }
    sumAndMaxOver(_domain.comm, none, largest);
    _largest_excess = largest[0];
    _largest_flow = largest[1];
  }

  bool converge()
  {
    _directions.clear();
    for (int count = 0;
         _largest_excess > of_largest_flow * _largest_flow + of_first_flow * _first_flow;
         ++count)
    {
      if (count == most_corrections)
        return false;
      auto change = _surplus;
      _scheme.solve(change);
      if (count >= plain_corrections && count % 2 == 1)
        makeConjugateStep(change);
      _scheme.add(change);
      measure();
    }
    return std::isfinite(_largest_excess);
  }

  /// The matrix misjudges how far a permeable body within a seal must rise or fall as a whole
  void makeConjugateStep(std::vector<double> & change)
  {
    for (const auto & [direction, energy] : _directions)
    {
      const double part = _scheme.energy(change, direction) / energy;
      for (std::size_t node = 0; node < change.size(); ++node)
        change[node] -= part * direction[node];
    }
    if (_directions.size() == most_directions)
      _directions.pop_front();
    if (const double energy = _scheme.energy(change, change); energy > 0)
      _directions.emplace_back(change, energy);

    // Along the earlier directions too, for rounding leaves a part of the error there
    std::fill(change.begin(), change.end(), 0);
    for (const auto & [direction, energy] : _directions)
    {
      const double work =
          std::inner_product(direction.begin(), direction.end(), _surplus.begin(), 0.);
      const double part = sumOver(_domain.comm, work) / energy;
      for (std::size_t node = 0; node < change.size(); ++node)
        change[node] += part * direction[node];
    }
  }

  const Domain & _domain;
  FluxScheme & _scheme;
  std::vector<double> _surplus, _through;
  std::deque<std::pair<std::vector<double>, double>> _directions; ///< with their energies
  double _largest_excess = 0, _largest_flow = 0, _first_flow = 0; ///< m3/s
};
} // namespace

void
balanceFluxes(const Domain & domain, FluxScheme & scheme, const std::string & path)
{
  Balancer balancer(domain, scheme);
  if (!balancer.run())
    balancer.refuse(path);
}
} // namespace poet
