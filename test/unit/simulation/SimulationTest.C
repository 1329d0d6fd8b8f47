#include "simulation/Simulation.h"

#include "flow/Box.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

namespace poet::test
{
namespace
{
using Splitting = CouplingSettings::Splitting;

/// Pure water, into which bromide flows from the left at 1 m/s, and decays
Settings
column()
{
  Settings settings;
  settings.chemistry.database = "phreeqc.dat";
  settings.chemistry.input = "test/unit/simulation/tracers.pqi";
  settings.cache.mode = CacheSettings::Mode::Off;
  settings.zones = {zoneOf(0.25, 1e-9)};
  settings.zones[0].reactants.kinetics = 1;
  settings.flow.model = FlowSettings::Model::Uniform;
  settings.flow.darcy_velocity = {0.25, 0, 0};
  addBoundary(settings, {"left"}).schedule.solution = {2};
  return settings;
}

/// The same, driven by pressure over `length`, with a precipitate of this molar volume
Settings
clogging(double length, double molar_volume)
{
  auto settings = column();
  settings.flow = {};
  settings.flow.model = FlowSettings::Model::Darcy;
  settings.boundaries[0].schedule.pressure = {2.5e5 * length};
  addBoundary(settings, {"right"}, {0});
  settings.feedback.minerals = {"Decay"};
  settings.feedback.molar_volumes = {molar_volume};
  return settings;
}

struct Model
{
  Model(int cells, const Settings & settings, const Simulation::Options & options = {})
    : grid(Box{{cells, 1, 1}}.part()), simulation(MPI_COMM_WORLD, settings, grid, options)
  {
  }

  Model & start()
  {
    simulation.initialise();
    return *this;
  }

  Model & run(int steps, double dt)
  {
    for (int step = 0; step < steps; ++step)
      simulation.step(dt, {true, {}});
    return *this;
  }

  std::vector<double> all(const std::string & name) const
  {
    return gather(grid, simulation.field(name));
  }
  std::vector<double> even(double value) const { return std::vector<double>(grid.owned, value); }

  const ElementBalance & balance(const std::string & name) const
  {
    const auto & elements = simulation.summary().elements;
    return *std::find_if(
        elements.begin(), elements.end(), [&](auto & e) { return e.name == name; });
  }

  void expectBalanced() const
  {
    for (const auto & element : simulation.summary().elements)
      EXPECT_LT(element.error, 1e-11) << element.name;
  }

  void expectSameAs(const Model & other) const
  {
    for (const auto & field : simulation.state().outputs())
      EXPECT_EQ(all(field.name), other.all(field.name)) << field.name;
    EXPECT_EQ(simulation.time(), other.simulation.time());
    EXPECT_EQ(simulation.summary().step, other.simulation.summary().step);
    EXPECT_EQ(balance("Br").came_in, other.balance("Br").came_in);
  }

