#include "basic/Programs.h"

#include <gtest/gtest.h>

#include <cmath>

namespace poet::test
{
namespace
{
using Status = Basic::Status;

Status
run(Basic & basic, const std::map<std::string, double> & values, bool record = false)
{
  return basic.run(inputsOf(basic, values).data(), record);
}

std::string
refusalOf(const std::string & text)
{
  try
  {
    compiled(text);
  }
  catch (const BasicUnsupported & error)
  {
    return error.what();
  }
  return "accepted";
}
} // namespace

TEST(BasicLanguage, GivesTheExamplesOnEveryRun)
{
  for (const auto & [text, expected] : examples)
  {
    SCOPED_TRACE(text);
    Basic basic = compiled(text);
    for (const bool record : {false, true, false})
    {
      ASSERT_EQ(run(basic, {{"TC", 25}}, record), Status::Done);
      ASSERT_EQ(basic.punched(0).size(), expected.size());
      for (std::size_t i = 0; i < expected.size(); ++i)
        EXPECT_NEAR(basic.punched(0)[i], expected[i], 1e-12) << i;
    }
  }
}

TEST(BasicLanguage, FailsWhereTheErrorIsReached)
{
  for (const auto & text : faulty_programs)
  {
    Basic basic({{"good", "10 SAVE 1", "A", {}}, {"bad", text, "", {}}}, {});
    EXPECT_EQ(run(basic, {{"TC", 25}}), Status::Failed) << text;
    EXPECT_EQ(basic.culprit(), "bad");
  }
}

TEST(BasicLanguage, FailsIfARateSavesNothing)
{
  Basic basic({{"first", "10 SAVE 1", "A", {}}, {"second", "10 IF TC > 0 THEN SAVE 2", "B", {}}},
              {});
  EXPECT_EQ(run(basic, {{"TC", 1}}), Status::Done);
  EXPECT_EQ(run(basic, {{"TC", -1}}), Status::Failed);
  EXPECT_EQ(basic.culprit(), "second");
}

TEST(BasicLanguage, NamesAnEndlessLoop)
{
  for (const char * text : {"10 GOTO 10",
                            "10 x = x + TC; 20 IF x > 0 THEN 10",
                            "10 WHILE TC; 20 WEND",
                            "10 FOR i = 1 TO 2 : i = 0 : NEXT"})
  {
    Basic basic({{"good", "10 SAVE 1", "A", {}}, {"RATES Loop", text, "B", {}}}, {});
    EXPECT_EQ(run(basic, {{"TC", 25}}, true), Status::Endless) << text;
    EXPECT_EQ(basic.culprit(), "RATES Loop");
  }
  Basic finite = compiled("10 FOR i = 1 TO 1e6 : n = n + 2 : NEXT : SAVE n");
  ASSERT_EQ(run(finite, {}), Status::Done);
  EXPECT_EQ(finite.saved(0), 2e6);
}

TEST(BasicLanguage, SharesStoredValuesButNoVariables)
{
  const std::string text = "10 x = x + 1 : IF M > 0 THEN PUT(GET(3, 4) + x * M, 3, 4); "
                           "20 SAVE GET(3, 4) * M0 + PARM(FLOOR(TC))";
  Basic original({{"a", text, "A", {100, 200}, 1}, {"b", text, "B", {300, 400}, 2}},
                 {{}, {{"3,4,", 5}}, {}});
  ASSERT_EQ(run(original, {{"KIN A", 1}, {"KIN B", 2}, {"TC", 2}}), Status::Done);
  Basic copy = original;
  ASSERT_EQ(run(copy, {{"KIN A", 0}, {"KIN B", 2}, {"TC", 1}}), Status::Done);
  EXPECT_EQ(original.saved(0), 206);
  EXPECT_EQ(original.saved(1), 416);
  EXPECT_EQ(copy.saved(0), 105);
  EXPECT_EQ(copy.saved(1), 314);
  EXPECT_EQ(run(copy, {{"KIN A", 0}, {"KIN B", 2}, {"TC", 3}}), Status::Failed);
}

TEST(BasicLanguage, PunchesTextAsNaN)
{
  Basic basic = compiled("10 PUNCH \"a\", STR$(TC) + DESCRIPTION, 3");
  ASSERT_EQ(run(basic, {}), Status::Done);
  ASSERT_EQ(basic.punched(0).size(), 3u);
  EXPECT_TRUE(std::isnan(basic.punched(0)[0]) && std::isnan(basic.punched(0)[1]));
  EXPECT_EQ(basic.punched(0)[2], 3);
}

TEST(BasicLanguage, ListsEachInputThatMattersOnce)
{
  BasicContext context;
  context.constant = [](const Quantity & quantity) -> std::optional<double>
  {
    if (quantity.function == "PHASE_GFW" && quantity.names[0] == "Calcite")
      return 100;
    return std::nullopt;
  };
  Basic basic({{"rate",
                "10 unused = MU : PRINT TK : s = 0 : left = M : IF left <= 0 THEN 50; "
                "20 DATA \"Ca\", \"Mg\"; "
                "30 FOR i = 1 TO 2 : READ e$ : s = s + TOTMOL(e$) + totmole(\"Ca\") : NEXT; "
                "40 IF SURF(\"Zn\", \"Hfo\") > 1 THEN s = s * SURF(\"Zn\", \"Hfo\"); "
                "50 SAVE s * GFW(PHASE_FORMULA(\"Calcite\"))",
                "Rock",
                {}}},
              context);
  ASSERT_EQ(basic.inputs().size(), 4u);
  for (std::size_t i = 0; i < 4; ++i)
  {
    const Quantity & input = basic.inputs()[i];
    EXPECT_EQ(basic.onlyCompared(i), input.function == "KIN");
    EXPECT_EQ(input.names.size(), input.function == "SURF" ? 2u : 1u);
  }
  ASSERT_EQ(run(basic, {{"KIN Rock", 1}, {"TOTMOLE Ca", 1}, {"TOTMOLE Mg", 4}, {"SURF Zn", 2}}),
            Status::Done);
  EXPECT_EQ(basic.saved(0), 1400);
}

TEST(BasicLanguage, SaysWhatItCannotCompile)
{
  EXPECT_EQ(refusalOf("10 x = 1; 20 t = SYS(\"aq\", n, a$, b$, c)"),
            "USER_PUNCH uses SYS with more than 1 argument in line 20.");
  EXPECT_EQ(refusalOf("10 PUNCH SI(TITLE)"), "USER_PUNCH uses the result of TITLE in line 10.");
  EXPECT_EQ(
      refusalOf("10 k = TC : PUNCH GET(k)"),
      "USER_PUNCH uses a name, subscript or line number that depends on the cell in line 10.");
  EXPECT_EQ(refusalOf("10 POKE 1, 2"), "USER_PUNCH uses the statement POKE in line 10.");
  EXPECT_EQ(refusalOf("PUNCH 1"), "USER_PUNCH has a line without a number: PUNCH 1");
  EXPECT_EQ(refusalOf("10 a$ = \"b"), "USER_PUNCH has a line with an open quote: 10 a$ = \"b");
  EXPECT_NE(refusalOf("10 GOSUB 10").find("recursion"), std::string::npos);
  EXPECT_NE(refusalOf("10 a$ = a$ + \"x\" : IF TC THEN 10").find("too many"), std::string::npos);
}
} // namespace poet::test
