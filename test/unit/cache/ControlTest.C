#include "ToyChemistry.h"

#include "reactor/cache/ErrorBudget.h"
#include "reactor/cache/Thrift.h"

#include <gtest/gtest.h>

namespace poet::toy
{
namespace
{
/// A step in which every one of 100 cells is off in its salt by a part of the most that there is
void
addStep(ErrorBudget & budget, ErrorBudget::Source source, double part)
{
  std::vector<double> right(Width, 1e-3), wrong = right, sums, maxima;
  wrong[Salt] *= 1 + part;
  budget.see(right.data(), 7);
  budget.compare(source, wrong.data(), 7, right.data(), 7, 50, 2);
  budget.share(sums, maxima);
  budget.endStep(sums.data(), maxima.data(), 100);
}

void
addStep(Thrift & thrift, int hits, int entries)
{
  for (int i = 0; i < 1000; ++i)
  {
    const double number = i;
    thrift.count(i < hits ? Thrift::Hit : Thrift::Solve, keyOf(&number, 1));
    if (i < entries)
      thrift.count(Thrift::Entry, keyOf(&number, 1));
  }
  std::vector<double> maxima;
  thrift.share(maxima);
  thrift.endStep(maxima.data(), 3);
}
} // namespace

TEST(ErrorBudget, AddsUpSquaresAndTightensTheTableBeforeTheTolerance)
{
  ErrorBudget budget(layout(), 1e-3);
  addStep(budget, ErrorBudget::Table, 0);
  for (int step = 0; step < 4; ++step)
    addStep(budget, ErrorBudget::Table, 1e-4);
  EXPECT_NEAR(budget.estimate().first, 2e-4, 1e-8);
  EXPECT_EQ(budget.estimate().second, "Salt");
  EXPECT_EQ(budget.trust(), 1);
  addStep(budget, ErrorBudget::Table, 4e-4);
  EXPECT_LT(budget.trust(), 0.5);
  EXPECT_FALSE(budget.isStrained());
  addStep(budget, ErrorBudget::Table, 5e-4);
  EXPECT_EQ(budget.trust(), 0);
  EXPECT_TRUE(budget.isStrained());
}

TEST(ErrorBudget, DoesNotBlameTheTableForTheIntegrator)
{
  ErrorBudget budget(layout(), 1e-3);
  addStep(budget, ErrorBudget::Solver, 0);
  addStep(budget, ErrorBudget::Solver, 2e-3);
  EXPECT_NEAR(budget.estimate().first, 2e-3, 1e-8);
  EXPECT_EQ(budget.trust(), 1);
  EXPECT_TRUE(budget.isStrained());
}

TEST(Thrift, TurnsFrugalOnlyWhereEntriesAreNotUsedAndTriesAgain)
{
  Thrift paying, wasting;
  for (int step = 0; step < 20; ++step)
  {
    addStep(paying, 900, 20);
    addStep(wasting, 0, wasting.frugal() ? 0 : 500);
  }
  EXPECT_FALSE(paying.frugal());
  ASSERT_TRUE(wasting.frugal());
  int waited = 0;
  for (; wasting.frugal() && waited < 1000; ++waited)
    addStep(wasting, 0, 0);
  EXPECT_GT(waited, 50);
  EXPECT_LT(waited, 300);
}
} // namespace poet::toy
