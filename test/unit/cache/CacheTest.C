#include "ToyChemistry.h"

#include "model/Error.h"
#include "parallel/Collective.h"

#include <gtest/gtest.h>

#include <map>

namespace poet::toy
{
namespace
{
using Answers = std::map<Question, std::vector<double>>;

CacheSettings
smallCache()
{
  CacheSettings settings;
  settings.tolerance = 0;
  settings.memory_per_rank = 8;
  return settings;
}

Answers
ask(Cache & cache, const std::vector<Question> & asked)
{
  Inquiry all = inquiry(asked);
  EXPECT_TRUE(cache.answer(all));
  Answers answers;
  for (std::size_t i = 0; i < asked.size(); ++i)
    answers[asked[i]].assign(&all.answers[i * (Width + 1)], &all.answers[i * (Width + 1) + Width]);
  return answers;
}

/// Several steps of seeded questions
Answers
askSeveralSteps(Cache & cache, unsigned int seed, int steps = 6)
{
  std::mt19937_64 random(seed);
  Answers answers;
  for (int step = 0; step < steps; ++step)
    answers.merge(ask(cache, questions(random, 1000)));
  return answers;
}

/// The root mean square error of the worst variable, over that variable's largest value
double
errorOf(const Answers & answers)
{
  std::vector<double> squares(Width), largest(Width), exact(Width + 1);
  for (const auto & [question, answer] : answers)
  {
    react(&question[Record::State], exact.data());
    for (std::size_t v = A; v < Width; ++v)
    {
      squares[v] += std::pow(answer[v] - exact[v], 2) / static_cast<double>(answers.size());
      largest[v] = std::max(largest[v], exact[v]);
    }
  }
  double worst = 0;
  for (std::size_t v = A; v < Width; ++v)
    worst = std::max(worst, std::sqrt(squares[v]) / largest[v]);
  return worst;
}

} // namespace

TEST(Cache, FullTableCostsSolvesButNoAccuracy)
{
  long solves = 0;
  CacheSettings settings = smallCache();
  settings.memory_per_rank = 0.03;
  Cache cache(MPI_COMM_SELF, settings, 1, layout(), solver(solves));
  askSeveralSteps(cache, 4, 1);
  EXPECT_EQ(errorOf(askSeveralSteps(cache, 4, 1)), 0);
  EXPECT_GT(cache.evictions(), 0);
  EXPECT_GT(solves, 1000);
}

TEST(Cache, ContinuesBitForBitFromItsImage)
{
  for (const double memory : {8.0, 0.15, 0.03})
  {
    long solves = 0;
    CacheSettings settings = smallCache();
    settings.memory_per_rank = memory;
    Cache unbroken(MPI_COMM_WORLD, settings, 1, layout(), solver(solves));
    Cache recovered(MPI_COMM_WORLD, settings, 1, layout(), solver(solves));
    askSeveralSteps(unbroken, 5, 1);
    const std::vector<char> image = unbroken.store();
    recovered.restore({{image.data(), image.size()}});
    EXPECT_TRUE(askSeveralSteps(unbroken, 6, 3) == askSeveralSteps(recovered, 6, 3));
    EXPECT_EQ(unbroken.evictions(), recovered.evictions());
  }
}

TEST(Cache, KeepsItsStatesInATableOfAnotherShape)
{
  long solves = 0;
  CacheSettings settings = smallCache();
  Cache first(MPI_COMM_SELF, settings, 1, layout(), solver(solves));
  askSeveralSteps(first, 7, 1);
  const std::vector<char> image = first.store();
  settings.memory_per_rank = 5;
  Cache second(MPI_COMM_SELF, settings, 1, layout(), solver(solves));
  second.restore({{image.data(), image.size()}});
  EXPECT_EQ(second.records().size(), first.records().size());
  EXPECT_THROW(second.restore({{image.data(), image.size() - 1}}), Error);
}

TEST(Cache, SolvesWhatAllRanksAskOnlyOnce)
{
  long solves = 0;
  Cache cache(MPI_COMM_WORLD, smallCache(), 1, layout(), solver(solves));
  EXPECT_EQ(errorOf(askSeveralSteps(cache, 8, 1)), 0);
  EXPECT_EQ(errorOf(askSeveralSteps(cache, 8, 1)), 0);
  MPI_Allreduce(MPI_IN_PLACE, &solves, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(solves, 1000);
}

TEST(Cache, NeverStoresAFailedSolve)
{

  long solves = 0;
  Cache cache(MPI_COMM_WORLD, smallCache(), 1, layout(), solver(solves));
  std::mt19937_64 random(9);
  std::vector<Question> asked = questions(random, rankOf(MPI_COMM_WORLD) == 0 ? 1 : 0);
  for (Question & question : asked)
    question[Record::Temperature] = -1;
  Inquiry doomed = inquiry(asked);
  EXPECT_FALSE(cache.answer(doomed));
  EXPECT_TRUE(asked.empty() || std::isnan(doomed.answers[0]));
  EXPECT_TRUE(cache.records().empty());
}

TEST(Rounding, KeepsEachVariablesOwnDigits)
{

  CacheSettings settings;
  settings.digits = 5;
  settings.digit_variables = {"Salt"};
  settings.variable_digits = {2};
  const auto key = [&](Variable variable, double value)
  {
    Question question(Record::State + Width);
    question[Record::State + variable] = value;
    return Rounding(layout(), settings).key(question.data());
  };
  settings.logarithm = false;
  EXPECT_EQ(key(SorbedA, 1.23451e-4), key(SorbedA, 1.23454e-4));
  EXPECT_NE(key(SorbedA, 1.23451e-4), key(SorbedA, 1.23456e-4));
  EXPECT_EQ(key(Salt, 1.21e-4), key(Salt, 1.24e-4));
  EXPECT_NE(key(Salt, 1.2e-4), key(Salt, 1.2e-5));
  settings.logarithm = true;
  EXPECT_EQ(key(Salt, std::pow(10, -3.91)), key(Salt, std::pow(10, -3.94)));
  EXPECT_NE(key(Salt, std::pow(10, -3.91)), key(Salt, std::pow(10, -3.96)));
  EXPECT_NE(key(Salt, 0), key(Salt, 1));
  settings.digit_variables = {"Halite"};
  EXPECT_THROW(key(Salt, 0), Error);
}
} // namespace poet::toy
