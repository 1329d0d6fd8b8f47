#include "model/Locator.h"
#include "parallel/Reduce.h"
#include "skewed/Lattice.h"

#include <cmath>

namespace poet::test
{
namespace
{
constexpr double mobility = 1e-9;
const std::array shapes{
    Shape::Triangle, Shape::Quadrilateral, Shape::Tetrahedron, Shape::Hexahedron, Shape::Prism};

Settings
darcy()
{
  Settings settings;
  settings.flow.model = FlowSettings::Model::Darcy;
  settings.zones = {zoneOf(0.25, 1e-12, {"0"}), zoneOf(0.25, 1e-12, {"1"})};
  return settings;
}

/// Root mean squares, over those of the exact values
struct Errors
{
  double pressure, velocity;
};

using Pressure = std::function<double(const Point &)>;
using Velocity = std::function<Point(const Point &)>;

Errors
errorsOf(const Aquifer & aquifer, const Pressure & pressure, const Velocity & velocity)
{
  const auto & field = aquifer.flow->field();
  std::vector<double> sums(4, 0), none;
  for (int cell = 0; cell < aquifer.grid.owned; ++cell)
  {
    const double exact = pressure(aquifer.grid.cells[cell].centroid);
    sums[0] += std::pow(field.pressure[cell] - exact, 2);
    sums[1] += exact * exact;
    for (const auto & link : aquifer.domain.links.of(cell))
    {
      const auto & face = aquifer.grid.faces[link.face];
      const double across = dot(velocity(face.centroid), face.normal);
      sums[2] += std::pow(field.face_flux[link.face] / face.area - across, 2);
      sums[3] += across * across;
    }
  }
  sumAndMaxOver(MPI_COMM_WORLD, sums, none);
  return {std::sqrt(sums[0] / sums[1]), std::sqrt(sums[2] / sums[3])};
}

/// With the exact pressure on each outer face
Errors
solveFor(const Lattice & lattice,
         Settings settings,
         const Pressure & pressure,
         const Velocity & velocity)
{
  Mesh mesh = lattice.whole();
  for (const auto & [number, set] : std::exchange(mesh.side_sets, {}))
    for (const auto & side : set.sides)
    {
      Grid::Face face;
      measure(mesh, side, face);
      const auto own = static_cast<int>(mesh.side_sets.size());
      mesh.side_sets[own].sides = {side};
      addBoundary(settings, {std::to_string(own)}, {pressure(face.centroid)});
    }
  return errorsOf({partOf(mesh), settings}, pressure, velocity);
}

/// Over the cells, the largest part of its own flow that one keeps or lacks
double
imbalance(const Aquifer & aquifer)
{
  const auto & field = aquifer.flow->field();
  std::vector<double> net(aquifer.grid.owned, 0);
  for (const auto & source : field.sources)
    net[source.cell] += source.rate;
  double worst = 0;
  for (int cell = 0; cell < aquifer.grid.owned; ++cell)
  {
    double through = 1e-300;
    for (const auto & link : aquifer.domain.links.of(cell))
    {
      net[cell] -= link.sign * field.face_flux[link.face];
      through += std::abs(field.face_flux[link.face]);
    }
    worst = std::max(worst, std::abs(net[cell]) / through);
  }
  return maxOver(MPI_COMM_WORLD, worst);
}

TEST(SkewedFlow, IsExactWhereItRefractsBetweenAnisotropicRocks)
{
  auto settings = darcy();
  settings.zones[0].anisotropy = {1, 0.2, 0.01};
  settings.zones[1].anisotropy = {0.001, 3, 1};
  const auto pressure = [](const Point & p)
  { return (p[0] - 0.5) * (p[0] < 0.5 ? 1 : 1000) + 2 * p[1] - 3 * p[2]; };
  const auto velocity = [](const Point & p) {
    return -mobility * (p[0] < 0.5 ? Point{1, 0.4, -0.03} : Point{1, 6, -3});
  };
  for (const Shape shape : shapes)
  {
    const auto errors = solveFor({shape, 4}, settings, pressure, velocity);
    EXPECT_LT(errors.pressure, 1e-12) << topologyOf(shape).exodus_name;
    EXPECT_LT(errors.velocity, 1e-10) << topologyOf(shape).exodus_name;
  }
}

TEST(SkewedFlow, ConvergesToAHarmonicPressure)
{
  auto settings = darcy();
  settings.zones[0].anisotropy = settings.zones[1].anisotropy = {1, 0.25, 0.1};
  const auto pressure = [](const Point & p) { return std::exp(p[0]) * std::sin(2 * p[1]); };
  const auto velocity = [](const Point & p) {
    return -mobility * std::exp(p[0]) * Point{std::sin(2 * p[1]), 0.5 * std::cos(2 * p[1]), 0};
  };
  // Sheared by 45 degrees; layers are folded, which also warps faces
  const auto map = [](const Point & p) {
    return Point{p[0] + p[1], p[1], p[2] * (1 + 0.3 * std::sin(3 * p[0]) * std::cos(2 * p[1]))};
  };
  for (const Shape shape : shapes)
  {
    const int n = topologyOf(shape).dimension == 2 ? 16 : 4;
    const auto coarse = solveFor({shape, n, 0.2, map}, settings, pressure, velocity);
    const auto fine = solveFor({shape, 2 * n, 0.2, map}, settings, pressure, velocity);
    SCOPED_TRACE(topologyOf(shape).exodus_name);
    EXPECT_GT(coarse.pressure / fine.pressure, n == 4 ? 3 : 3.3);
    EXPECT_GT(coarse.velocity / fine.velocity, 1.8);
    EXPECT_LT(fine.pressure, 0.2 / (n * n));
  }
}

TEST(SkewedFlow, RechargeBetweenAnInflowAndAPressureConvergesToAParabola)
{
  auto settings = darcy();
  addBoundary(settings, {"left"}).schedule.flux = {mobility};
  addBoundary(settings, {"right"}, {0});
  settings.recharge.emplace_back().schedule = {{}, {1}, {}, {}, {4 * mobility}, {}, {}};
  const auto error = [&](int n)
  {
    const Aquifer aquifer(Lattice{Shape::Triangle, n}.part(), settings);
    EXPECT_LT(imbalance(aquifer), 1e-13);
    return errorsOf(
               aquifer,
               [](const Point & p) { return 3 - p[0] - 2 * p[0] * p[0]; },
               [](const Point & p) {
                 return Point{mobility * (1 + 4 * p[0]), 0, 0};
               })
        .pressure;
  };
  const double coarse = error(8), fine = error(16);
  EXPECT_GT(coarse / fine, 3.5);
  EXPECT_LT(fine, 1e-3);
}

TEST(SkewedFlow, WellsBalanceAmongInactiveCellsAndThinSlopingLayers)
{
  for (const double vertical : {0.1, 0.})
  {
    auto settings = darcy();
    settings.zones[0].anisotropy = {1, 1, vertical};
    addBoundary(settings, {"left"}, {1e5});
    addWell(settings, {800, 800, 45}, {}).schedule.pressure = {2e5};
    addWell(settings, {300, 600, 20}, {-1e-3});
    const auto map = [](const Point & p) {
      return Point{1000 * p[0], 1000 * p[1], 10 * p[2] + 50 * p[0]};
    };
    Aquifer aquifer(Lattice{Shape::Prism, 8, 0.2, map}.part(), settings);
    for (int cell = 0; cell < aquifer.grid.owned; ++cell)
      if (aquifer.grid.cells[cell].centroid[1] < 200 && aquifer.zone[cell] == 1)
        aquifer.medium.porosity[cell] = 0;
    EXPECT_TRUE(aquifer.solve());
    EXPECT_LT(imbalance(aquifer), vertical > 0 ? 1e-12 : 1e-6);
  }
}

TEST(SkewedFlow, GravelAndSealsInSeriesPassTheSealsFlux)
{
  for (const double seal : {1e-18, 1e-22, 1e-26})
    for (const double jitter : {0., 0.2})
    {
      auto settings = darcy();
      settings.zones[0].permeability = seal;
      settings.zones[1].permeability = 1e-9;
      addBoundary(settings, {"left"}, {2e5});
      addBoundary(settings, {"right"}, {1e5});
      const Aquifer aquifer(Lattice{Shape::Quadrilateral, 12, jitter}.part(), settings);
      const Point velocity{1e5 / (1e-3 * (0.5 / seal + 0.5 / 1e-9)), 0, 0};
      const auto errors = errorsOf(
          aquifer,
          [](const Point & p) { return 1e5 + 2e5 * std::max(0., 0.5 - p[0]); },
          [&](const Point &) { return velocity; });
      EXPECT_LT(errors.pressure, 1e-8) << seal;
      EXPECT_LT(errors.velocity, 1e-6) << seal;
    }
}

TEST(Locator, FindsEachCentroidAndTheWholeOfALine)
{
  for (const Shape shape : {Shape::Triangle, Shape::Tetrahedron})
  {
    const Lattice lattice{shape, shape == Shape::Triangle ? 9 : 3};
    const Mesh whole = lattice.whole();
    const Grid grid = lattice.part();
    Locator locator(MPI_COMM_WORLD, grid);
    for (int id = 0; id < whole.owned; id += 5)
    {
      const int cell = locator.cellAt(cornerAverage(whole, id), "");
      EXPECT_EQ(sumOver(MPI_COMM_WORLD, cell < 0 ? 0 : static_cast<double>(grid.cells[cell].id)),
                id);
    }
    const Point from{0.03, 0.91, 0.17}, to{0.98, 0.06, 0.77};
    double length = 0;
    for (const auto & within : locator.lengthsWithin(from, to))
      length += within.second;
    EXPECT_NEAR(sumOver(MPI_COMM_WORLD, length), norm(to - from), 1e-12);
  }
}
} // namespace
} // namespace poet::test
