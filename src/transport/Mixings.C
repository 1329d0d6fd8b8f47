#include "transport/Mixings.h"

#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Keeps a count from depending on the last bits of a round diffusion number
constexpr double rounding = 1e-9;
/// And from changing where the parameters of such a number are nudged, for a derivative
constexpr double nudge = 2e-3;
/// Up to this diffusion number, D dt / dx^2 = 1 in a column, a step stays whole
constexpr double longest_whole_step = 2;

/// The greatest power of 2 that most of the values of all ranks reach, or 1
double
roughMedian(MPI_Comm comm, const std::vector<double> & values)
{
  constexpr int doublings = 16;
  std::vector<double> reaching(doublings), none;
  for (const double value : values)
    for (int i = 0; i < doublings && (i == 0 || value >= (1 << i)); ++i)
      reaching[i] += 1;
  sumAndMaxOver(comm, reaching, none);
  int i = 0;
  while (i + 1 < doublings && reaching[i + 1] > reaching[0] / 2)
    ++i;
  return 1 << i;
}
} // namespace

Mixings::Mixings(const Domain & domain,
                 const Movement & movement,
                 const std::vector<double> & conductance)
{
  enum Sum
  {
    Squares,
    Cells
  };
  enum Maximum
  {
    Diffusion,
    Courant,
    Change
  };
  std::vector<double> sums(2), maxima(3), numbers, courants;
  for (int cell = 0; cell < domain.grid.owned; ++cell)
  {
    const double water = movement.water_after[cell];
    if (water == 0)
      continue;
    double exchange = 0, in = 0, out = 0;
    for (const auto & link : domain.links.of(cell))
    {
      exchange += conductance.empty() ? 0 : conductance[link.face];
      const double flux = link.sign * movement.flow.face_flux[link.face];
      (flux > 0 ? out : in) += std::abs(flux);
    }
    const bool is_thin = !movement.flow.is_thin.empty() && movement.flow.is_thin[cell];
    const double number = is_thin ? 0 : exchange * movement.dt / water;
    const double passing = std::max(in, out) * movement.dt / water;
    if (number > 0)
    {
      numbers.push_back(number);
      courants.push_back(passing);
    }
    maxima[Diffusion] = std::max(maxima[Diffusion], number);
    maxima[Courant] = std::max(maxima[Courant], passing);
    maxima[Change] = std::max(maxima[Change], std::abs(water - movement.water_before[cell]));
  }
  courant = roughMedian(domain.comm, courants);
  // The error of whole mixings fades as a front moves on, and that of long advection does not
  const double fading = std::pow(std::min(courant, 4.), 2);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    sums[Squares] +=
        std::pow(numbers[i] / (fading * std::pow(std::max(courant, courants[i]), 2)), 2);
  sums[Cells] = static_cast<double>(numbers.size());
  sumAndMaxOver(domain.comm, sums, maxima);
  largest = maxima[Diffusion];
  typical = std::sqrt(sums[Squares] / std::max(sums[Cells], 1.));
  flows = maxima[Courant] > rounding;
  water_changes = maxima[Change] > 0;
}

double
Mixings::needed() const
{
  const double number = typical * (1 - nudge);
  return number > longest_whole_step ? std::ceil(number) : 1;
}

double
Mixings::ofPhreeqc(bool has_fixed_boundary) const
{
  if (largest == 0)
    return 0;
  // A cell then keeps at least a third of its water
  const double count = 1 + std::floor(1.5 * largest * (1 + rounding));
  return std::max(count, flows && has_fixed_boundary ? 2. : 1.);
}
} // namespace poet
