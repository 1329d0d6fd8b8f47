#include "flow/Projection.h"

#include "parallel/LinearSystem.h"
#include "parallel/Reduce.h"

#include <cmath>

namespace poet
{
namespace
{
// How readily each part yields, for each m3/s that it carries. A well in a closed reservoir then
// keeps its rate to 1 % until the cells' water is off by 0.05 %, as elastic storage makes it.
constexpr double of_face = 1e3, of_pumping = 1, of_inflow = 0.1, of_stored_water = 0.05;
/// Where there is air, the host's saturation already tells what is stored
constexpr double of_unsaturated_water = 1e-5;
constexpr double tolerance = 1e-10;

double
yieldOfSource(const FlowField::Source & source)
{
  return std::abs(source.rate) * (source.rate > 0 ? of_inflow : of_pumping);
}

double
yieldOfFace(const Grid::Face & face, double flux, const std::vector<double> & speed)
{
  if (face.neighbour < 0)
    return std::abs(flux) * (flux > 0 ? of_face : of_inflow);
  const double a = speed[face.cell], b = speed[face.neighbour];
  return a + b > 0 ? of_face * face.area * (2 * (a * b) / (a + b)) : 0;
}

/// The correction is the gradient of a potential. Returns the corrected field.
FlowField
corrected(Domain & domain,
          const std::vector<double> & speed,
          const std::vector<double> & wanted,
          const std::vector<double> & water,
          double dt,
          FlowField field)
{
  const auto & grid = domain.grid;
  std::vector<double> yields(grid.faces.size()), diagonal(grid.owned);
  for (std::size_t f = 0; f < yields.size(); ++f)
    yields[f] = yieldOfFace(grid.faces[f], field.face_flux[f], speed);
  auto potential = netInflows(domain, field);
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    potential[cell] -= (wanted[cell] - water[cell]) / dt;
    const double of_water =
        field.saturation[cell] < 1 - 1e-6 ? of_unsaturated_water : of_stored_water;
    diagonal[cell] = wanted[cell] > 0 ? of_water * wanted[cell] / dt : 1;
    for (const auto & link : domain.links.of(cell))
      diagonal[cell] += yields[link.face];
  }
  for (const auto & source : field.sources)
    diagonal[source.cell] += yieldOfSource(source);

  LinearSystem(domain, "flow", diagonal, yields, LinearSystem::Preconditioner::Multigrid, tolerance)
      .solve(potential);
  domain.halo.extend(potential);
  for (std::size_t f = 0; f < yields.size(); ++f)
  {
    const auto & face = grid.faces[f];
    field.face_flux[f] +=
        yields[f] * (potential[face.cell] - (face.neighbour < 0 ? 0 : potential[face.neighbour]));
  }
  for (auto & source : field.sources)
    source.rate -= yieldOfSource(source) * potential[source.cell];
  return field;
}
} // namespace

std::vector<double>
netInflows(const Domain & domain, const FlowField & field)
{
  std::vector<double> net(domain.grid.owned, 0);
  for (int cell = 0; cell < domain.grid.owned; ++cell)
    for (const auto & link : domain.links.of(cell))
      net[cell] -= link.sign * field.face_flux[link.face];
  for (const auto & source : field.sources)
    net[source.cell] += source.rate;
  return net;
}

void
project(Domain & domain,
        const std::vector<double> & speed,
        const std::vector<double> & wanted,
        double dt,
        FlowField & field,
        std::vector<double> & water)
{
  // Each round closes the openings that turned round, so the rounds end
  for (;;)
  {
    FlowField trial = corrected(domain, speed, wanted, water, dt, field);
    bool turned = false;
    const auto closeIfTurned = [&](double & before, double after)
    {
      if (before != 0 && (before > 0 ? after < 0 : after > 0))
      {
        before = 0;
        turned = true;
      }
    };
    for (std::size_t f = 0; f < field.face_flux.size(); ++f)
      if (domain.grid.faces[f].neighbour < 0)
        closeIfTurned(field.face_flux[f], trial.face_flux[f]);
    for (std::size_t s = 0; s < field.sources.size(); ++s)
      closeIfTurned(field.sources[s].rate, trial.sources[s].rate);
    if (!anyOver(domain.comm, turned))
    {
      field = std::move(trial);
      break;
    }
  }

  // The solver's residual goes here too, so every cell balances to rounding
  const auto net = netInflows(domain, field);
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    water[cell] += dt * net[cell];
}
} // namespace poet
