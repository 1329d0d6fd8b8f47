#include "chemistry/Systems.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/Reactor.h"
#include "state/ChangeLog.h"

#include <gtest/gtest.h>

#include <cmath>

namespace poet::test
{
namespace
{
constexpr int all_cells = 240, steps = 25;

/// Stirred tanks that are flushed at rates of their own, so each meets states that others have had
class Tanks
{
public:
  Tanks(MPI_Comm comm, const std::string & zone, const CacheSettings & cache)
    : _settings(settingsOf(zone, cache)),
      _chemistry(_settings),
      reactor(comm, _settings, _chemistry)
  {
    cells.width = layout().width();
    cells.reported_width = layout().reported.size();
    for (int cell = rankOf(comm); cell < all_cells; cell += sizeOf(comm))
    {
      numbers.push_back(cell);
      cells.state.insert(
          cells.state.end(), _chemistry.initialState(0).begin(), _chemistry.initialState(0).end());
    }
    cells.reported.resize(numbers.size() * cells.reported_width);
    cells.zone.resize(numbers.size());
    cells.temperature.assign(numbers.size(), _chemistry.temperature(0));
    cells.reacts.assign(numbers.size(), 1);
    EXPECT_TRUE(reactor.equilibrate(cells).solved);
  }

  void run(int first, int last)
  {
    for (int step = first; step < last; ++step)
    {
      for (std::size_t i = 0; i < numbers.size(); ++i)
        for (std::size_t c = 0; c < layout().components && step >= numbers[i] % 12; ++c)
          cells.stateOf(i)[c] +=
              (0.2 + 2e-5 * numbers[i]) * (_chemistry.solution(2)[c] - cells.stateOf(i)[c]);
      for (std::size_t i = 0; i < numbers.size() && inflow_celsius; ++i)
        cells.temperature[i] += (0.1 + 2e-5 * numbers[i]) *
                                (*inflow_celsius - cells.temperature[i]) *
                                (step >= numbers[i] % 12);
      const std::vector<double> before = cells.state;
      ASSERT_TRUE(reactor.react(cells, 86400. * step, 86400, {}).solved);
      for (std::size_t at = 0; at < before.size(); at += cells.width)
        expectConserved(&before[at], &cells.state[at]);
    }
  }

  const StateLayout & layout() const { return _chemistry.layout(); }

private:
  static ReactorSettings settingsOf(const std::string & zone, const CacheSettings & cache)
  {
    ReactorSettings settings = allSystems();
    settings.zones = {*std::find_if(settings.zones.begin(),
                                    settings.zones.end(),
                                    [&](auto & one) { return one.name == zone; })};
    settings.cache = cache;
    return settings;
  }

  void expectConserved(const double * before, const double * after) const
  {
    for (std::size_t c = StateLayout::hydrogen; c < layout().components; ++c)
    {
      double gained = 0, held = 0;
      for (std::size_t v = 0; v < cells.width; ++v)
      {
        const auto & variable = layout().variables[v];
        gained += variable.content[c] * (after[v] - before[v]);
        held += std::abs(variable.content[c] * before[v]);
        ASSERT_TRUE(after[v] >= 0 || variable.is_signed) << variable.name;
      }
      ASSERT_LE(std::abs(gained), 3e-13 * held + 1e-18) << layout().variables[c].name;
    }
  }

