#include "chemistry/Files.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace poet::test
{
namespace
{
using Solving = OnOneRank;

std::vector<Solve>
flushAll(Chemistry & chemistry, const ReactorSettings & settings)
{
  std::vector<Solve> all;
  for (int zone = 0; zone < static_cast<int>(settings.zones.size()); ++zone)
    for (const auto & solve : flush(chemistry, zone, 6))
    {
      EXPECT_TRUE(solve.solved) << settings.zones[zone].name << " at " << solve.conditions.time
                                << " s: " << chemistry.lastFailure();
      if (solve.solved)
        all.push_back(solve);
    }
  return all;
}

void
expectSameInAnyOrder(const ReactorSettings & settings)
{
  Chemistry first(settings), second(settings);
  auto solves = flushAll(first, settings);
  std::mt19937 random(1); // NOLINT(cert-msc*)
  std::shuffle(solves.begin(), solves.end(), random);
  std::map<std::string, int> differing;
  for (const auto & solve : solves)
  {
    Solve again = solve;
    again.run(second);
    if (again.next != solve.next || again.reported != solve.reported)
      ++differing[settings.zones[solve.conditions.zone].name];
  }
  EXPECT_EQ(differing, (std::map<std::string, int>{}));
}
} // namespace

TEST_F(Solving, ConservesEveryComponentWithEveryReactant)
{
  const ReactorSettings settings = allSystems();
  Chemistry chemistry(settings);
  const auto & layout = chemistry.layout();
  for (const auto & solve : flushAll(chemistry, settings))
  {
    SCOPED_TRACE(settings.zones[solve.conditions.zone].name);
    for (std::size_t c = StateLayout::hydrogen; c < layout.components; ++c)
    {
      double change = 0, held = 0;
      for (std::size_t v = 0; v < layout.width(); ++v)
      {
        change += layout.variables[v].content[c] * (solve.next[v] - solve.state[v]);
        held += std::abs(layout.variables[v].content[c] * solve.state[v]);
      }
      EXPECT_LE(std::abs(change), 1e-12 * held + 1e-18) << layout.variables[c].name;
    }
    for (std::size_t v = 0; v < layout.width(); ++v)
      EXPECT_TRUE(layout.variables[v].is_signed || solve.next[v] >= 0) << layout.variables[v].name;
  }
}

TEST_F(Solving, GivesTheSameBitsInAnyOrder)
{
  expectSameInAnyOrder(allSystems());
}

TEST_F(Solving, GivesTheSameBitsWithOtherActivityModels)
{
  ReactorSettings settings;
  settings.chemistry.input = "test/unit/chemistry/brines.pqi";
  for (const int number : {1, 3})
  {
    auto & zone = settings.zones.emplace_back();
    zone.name = std::to_string(number);
    zone.reactants.solution = number;
    zone.reactants.equilibrium_phases = 1;
    if (number == 3)
      zone.reactants.gas_phase = 3;
  }
  for (const char * database : {"pitzer.dat", "sit.dat", "llnl.dat"})
  {
    SCOPED_TRACE(database);
    settings.chemistry.database = database;
    expectSameInAnyOrder(settings);
  }
}

} // namespace poet::test
