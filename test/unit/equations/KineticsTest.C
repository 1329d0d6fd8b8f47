#include "chemistry/Files.h"

#include "reactor/Audit.h"

#include <cmath>

namespace poet::test
{
namespace
{
/// Inert solutes Aa, Bb and Cc, of which the water has 1 mmol of the first
class Integration : public PhreeqcFiles
{
protected:
  /// The state's variables by name after one step, with `kg` the mass of water; empty if it
  /// declines
  std::map<std::string, double>
  after(const std::string & rates, const std::string & kinetics, double dt, double time = 0)
  {
    reactants().kinetics = 1;
    Chemistry chemistry(with("SOLUTION_MASTER_SPECIES\n Aa Aa 0 1 1\n Bb Bb 0 1 1\n Cc Cc 0 1 1\n"
                             "SOLUTION_SPECIES\n Aa = Aa\n Bb = Bb\n Cc = Cc\nRATES\n" +
                             rates + "\nSOLUTION 1\n Aa 1\nEND\nKINETICS 1\n" + kinetics +
                             "\nEND\n"));
    const StateLayout & layout = chemistry.layout();
    Equations equations(chemistry.system(0), layout);
    equations.setAccuracy(1e-11, 1e-6);
    std::vector<double> state = chemistry.initialState(0), reported(layout.reported.size());
    EXPECT_EQ(audit(equations, chemistry, {0, 25, time, dt}, state.data(), reported.data()), "");
    _start = state[StateLayout::first_element];
    const bool solved =
        equations.react({0, 25, time, dt}, state.data(), state.data(), reported.data());
    _endless = equations.endlessRate().value_or("");
    _iterations = equations.equilibrium.iterations;
    std::map<std::string, double> named;
    for (std::size_t v = 0; solved && v < state.size(); ++v)
      named[layout.variables[v].name] = state[v];
    return named;
  }

  static std::string rate(const std::string & name, const std::string & body)
  {
    return name + "\n-start\n10 " + body + "\n-end\n";
  }