  const ReactorSettings _settings;
  Chemistry _chemistry;

public:
  Reactor reactor;
  CellStates cells;
  std::vector<int> numbers;
  std::optional<double> inflow_celsius;
};

CacheSettings
table(double megabytes = 8)
{
  CacheSettings cache;
  cache.memory_per_rank = megabytes;
  return cache;
}

class Table : public testing::TestWithParam<const char *>
{
};
} // namespace

INSTANTIATE_TEST_SUITE_P(
    Zones,
    Table,
    testing::Values("kinetics", "redox", "exchange", "surface_on_phase", "ideal_solid"));

static void
expectServedWithinTolerance(const char * zone, std::optional<double> inflow_celsius)
{
  CacheSettings exact;
  exact.mode = CacheSettings::Mode::Equations;
  exact.tolerance = 1e-5;
  Tanks served(MPI_COMM_SELF, zone, table()), solved(MPI_COMM_SELF, zone, exact);
  served.inflow_celsius = solved.inflow_celsius = inflow_celsius;
  served.run(0, steps);
  solved.run(0, steps);
  EXPECT_GT(served.reactor.counts().predictions, all_cells * steps / 3);
  EXPECT_EQ(solved.reactor.counts().predictions, 0);
  for (std::size_t i = 0; i < solved.cells.state.size(); ++i)
    if (const auto & variable = solved.layout().variables[i % solved.cells.width];
        !variable.is_signed)
    {
      ASSERT_NEAR(
          served.cells.state[i], solved.cells.state[i], 1e-3 * solved.cells.state[i] + 1e-14)
          << variable.name;
    }
}

TEST_P(Table, ServesManyCellsWithinTheToleranceAlsoOfTraces)
{
  expectServedWithinTolerance(GetParam(), {});
}

TEST_P(Table, FollowsTheTemperatureWhereEachCellHasItsOwn)
{
  expectServedWithinTolerance(GetParam(), 70);
}

TEST_P(Table, GivesTheSameBitsOnAnyRanks)
{
  Tanks alone(MPI_COMM_SELF, GetParam(), table()), shared(MPI_COMM_WORLD, GetParam(), table());
  alone.inflow_celsius = shared.inflow_celsius = 40;
  alone.run(0, steps);
  shared.run(0, steps);
  for (std::size_t i = 0; i < shared.numbers.size(); ++i)
    ASSERT_TRUE(std::equal(shared.cells.stateOf(i),
                           shared.cells.stateOf(i + 1),
                           alone.cells.stateOf(shared.numbers[i])));
}

TEST(SettledCells, CostNoSolveUntilTheirWaterChanges)
{
  Tanks tanks(MPI_COMM_WORLD, "exchange", table());
  tanks.run(0, 5);
  const auto work = [&](int steps_at_rest)
  {
    const ReactorCounts before = tanks.reactor.counts();
    for (int step = 0; step < steps_at_rest; ++step)
      EXPECT_TRUE(tanks.reactor.react(tanks.cells, 0, 86400, {true, {}}).solved);
    return tanks.reactor.counts().equation_solves - before.equation_solves;
  };
  EXPECT_GT(sumOver(MPI_COMM_WORLD, static_cast<double>(work(3))), all_cells / 4);
  const std::vector<double> state = tanks.cells.state;
  EXPECT_EQ(work(5), 0);
  EXPECT_EQ(tanks.cells.state, state);
  tanks.cells.temperature[0] += 1e-4;
  EXPECT_EQ(work(1), 1);
  tanks.cells.stateOf(1)[StateLayout::water] *= 1 + 1e-7;
  EXPECT_GE(work(1), 1);
}

TEST(SettledCells, AreNotEvenLookedAtWhileTheirLogShowsNoChange)
{
  Tanks logged(MPI_COMM_SELF, "exchange", table()), plain(MPI_COMM_SELF, "exchange", table());
  ChangeLog states(all_cells), reported(all_cells);
  for (Tanks * tanks : {&logged, &plain})
    tanks->run(0, 5);
  logged.cells.state_changes = &states;
  logged.cells.reported_changes = &reported;
  const auto rest = [&]
  {
    for (int step = 0; step < 4; ++step)
      for (Tanks * tanks : {&logged, &plain})
        EXPECT_TRUE(tanks->reactor.react(tanks->cells, 0, 86400, {false, {7}}).solved);
  };
  const auto dilute = [&](std::size_t cell)
  {
    for (Tanks * tanks : {&logged, &plain})
      tanks->cells.stateOf(cell)[StateLayout::water] *= 1.01;
  };
  rest();
  const auto before = states.bookmark();
  dilute(100);
  states.touch(100);
  rest();
  EXPECT_EQ(logged.cells.state, plain.cells.state);
  EXPECT_EQ(logged.cells.reported, plain.cells.reported);
  EXPECT_EQ(logged.reactor.counts().hits, plain.reactor.counts().hits);
  EXPECT_FALSE(states.changed(200, before));

  dilute(200);
  const std::vector<double> unnoticed = logged.cells.state;
  rest();
  EXPECT_EQ(logged.cells.state, unnoticed);
  EXPECT_NE(plain.cells.state, unnoticed);
}

TEST(Loans, SpreadTheWorkOfOneRankOverAllAndKeepItsBits)
{
  CacheSettings cache;
  cache.mode = CacheSettings::Mode::Equations;
  Tanks alone(MPI_COMM_SELF, "kinetics", cache), shared(MPI_COMM_WORLD, "kinetics", cache);
  const int ranks = sizeOf(MPI_COMM_WORLD);
  const bool is_first = rankOf(MPI_COMM_WORLD) == 0;
  shared.cells.reacts.assign(shared.numbers.size(), is_first);
  alone.run(0, steps);
  shared.run(0, steps);
  const auto own = static_cast<double>(shared.reactor.counts().equation_solves);
  EXPECT_LT(own, 1.3 * sumOver(MPI_COMM_WORLD, own) / ranks);
  for (std::size_t i = 0; is_first && i < shared.numbers.size(); ++i)
    EXPECT_TRUE(std::equal(shared.cells.stateOf(i),
                           shared.cells.stateOf(i + 1),
                           alone.cells.stateOf(shared.numbers[i])));
}

TEST(FullTable, ContinuesBitForBitFromItsImageAlsoWhenFull)
{
  for (const double megabytes : {8., 0.05})
  {
    Tanks unbroken(MPI_COMM_WORLD, "kinetics", table(megabytes)),
        recovered(MPI_COMM_WORLD, "kinetics", table(megabytes));
    unbroken.inflow_celsius = recovered.inflow_celsius = 30;
    unbroken.run(0, 10);
    recovered.cells = unbroken.cells;
    recovered.reactor.restore({unbroken.reactor.store()}, {});
    unbroken.run(10, steps);
    recovered.run(10, steps);
    EXPECT_EQ(unbroken.cells.state, recovered.cells.state);
    EXPECT_EQ(unbroken.reactor.counts().predictions, recovered.reactor.counts().predictions);
    EXPECT_EQ(unbroken.reactor.counts().evictions, recovered.reactor.counts().evictions);
  }
}
} // namespace poet::test