  Grid grid;
  Simulation simulation;
};

double
largestDifference(const std::vector<double> & a, const std::vector<double> & b)
{
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

TEST(Simulation, ARejectedStepLeavesNoTrace)
{
  auto settings = clogging(8, 0.05);
  settings.coupling.splitting = Splitting::SecondOrder;
  settings.transport.longitudinal_dispersivity = 0.3;
  Model plain(8, settings), rejecting(8, settings);
  plain.start().run(3, 1);
  rejecting.start().run(2, 1).run(1, 5).simulation.rollback();
  rejecting.simulation.beginStep(2);
  rejecting.simulation.transport();
  rejecting.simulation.rollback();
  rejecting.run(1, 1).expectSameAs(plain);
}

TEST(Simulation, ARestoredRunHasTheBitsOfAnUnbrokenOne)
{
  auto settings = clogging(8, 0.05);
  settings.heat.model = HeatSettings::Model::Isothermal;
  settings.cache.mode = CacheSettings::Mode::Tolerance;
  settings.cache.memory_per_rank = 2;
  Model unbroken(8, settings), restored(8, settings);
  unbroken.simulation.setTemperature(unbroken.even(40));
  unbroken.simulation.setPorosity(unbroken.even(0.2));
  restored.simulation.restore(unbroken.start().run(3, 1).simulation.store());
  restored.expectSameAs(unbroken);
  restored.run(3, 1).expectSameAs(unbroken.run(3, 1));
  EXPECT_EQ(restored.simulation.summary().solves, unbroken.simulation.summary().solves);
}

TEST(Simulation, ANewRunStartsFromTheMediumThatAnotherLeft)
{
  auto settings = clogging(8, 0.05);
  Model first(8, settings);
  const auto stored = first.start().run(3, 1).simulation.store();
  Model with(8, settings);
  settings.feedback = {};
  Model without(8, settings);
  for (auto * model : {&with, &without})
  {
    model->simulation.startFrom(stored, 0);
    EXPECT_EQ(model->all("Br"), first.all("Br"));
    EXPECT_EQ(model->all("porosity"), first.all("porosity"));
    EXPECT_EQ(model->balance("Br").came_in, 0);
    model->run(1, 1).expectBalanced();
  }
  EXPECT_LT(largestDifference(with.all("pressure"), without.all("pressure")), 2e4);
  EXPECT_EQ(without.all("porosity"), first.all("porosity"));
}

TEST(Simulation, StepsEndOnAScheduleOrAreSplitThere)
{
  auto settings = column();
  settings.boundaries[0].schedule = {{0, 0.3, 2}, {2, 1, 2}, {}, {}, {}, {}, {}};
  Model limited(4, settings), across(4, settings);
  limited.start();
  std::vector<double> times;
  for (const double dt : {0.1, 0.1, 0.1, 5., 1.})
    times.push_back(limited.run(1, limited.simulation.limitStep(dt)).simulation.time());
  EXPECT_EQ(times, (std::vector<double>{0.1, 0.2, 0.3, 2, 3}));
  across.start().run(1, 3);
  for (const auto * model : {&limited, &across})
  {
    EXPECT_NEAR(model->balance("Br").came_in, 1.3 * 0.25 * 0.997, 1e-4);
    EXPECT_NEAR(model->simulation.summary().passages[0].water, 0.75, 1e-14);
    EXPECT_NEAR(model->simulation.summary().passages[1].water, -0.75, 1e-14);
  }
}

TEST(Simulation, TheSplittingsAreOfFirstAndSecondOrder)
{
  // Advection takes substeps of 1/8 s whatever the step, so only the splitting differs
  for (const auto splitting : {Splitting::FirstOrder, Splitting::SecondOrder})
  {
    auto settings = column();
    settings.transport.cfl = 0.125;
    settings.coupling.splitting = splitting;
    std::vector<std::vector<double>> results;
    for (const double dt : {0.5, 0.25, 0.125})
      results.push_back(Model(4, settings).start().run(static_cast<int>(2 / dt), dt).all("Br"));
    const double order = std::log2(largestDifference(results[0], results[1]) /
                                   largestDifference(results[1], results[2]));
    EXPECT_NEAR(order, splitting == Splitting::FirstOrder ? 1 : 2, 0.1);
  }
}

TEST(Simulation, TheCouplingToleranceSetsTheStep)
{
  const auto firstStep = [](Splitting splitting, double tolerance, std::optional<int> kinetics)
  {
    auto settings = column();
    settings.coupling = {"", splitting, tolerance};
    settings.zones[0].reactants.kinetics = kinetics;
    Model model(6, settings);
    const auto before = model.start().all("Br");
    const double dt = model.simulation.limitStep(4);
    EXPECT_EQ(model.simulation.limitStep(4), dt);
    EXPECT_EQ(model.all("Br"), before);
    model.run(1, dt).expectBalanced();
    return dt;
  };
  EXPECT_EQ(firstStep(Splitting::FirstOrder, 1e-6, {}), 4);
  // Of what enters the first of 6 cells in a step, k dt / 2 too much decays
  const double dt = firstStep(Splitting::FirstOrder, 1e-3, 1), error = 0.05 * dt / 2 / std::sqrt(6);
  EXPECT_LT(error, 1e-3);
  EXPECT_GT(error, 3e-4);
  EXPECT_GT(firstStep(Splitting::SecondOrder, 1e-3, 1), 4 * dt);
}

TEST(Simulation, PorosityFollowsADissolvingMineral)
{
  // 1 mol in each m3 of rock, which fills a tenth of it and shrinks at 1 % a second
  auto settings = clogging(4, 0.1);
  settings.zones[0].reactants.kinetics = 2;
  settings.zones[0].amounts = ZoneSettings::Amounts::PerLitreOfRock;
  settings.feedback.minerals = {"Shrink"};
  Model model(4, settings);
  EXPECT_NEAR(model.start().all("Shrink")[0], 1e-3 / 0.25, 1e-15);
  model.run(100, 1).expectBalanced();
  const double porosity = model.all("porosity")[2];
  EXPECT_NEAR((porosity - 0.25) / (0.1 * (1 - std::exp(-1))), 1, 0.01);
  EXPECT_NEAR(model.all("Shrink")[2] * porosity / (1e-3 * std::exp(-1)), 1, 1e-6);
  EXPECT_NEAR(model.all("permeability")[2] / 1e-9,
              std::pow(porosity / 0.25, 3) * std::pow(0.75 / (1 - porosity), 2),
              1e-12);
  const auto & passages = model.simulation.summary().passages;
  EXPECT_NEAR(passages[0].water + passages[1].water, 4 * (porosity - 0.25), 1e-9);
}

TEST(Simulation, ACloggedCellStopsTheFlowAndKeepsTheBalance)
{
  auto settings = clogging(4, 0.1);
  settings.feedback.minimum_porosity = 0.02;
  settings.boundaries[0].schedule.solution = {3};
  Model model(4, settings);
  const auto water = [&] { return model.simulation.summary().passages[0].water; };
  model.start().run(1, 1);
  const double first = water();
  model.run(12, 10).expectBalanced();
  EXPECT_EQ(model.all("porosity")[0], 0.02);
  const double before = water();
  model.run(1, 1);
  EXPECT_LT(water() - before, 2e-3 * first);
}

TEST(Simulation, AHostSetsTheMediumBetweenSteps)
{
  auto settings = clogging(4, 1);
  settings.heat.model = HeatSettings::Model::Isothermal;
  settings.feedback = {};
  settings.zones[0].reactants = {2, {}, {}, {}, {}, {}, 2};
  settings.zones[0].permeability.reset();
  settings.boundaries[1].schedule.solution = {2};
  Simulation::Options options;
  options.sets_permeability = true;
  Model model(4, settings, options);
  auto & simulation = model.simulation;
  simulation.setPermeability(std::vector<Point>(model.grid.owned, {2e-9, 0, 0}));
  const double bromide = model.start().all("Br")[0], ph = model.all("pH")[0];
  EXPECT_NEAR(model.run(1, 1).simulation.summary().passages[0].water, 0.5, 1e-12);

  const double solid = model.all("Shrink")[0];
  simulation.setPorosity(model.even(0.125));
  simulation.setTemperature(model.even(60));
  model.run(1, 1).expectBalanced();
  EXPECT_NEAR(model.all("Shrink")[0] / solid, 2 * std::exp(-0.01), 1e-9);
  EXPECT_NEAR(model.all("Br")[3] / bromide, 1, 1e-12);
  EXPECT_LT(model.all("pH")[0], ph - 0.3);

  EXPECT_HAS(refusal([&] { simulation.setPorosity(model.even(std::nan(""))); }), "between 0 and 1");
  EXPECT_HAS(refusal([&] { simulation.setPorosity(model.even(0)); }), "must keep some");
  EXPECT_HAS(refusal([&] { simulation.setTemperature(std::vector<double>(9, 1)); }), "9 values");
  EXPECT_HAS(refusal([&] { simulation.setTemperature(model.even(-300)); }), "Celsius");
  EXPECT_HAS(refusal(
                 [&] {
                   simulation.setPermeability(std::vector<Point>(model.grid.owned, {1, -1, 1}));
                 }),
             "at least 0");
}

TEST(Simulation, AHostMayTransportTheComponents)
{
  auto settings = column();
  settings.flow = {};
  Model model(4, settings);
  auto & simulation = model.start().simulation;
  simulation.beginStep(2);
  std::map<std::size_t, std::vector<double>> components;
  for (std::size_t k = 0; k < simulation.layout().components; ++k)
    components[k] = model.even(simulation.solution(2)[k]);
  simulation.setComponents(components);
  simulation.setPorosity(model.even(0.5));
  simulation.react({true, {}});
  simulation.endStep();
  model.expectBalanced();
  EXPECT_NEAR(model.balance("Br").came_in, 4 * 0.5 * 0.997, 1e-3);
  EXPECT_NEAR(model.all("Br")[1], 0.997e-3 * std::exp(-0.1), 2e-7);
}

TEST(Simulation, WithoutDarcyFlowShrinkingPoresConcentrateTheSolutes)
{
  auto settings = column();
  settings.flow = {};
  settings.zones[0].reactants = {2, {}, {}, {}, {}, {}, {}};
  Model model(4, settings);
  const double before = model.start().all("Br")[0];
  model.simulation.setPorosity(model.even(0.125));
  model.run(1, 1).expectBalanced();
  EXPECT_NEAR(model.all("Br")[0] / before, 2, 1e-12);
  EXPECT_EQ(model.balance("Br").went_out, 0);
}

TEST(Simulation, AValueThatIsNotFiniteEndsTheRunOnEveryRank)
{
  const auto settings = column();
  Model model(4, settings);
  const auto stored = model.start().run(1, 1).simulation.store();
  for (const std::string name : {"state:Br", "reported:0:pH", "water"})
  {
    auto broken = stored;
    for (int cell = 0; cell < model.grid.owned; ++cell)
      if (model.grid.cells[cell].id == 3)
        broken.cells.at(name)[cell] = std::nan("");
    const auto message = refusal([&] { model.simulation.restore(broken); });
    EXPECT_HAS(message, "'" + name.substr(name.rfind(':') + 1) + "' is nan in cell 3");
  }
  auto broken = stored;
  broken.values.at("came_in:Br") = INFINITY;
  EXPECT_HAS(refusal([&] { model.simulation.restore(broken); }), "mass balance of Br");
}

TEST(Simulation, ReportedValuesAreRestoredByName)
{
  const auto settings = column();
  Model first(4, settings), second(4, settings);
  auto stored = first.start().run(2, 1).simulation.store();
  stored.cells["reported:7:pH"] = stored.cells.extract("reported:0:pH").mapped();
  stored.cells["reported:0:saturation:Gone"] = first.even(1);
  second.simulation.restore(stored);
  second.expectSameAs(first);
}

TEST(Simulation, HintsAreRestoredExactlyOrAreZero)
{
  const auto settings = column();
  Model first(4, settings), second(4, settings);
  auto stored = first.start().run(1, 1).simulation.store();
  const auto & reported = first.simulation.layout().reported;
  std::vector<std::string> hints;
  for (std::size_t r = 0; r < reported.size(); ++r)
    if (reported[r].isHint())
      hints.push_back("reported:" + std::to_string(r) + ":" + reported[r].name);
  for (const auto & hint : hints)
    stored.cells.at(hint) = first.even(0.1);
  second.simulation.restore(stored);
  EXPECT_EQ(second.simulation.store().cells, stored.cells);

  for (const auto & hint : hints)
    stored.cells.erase(hint);
  second.simulation.restore(stored);
  second.expectSameAs(first);
  for (const auto & hint : hints)
    EXPECT_EQ(second.simulation.store().cells.at(hint), first.even(0)) << hint;
}

TEST(Simulation, ANewRunDoesNotShowReportedValuesThatNobodyRead)
{
  const auto settings = column();
  Model first(4, settings), second(4, settings);
  first.start().simulation.step(1, {});
  auto stored = first.simulation.store();
  stored.cells.at("reported:0:pH") = first.even(1);
  second.simulation.startFrom(stored);
  EXPECT_NEAR(second.all("pH")[0], 7, 0.01);
  second.simulation.restore(stored);
  second.simulation.completeReported();
  EXPECT_NEAR(second.all("pH")[0], 7, 0.01);
  EXPECT_EQ(second.all("Br"), first.all("Br"));
}

TEST(Simulation, AFailedSolveNamesItsCellAndLeavesAFile)
{
  auto settings = column();
  settings.zones[0].reactants.kinetics = 3;
  const std::string base = testing::TempDir() + "poet_simulation_test",
                    path = base + "_failure.pqi";
  Simulation::Options options;
  options.file_base = base;
  Model model(9, settings, options);
  const auto message = refusal([&] { model.start().run(9, 0.4); });
  EXPECT_HAS(message, "cell 0 at (0.5, 0.5, 0.5)");
  EXPECT_HAS(message, "in step 2");
  EXPECT_HAS(message, path);
  if (rankOf(MPI_COMM_WORLD) == 0)
  {
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    EXPECT_HAS(text, "RUN_CELLS");
    EXPECT_EQ(std::remove(path.c_str()), 0);
  }
  model.simulation.rollback();
  model.run(1, 0.01).expectBalanced();
}
} // namespace
} // namespace poet::test