  double _start = 0;
  std::string _endless;
  std::int64_t _iterations = 0;
};
} // namespace

TEST(PhiFunctions, AreThoseOfTheEigenvalues)
{
  // A triangular matrix: its corner is the divided difference of the function
  for (const double scale : {1e-6, 0.3, 5.0, 1e7})
  {
    const double a = -scale, b = -0.25 * scale, matrix[4] = {a, 0, 3e4 * scale, b},
                 first[2] = {1, 0};
    PhiFunctions phi;
    ASSERT_TRUE(phi.set(2, matrix, 1));
    for (int k = 0; k < 4; ++k)
    {
      const auto exact = [k](long double z)
      {
        long double sum = 0, term = 1;
        for (int i = 1; i <= k; ++i)
          term /= i;
        for (int i = 1; std::abs(z) < 1 && i < 30; term *= z / (k + i++))
          sum += k == 0 && i == 1 ? 0 : term;
        long double closed = std::expm1(z), factorial = 1;
        for (int i = 1; i <= k; factorial *= i++)
          closed = (closed - (i > 1 ? 1 / factorial : 0)) / z;
        return std::abs(z) < 1 ? sum : closed;
      };
      double out[2] = {};
      phi.apply(k, 1, first, out);
      const auto corner = static_cast<double>(matrix[2] * (exact(a) - exact(b)) / (a - b));
      EXPECT_NEAR(out[0] / static_cast<double>(exact(a)), 1, 1e-9) << scale << " " << k;
      EXPECT_NEAR(out[1], corner, 1e-8 * std::abs(corner) + 1e-10) << scale << " " << k;
    }
  }
}

TEST_F(Integration, AStiffChainFollowsBatemanInOneSubstep)
{
  auto state = after(rate("First", "SAVE 1e-3 * TOTMOLE(\"Aa\") * TIME") +
                         rate("Second", "SAVE 50 * TOTMOLE(\"Bb\") * TIME"),
                     "First\n -formula Aa -1 Bb 1\n -m 1\nSecond\n -formula Bb -1 Cc 1\n -m 1",
                     5000);
  EXPECT_NEAR(state["Aa"] / (_start * std::exp(-5)), 1, 1e-7);
  EXPECT_NEAR(state["Bb"] / (_start * std::exp(-5) * 1e-3 / (50 - 1e-3)), 1, 1e-5);
  EXPECT_LT(_iterations, 30);
}

TEST_F(Integration, GrowthFromASeedIsLogistic)
{
  auto state = after(rate("Cells", "SAVE -2 * M * TOTMOLE(\"Aa\") * TIME"),
                     "Cells\n -formula Aa 1\n -m 1e-13",
                     11000);
  const double all = _start + 1e-13, grown = 1e-13 * std::exp(2 * all * 11000);
  EXPECT_NEAR(state["kinetics:Cells"] / (all * grown / (_start + grown)), 1, 1e-5);
}

TEST_F(Integration, AMineralDissolvesUntilItIsGone)
{
  for (const char * law : {"1e-7", "1e-6 * (M / M0)^0.67"})
  {
    auto state = after(rate("Salt", std::string("SAVE ") + law + " * TIME"),
                       "Salt\n -formula Bb 1\n -m 2e-4",
                       5000);
    EXPECT_EQ(state.at("kinetics:Salt"), 0) << law;
    EXPECT_NEAR(state["Bb"], 2e-4, 1e-18) << law;
  }
}

TEST_F(Integration, ARateStopsAtItsThresholdAndWhereItsSubstrateEnds)
{
  const std::string sink = "Sink\n -formula Aa -1 Bb 1\n -m 1";
  EXPECT_NEAR(after(rate("Sink", "SAVE 1e-6 * (TOTMOLE(\"Aa\") > 4e-4) * TIME"), sink, 5000)["Aa"],
              4e-4,
              4e-9);
  auto state =
      after(rate("Sink", "SAVE 1e-6 * TOT(\"Aa\") / (1e-9 + TOT(\"Aa\")) * TIME"), sink, 5000);
  EXPECT_LT(state.at("Aa"), 1e-12);
  EXPECT_GE(state["Aa"], 0);
  EXPECT_TRUE(after(rate("Sink", "SAVE 1e-6 * TIME"), sink, 5000).empty());
}

TEST_F(Integration, ARateFollowsTheClock)
{
  auto state = after(rate("Source", "SAVE 1e-7 * COS(TOTAL_TIME / 1000) * TIME"),
                     "Source\n -formula Aa 1\n -m 1",
                     3000,
                     500);
  EXPECT_NEAR(state["Aa"] - _start, 1e-4 * (std::sin(3.5) - std::sin(0.5)), 1e-9);
}

TEST_F(Integration, ARateMayReadTheLengthOfTheStep)
{
  auto state = after(
      rate("Dose", "SAVE 1e-4 / (KIN_TIME + 1e-30) * TIME"), "Dose\n -formula Aa 1\n -m 1", 3000);
  EXPECT_NEAR(state["Aa"] - _start, 1e-4, 1e-15);
}

TEST_F(Integration, ARateThatLoopsIsNamed)
{
  EXPECT_TRUE(after(rate("Loop", "IF TOTAL_TIME > 5 THEN GOTO 10\n20 SAVE 1e-9 * TIME"),
                    "Loop\n -formula Aa 1",
                    10)
                  .empty());
  EXPECT_EQ(_endless, "RATES Loop");
}

TEST_F(Integration, ARateThatIgnoresTheTimeIsLeftToPhreeqc)
{
  EXPECT_THROW(after(rate("Dose", "SAVE 1e-9"), "Dose\n -formula Aa 1", 10), BasicUnsupported);
}
} // namespace poet::test
