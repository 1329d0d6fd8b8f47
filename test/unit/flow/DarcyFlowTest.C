#include "flow/Box.h"
#include "model/Locator.h"
#include "parallel/Reduce.h"

#include <petscsys.h>

#include <cmath>
#include <random>

namespace poet::test
{
namespace
{
constexpr double viscosity = 1e-3, permeability = 1e-12;

Settings
darcy()
{
  Settings settings;
  settings.flow.model = FlowSettings::Model::Darcy;
  settings.zones = {zoneOf(0.25, permeability)};
  return settings;
}

std::vector<double>
pressures(const Aquifer & aquifer)
{
  return gather(aquifer.grid, aquifer.flow->field().pressure);
}

/// m3/s
double
outflow(const Aquifer & aquifer, const std::string & side)
{
  double sum = 0;
  for (const int face : aquifer.grid.sides.at(side))
    sum += aquifer.flow->field().face_flux[face];
  return sumOver(MPI_COMM_WORLD, sum);
}

std::vector<double>
sources(const Aquifer & aquifer)
{
  std::vector<double> rates(aquifer.grid.owned, 0);
  for (const auto & source : aquifer.flow->field().sources)
    rates[source.cell] += source.rate;
  return gather(aquifer.grid, rates);
}

TEST(DarcyFlow, LayersInSeriesHaveTheHarmonicMean)
{
  auto settings = darcy();
  settings.zones = {zoneOf(0.25, 1e-12, {"0"}), zoneOf(0.25, 1e-15, {"1"})};
  addBoundary(settings, {"left"}, {3e5});
  addBoundary(settings, {"right"}, {1e5});
  const Aquifer aquifer({{20, 1, 1}, {0.5, 1, 1}, [](auto & p) { return p[0] > 4; }}, settings);
  EXPECT_NEAR(outflow(aquifer, "right") * viscosity * (4 / 1e-12 + 6 / 1e-15), 2e5, 1e-6);
}

TEST(DarcyFlow, EachAxisHasItsOwnPermeability)
{
  for (const auto & [from, to, factor] :
       {std::tuple{"left", "right", 1.}, {"bottom", "top", 0.5}, {"back", "front", 0.01}})
  {
    auto settings = darcy();
    settings.zones[0].anisotropy = {1, 0.5, 0.01};
    addBoundary(settings, {from}, {1e5});
    addBoundary(settings, {to}, {0});
    const Aquifer aquifer({{8, 4, 4}, {0.5, 1, 1}}, settings);
    EXPECT_NEAR(
        outflow(aquifer, to) / (16 * factor * permeability / viscosity * 1e5 / 4), 1, 1e-12);
  }
}

TEST(DarcyFlow, PressureAroundAWellFollowsThiem)
{
  auto settings = darcy();
  const double rate = 1e-4;
  addBoundary(settings, {"left", "right", "bottom", "top"}, {1e5});
  addWell(settings, {30.5, 30.5, 0}, {rate});
  const auto p = pressures(Aquifer({{61, 61, 1}}, settings));
  const auto at = [&](int x, int y) { return p[(30 + y) * 61 + 30 + x]; };
  const double slope = rate * viscosity / (2 * std::acos(-1.) * permeability);
  EXPECT_NEAR((at(5, 0) - at(15, 0)) / (slope * std::log(3)), 1, 0.01);
  EXPECT_NEAR((at(3, 3) - at(12, 12)) / (slope * std::log(4)), 1, 0.01);
}

TEST(DarcyFlow, EveryCellBalancesToRoundingAtHighContrast)
{
  auto settings = darcy();
  addBoundary(settings, {"right"}, {2e7});
  addWell(settings, {2, 3, 1}, {}).schedule.pressure = {2e7 + 10};
  addWell(settings, {9, 9, 5}, {-1e-11});
  Aquifer aquifer({{16, 12, 8}, {1, 1, 0.7}}, settings);
  for (int cell = 0; cell < aquifer.grid.owned; ++cell)
  {
    std::mt19937 random(aquifer.grid.cells[cell].id);
    const double k = 1e-12 * std::pow(10, std::uniform_real_distribution<>(-6, 1)(random));
    aquifer.medium.permeability[cell] = {k, k, k};
  }
  EXPECT_TRUE(aquifer.solve());
  EXPECT_FALSE(aquifer.solve());
  const auto rates = sources(aquifer);
  for (int cell = 0; cell < aquifer.grid.owned; ++cell)
  {
    double net = rates[aquifer.grid.cells[cell].id], through = 0;
    for (const auto & link : aquifer.domain.links.of(cell))
    {
      net -= link.sign * aquifer.flow->field().face_flux[link.face];
      through += std::abs(aquifer.flow->field().face_flux[link.face]);
    }
    EXPECT_LE(std::abs(net), 1e-12 * through);
  }
}

TEST(DarcyFlow, BodiesOfGravelWithinASealPassItsFlux)
{
  for (const double seal : {1e-19, 1e-22, 1e-25, 1e-30})
    for (const int rows : {1, 5})
    {
      auto settings = darcy();
      settings.zones = {zoneOf(0.25, seal, {"0"}), zoneOf(0.25, 1e-9, {"1"})};
      addBoundary(settings, {"left"}, {2e5});
      addBoundary(settings, {"right"}, {1e5});
      const auto is_gravel = [](const Point & p)
      { return (p[0] > 3 && p[0] < 4) || (p[0] > 8 && p[0] < 18) || (p[0] > 19 && p[0] < 23); };
      const Aquifer aquifer({{250, rows, 1}, {0.1, 1. / rows, 1}, is_gravel}, settings);
      const double exact = 1e5 / (viscosity * (10 / seal + 15 / 1e-9));
      EXPECT_NEAR(outflow(aquifer, "right") / exact, 1, 1e-10) << seal;
      EXPECT_NEAR(outflow(aquifer, "left") / exact, -1, 1e-10) << seal;
    }
}

TEST(DarcyFlow, ObeysPetscsOptionsAndStillBalancesOrStops)
{
  auto settings = darcy();
  addBoundary(settings, {"left"}, {1e5});
  addBoundary(settings, {"right"}, {0});
  const auto outcome = [&](const std::string & options, int cells)
  {
    PetscOptions own = nullptr;
    EXPECT_EQ(PetscOptionsCreate(&own), 0);
    EXPECT_EQ(PetscOptionsInsertString(own, ("-flow_pc_type jacobi " + options).c_str()), 0);
    EXPECT_EQ(PetscOptionsPush(own), 0);
    auto text = refusal(
        [&]
        {
          const Aquifer aquifer({{cells, 1, 1}}, settings);
          EXPECT_NEAR(outflow(aquifer, "right") * cells / 1e-4, 1, 1e-10);
        });
    EXPECT_EQ(PetscOptionsPop(), 0);
    EXPECT_EQ(PetscOptionsDestroy(&own), 0);
    return text;
  };
  EXPECT_HAS(outcome("-flow_ksp_max_it 20", 60), "DIVERGED_ITS");
  EXPECT_HAS(outcome("-flow_ksp_max_it 20 -flow_ksp_rtol 0.1", 24), "nothing was refused");
  EXPECT_HAS(outcome("-flow_ksp_type preonly", 2000), "The Darcy flow does not balance: cell");
}

TEST(DarcyFlow, WaterAtRestIsHydrostatic)
{
  auto settings = darcy();
  settings.flow.gravity = {0, -9.81, 0};
  addBoundary(settings, {"left", "right"}, {5e5}).hydrostatic = true;
  const Aquifer aquifer({{8, 10, 1}}, settings);
  for (const double flux : aquifer.flow->field().face_flux)
    EXPECT_EQ(flux, 0);
  EXPECT_NEAR(pressures(aquifer)[8 * 9], 5e5 - 9810 * 9.5, 1e-6);
}

TEST(DarcyFlow, GravityDrainsAColumnAtItsConductivity)
{
  auto settings = darcy();
  settings.flow.gravity = {-9.81, 0, 0};
  addBoundary(settings, {"left", "right"}, {1e5});
  const Aquifer aquifer({{10, 1, 1}}, settings);
  EXPECT_NEAR(outflow(aquifer, "left") / (permeability * 9810 / viscosity), 1, 1e-12);
}

TEST(DarcyFlow, RechargeRaisesAParabola)
{
  auto settings = darcy();
  addBoundary(settings, {"left", "right"}, {0});
  settings.recharge.emplace_back().schedule = {{}, {1}, {}, {}, {1e-8}, {}, {}};
  const auto p = pressures(Aquifer({{50, 1, 1}, {2, 1, 1}}, settings));
  for (const int cell : {5, 24})
  {
    const double x = 2 * cell + 1;
    EXPECT_NEAR(p[cell] / (1e-8 * viscosity / permeability * x * (100 - x) / 2), 1, 0.002);
  }
}

TEST(DarcyFlow, PartOfASideTakesAScheduledFluxOrRate)
{
  for (const bool as_rate : {false, true})
  {
    auto settings = darcy();
    auto & inlet = addBoundary(settings, {"left"});
    inlet.bottom_left = Point{0, 1, 0};
    inlet.top_right = Point{0, 4, 0};
    inlet.schedule.times = {0, 10};
    (as_rate ? inlet.schedule.rate : inlet.schedule.flux) = {1e-6, 5e-6};
    addBoundary(settings, {"right"}, {0});
    Aquifer aquifer({{10, 12, 1}, {1, 0.5, 1}}, settings);
    const double area = as_rate ? 1 : 3;
    EXPECT_NEAR(outflow(aquifer, "right"), 1e-6 * area, 1e-18);
    EXPECT_FALSE(aquifer.solve(9));
    EXPECT_TRUE(aquifer.solve(10));
    EXPECT_NEAR(outflow(aquifer, "right"), 5e-6 * area, 1e-18);
  }
}

TEST(DarcyFlow, AScreenSharesItsRateByLengthAndPermeability)
{
  auto settings = darcy();
  settings.zones = {zoneOf(0.25, 1e-12, {"0"}), zoneOf(0.25, 3e-12, {"1"})};
  addBoundary(settings, {"right"}, {0});
  addWell(settings, {0.5, 0.5, 0.5}, {9e-6}).end_point = Point{0.5, 0.5, 4.5};
  const auto rates =
      sources(Aquifer({{3, 2, 6}, {1, 1, 1}, [](auto & p) { return p[2] > 2; }}, settings));
  const std::array<double, 6> expected{0.5e-6, 1e-6, 3e-6, 3e-6, 1.5e-6, 0};
  for (std::size_t layer = 0; layer < 6; ++layer)
    EXPECT_NEAR(rates[6 * layer], expected[layer], 1e-18);
}

TEST(DarcyFlow, AScreenHoldsItsPressureOverAColumnOfWater)
{
  auto settings = darcy();
  settings.flow.gravity = {0, 0, -10};
  addBoundary(settings, {"right"}, {1e5}).hydrostatic = true;
  auto & well = addWell(settings, {0.5, 0.5, 3.5}, {});
  well.end_point = Point{0.5, 0.5, 0.2};
  well.schedule.pressure = {2e5};
  const Aquifer aquifer({{8, 2, 4}}, settings);
  EXPECT_NEAR(pressures(aquifer)[0], 2.3e5, 1e-6);
  EXPECT_NEAR(sources(aquifer)[0] * 4 / outflow(aquifer, "right"), 1, 1e-12);
}

TEST(DarcyFlow, InactiveCellsMayEncloseStillWaterButNoWell)
{
  auto settings = darcy();
  settings.zones = {zoneOf(0.25, permeability, {"0"}), zoneOf(0.25, permeability, {"1"})};
  settings.zones[1].active = false;
  addBoundary(settings, {"left"}, {1e5});
  addBoundary(settings, {"right"}, {0});
  const auto ring = [](const Point & p)
  { return std::max(std::abs(p[0] - 7.5), std::abs(p[1] - 5.5)) == 2; };
  const Box box{{15, 11, 1}, {1, 1, 1}, ring};
  const Aquifer aquifer(box, settings);
  EXPECT_NEAR(outflow(aquifer, "left") / outflow(aquifer, "right"), -1, 1e-13);
  for (std::size_t f = 0; f < aquifer.grid.faces.size(); ++f)
    if (norm(aquifer.grid.faces[f].centroid - Point{7.5, 5.5, 0.5}) <= 2.5)
    {
      EXPECT_EQ(aquifer.flow->field().face_flux[f], 0);
    }

  auto & well = addWell(settings, {7.5, 5.5, 0}, {1e-6});
  EXPECT_HAS(refusal([&] { Aquifer(box, settings); }), "cut it off");
  well.point = {5.5, 5.5, 0};
  EXPECT_HAS(refusal([&] { Aquifer(box, settings); }), "inactive or impermeable cells only");
}

TEST(Openings, AnInnerSideSetIsNoBoundary)
{
  auto settings = darcy();
  addBoundary(settings, {"inner"}, {0});
  Grid grid = Box{{20, 1, 1}}.part();
  auto & inner = grid.sides["inner"];
  for (std::size_t f = 0; f < grid.faces.size(); ++f)
    if (grid.faces[f].centroid[0] == 9)
      inner.push_back(static_cast<int>(f));
  const Domain domain(MPI_COMM_WORLD, grid);
  EXPECT_HAS(refusal([&] { Openings(domain, settings); }), "inside the mesh");
}

TEST(Openings, WellsAndRechargeThatMakeNoSenseAreRefused)
{
  auto settings = darcy();
  const auto fault = [&] { return refusal([&] { Aquifer({{9, 2, 2}}, settings); }); };
  auto & well = addWell(settings, {8.5, 1, 1}, {});
  EXPECT_HAS(fault(), "either a 'rate' or a 'pressure'");
  well.schedule.pressure = {1e5};
  settings.wells.push_back(WellSettings(well));
  EXPECT_HAS(fault(), "set the pressure of cell 8");
  settings.recharge.emplace_back().schedule.flux = {0};
  EXPECT_HAS(fault(), "give the top side a 'flux'");
}

TEST(Locate, ASharedPointBelongsToTheFirstCell)
{
  const Grid grid = Box{{10, 10, 1}}.part();
  for (const auto & [point, id] :
       {std::pair{Point{7, 5, 0}, 46}, {{10, 10, 3}, 99}, {{0.2, 1.7, 0}, 10}})
  {
    const int cell = Locator(MPI_COMM_WORLD, grid).cellAt(point, "");
    EXPECT_EQ(sumOver(MPI_COMM_WORLD, cell < 0 ? 0 : static_cast<double>(grid.cells[cell].id)), id);
  }
  EXPECT_HAS(refusal([&] { Locator(MPI_COMM_WORLD, grid).cellAt({10.01, 1, 0}, ""); }), "outside");
}
} // namespace
} // namespace poet::test
