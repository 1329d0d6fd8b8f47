// Every kind of reactant of systems.pqi, flushed with another water
#include "chemistry/Files.h"

#include "reactor/Audit.h"
#include "reactor/EquationZones.h"
#include "reactor/equations/Linearisation.h"

namespace poet::test
{
namespace
{
class Zones : public OnOneRank
{
protected:
  /// Calls `check` for each step of each zone that the equations cover, with the cell's guess
  template <typename Check>
  void flushAll(Check check)
  {
    const ReactorSettings settings = allSystems();
    Chemistry chemistry(settings);
    for (int zone = 0; zone < static_cast<int>(settings.zones.size()); ++zone)
    {
      if (settings.zones[zone].name == "diffuse_layer")
        continue;
      SCOPED_TRACE(settings.zones[zone].name);
      Equations equations(chemistry.system(zone), chemistry.layout());
      equations.setAccuracy(1e-12, 1e-7);
      std::vector<double> state = chemistry.initialState(zone),
                          reported(chemistry.layout().reported.size());
      for (int step = 0; step < 5; ++step)
      {
        const Conditions conditions{
            zone, chemistry.temperature(zone), 86400. * step, step ? 86400. : 0};
        check(chemistry, equations, conditions, state, reported);
        ASSERT_TRUE(equations.react(conditions, state.data(), state.data(), reported.data()));
        for (std::size_t c = 0; c < chemistry.layout().components; ++c)
          state[c] += 0.3 * (chemistry.solution(2)[c] - state[c]);
      }
    }
  }
};

using Numbers = std::vector<double>;
} // namespace

TEST_F(Zones, PassTheAudit)
{
  flushAll(
      [](Chemistry & chemistry,
         Equations & equations,
         const Conditions & conditions,
         const Numbers & state,
         const Numbers & reported)
      { EXPECT_EQ(audit(equations, chemistry, conditions, state.data(), reported.data()), ""); });
}

TEST_F(Zones, AnAuditFindsAWrongConstantAndAWrongRate)
{
  Chemistry chemistry(allSystems());
  constexpr int kinetics = 2;
  const auto verdict = [&](auto spoil)
  {
    ChemicalSystem system = chemistry.system(kinetics);
    spoil(system);
    Equations equations(system, chemistry.layout());
    const Numbers guess(chemistry.layout().reported.size());
    return audit(equations,
                 chemistry,
                 {kinetics, 25, 0, 86400},
                 chemistry.initialState(kinetics).data(),
                 guess.data());
  };
  EXPECT_EQ(verdict([](ChemicalSystem &) {}), "");
  EXPECT_TRUE(contains(verdict([](ChemicalSystem & system) { system.phases[0].target += 1e-3; }),
                       "where PHREEQC gives"));
  EXPECT_TRUE(contains(
      verdict([](ChemicalSystem & system) { system.rates[0].text = "10 SAVE 1e-9 * TIME"; }),
      "the rate of"));
}

TEST_F(Zones, OneThatFailsGoesToPhreeqcWithAWarning)
{
  const ReactorSettings settings = allSystems();
  Chemistry chemistry(settings);
  EquationZones zones(settings, chemistry);
  chemistry.takeWarnings();
  ASSERT_TRUE(zones.equations(1));
  zones.giveUp(1, "they differ");
  EXPECT_FALSE(zones.equations(1));
  EXPECT_TRUE(zones.equations(0));
  EXPECT_TRUE(contains(zones.obstacle(1), "they differ"));
  EXPECT_TRUE(contains(chemistry.takeWarnings().begin()->first, "zone 'phases'"));
}

TEST_F(Zones, AnIntegratedLayerIsRefusedByName)
{
  const ReactorSettings settings = allSystems();
  const Chemistry chemistry(settings);
  constexpr int zone = 12;
  ASSERT_EQ(settings.zones[zone].name, "diffuse_layer");
  try
  {
    chemistry.system(zone);
    FAIL();
  }
  catch (const std::runtime_error & obstacle)
  {
    EXPECT_TRUE(contains(obstacle.what(), "-diffuse_layer"));
  }
}

TEST_F(Zones, ConserveEveryComponentAndRepeatTheirBits)
{
  flushAll(
      [](Chemistry & chemistry,
         Equations & equations,
         const Conditions & conditions,
         const Numbers & state,
         const Numbers & guess)
      {
        const StateLayout & layout = chemistry.layout();
        Numbers next(state.size()), again = next, reported = guess, reported_again = guess;
        ASSERT_TRUE(equations.react(conditions, state.data(), next.data(), reported.data()));
        for (std::size_t c = StateLayout::hydrogen; c < layout.components; ++c)
        {
          double gained = 0, held = 0;
          for (std::size_t v = 0; v < layout.width(); ++v)
          {
            gained += layout.variables[v].content[c] * (next[v] - state[v]);
            held += std::abs(layout.variables[v].content[c] * state[v]);
          }
          EXPECT_LE(std::abs(gained), 1e-14 * held + 1e-18) << layout.variables[c].name;
        }
        Equations fresh(chemistry.system(conditions.zone), layout);
        fresh.setAccuracy(1e-12, 1e-7);
        Linearisation linear;
        ASSERT_TRUE(linear.react(
            fresh, conditions, 0.3, state.data(), again.data(), reported_again.data()));
        EXPECT_EQ(next, again);
        EXPECT_EQ(reported, reported_again);
      });
}

TEST_F(Zones, HaveTheDerivativesOfFiniteDifferences)
{
  int compared = 0;
  flushAll(
      [&](Chemistry & chemistry,
          Equations & equations,
          const Conditions & conditions,
          const Numbers & state,
          const Numbers & guess)
      {
        Numbers next(state.size()), end_guess = guess;
        ASSERT_TRUE(equations.react(conditions, state.data(), next.data(), end_guess.data()));
        const auto solve = [&](double part, Linearisation & linear)
        {
          Numbers moved = state, reported = end_guess;
          for (std::size_t c = 0; c < chemistry.layout().components; ++c)
            moved[c] += part * (chemistry.solution(2)[c] - state[c]);
          EXPECT_TRUE(
              linear.react(equations, conditions, 0, moved.data(), next.data(), reported.data()));
          Numbers amounts = equations.amounts();
          const std::size_t first_phase =
              equations.equilibrium.speciation.basis->subsystem.outputs.size();
          for (std::size_t p = 0; linear.valid && p < linear.phase_totals.size(); ++p)
            amounts[first_phase + p] -= linear.phase_totals[p];
          return amounts;
        };
        Linearisation here, there;
        const Numbers before = solve(1e-4, here), after = solve(1.1e-4, there);
        if (!here.valid || !there.valid)
          return;
        ++compared;
        const std::size_t inputs = here.point.size();
        for (std::size_t i = 0; i < before.size(); ++i)
        {
          double change = 0, size = 0;
          for (std::size_t j = 0; j < inputs; ++j)
          {
            const double part = (here.gradients[i * inputs + j] + there.gradients[i * inputs + j]) /
                                2 * (there.point[j] - here.point[j]);
            change += part;
            size += std::abs(part);
          }
          EXPECT_NEAR(
              after[i] - before[i], change, 0.01 * size + 1e-10 * std::abs(before[i]) + 1e-15)
              << i << " at " << conditions.time;
        }
      });
  EXPECT_GT(compared, 70);
}
} // namespace poet::test
