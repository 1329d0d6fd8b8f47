#include "chemistry/Files.h"

#include <cmath>

namespace poet::test
{
namespace
{
class Rates : public PhreeqcFiles
{
protected:
  Rates() { reactants().kinetics = 1; }

  /// A file in which a mole of salt dissolves as the program says
  static std::string salt(const std::string & program, const std::string & more = "")
  {
    return "RATES\nSalt\n-start\n" + program + "\n-end\n" + more +
           "\nSOLUTION 1; Ca 1; Cl 2\nEND\nKINETICS 1; Salt; -formula NaCl; -m 1; -tol 1e-12\nEND";
  }
};
} // namespace

TEST_F(Rates, ReadTheClockWithAllItsDigits)
{
  Chemistry chemistry(with(salt("10 SAVE CALC_VALUE(\"Late\") * TIME",
                                "CALCULATE_VALUES\nLate\n-start\n"
                                "10 SAVE 1e-9 * (TOTAL_TIME - 123456000)\n-end")));
  EXPECT_TRUE(chemistry.readsClock(0));
  EXPECT_NEAR(field(chemistry, firstSolve(chemistry, 123456789, 100), "Na"),
              1e-9 * (789 + 50) * 100,
              1e-13);
}

TEST_F(Rates, AreNamedIfTheyNeverEnd)
{
  for (const char * loop : {"10 GOTO 10", "10 GOSUB 10"})
  {
    const std::string message = refusal(salt(loop));
    EXPECT_TRUE(contains(message, "does not come to an end"));
    EXPECT_TRUE(contains(message, "rate Salt"));
  }
  EXPECT_TRUE(contains(refusal(salt("10 GOSUB 10") + "\nUSE solution 1\nUSE kinetics 1\nEND"),
                       "rate Salt"));
  EXPECT_TRUE(
      contains(refusal(salt("10 SAVE 0", "USER_PUNCH 1\n10 PUNCH 1\n20 GOTO 10")), "USER_PUNCH"));
  EXPECT_TRUE(
      contains(refusal(salt("10 SAVE CALC_VALUE(\"Self\")",
                            "CALCULATE_VALUES\nSelf\n-start\n10 SAVE CALC_VALUE(\"Self\")\n-end")),
               "Self"));
}

TEST_F(Rates, FailOnlyInTheCellsWhereTheyNeverEnd)
{
  Chemistry chemistry(with(salt("10 WHILE TC > 50\n20 WEND\n30 SAVE 0")));
  Solve solve = firstSolve(chemistry);
  solve.conditions.temperature = 80;
  solve.run(chemistry);
  EXPECT_FALSE(solve.solved);
  EXPECT_TRUE(contains(chemistry.lastFailure(), "rate Salt"));
  EXPECT_TRUE(firstSolve(chemistry).solved);
}

TEST_F(Rates, GiveOnlyFiniteColumns)
{
  Chemistry chemistry(
      with(salt("10 SAVE 0", "USER_PUNCH 1; -headings log\n10 PUNCH LOG10(TOT(\"Br\"))")));
  EXPECT_EQ(field(chemistry, firstSolve(chemistry), "log"), -999.999);
  EXPECT_TRUE(contains(warnings(chemistry), "The column log is not finite"));
}

TEST_F(Rates, ReadNoClockInRemarks)
{
  Chemistry chemistry(with(salt("10 REM TOTAL_TIME, CELL_NO\n20 SAVE 1e-7 * M * TIME")));
  EXPECT_FALSE(chemistry.readsClock(0));
  EXPECT_TRUE(chemistry.readsStep(0));
  EXPECT_NEAR(field(chemistry, firstSolve(chemistry), "Salt"), std::exp(-1e-4), 1e-11);
  reactants().kinetics.reset();
  EXPECT_FALSE(Chemistry(_settings.reactor()).readsStep(0));
}

TEST_F(Rates, SeeTheDensityOfTheirOwnCell)
{
  Chemistry chemistry(with(salt("10 SAVE 1e-9 * RHO * TIME")));
  Solve hot = firstSolve(chemistry);
  hot.conditions.temperature = 80;
  hot.run(chemistry);
  EXPECT_NEAR(field(chemistry, hot, "Na"), 0.9719e-6, 1e-10);
}

TEST_F(Rates, ShareNoStoredValueBetweenCells)
{
  Chemistry chemistry(with(salt("10 PUT(TC, 1)\n20 SAVE 1e-9 * GET(1) * TIME")));
  Solve solve = firstSolve(chemistry);
  solve.conditions.temperature = 50;
  solve.run(chemistry);
  EXPECT_NEAR(field(chemistry, solve, "Na"), 50e-6, 1e-13);
}

TEST_F(Rates, AreRefusedIfTheyDependOnMoreThanTheCell)
{
  EXPECT_TRUE(contains(refusal(salt("10 SAVE cell_porosity")), "RATES Salt uses CELL_POROSITY"));
  EXPECT_TRUE(contains(refusal(salt("10 x = GET(2, 3)\n20 PUT(x + 1, 2, 3)\n30 SAVE 0")),
                       "reads GET(2,3) before"));
}

TEST_F(Rates, FailWithAReasonAndLeaveNoTrace)
{
  Chemistry chemistry(with(salt("10 IF TC < 40 THEN SAVE 1e-7 * M * TIME")));
  const Solve before = firstSolve(chemistry);
  Solve hot = before;
  hot.conditions.temperature = 50;
  hot.run(chemistry);
  EXPECT_FALSE(hot.solved);
  EXPECT_TRUE(contains(chemistry.lastFailure(), "not SAVEed for Salt"));

  Solve impossible = before;
  impossible.conditions.dt = 0;
  impossible.state[StateLayout::charge] = 1e4;
  impossible.run(chemistry);
  EXPECT_FALSE(impossible.solved);
  EXPECT_TRUE(contains(chemistry.lastFailure(), "Numerical method failed"));
  EXPECT_FALSE(std::filesystem::exists("error.inp"));
  impossible.state[StateLayout::charge] = NAN;
  impossible.run(chemistry);
  EXPECT_TRUE(contains(chemistry.lastFailure(), "not finite"));

  EXPECT_EQ(firstSolve(chemistry).next, before.next);
}

TEST_F(Rates, CannotTakeWhatIsAbsentForEver)
{
  Chemistry chemistry(with(salt("10 SAVE -1e-3 * TIME")));
  EXPECT_FALSE(firstSolve(chemistry).solved);
  EXPECT_TRUE(contains(chemistry.lastFailure(), "keeps taking what the water does not have"));
}

TEST_F(Rates, KeepTheClockThroughManyStepsOfCvode)
{
  auto text = salt("10 SAVE 1e-8 * (1 + COS(TOTAL_TIME / 100)) * TIME");
  Chemistry chemistry(with(text.insert(text.rfind("END"), "-cvode true\n")));
  EXPECT_NEAR(
      field(chemistry, firstSolve(chemistry), "Na"), 1e-8 * (1000 + 100 * std::sin(10.0)), 1e-8);
}

TEST_F(Rates, AreRetriedInShorterSteps)
{
  Chemistry chemistry(with(salt("10 IF KIN_TIME < 100 THEN SAVE 1e-9 * TIME")));
  const Solve solve = firstSolve(chemistry);
  ASSERT_TRUE(solve.solved);
  EXPECT_NEAR(field(chemistry, solve, "Na"), 1e-6, 1e-14);
  EXPECT_TRUE(contains(warnings(chemistry), "1 A cell failed at first"));
}

TEST_F(Rates, GiveColumnsAsFields)
{
  Chemistry chemistry(
      with(salt("10 SAVE 0",
                "SELECTED_OUTPUT 1; -totals Ca\n"
                "USER_PUNCH 2; -headings twice/Cl name\n10 PUNCH 2 * TOTMOLE(\"Cl\"), \"text\"\n"
                "USER_PUNCH 3; -headings where\n10 PUNCH DIST")));
  const Solve solve = firstSolve(chemistry);
  EXPECT_NEAR(field(chemistry, solve, "twice_Cl"), 2 * field(chemistry, solve, "Cl"), 1e-14);
  EXPECT_NEAR(field(chemistry, solve, "Ca_2"), 1e-3, 1e-9);
  EXPECT_THROW(field(chemistry, solve, "name"), std::out_of_range);
  EXPECT_THROW(field(chemistry, solve, "where"), std::out_of_range);
  EXPECT_THROW(field(chemistry, solve, "step"), std::out_of_range);
  EXPECT_TRUE(contains(warnings(chemistry), "USER_PUNCH 3 uses DIST"));
}

TEST_F(PhreeqcFiles, ReproduceASolveWithEveryReactant)
{
  ReactorSettings settings = allSystems();
  settings.zones = {settings.zones.back()};
  Chemistry chemistry(settings);
  const Solve solve = flush(chemistry, 0, 1).back();

  // PHREEQC runs the file's RUN_CELLS as it reads it, and leaves the result under the number 1
  reactants() = {1, 1, 1, 1, 1, 1, 1};
  const Chemistry repeated(with(chemistry.reproduction(solve.conditions, solve.state.data())));
  int compared = 0;
  for (std::size_t i = repeated.layout().components; i < repeated.layout().width(); ++i)
    for (std::size_t j = 0; j < solve.next.size(); ++j)
      if (const auto & name = chemistry.layout().variables[j].name;
          name == repeated.layout().variables[i].name)
      {
        EXPECT_NEAR(repeated.initialState(0)[i], solve.next[j], 1e-8) << name;
        ++compared;
      }
  EXPECT_GT(compared, 30);
}
} // namespace poet::test
