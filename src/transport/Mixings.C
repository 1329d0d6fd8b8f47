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
/// Up to this diffusion number, D dt / dx^2 = 1 in a column, a step stays whole
constexpr double longest_whole_step = 2;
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
  std::vector<double> sums(2), maxima(3);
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
    const double number = exchange * movement.dt / water;
    const double courant = std::max(in, out) * movement.dt / water;
    sums[Squares] += std::pow(number / std::max(1., courant * courant), 2);
    sums[Cells] += number > 0 ? 1 : 0;
    maxima[Diffusion] = std::max(maxima[Diffusion], number);
    maxima[Courant] = std::max(maxima[Courant], courant);
    maxima[Change] = std::max(maxima[Change], std::abs(water - movement.water_before[cell]));
  }
  sumAndMaxOver(domain.comm, sums, maxima);
  largest = maxima[Diffusion];
  typical = std::sqrt(sums[Squares] / std::max(sums[Cells], 1.));
  flows = maxima[Courant] > rounding;
  water_changes = maxima[Change] > 0;
}

double
Mixings::needed() const
{
  const double number = typical * (1 - rounding);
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
