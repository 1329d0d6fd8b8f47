#include "basic/Programs.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace poet::test
{
namespace
{
/// Compares the gradients of all results and margins with central differences
void
expectGradients(Basic & basic, std::size_t programs, const std::vector<double> & inputs)
{
  const auto results = [&](const std::vector<double> & at)
  {
    EXPECT_EQ(basic.run(at.data(), true), Basic::Status::Done);
    std::vector<double> values;
    for (std::size_t i = 0; i < programs + basic.margins(); ++i)
      values.push_back(i < programs ? basic.saved(i) : basic.margin(i - programs));
    return values;
  };
  constexpr double step = 1e-6;
  for (std::size_t k = 0; k < inputs.size(); ++k)
  {
    auto above = inputs, below = inputs;
    above[k] += step;
    below[k] -= step;
    const auto high = results(above), low = results(below);
    ASSERT_EQ(results(inputs).size(), high.size());
    for (std::size_t i = 0; i < high.size(); ++i)
    {
      std::vector<double> gradient(inputs.size(), -1);
      if (i < programs)
        basic.savedGradient(i, gradient.data());
      else
        basic.marginGradient(i - programs, gradient.data());
      const double expected = (high[i] - low[i]) / (2 * step);
      EXPECT_NEAR(gradient[k], expected, 1e-7 * (1 + std::abs(expected))) << i << " by " << k;
    }
  }
}
} // namespace

TEST(BasicGradient, AgreesWithFiniteDifferences)
{
  for (const std::string body :
       {"SAVE x",
        "SAVE 3 + (x > y)",
        "SAVE -x * y + x / y - y",
        "SAVE x * x + SQR(y) + SQRT(x * y)",
        "SAVE x^2 + y^0.5 + x^-1 + y^1 + x^0.667 + (-y)^3 + x^y + 10^x",
        "SAVE EXP(x) * LOG(y) + LOG10(x)",
        "SAVE SIN(x) + COS(x * y) + TAN(y) + ARCTAN(x)",
        "SAVE ABS(x - y) * SGN(y) + FLOOR(x * y) * CEIL(y) * x + (y AND 3)",
        "SAVE 9 * x MOD y + -9 * x MOD y * 2",
        "IF x < y AND (x * y < 1 OR y * y > x) THEN SAVE x ELSE SAVE y",
        "FOR i = 1 TO 20000 : s = s + x * y / 20000 : NEXT : SAVE s",
        "IF x * y > y THEN SAVE x ELSE SAVE x * y",
        "FOR i = 1 TO 3 : a(i) = a(i - 1) * x + y : NEXT : SAVE a(3)",
        "PUT(x * y, 70) : SAVE y * CALC_VALUE(\"Twice\")"})
  {
    SCOPED_TRACE(body);
    Basic basic({{"first", "10 x = MU : y = TC; 20 " + body, "A", {}},
                 {"second", "10 SAVE GET(70) * MU + TC", "B", {}}},
                {example_callables, {}, {}});
    expectGradients(basic, 2, inputsOf(basic, {{"MU", 0.7}, {"TC", 2.3}}));
  }
}

TEST(BasicGradient, IsZeroWhereItWouldNotBeFinite)
{
  Basic basic = compiled("10 SAVE MU^0.667 + SQRT(MU) + MU^0.5 + 1 / MU + EXP(LOG(MU)) + 3 * MU");
  double input = 0, gradient = -1;
  ASSERT_EQ(basic.run(&input, true), Basic::Status::Done);
  basic.savedGradient(0, &gradient);
  EXPECT_EQ(basic.saved(0), 0);
  EXPECT_EQ(gradient, 3);
}

TEST(BasicGradient, HasMarginsOnlyForComparisonsOfInputs)
{
  Basic basic = compiled("10 FOR i = 1 TO 2 : IF 2 * TC > i THEN n = n + 1; 20 NEXT : SAVE n");
  const double input = 0.75;
  ASSERT_EQ(basic.run(&input, true), Basic::Status::Done);
  ASSERT_EQ(basic.margins(), 2u);
  EXPECT_EQ(basic.margin(0), 0.5);
  EXPECT_EQ(basic.margin(1), -0.5);
}

TEST(BasicGradient, CountsOnlyComparisonsThatDecideACondition)
{
  using Margins = std::vector<double>;
  std::uint64_t branches = 0;
  const auto margins = [&](const std::string & condition, double m, double tc, double mu = 0)
  {
    Basic basic({{"rate", "10 yes = 1 : IF " + condition + " THEN SAVE 0 ELSE SAVE 1", "A", {}}},
                {});
    const auto inputs = inputsOf(basic, {{"KIN A", m}, {"TC", tc}, {"MU", mu}});
    basic.run(inputs.data(), false);
    branches = basic.branches();
    EXPECT_EQ(basic.run(inputs.data(), true), Basic::Status::Done);
    EXPECT_EQ(basic.branches(), branches);
    Margins found;
    for (std::size_t i = 0; i < basic.margins(); ++i)
      found.push_back(basic.margin(i));
    std::sort(found.begin(), found.end());
    return found;
  };
  for (const std::string condition :
       {"M <= 0 AND TC < 0", "(TC < 0) AND (M <= 0)", "M > 0 OR TC >= 0", "TC >= 0 OR M > 0"})
  {
    SCOPED_TRACE(condition);
    EXPECT_EQ(margins(condition, 1, 2), Margins{1});
    const auto usual = branches;
    EXPECT_EQ(margins(condition, 1, -2), Margins{1});
    EXPECT_EQ(branches, usual);
    EXPECT_EQ(margins(condition, 0, 2), Margins{2});
    EXPECT_EQ(branches, usual);
    EXPECT_EQ(margins(condition, 0, -2), (Margins{-2, 0}));
    EXPECT_NE(branches, usual);
  }
  EXPECT_EQ(margins("(TC > 0 OR MU > 0) AND M > 0", 1, -2, 3), (Margins{1, 3}));
  EXPECT_EQ(margins("(TC > 0 OR MU > 0) AND M > 0", 1, -2, -3), (Margins{-3, -2}));
  EXPECT_EQ(margins("(TC > 0 OR MU > 0) AND M > 0", -1, 2, 3), Margins{-1});
  EXPECT_EQ(margins("TC > 0 OR yes", 1, 2), Margins{});
  EXPECT_EQ(margins("no AND TC > 0", 1, 2), Margins{});
  EXPECT_EQ(margins("yes AND TC > 0", 1, 2), Margins{2});
  EXPECT_EQ(margins("(TC > 0 OR 2) = 3", 1, 2), Margins{2});
}

TEST(BasicGradient, ChangesItsBranchesWhenAMarginChangesSign)
{
  for (const std::string value :
       {"TC < 1", "ABS(TC)", "SGN(TC)", "FLOOR(TC)", "CEIL(TC)", "TC OR 0", "TC MOD 2"})
  {
    SCOPED_TRACE(value);
    Basic basic = compiled("10 SAVE " + value);
    int changes = 0;
    for (double from = -3.25; from < 3; from += 0.5)
    {
      basic.run(&from, true);
      const auto before = basic.branches();
      constexpr double step = 0.5;
      bool crosses = false;
      for (std::size_t i = 0; i < basic.margins(); ++i)
      {
        double slope = 0;
        basic.marginGradient(i, &slope);
        crosses |= basic.margin(i) * (basic.margin(i) + slope * step) < 0;
      }
      const double to = from + step;
      basic.run(&to, false);
      // MOD alone has a margin at which nothing happens, at zero
      if (value != "TC MOD 2" || from * to > 0)
      {
        EXPECT_EQ(basic.branches() != before, crosses) << from;
      }
      changes += crosses;
    }
    EXPECT_GT(changes, 0);
  }
}
} // namespace poet::test
