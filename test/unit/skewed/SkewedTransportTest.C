#include "parallel/Reduce.h"
#include "skewed/Lattice.h"
#include "transport/Transport.h"

#include <cmath>

namespace poet::test
{
namespace
{
using Solution = std::function<double(const Point & place, double time)>;

/// With a porosity of 1/4, at this velocity in the pores
Settings
uniform(const Point & velocity)
{
  Settings settings;
  settings.zones = {zoneOf(0.25, 1e-12)};
  settings.flow.model = FlowSettings::Model::Uniform;
  settings.flow.darcy_velocity = 0.25 * velocity;
  settings.transport.scheme = TransportSettings::Scheme::Tvd;
  return settings;
}

/// The mean error after these steps, over the mean value. `held` is the value of each boundary.
double
errorOf(const Lattice & lattice,
        const Settings & settings,
        const std::vector<double> & held,
        const Solution & exact,
        int steps,
        double end)
{
  Aquifer aquifer(lattice.part(), settings);
  const Grid & grid = aquifer.grid;
  Transport transport(aquifer.domain,
                      settings,
                      aquifer.openings,
                      aquifer.zone,
                      {Solute{}},
                      dispersivitiesOf(settings));
  for (int opening = 0; opening < aquifer.openings.size(); ++opening)
    transport.setInflow(opening, {held[opening]});
  CellStates cells;
  cells.width = 1;
  std::vector<double> water;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    water.push_back(0.25 * grid.cells[cell].volume);
    cells.state.push_back(exact(grid.cells[cell].centroid, 0));
  }
  const auto before = cells.state;
  Crossings crossings(aquifer.openings.size(), 1);
  for (int step = 0; step < steps; ++step)
    transport.advance({aquifer.flow->field(), end / steps, water, water, step == 0},
                      cells,
                      crossings,
                      [](double, double, const auto *) {});

  std::vector<double> sums(3, 0), none;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    const double value = exact(grid.cells[cell].centroid, end);
    sums[0] += water[cell] * std::abs(cells.state[cell] - value);
    sums[1] += water[cell] * value;
    sums[2] += water[cell] * (cells.state[cell] - before[cell]);
  }
  for (const auto & entry : crossings.entries)
    sums[2] -= entry.in[0] - entry.out[0];
  sumAndMaxOver(MPI_COMM_WORLD, sums, none);
  EXPECT_LT(std::abs(sums[2]) / sums[1], 1e-9) << "of the mass is lost";
  return sums[0] / sums[1];
}

TEST(SkewedTransport, APlumeOnTrianglesConvergesToItsGaussian)
{
  const Point along{0.8, 0.6, 0}, start{0.7, 0.4, 0};
  const Solution plume = [&](const Point & place, double time)
  {
    const Point offset = place - start - time * along;
    const double x = dot(offset, along), y = cross(along, offset)[2];
    const double long_variance = 0.005 + 2 * 0.02 * time, cross_variance = 0.005 + 2 * 0.002 * time;
    return std::exp(-x * x / (2 * long_variance) - y * y / (2 * cross_variance)) /
           std::sqrt(long_variance * cross_variance);
  };
  auto settings = uniform(along);
  addBoundary(settings, {"left", "bottom"});
  settings.transport.longitudinal_dispersivity = 0.02;
  settings.transport.transverse_dispersivity = 0.002;
  const auto shear = [](const Point & p) { return Point{1.2 * p[0] + 0.5 * p[1], p[1], 0}; };
  const auto error = [&](int n) {
    return errorOf({Shape::Triangle, n, 0.2, shear}, settings, {0}, plume, n, 0.25);
  };
  const double coarse = error(16), fine = error(32);
  EXPECT_GT(coarse / fine, 2);
  EXPECT_LT(fine, 0.03);
}

TEST(SkewedTransport, DiffusionFromAFixedSideConvergesToTheErrorFunction)
{
  auto settings = uniform({});
  settings.transport.diffusion = 1;
  addBoundary(settings, {"left"}).fixed = true;
  const Solution front = [](const Point & place, double time)
  { return time > 0 ? std::erfc(place[0] / (2 * std::sqrt(time))) : 0; };
  // The narrow mesh has triangles ten times as long as wide, with angles near 180 degrees
  for (const auto & [shape, n, width, most] : {std::tuple{Shape::Triangle, 8, 1., 0.01},
                                               {Shape::Triangle, 8, 0.1, 0.06},
                                               {Shape::Tetrahedron, 4, 1., 0.03}})
  {
    if (width < 1 && sizeOf(MPI_COMM_WORLD) > 1)
      continue; // it takes thousands of solves
    const auto map = [width = width](const Point & p) { return Point{p[0], width * p[1], p[2]}; };
    const double coarse = errorOf({shape, n, 0.2, map}, settings, {1}, front, 1, 0.02);
    const double fine = errorOf({shape, 2 * n, 0.2, map}, settings, {1}, front, 1, 0.02);
    EXPECT_GT(coarse / fine, width < 1 ? 2 : 3.5) << width;
    EXPECT_LT(fine, most) << width;
  }
}
} // namespace
} // namespace poet::test
