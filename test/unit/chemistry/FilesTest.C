#include "chemistry/Files.h"

#include "reactor/phreeqc/Databases.h"

namespace poet::test
{
namespace
{
const std::string water = "SOLUTION 1\n pH 8\n Ca 1\n Cl 2\n";
const std::string solids = "KINETICS 1\n Salt\n -formula NaCl\n -m 1e-3\n";
const std::string rates = "RATES\nSalt\n-start\n10 SAVE 1e-4 * M * TIME\n-end\n";
const std::string clean = rates + water + "END\n" + solids + "END\n";

std::string
replaced(std::string text, const std::string & from, const std::string & to)
{
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}
} // namespace

TEST_F(PhreeqcFiles, ReadAlikeHoweverTheyWereSaved)
{
  reactants().kinetics = 1;
  Chemistry reference(with(clean));
  std::string utf16 = "\xFF\xFE";
  for (const char c : replaced(clean, "\n", "\r\n"))
    utf16 += {c, '\0'};
  const std::string big_endian = std::string("\xFE\xFF\0", 3) + utf16.substr(2, utf16.size() - 3);
  write("more parts/rates.inc", "INCLUDE$ ..\\water.inc\n" + rates);
  write("water.inc", "\xEF\xBB\xBF" + water);

  for (const std::string & text :
       {"\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n") + "\x1A",
        replaced(clean, "\n", "\r"),
        utf16,
        big_endian,
        replaced(replaced(clean, "\n", " # 25 \xB0; END\n"), " ", "\t"),
        replaced(replaced(clean, "pH ", "pH\xC2\xA0"), "Ca ", "Ca\xA0"),
        replaced(replaced(clean, "\n Cl", "; Cl"), "* M", "\\\r\n* M"),
        clean.substr(0, clean.size() - 5),
        "INCLUDE$ more parts/rates.inc\nEND\n" + solids,
        "DATABASE C:\\Program Files\\USGS\\PHREEQC.DAT\nTITLE A column\n" + clean +
            "TRANSPORT\n -cells 1\n -shifts 5\nUSER_GRAPH 1\n -start\n10 GRAPH_X DIST\n -end\n"
            "ADVECTION\n -cells 1\nEND"})
  {
    Chemistry chemistry(with(text));
    EXPECT_EQ(firstSolve(chemistry).next, firstSolve(reference).next) << text;
    EXPECT_EQ(chemistry.fingerprint(), reference.fingerprint()) << text;
  }
}

TEST_F(PhreeqcFiles, SayWhatIsNotRun)
{
  Chemistry chemistry(with("DATABASE llnl.dat\n" + water + "TRANSPORT\n -cells 4\n"));
  const auto said = warnings(chemistry);
  EXPECT_TRUE(contains(said, "input.pqi:1: DATABASE names llnl.dat, but the run uses phreeqc.dat"));
  EXPECT_TRUE(contains(said, "input.pqi:6: TRANSPORT is not run"));
  EXPECT_EQ(warnings(chemistry), "");
}

TEST_F(PhreeqcFiles, AreRefusedWithTheCause)
{
  EXPECT_TRUE(contains(refusal("# a\n\nSOLUTION 1\n pH high\nEND\n"), "input.pqi:4: "));
  EXPECT_TRUE(contains(refusal(water + "EQUILIBRIUM_PHASES\n Kryptonite\nEND"), "Kryptonite"));
  EXPECT_TRUE(contains(refusal(""), "Zones/rock/solution: SOLUTION 1 is not defined"));
  EXPECT_TRUE(contains(refusal("\nINCLUDE$ no.inc"), "input.pqi:2: cannot find the included file"));
  EXPECT_TRUE(contains(refusal("INCLUDE$ input.pqi"), "includes itself"));
  EXPECT_TRUE(contains(refusal(std::string("PK\3\4\0\0", 6)), "not a text file"));
  for (int i = 0; i < 40; ++i)
    write(std::to_string(i), "INCLUDE$ " + std::to_string(i + 1));
  EXPECT_TRUE(contains(refusal("INCLUDE$ 0"), "more than 32 deep"));
  std::filesystem::resize_file(write("large", ""), 65 << 20);
  EXPECT_TRUE(contains(refusal("INCLUDE$ large"), "limit of 64 MB"));

  reactants().kinetics = 1;
  EXPECT_TRUE(contains(refusal(water + "END\n" + solids), "has RATES for Salt"));
  EXPECT_TRUE(contains(refusal(replaced(clean, "* M *", "* (M *")), "kinetics: "));
  reactants().kinetics.reset();
  reactants().exchange = 1;
  EXPECT_TRUE(contains(
      refusal(water + "EQUILIBRIUM_PHASES 1; Calcite\nEXCHANGE 1; CaX2 Calcite equilibrium 0.1"),
      "Zones/rock/exchange: CaX2 is tied to Calcite"));
  reactants().exchange.reset();

  auto & inlet = _settings.boundaries.emplace_back();
  inlet.path = "Boundaries/inlet";
  inlet.schedule.solution = {1, 4};
  EXPECT_TRUE(contains(refusal(water), "Boundaries/inlet/solution: SOLUTION 4 is not defined"));
  _settings.chemistry.database = "nothing.dat";
  EXPECT_TRUE(contains(refusal(water), "database: 'nothing.dat' is neither a file nor"));
}

