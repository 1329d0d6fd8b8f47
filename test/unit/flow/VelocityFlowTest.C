#include "flow/VelocityFlow.h"

#include "flow/Box.h"
#include "flow/Projection.h"
#include "parallel/Reduce.h"

#include <cmath>

namespace poet::test
{
namespace
{
/// A box with a porosity of 0.25, on velocities that are given by position
struct Reservoir
{
  Reservoir(const Box & box, Settings chosen)
    : settings(onHostFlow(std::move(chosen))),
      grid(box.part()),
      domain(MPI_COMM_WORLD, grid),
      openings(domain, settings),
      medium(mediumOf({zoneOf(0.25, 0)}, std::vector<int>(grid.owned, 0))),
      water(grid.owned, 0.25 * box.spacing[0] * box.spacing[1] * box.spacing[2]),
      flow(domain, settings.flow, openings, water, [this](auto & text) { warning = text; })
  {
  }

  static Settings onHostFlow(Settings settings)
  {
    settings.flow.model = FlowSettings::Model::Moose;
    return settings;
  }

  /// Also checks that every cell's water balances
  void step(double dt, const std::function<Point(const Point &)> & velocity)
  {
    std::vector<Point> values;
    values.reserve(grid.owned);
    for (int cell = 0; cell < grid.owned; ++cell)
      values.push_back(velocity(grid.cells[cell].centroid));
    flow.setVelocity(values);
    flow.update({0, dt, medium, {}, true});
    const auto net = netInflows(domain, flow.field());
    for (int cell = 0; cell < grid.owned; ++cell)
    {
      const double next = 0.25 * grid.cells[cell].volume * flow.field().saturation[cell];
      EXPECT_NEAR(next, water[cell] + dt * net[cell], 1e-14);
      water[cell] = next;
    }
  }

  /// m3/s
  double inflow(const std::string & side) const
  {
    double sum = 0;
    for (const int face : grid.sides.at(side))
      sum -= flow.field().face_flux[face];
    return sumOver(domain.comm, sum);
  }

  double rate(int opening) const
  {
    double sum = 0;
    for (const auto & source : flow.field().sources)
      sum += source.opening == opening ? source.rate : 0;
    return sumOver(domain.comm, sum);
  }

  Settings settings;
  Grid grid;
  Domain domain;
  Openings openings;
  Medium medium;
  std::vector<double> water;
  std::string warning;
  VelocityFlow flow;
};

Settings
withInlet()
{
  Settings settings;
  addBoundary(settings, {"left"});
  return settings;
}

/// Of a well with 1 m3/s in the middle of a square of 21 m
Point
fromWell(const Point & point)
{
  const Point line = point - Point{10.5, 10.5, 0.5};
  return norm(line) > 0 ? (1 / (2 * M_PI * dot(line, line))) * line : Point{};
}

TEST(VelocityFlow, WaterThatContractsKeepsItsInflowAndLeavesThroughAnUnnamedSide)
{
  Reservoir column({{40, 1, 1}}, withInlet());
  column.step(1, [](const Point & p) { return Point{1 - 0.03 * (p[0] > 10), 0, 0}; });
  EXPECT_NEAR(column.inflow("left"), 1, 1e-3);
  EXPECT_NEAR(column.inflow("right"), -1, 1e-3);
  for (const double saturation : column.flow.field().saturation)
    EXPECT_NEAR(saturation, 1, 1e-4);
}

TEST(VelocityFlow, AWallStaysClosedWhereTheFlowRunsAtIt)
{
  Settings settings;
  addBoundary(settings, {"top"});
  Reservoir corner({{12, 12, 1}}, settings);
  corner.step(0.01, [](const Point & p) { return Point{p[0], -p[1], 0}; });
  EXPECT_EQ(corner.inflow("bottom"), 0);
  EXPECT_EQ(corner.inflow("left"), 0);
  EXPECT_NEAR(corner.inflow("top"), 144, 1.5);
  EXPECT_NEAR(corner.inflow("right"), -144, 1.5);
}

TEST(VelocityFlow, AWellGetsItsRateFromTheVelocitiesAroundIt)
{
  Settings settings;
  addWell(settings, {10.5, 10.5, 0.5}, {});
  Reservoir square({{21, 21, 1}}, settings);
  square.step(1, fromWell);
  EXPECT_NEAR(square.rate(0), 1, 0.01);
  EXPECT_EQ(square.warning, "");
}

TEST(VelocityFlow, AWellThatIsShutTakesNothingFromTheFlowThatPassesIt)
{
  Settings settings = withInlet();
  addBoundary(settings, {"top", "bottom"});
  addWell(settings, {10.5, 10.5, 0.5}, {});
  Reservoir square({{21, 21, 1}}, settings);
  square.step(1, [](const Point & p) { return fromWell(p + Point{30, 0, 0}); });
  EXPECT_EQ(square.rate(2), 0);
}

TEST(VelocityFlow, NothingIsPushedThroughASeal)
{
  Reservoir layers({{20, 6, 1}}, withInlet());
  layers.step(1,
              [](const Point & p) {
                return p[1] > 3 ? Point{1e-9, 0, 0} : Point{1 - 0.002 * p[0], 0.01, 0};
              });
  for (int cell = 0; cell < layers.grid.owned; ++cell)
    for (const auto & link : layers.domain.links.of(cell))
      if (layers.grid.cells[cell].centroid[1] > 3)
      {
        EXPECT_LT(std::abs(layers.flow.field().face_flux[link.face]), 1e-8);
      }
}

TEST(VelocityFlow, InfiltrationFillsThePoresThatTheHostSaysItFills)
{
  Reservoir soil({{10, 1, 1}}, withInlet());
  soil.water.assign(soil.grid.owned, 0.25 * 0.5);
  soil.flow.setSaturation(std::vector<double>(soil.grid.owned, 0.6));
  soil.step(1, [](const Point & p) { return Point{0.025 * (10 - p[0]), 0, 0}; });
  EXPECT_NEAR(soil.inflow("left"), 0.25, 0.0025);
  EXPECT_EQ(soil.inflow("right"), 0);
  for (const double saturation : soil.flow.field().saturation)
    EXPECT_NEAR(saturation, 0.6, 0.002);
}

TEST(VelocityFlow, WaterFromNowhereIsRefused)
{
  EXPECT_HAS(refusal([] { Reservoir({{21, 21, 1}}, {}).step(1, fromWell); }), "water appears near");
  const auto along = [](const Point &) { return Point{1, 0, 0}; };
  EXPECT_HAS(refusal(
                 [&] {
                   Reservoir({{8, 1, 1}}, {}).step(1, along);
                 }),
             "where no boundary names a 'solution'");
}
} // namespace
} // namespace poet::test
