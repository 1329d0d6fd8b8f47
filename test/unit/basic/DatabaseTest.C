#include "basic/Interpreter.h"
#include "reactor/phreeqc/Databases.h"

namespace poet::test
{
namespace
{
const std::vector<std::string> waters{
    "SOLUTION 1; temp 40; pH 6; Na 3; K 1; Ca 1; Mg 1; Fe 0.01; Al 1e-4; Si 0.1; Cl 3; C 2; S 1",
    "SOLUTION 1; temp 8; pH 3; pe 12; Ca 1; Fe 0.1; Al 0.1; Mn 0.1; Si 0.01; S 2; O(0) 0.2; N 0.1",
    "SOLUTION 1; temp 90; pH 10; Na 20; K 2; Ca 0.1; Mg 0.01; Al 0.01; Si 2; Cl 10; C 3",
    "SOLUTION 1"};
}

TEST_F(BasicRates, OfAllDatabasesAgreeWithPhreeqc)
{
  int count = 0;
  for (const auto & database : bundledDatabases())
  {
    const PhreeqcText text = readDatabase(database, "database");
    const auto has = [&](const char * keyword)
    {
      return std::any_of(
          text.begin(), text.end(), [&](const auto & line) { return line.keyword == keyword; });
    };
    if (!has("RATES") && !has("CALCULATE_VALUES"))
      continue;
    SCOPED_TRACE(database);
    std::vector<std::vector<double>> choices{{0.3, 1.3, 1, 0.67, 2, 1, 0.4, 3}};
    // There, the first, third and fourth parameters choose among formulas
    if (database.rfind("Kinec", 0) == 0)
      choices.insert(choices.end(), {{0, 2, 0, 0, 1}, {0, 0.5, 1, 1, 0}});
    for (const auto & parameters : choices)
    {
      load(database);
      addCalls("CALC_VALUE", readBasicContext(phreeqc()).callable);
      _parameters = parameters;
      count += compareRates(waters);
    }
  }
  EXPECT_GT(count, 3000);
}

TEST_F(BasicRates, OfIsotopesAgreeWithPhreeqc)
{
  load("iso.dat");
  addCalls("CALC_VALUE", readBasicContext(phreeqc()).callable);
  EXPECT_GT(
      compareRates({"SOLUTION 1; pH 8; Na 2; Ca 1; C 4; D -50; [18O] -7; [13C] -10; [14C] 50\n"
                    "EQUILIBRIUM_PHASES 1; CO2(g) -2"}),
      30);
}

TEST_F(BasicRates, FindWhatTheInputFileStored)
{
  load("phreeqc.dat");
  run("SOLUTION 1\nSELECTED_OUTPUT\nUSER_PUNCH; 10 PUT(7, 1, 2)\nRATES; Stored; -start\n"
      "10 SAVE GET(1, 2) * GFW(\"CaCO3\") / GFW(PHASE_FORMULA(\"calcite\")); -end");
  int index = 0;
  Basic basic({{"Stored", phreeqc().rate_search("Stored", &index)->commands, "Stored", {}}},
              readBasicContext(phreeqc()));
  ASSERT_TRUE(basic.inputs().empty());
  ASSERT_EQ(basic.run(nullptr, false), Basic::Status::Done);
  EXPECT_DOUBLE_EQ(basic.saved(0), 7);
}

TEST_F(BasicRates, FromTablesAgreeWithPhreeqc)
{
  load("phreeqc_rates.dat");
  // Every parameter has a value of its own
  run("SOLUTION_MASTER_SPECIES; Organicmatter Organicmatter 0 12 12\n"
      "SOLUTION_SPECIES; Organicmatter = Organicmatter; log_k 0\n"
      "H4SiO4 = SiO2 + 2 H2O; log_k -0.5\n"
      "RATE_PARAMETERS_SVD\n"
      "Every 3000 2600 1700 1300 3200 14 0.5 0.41 4 0.33 50 16.5 0.15 3 0.17 200 2.5 900 15.6 0.6 "
      "14.4 0.55 5 14.9 0.3 0.12 12 0.45 7 1.5 800\n"
      "RATE_PARAMETERS_PK\n"
      "Every -7 50 -0.5 0.4 -8 40 0.3 -12 20 -0.2 35\nFaint -31 5 0.1 -30 7 -32 9 -0.1");
  const BasicContext context = readBasicContext(phreeqc());
  for (const auto & [function, table] : context.rate_parameters)
    addCalls(function, table);
  addCalls("MEANG", context.salts);
  addCalls("RATE_PK", std::map<std::string, int>{{"Unknown", 0}, {"CALCITE", 0}});
  auto all = waters;
  all.push_back(waters[0] + "; Organicmatter 0.5");
  all.push_back(waters[2] + "; Organicmatter 0.002");
  EXPECT_GT(compareRates(all), 800);
}
} // namespace poet::test
