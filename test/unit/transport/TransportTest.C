#include "transport/Tracers.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace poet::test
{
namespace
{
const double pi = std::acos(-1.);

/// Patches of 0 and of random values; a uniform component; and a sum of the first two
std::vector<double>
patches(const Grid::Cell & cell)
{
  std::mt19937 random(cell.id);
  std::uniform_real_distribution<> draw(-1, 1);
  const double a = std::max(0., draw(random)), b = cell.centroid[0] < 9 ? 0 : 1e-6;
  return {a, b, 0.1, a + 3e5 * b, 0.2};
}
const std::vector<double> injected{1, 0, 0.1, 1, 0};

void
expectSound(const Tracers & run, double tolerance)
{
  const auto a = run.all(0), b = run.all(1), even = run.all(2), sum = run.all(3);
  for (std::size_t k = 0; k < injected.size(); ++k)
    EXPECT_LT(run.imbalance(k), tolerance) << k;
  EXPECT_GE(*std::min_element(a.begin(), a.end()), 0);
  EXPECT_GE(*std::min_element(b.begin(), b.end()), 0);
  EXPECT_LE(*std::max_element(a.begin(), a.end()), 1 + 1e-9);
  EXPECT_EQ(even, std::vector<double>(even.size(), 0.1));
  for (std::size_t cell = 0; cell < a.size(); ++cell)
    EXPECT_NEAR(sum[cell], a[cell] + 3e5 * b[cell], 10 * tolerance);
}

TEST(Advection, KeepsMassBoundsUniformStatesAndLinearRelations)
{
  forEachScheme(
      [](const Settings & settings)
      {
        Tracers run(field_box, settings, injected, patches);
        run.run(4, 6e4);
        EXPECT_GT(run.transport.substeps(), 16);
        expectSound(run, 1e-13);
      });
}

TEST(Advection, GivesTheSameBitsOnAnyNumberOfRanks)
{
  using Exchange = TransportSettings::Exchange;
  forEachScheme(
      [](Settings settings)
      {
        Tracers whole(field_box, settings, injected, patches, MPI_COMM_SELF);
        whole.run(2, 6e4);
        std::map<Point, Point> flux_at;
        for (std::size_t f = 0; f < whole.grid.faces.size(); ++f)
          flux_at[whole.grid.faces[f].centroid] =
              whole.field.face_flux[f] * whole.grid.faces[f].normal;
        for (const auto exchange : {Exchange::PointToPoint, Exchange::Collective})
        {
          settings.transport.halo_exchange = exchange;
          Tracers part(field_box, settings, injected, patches);
          EXPECT_EQ(part.domain.halo.isCollective(),
                    exchange == Exchange::Collective && sizeOf(MPI_COMM_WORLD) > 1);
          for (std::size_t f = 0; f < part.grid.faces.size(); ++f)
            part.field.face_flux[f] =
                dot(flux_at.at(part.grid.faces[f].centroid), part.grid.faces[f].normal);
          part.run(2, 6e4);
          for (std::size_t k = 0; k < injected.size(); ++k)
            EXPECT_EQ(part.all(k), whole.all(k));
        }
      });
}

TEST(Advection, CountsSubstepsByTheCourantNumber)
{
  for (const auto & [dt, cfl, substeps] :
       {std::tuple{0.1, 1., 1}, {1., 1., 1}, {1 + 5e-10, 1., 1}, {1.003, 1., 2}, {3., 0.5, 6}})
  {
    auto settings = uniform({1, 0, 0});
    settings.transport.cfl = cfl;
    Tracers run({{20, 1, 1}}, settings, {0}, everywhere({1}));
    run.run(3, dt);
    EXPECT_EQ(run.transport.substeps(), substeps);
    EXPECT_LT(run.imbalance(0), 1e-14);
  }
}

TEST(Advection, DoesNotJumpJustAboveAWholeCourantNumber)
{
  for (const double over : {2e-9, 1e-3})
  {
    Tracers run({{10, 1, 1}}, uniform({1, 0, 0}), {1}, everywhere({0}));
    run.run(2, 2 + over);
    // Four whole shifts, and two by the rest
    const auto values = run.all(0);
    EXPECT_NEAR(values[3], 1, 1e-14);
    EXPECT_NEAR(values[4], 2 * over - over * over, 1e-14);
    EXPECT_NEAR(values[5], over * over, 1e-14);
    EXPECT_LT(run.imbalance(0), 1e-14);
  }
}

TEST(Advection, KeepsMassJustAboveAWholeCourantNumberWhileTheWaterChanges)
{
  Tracers run({{10, 1, 1}}, uniform({1, 0, 0}), {1}, everywhere({0.5}));
  auto after = run.water;
  for (int cell = 0; cell < run.grid.owned; ++cell)
    after[cell] *= run.grid.cells[cell].id % 2 == 0 ? 0.5 : 1.5;
  run.transport.advance({run.field, 1.001, run.water, after, true}, run.cells, run.crossings);
  run.water = after;
  EXPECT_EQ(run.transport.substeps(), 2);
  EXPECT_LT(run.imbalance(0), 1e-13);
}

TEST(Advection, ShiftsEveryComponentByACellAtCourantOne)
{
  for (const int components : {1, 7, 12, 16, 21})
  {
    std::vector<double> inflow(components);
    std::iota(inflow.begin(), inflow.end(), 1);
    Tracers run(
        {{10, 1, 1}}, uniform({1, 0, 0}), inflow, everywhere(std::vector<double>(components, 0)));
    run.run(1, 8);
    for (int k = 0; k < components; ++k)
    {
      std::vector<double> expected(10, 0);
      std::fill_n(expected.begin(), 8, k + 1);
      EXPECT_EQ(run.all(k), expected);
    }
  }
}

TEST(Advection, KeepsMassWhileTheWaterShrinksAndGrows)
{
  forEachScheme(
      [](const Settings & settings)
      {
        Tracers run(field_box, settings, injected, patches);
        auto after = run.water;
        for (int cell = 0; cell < run.grid.owned; ++cell)
          after[cell] *= run.grid.cells[cell].id % 2 == 0 ? 0.4 : 1.5;
        run.transport.advance({run.field, 2e4, run.water, after, true}, run.cells, run.crossings);
        run.water = after;
        for (std::size_t k = 0; k < injected.size(); ++k)
          EXPECT_LT(run.imbalance(k), 1e-13);
      });
}

TEST(Advection, TvdSmearsLessThanHalfAsMuchAsUpwind)
{
  // A front along a column, and one that crosses a square grid at 45 degrees
  for (const int rows : {1, 40})
  {
    const Point velocity{1, rows > 1 ? 1. : 0., 0};
    const auto ahead = [&](const Point & centre)
    { return dot(centre, velocity) / dot(velocity, velocity); };
    std::map<Scheme, double> error;
    for (const auto scheme : {Scheme::Upwind, Scheme::Tvd})
    {
      auto settings = uniform(velocity,
                              rows > 1 ? std::vector<std::string>{"left", "bottom"}
                                       : std::vector<std::string>{"left"});
      settings.transport.scheme = scheme;
      Tracers run({{40, rows, 1}},
                  settings,
                  {1},
                  [&](auto & cell) { return std::vector{ahead(cell.centroid) < 5.2 ? 1. : 0.}; });
      run.run(80, 0.25);
      for (int cell = 0; cell < run.grid.owned; ++cell)
        if (const Point & centre = run.grid.cells[cell].centroid;
            rows == 1 || std::abs(centre[0] - centre[1]) < 2)
          error[scheme] += std::abs(run.cells.stateOf(cell)[0] - (ahead(centre) < 25.2 ? 1 : 0));
      error[scheme] = sumOver(MPI_COMM_WORLD, error[scheme]);
    }
    EXPECT_LT(error[Scheme::Tvd], 0.5 * error[Scheme::Upwind]) << rows;
  }
}

/// A quarter of the plane, with a well in its corner
Settings
corner(Scheme scheme, Stepping substeps)
{
  Settings settings;
  settings.zones = {zoneOf(0.25, 1e-12)};
  settings.flow.model = FlowSettings::Model::Darcy;
  settings.transport.scheme = scheme;
  settings.transport.substeps = substeps;
  addBoundary(settings, {"right", "top"}, {0});
  addWell(settings, {0, 0, 0}, {1e-4});
  return settings;
}

TEST(Advection, ARadialFrontStandsWhereItsVolumeSays)
{
  // With local substeps, the rings of faces between two levels are upwind
  const double radius = 25, time = 0.25 * pi * radius * radius / 4 / 1e-4;
  for (const auto & [substeps, accuracy] :
       {std::pair{Stepping::Global, 0.01}, {Stepping::Local, 0.02}})
  {
    Tracers run({{70, 70, 1}}, corner(Scheme::Tvd, substeps), {1}, everywhere({0}));
    run.run(4, time / 4);
    const auto c = run.all(0);
    for (const std::size_t way : {1, 71})
    {
      double cells = 0;
      for (std::size_t i = 0; i < 70; ++i)
        cells += c[i * way];
      EXPECT_NEAR(cells * (way == 1 ? 1 : std::sqrt(2)) / radius, 1, accuracy) << way;
    }
  }
}

TEST(Advection, LocalSubstepsAreSuggestedWhereTheyPay)
{
  for (const auto substeps : {Stepping::Global, Stepping::Local})
  {
    Tracers run({{70, 70, 1}}, corner(Scheme::Upwind, substeps), {1}, everywhere({0}));
    run.run(1, 1e4);
    EXPECT_EQ(run.transport.advice(), "");
    run.run(1, 1.2e6);
    EXPECT_EQ(run.transport.advice().find("substeps = local") != std::string::npos,
              substeps == Stepping::Global);
  }
}

TEST(Dispersion, ShortSubstepsAreSoundAndGiveTheSameBitsOnAnyRanks)
{
  // Diffusion numbers of 0.25 to 5
  for (const double diffusion : {0., 0.1, 0.75})
  {
    auto settings = uniform({0.4, 0.3, 0}, {"left", "bottom"});
    settings.transport.longitudinal_dispersivity = 0.15;
    settings.transport.diffusion = diffusion;
    settings.boundaries[0].fixed = true;
    const Box box{field_box.cells, field_box.spacing};
    Tracers run(box, settings, injected, patches),
        alone(box, settings, injected, patches, MPI_COMM_SELF);
    run.run(3, 1);
    alone.run(3, 1);
    expectSound(run, 1e-13);
    EXPECT_EQ(run.all(0), alone.all(0));
  }
}

TEST(Dispersion, KeepsMassBoundsUniformStatesAndLinearRelations)
{
  for (const double scale : {0.1, 1000.})
  {
    auto settings = wellField(Scheme::Upwind, Stepping::Global);
    settings.transport.longitudinal_dispersivity = std::min(scale, 10.);
    settings.transport.transverse_dispersivity = 0.01;
    settings.transport.diffusion = 1e-5 * scale;
    settings.boundaries[0].fixed = true;
    Tracers run(field_box, settings, injected, patches);
    run.run(2, 3e4);
    expectSound(run, 1e-11);
  }
}

/// Each of the two limiters at work, in a flow across a grid
template <typename Check>
void
forEachLimiter(const Check & check)
{
  for (const bool is_tvd : {true, false})
  {
    SCOPED_TRACE(is_tvd ? "tvd" : "cross dispersion");
    auto settings = uniform({1, 0.6, 0}, {"left", "bottom"});
    settings.transport.scheme = is_tvd ? Scheme::Tvd : Scheme::Upwind;
    settings.transport.longitudinal_dispersivity = is_tvd ? 0 : 2;
    check(settings);
  }
}

/// A front, a block, a component that is uniform, and one that is absent but in the last cell
std::vector<double>
frontAndBlock(const Grid::Cell & cell)
{
  const double x = cell.centroid[0], y = cell.centroid[1];
  return {x < 6 ? 1e-3 : 0,
          x > 3 && x < 9 && y > 3 && y < 8 ? 2e-6 : 1e-6,
          55.5,
          x + y > 38.5 ? 1e-3 : 0};
}

const std::vector<Solute> reacting(4, {false, false, true, 1e-9});

/// The run of frontAndBlock, with errors of the given sizes in each component at each step
std::vector<std::vector<double>>
runWithErrors(const Settings & settings, const std::vector<double> & relative, double absolute)
{
  Tracers run(
      {{20, 20, 1}}, settings, {1e-3, 1e-6, 55.5, 0}, frontAndBlock, MPI_COMM_WORLD, reacting);
  for (int step = 0; step < 25; ++step)
  {
    for (int cell = 0; cell < run.grid.owned; ++cell)
    {
      std::minstd_rand random(1 + 7919 * (run.grid.cells[cell].id + 400 * step));
      std::uniform_real_distribution<> draw(-1, 1);
      double * state = run.cells.stateOf(cell);
      for (std::size_t k = 0; k < relative.size(); ++k)
        state[k] *= 1 + relative[k] * draw(random);
      state[3] = std::max(state[3], frontAndBlock(run.grid.cells[cell])[3]);
      state[3] += absolute * std::max(draw(random), 0.);
    }
    run.run(1, 0.25);
  }
  return {run.all(0), run.all(1)};
}

/// The largest difference in any cell, over the component's largest value
double
distance(const std::vector<std::vector<double>> & a, const std::vector<std::vector<double>> & b)
{
  double worst = 0;
  for (std::size_t k = 0; k < a.size(); ++k)
  {
    const double largest = *std::max_element(a[k].begin(), a[k].end());
    for (std::size_t cell = 0; cell < a[k].size(); ++cell)
      worst = std::max(worst, std::abs(a[k][cell] - b[k][cell]) / largest);
  }
  return worst;
}

TEST(Limiters, DoNotMagnifySmallErrors)
{
  forEachLimiter(
      [](const Settings & settings)
      {
        const auto exact = runWithErrors(settings, {}, 0);
        // Random errors in 25 steps add up to about 5 times as much
        for (const double error : {1e-4, 1e-6, 1e-9})
          EXPECT_LT(distance(exact, runWithErrors(settings, {error, error, error, error}, 0)),
                    10 * error);
      });
}

TEST(Limiters, IgnoreRipplesInAUniformOrAbsentComponent)
{
  forEachLimiter(
      [](const Settings & settings)
      {
        const auto exact = runWithErrors(settings, {}, 0);
        EXPECT_LT(distance(exact, runWithErrors(settings, {0, 0, 1e-14}, 0)), 1e-11);
        EXPECT_LT(distance(exact, runWithErrors(settings, {}, 1e-16)), 1e-8);
      });
}

TEST(Limiters, KeepMassAndNearlyKeepBoundsWhereFrontsCross)
{
  forEachLimiter(
      [](const Settings & settings)
      {
        // The last component is a patchy trace, within its noise, with one large value
        const auto initial = [](const Grid::Cell & cell)
        {
          auto values = frontAndBlock(cell);
          values[3] = values[3] > 0 ? 1e-3 : 1e-11 * patches(cell)[0];
          return values;
        };
        Tracers run(
            {{20, 20, 1}}, settings, {1e-3, 1e-6, 55.5, 0}, initial, MPI_COMM_WORLD, reacting);
        run.run(25, 0.25);
        for (const std::size_t k : {0, 1, 3})
          EXPECT_LT(run.imbalance(k), 1e-12) << k;
        const auto front = run.all(0), block = run.all(1);
        EXPECT_LE(*std::max_element(front.begin(), front.end()), 1.005e-3);
        EXPECT_LE(*std::max_element(block.begin(), block.end()), 2.03e-6);
        EXPECT_GE(*std::min_element(block.begin(), block.end()), 0.985e-6);
      });
}

TEST(Limiters, KeepInertComponentsWithinBoundsWhereFrontsCross)
{
  forEachLimiter(
      [](const Settings & settings)
      {
        const std::vector<Solute> inert(4, {false, false, false, 1e-9});
        Tracers run(
            {{20, 20, 1}}, settings, {1e-3, 1e-6, 55.5, 0}, frontAndBlock, MPI_COMM_WORLD, inert);
        run.run(25, 0.25);
        const auto front = run.all(0), block = run.all(1);
        EXPECT_LE(*std::max_element(front.begin(), front.end()), 1e-3 * (1 + 1e-8));
        EXPECT_GE(*std::min_element(block.begin(), block.end()), 1e-6 * (1 - 1e-8));
      });
}

TEST(Limiters, DoNotSeeWhetherAtomsCountAsWater)
{
  forEachLimiter(
      [](const Settings & settings)
      {
        // Water, excess H and O, and an element. O and the element have fronts of their own.
        const std::vector<Solute> solutes{{false, true, true, 1e-9},
                                          {true, false, true, 1e-9, 2},
                                          {true, false, true, 1e-9, 1},
                                          {false, false, true, 1e-9}};
        const auto result = [&](double most)
        {
          const auto initial = [&](const Grid::Cell & cell)
          {
            const double moved = most * patches(cell)[0];
            const auto values = frontAndBlock(cell);
            return std::vector{55.5 - moved, 2 * moved, values[0] + moved, values[1]};
          };
          Tracers run(
              {{20, 20, 1}}, settings, {55.5, 0, 1e-3, 1e-6}, initial, MPI_COMM_WORLD, solutes);
          run.run(25, 0.25);
          auto oxygen = run.all(2);
          const auto hydrogen = run.all(1);
          for (std::size_t cell = 0; cell < oxygen.size(); ++cell)
            oxygen[cell] -= hydrogen[cell] / 2;
          return std::vector{oxygen, run.all(3)};
        };
        EXPECT_LT(distance(result(0), result(1e-2)), 1e-9);
      });
}

TEST(Limiters, KeepTheMassOfATrace)
{
  forEachLimiter(
      [](const Settings & settings)
      {
        Tracers run({{20, 20, 1}},
                    settings,
                    {0},
                    [](auto & cell) { return std::vector{1e-17 * frontAndBlock(cell)[0]}; });
        run.run(40, 0.25);
        EXPECT_LT(run.imbalance(0), 1e-12);
      });
}

TEST(Dispersion, AColumnFollowsOgataAndBanks)
{
  auto settings = uniform({1, 0, 0});
  settings.boundaries[0].fixed = true;
  settings.transport.scheme = Scheme::Tvd;
  settings.transport.longitudinal_dispersivity = 3;
  settings.transport.diffusion = 1;
  Tracers run({{120, 1, 1}}, settings, {1}, everywhere({0}));
  const double time = 40, spread = 2 * std::sqrt(4 * time);
  run.run(160, time / 160);
  const auto c = run.all(0);
  for (int cell = 0; cell < 120; ++cell)
  {
    const double x = cell + 0.5;
    EXPECT_NEAR(
        c[cell],
        (std::erfc((x - time) / spread) + std::exp(x / 4) * std::erfc((x + time) / spread)) / 2,
        0.005);
  }
  EXPECT_LT(run.imbalance(0), 1e-11);
}

TEST(Dispersion, APlumeSpreadsByTheTensorAtAnyAngle)
{
  for (const double angle : {0., 0.5, pi / 4})
  {
    const Point along{std::cos(angle), std::sin(angle), 0}, start{24, angle == 0 ? 32. : 24., 0};
    const auto plume = [&](const Point & place, double time)
    {
      const Point offset = place - start - time * along;
      const double x = dot(offset, along), y = cross(along, offset)[2];
      const double long_variance = 25 + 2 * 2 * time, cross_variance = 25 + 2 * 0.2 * time;
      return std::exp(-x * x / (2 * long_variance) - y * y / (2 * cross_variance)) /
             std::sqrt(long_variance * cross_variance);
    };
    auto settings = uniform(along, {"left", "bottom"});
    settings.transport.scheme = Scheme::Tvd;
    settings.transport.longitudinal_dispersivity = 2;
    settings.transport.transverse_dispersivity = 0.2;
    Tracers run({{64, 64, 1}},
                settings,
                {0},
                [&](auto & cell) { return std::vector{plume(cell.centroid, 0)}; });
    run.run(80, 0.125);
    double worst = 0;
    for (int cell = 0; cell < run.grid.owned; ++cell)
      worst = std::max(
          worst, std::abs(run.cells.stateOf(cell)[0] - plume(run.grid.cells[cell].centroid, 10)));
    EXPECT_LT(maxOver(MPI_COMM_WORLD, worst) / plume(start + 10 * along, 10), 0.01) << angle;
  }
}

TEST(Dispersion, APlumeSpreadsLessAlongZWithAVerticalDispersivity)
{
  // Without advection's own smearing, variances grow by 2 D t: the difference of two runs
  const auto variances = [](const Point & velocity, double vertical)
  {
    auto settings = uniform(velocity, {"left", "bottom", "back"});
    settings.transport.longitudinal_dispersivity = 1;
    settings.transport.transverse_dispersivity = 0.5;
    settings.zones[0].vertical_transverse_dispersivity = vertical;
    const Point centre{7.5, 7.5, 7.5};
    Tracers run({{15, 15, 15}},
                settings,
                {0},
                [&](auto & cell) { return std::vector{cell.centroid == centre ? 1. : 0.}; });
    run.run(2, 0.25);
    Point sums{};
    for (int cell = 0; cell < run.grid.owned; ++cell)
    {
      const Point offset = run.grid.cells[cell].centroid - centre;
      sums = sums + run.cells.stateOf(cell)[0] * scaled(offset, offset);
    }
    for (double & sum : sums)
      sum = sumOver(MPI_COMM_WORLD, sum);
    return sums;
  };
  const Point along_x = variances({1, 0, 0}, 0.1), along_y = variances({0, 1, 0}, 0.1);
  EXPECT_NEAR(along_x[1], 0.5, 1e-4);
  EXPECT_NEAR(along_x[2], 0.1, 1e-4);
  EXPECT_NEAR(along_y[0], 0.5, 1e-4);
  EXPECT_NEAR(along_y[2], 0.1, 1e-4);
  const Point along_z = variances({0, 0, 1}, 0.1);
  EXPECT_NEAR(along_z[0], 0.1, 1e-4);
  EXPECT_NEAR(along_z[1], 0.1, 1e-4);
  EXPECT_NEAR(along_z[2], along_x[0], 1e-4);
}

TEST(Dispersion, APorosityExponentSlowsDiffusion)
{
  auto settings = uniform({});
  settings.transport.diffusion = 1;
  settings.transport.porosity_exponent = 1.5;
  Tracers run({{41, 1, 1}},
              settings,
              {0},
              [](auto & cell) { return std::vector{cell.id == 20 ? 1. : 0.}; });
  run.run(4, 2);
  const auto profile = run.all(0);
  double variance = 0;
  for (int cell = 0; cell < 41; ++cell)
    variance += profile[cell] * (cell - 20) * (cell - 20);
  EXPECT_NEAR(variance, 2 * std::pow(0.25, 1.5) * 8, 1e-8);
}

TEST(Dispersion, ZonesInSeriesPassTheHarmonicMeanFlux)
{
  auto settings = uniform({});
  settings.zones = {zoneOf(0.4, 1, {"0"}), zoneOf(0.1, 1, {"1"})};
  settings.transport.diffusion = 1e-9;
  settings.zones[1].diffusion = 2e-10;
  settings.boundaries[0].fixed = true;
  addBoundary(settings, {"right"}).fixed = true;
  Tracers run({{20, 1, 1}, {0.01, 1, 1}, [](auto & p) { return p[0] > 0.05; }},
              settings,
              {1},
              everywhere({0}));
  run.transport.setInflow(1, {0});
  run.run(6, 1e10);
  const double flux = 1 / (0.05 / (0.4 * 1e-9) + 0.15 / (0.1 * 2e-10));
  EXPECT_NEAR(run.all(0)[19], flux * 0.005 / (0.1 * 2e-10), 1e-5);
  EXPECT_LT(run.imbalance(0), 1e-10);
}
} // namespace
} // namespace poet::test
