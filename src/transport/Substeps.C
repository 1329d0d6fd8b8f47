#include "transport/Substeps.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace poet
{
namespace
{
constexpr double absurd_substeps = 1e9;
/// A thin cell that needs more substeps gets only as many as another cell needs
constexpr double most_for_thin = 64;
/// The largest overhang, as a part of the step and of a substep
constexpr double overhang_of_step = 2e-3, overhang_of_substep = 0.01;

/// How often each owned cell's water is replaced in the step
std::vector<double>
turnovers(const Domain & domain, const Movement & movement)
{
  const int owned = domain.grid.owned;
  std::vector<double> in(owned, 0), out(owned, 0), turnover(owned, 0);
  for (const auto & source : movement.flow.sources)
    (source.rate > 0 ? in : out)[source.cell] += std::abs(source.rate);
  for (int cell = 0; cell < owned; ++cell)
  {
    for (const auto & link : domain.links.of(cell))
    {
      const double leaving = link.sign * movement.flow.face_flux[link.face];
      (leaving > 0 ? out : in)[cell] += std::abs(leaving);
    }
    if (const double through = std::max(in[cell], out[cell]); through != 0)
      turnover[cell] =
          movement.dt * through / std::min(movement.water_before[cell], movement.water_after[cell]);
  }
  return turnover;
}

/**
 * The TVD scheme's limiter needs Courant numbers further below 1 the more a cell's outflow is
 * spread over its faces. Gives the factor: 1 for one face, 1.5 for two alike.
 */
double
spreading(const Domain & domain, const FlowField & flow, int cell)
{
  double largest = 0, total = 0;
  for (const auto & link : domain.links.of(cell))
  {
    const double leaving = std::max(link.sign * flow.face_flux[link.face], 0.);
    largest = std::max(largest, leaving);
    total += leaving;
  }
  return total > 0 ? 2 - largest / total : 1;
}

/// Limits the substeps that thin cells need, and returns the marks of those that it cuts short
std::optional<std::vector<bool>>
limitThinCells(Domain & domain, const std::vector<bool> & is_thin, std::vector<double> & needed)
{
  double most = 1, most_thin = 0;
  for (std::size_t cell = 0; cell < needed.size(); ++cell)
  {
    const bool yields = !is_thin.empty() && is_thin[cell] && needed[cell] > most_for_thin;
    double & largest = yields ? most_thin : most;
    largest = std::max(largest, needed[cell]);
  }
  std::vector<double> none, maxima{most, most_thin}, marks(needed.size());
  sumAndMaxOver(domain.comm, none, maxima);
  if (maxima[1] <= maxima[0])
    return {};
  for (std::size_t cell = 0; cell < needed.size(); ++cell)
  {
    marks[cell] = needed[cell] > maxima[0];
    needed[cell] = std::min(needed[cell], maxima[0]);
  }
  domain.halo.extend(marks);
  return std::vector<bool>(marks.begin(), marks.end());
}
} // namespace

Substeps::Substeps(Domain & domain,
                   const TransportSettings & settings,
                   const Movement & movement,
                   const std::vector<int> & finest_cells)
  : courant(turnovers(domain, movement))
{
  const int owned = domain.grid.owned;
  const bool is_tvd = settings.scheme == TransportSettings::Scheme::Tvd;
  std::vector<double> needed(owned), exact(owned);
  for (int cell = 0; cell < owned; ++cell)
  {
    const double factor = is_tvd ? spreading(domain, movement.flow, cell) : 1;
    exact[cell] = courant[cell] / std::min(settings.cfl, 1 / factor);
    needed[cell] = std::max(std::ceil(exact[cell] - 1e-9), 1.);
  }
  if (auto marks = limitThinCells(domain, movement.flow.is_thin, needed))
  {
    is_implicit = std::move(*marks);
    has_implicit = true;
  }
  for (int cell = 0; cell < owned; ++cell)
    courant[cell] = isImplicit(cell) ? 0 : courant[cell];

  std::vector<double> sums, maxima{1, -absurd_substeps, 0};
  together(domain.comm,
           [&]
           {
             for (int cell = 0; cell < owned; ++cell)
             {
               if (!(courant[cell] / settings.cfl <= absurd_substeps))
                 throw Error("Advection would need " + describe(courant[cell] / settings.cfl) +
                             " substeps in " + describe(domain.grid.cells[cell]) +
                             ", which holds too little water for the flow through it. Check the "
                             "units of rates and permeabilities, or shorten the step.");
               maxima[0] = std::max(maxima[0], needed[cell]);
               maxima[2] = std::max(maxima[2], isImplicit(cell) ? 0 : exact[cell]);
               if (movement.water_after[cell] > 0)
                 maxima[1] = std::max(maxima[1], -needed[cell]);
             }
           });
  sumAndMaxOver(domain.comm, sums, maxima);
  const double most = maxima[0], least = std::min(most, -maxima[1]);
  if (const double over = maxima[2] - (most - 1);
      over > 0 && over <= std::min(overhang_of_step * (most - 1), overhang_of_substep))
    overhang = over / maxima[2];
  for (const int cell : finest_cells)
    needed[cell] = most;

  const bool is_local = settings.substeps == TransportSettings::Substeps::Local;
  base = static_cast<std::int64_t>(is_local ? least : most);
  while (static_cast<double>(count(finest)) < most)
    ++finest;

  std::vector<double> levels(owned, 0);
  sums = {0};
  maxima = {1};
  for (int cell = 0; cell < owned; ++cell)
  {
    int doublings = 0;
    while (std::ldexp(least, doublings) < needed[cell])
      ++doublings;
    sums[0] += std::ldexp(least, doublings);
    levels[cell] = is_local ? doublings : 0;
    courant[cell] /= static_cast<double>(count(is_local ? doublings : 0));
    maxima[0] = std::max(maxima[0], courant[cell]);
  }
  sumAndMaxOver(domain.comm, sums, maxima);
  local_work = sums[0];
  global_work = most * static_cast<double>(domain.grid.total_cells);
  if (maxima[0] > 1 + 1e-14)
    flux_scale = 1 / maxima[0];

  if (finest > 0)
    domain.halo.extend(levels);
  level.assign(domain.grid.cells.size(), 0);
  std::transform(
      levels.begin(), levels.end(), level.begin(), [](double l) { return static_cast<int>(l); });
}
} // namespace poet