TEST_F(PhreeqcFiles, AreRefusedBeforeTheyFillTheMemory)
{
  for (const std::string line : {"SOLUTION 10-100000000",
                                 "EXCHANGE -2000000-3",
                                 "SOLUTION 1-99999999999999999999",
                                 "COPY solution 1 10-2000000000",
                                 "SAVE solution 10-2000000000",
                                 "DELETE; -cells 3 2000000000-10",
                                 "RUN_CELLS; -cells; 10-2000000000",
                                 "SOLUTION_SPREAD; Na\tNumber;1\t10-100000000",
                                 "SOLUTION 1-600000; SURFACE 1-600000"})
  {
    const auto said = refusal(water + line);
    EXPECT_TRUE(contains(said, "input.pqi:5: with '")) << said;
    EXPECT_TRUE(contains(said, line.substr(line.size() - 7) + "' the ranges")) << said;
  }
  EXPECT_NO_THROW(Chemistry(with("TITLE 1-20240501\nSOLUTION 1-3 sample 1-20240501\n"
                                 "SOLUTION_SPREAD\nNumber\tDescription\tNa\n4\t1-20240501\t1\n")));

  for (int i = 0; i < 30; ++i)
    write(std::to_string(i), replaced("INCLUDE$ n\nINCLUDE$ n", "n", std::to_string(i + 1)));
  write("30", "");
  EXPECT_TRUE(contains(refusal("INCLUDE$ 0"), "included more than 10000 times"));
}

TEST_F(PhreeqcFiles, WorkWithEveryBundledDatabase)
{
  ASSERT_GE(bundledDatabases().size(), 20U);
  for (const auto & name : bundledDatabases())
    try
    {
      _settings.chemistry.database = name;
      Chemistry chemistry(with("SOLUTION 1"));
      const Solve solve = firstSolve(chemistry);
      EXPECT_TRUE(solve.solved) << name << ": " << chemistry.lastFailure();
      EXPECT_NEAR(field(chemistry, solve, "pH"), 7, 0.01) << name;
    }
    catch (const Error & error)
    {
      ADD_FAILURE() << name << ": " << error.what();
    }
}

TEST_F(PhreeqcFiles, HaveAFingerprintOfWhatDecidesASolve)
{
  reactants().kinetics = 1;
  const Chemistry reference(with(clean));
  const auto differences = [&](const std::string & text)
  {
    const Chemistry other(with(text));
    std::string names = other.zoneSignature(0) == reference.zoneSignature(0) ? "" : "zone;";
    auto known = reference.fingerprint();
    for (const auto & [name, digest] : other.fingerprint())
      names += known[name] == digest ? "" : name + ";";
    return names;
  };
  EXPECT_EQ(differences(replaced(clean, "Ca 1", "Ca 2")), "");
  EXPECT_EQ(differences(replaced(clean, "-m 1e-3", "-m 2e-3; -m0 1e-3")), "");
  EXPECT_EQ(differences(replaced(clean, "1e-4", "2e-4")), "RATES Salt;");
  EXPECT_EQ(differences(replaced(clean, "-m 1e-3", "-m 1e-3; -parms 2")), "zone;");
  EXPECT_EQ(differences("PHASES; Halite; NaCl = Na+ + Cl-; log_k 1\n" + clean), "PHASES;");
  _settings.chemistry.database = "wateq4f.dat";
  EXPECT_EQ(differences(clean), "database;");
}
} // namespace poet::test
