#include "ToyChemistry.h"

#include "reactor/cache/ErrorBudget.h"
#include "reactor/cache/Key.h"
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
    thrift.count(i < hits ? Thrift::Hit : Thrift::Solve, digestOf(&number, 1, 0));
    if (i < entries)
      thrift.count(Thrift::Entry, digestOf(&number, 1, 0));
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

TEST(Thrift, AdmitsFewerSmallBoxesOnceThereAreManyEntries)
{
  Thrift thrift;
  addStep(thrift, 900, 500);
  EXPECT_EQ(thrift.admission(4), 1);
  for (int step = 0; step < 100; ++step)
    addStep(thrift, 900, 500);
  EXPECT_EQ(thrift.admission(1), 1);
  EXPECT_LT(thrift.admission(2), 0.5);
  EXPECT_LT(thrift.admission(4), thrift.admission(2));
  EXPECT_GT(thrift.admission(4), 0);
}

TEST(Thrift, TurnsFrugalOnlyWhereEntriesAreNotUsedAndTriesAgain)
{
  Thrift paying, wasting;
  int trials = 0, frugal_steps = 0;
  for (int step = 0; step < 1000; ++step)
  {
    addStep(paying, 900, 20);
    ASSERT_FALSE(paying.frugal());
    const bool frugal = wasting.frugal();
    addStep(wasting, 0, frugal ? 0 : 500);
    frugal_steps += frugal;
    trials += frugal && !wasting.frugal();
  }
  EXPECT_GT(frugal_steps, 950);
  EXPECT_GE(trials, 3);
}
} // namespace poet::toy
