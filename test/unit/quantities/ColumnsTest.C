#include "quantities/Fixture.h"

namespace poet::test
{
TEST_F(ColumnsOfEquations, EqualPhreeqcsForTheOptionsOfSelectedOutput)
{
  compare(allSystemsWith(R"(
CALCULATE_VALUES
Hardness
-start
10 SAVE TOT("Ca") + TOT("Mg")
-end
SELECTED_OUTPUT
  -temperature; -alkalinity; -ionic_strength; -water; -charge_balance; -percent_error
  -totals Ca Zn Fe Cu S(6) C(4) Alkalinity X Hfo_w Nothing
  -molalities Ca+2 ZnCO3 Cu+2 CaX2 Hfo_wOZn+ H2O Nothing
  -activities H+ Zn+2 Mg+2 Cu+2 H2O NaX Hfo_wOH Nothing
  -equilibrium_phases Calcite Gypsum CO2(g) Barite Halite
  -saturation_indices Calcite Dolomite Smithsonite CO2(g) Quartz Nothing
  -gases CO2(g) N2(g) Ntg(g) H2S(g)
  -kinetic_reactants Calcite Dolomite Organic
  -solid_solutions Barite Celestite Strontianite
  -calculate_values Hardness)"));
}

TEST_F(ColumnsOfEquations, EqualPhreeqcsForPropertiesOfTheSolution)
{
  compare(allSystemsWith(punching({"RHO",
                                   "RHO_0",
                                   "SOLN_VOL",
                                   "EPS_R",
                                   "DH_A",
                                   "DH_B",
                                   "DEBYE_LENGTH*1e9",
                                   "OSMOTIC",
                                   "PRESSURE",
                                   "GAMMA(\"Ca+2\")",
                                   "LG(\"CO2\")",
                                   "LG(\"CaX2\")",
                                   "GAMMA(\"Cu+2\")",
                                   "MEANG(\"NaCl\")",
                                   "LK_PHASE(\"Calcite\")",
                                   "LK_PHASE(\"Nothing\")",
                                   "LK_SPECIES(\"HCO3-\")",
                                   "LK_NAMED(\"Nothing\")",
                                   "PHASE_VM(\"Calcite\")",
                                   "SI(\"Nothing\")",
                                   "SA_DECLERCQ(1,2,2.7,TOT(\"Ca\"),0.01,100)",
                                   "SA_DECLERCQ(2,2,2.7,TOT(\"Ca\"),0.01,100)"})));
}

TEST_F(ColumnsOfEquations, EqualPhreeqcsForSumsSurfacesAndGases)
{
  compare(allSystemsWith(punching({"SYS(\"Ca\")",
                                   "SYS(\"Sr\")",
                                   "SYS(\"C\")",
                                   "SYS(\"H\")",
                                   "SYS(\"X\")",
                                   "SYS(\"Cu\")",
                                   "SUM_SPECIES(\"*CO3*\",\"O\")",
                                   "SUM_SPECIES(\"{Ca,Mg}*\")",
                                   "SUM_GAS(\"*\")",
                                   "SUM_GAS(\"CO2\",\"O\")",
                                   "SUM_S_S(\"Sulfate\",\"S\")",
                                   "SUM_S_S(\"carbonate\")",
                                   "SURF(\"Zn\",\"Hfo\")",
                                   "EDL(\"psi\",\"Hfo\")",
                                   "EDL(\"charge\",\"Hfo\")",
                                   "EDL(\"sigma\",\"Hfo\")",
                                   "EDL(\"water\",\"Hfo\")",
                                   "EDL(\"Cl\",\"Hfo\")",
                                   "GAS_P",
                                   "GAS_VM",
                                   "PR_P(\"CO2(g)\")",
                                   "PR_PHI(\"CO2(g)\")",
                                   "EQUI_DELTA(\"Calcite\")",
                                   "KIN_DELTA(\"Calcite\")"})));
}

TEST_F(ColumnsOfEquations, EqualPhreeqcsInABrineUnderPressure)
{
  _settings.chemistry.database = "pitzer.dat";
  compare(with(
      "NAMED_EXPRESSIONS\nMine; log_k 2; delta_h 10\n"
      "SOLUTION 1; temp 60; pressure 200; units mol/kgw; Na 3; Ca 0.2; Cl 3.4; S(6) 0.01; C 0.001\n"
      "SOLUTION 2; Mg 100; S(6) 100\n" +
      punching({"RHO",
                "SOLN_VOL",
                "OSMOTIC",
                "PERCENT_ERROR",
                "DH_A",
                "GAMMA(\"Ca+2\")",
                "VM(\"Na+\")",
                "LK_PHASE(\"Anhydrite\")",
                "LK_SPECIES(\"HCO3-\")",
                "LK_NAMED(\"Mine\")"})));
}

TEST_F(ColumnsOfEquations, EqualPhreeqcsOnThreePlanes)
{
  reactants().surface = 1;
  std::vector<std::string> expressions;
  for (const std::string what : {"psi", "charge", "sigma"})
    for (const char * plane : {"", "1", "2"})
      expressions.push_back("EDL(\"" + what + plane + "\",\"Goe\")");
  compare(with(R"(
SURFACE_MASTER_SPECIES; Goe_u Goe_uOH-0.5
SURFACE_SPECIES
Goe_uOH-0.5 = Goe_uOH-0.5; log_k 0; -cd_music 0 0 0
Goe_uOH-0.5 + H+ = Goe_uOH2+0.5; log_k 9.2; -cd_music 1 0 0
Goe_uOH-0.5 + Na+ = Goe_uOHNa+0.5; log_k -0.6; -cd_music 0 1 0
Goe_uOH-0.5 + H+ + Cl- = Goe_uOH2Cl-0.5; log_k 8.7; -cd_music 1 0 -1
SOLUTION 1; pH 6; Na 10; Cl 10 charge
SOLUTION 2; pH 4; Na 50; Cl 50 charge
SURFACE 1; Goe_uOH-0.5 1e-3 100 2; -capacitance 0.9 0.8; -cd_music; -equilibrate 1
)" + punching(expressions)));
}

TEST_F(ColumnsOfEquations, LeaveTheWaterOfVaryingLayersToPhreeqc)
{
  reactants().surface = 1;
  const std::string cell =
      "SOLUTION 1; Na 5; Cl 5\nSOLUTION 2; pH 5; K 9; Cl 9\nSURFACE 1; Hfo_wOH "
      "2e-3 600 0.9; -equilibrate 1; -donnan debye_lengths 2\n";
  compare(with(cell + punching({"RHO", "TOT(\"water\")", "EDL(\"water\")", "SYS(\"Cl\")"})));
  Chemistry chemistry(with(cell + punching({"SOLN_VOL"})));
  EXPECT_EQ(Equations(chemistry.system(0), chemistry.layout()).columns.obstacle(),
            "only PHREEQC computes SOLN_VOL");
}

TEST_F(ColumnsOfEquations, ReadTheClockAtTheEndOfTheStep)
{
  const ReactorSettings settings =
      allSystemsWith(punching({"TOTAL_TIME", "SIM_TIME", "KIN_TIME", "TIME"}));
  compare(settings);
  Chemistry chemistry(settings);
  const Solve solve = firstSolve(chemistry, 5000, 1000); // in a zone without kinetics
  EXPECT_EQ(field(chemistry, solve, "TOTAL_TIME"), 6000);
  for (const char * name : {"SIM_TIME", "KIN_TIME", "TIME"})
    EXPECT_EQ(field(chemistry, solve, name), 1000) << name;
}

TEST_F(ColumnsOfEquations, MayBeTextUnwrittenUnnamedOrNotFinite)
{
  const ReactorSettings settings = with(R"(
SOLUTION 1; Na 1; Cl 1
SOLUTION 2; K 1; Cl 1
USER_PUNCH 1
-headings text log_K
10 PUT(3, 1)
20 PUNCH "water", LOG10(TOT("K")), 5
USER_PUNCH 2
-headings stored sometimes
10 PUNCH GET(1)
20 IF TOT("K") > 4e-4 THEN PUNCH 7
)");
  compare(settings);
  Chemistry chemistry(settings);
  EXPECT_EQ(field(chemistry, flush(chemistry, 0, 2).back(), "sometimes"), 7);
  const Solve solve = firstSolve(chemistry);
  EXPECT_EQ(field(chemistry, solve, "sometimes"), 0);
  EXPECT_EQ(field(chemistry, solve, "log_K"), -999.999);
  EXPECT_EQ(field(chemistry, solve, "no_heading_1"), 5);
}

TEST_F(ColumnsOfEquations, AreLeftToPhreeqcWithTheReason)
{
  reactants().kinetics = 1;
  const auto obstacle = [&](const std::string & expression)
  {
    Chemistry chemistry(with("SOLUTION 1; Na 1; Cl 1\nRATES; Salt; -start\n10 PUT(TIME, 1)\n"
                             "20 SAVE 1e-9 * TIME\n-end\nKINETICS 1; Salt; -formula NaCl\n" +
                             punching({expression})));
    return Equations(chemistry.system(0), chemistry.layout()).columns.obstacle();
  };
  EXPECT_EQ(obstacle("SC"), "only PHREEQC computes SC");
  EXPECT_EQ(obstacle("SYS(\"aq\")"), "only PHREEQC computes SYS(\"aq\")");
  EXPECT_EQ(obstacle("GET(1)"), "USER_PUNCH 1 may GET what a rate has PUT");
}
} // namespace poet::test
