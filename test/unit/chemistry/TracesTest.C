#include "chemistry/Files.h"
#include "reactor/phreeqc/Balance.h"

#include <cmath>

namespace poet::test
{
namespace
{
class Traces : public PhreeqcFiles
{
protected:
  /// Solves the zone's cell with ever less of the elements in it, and checks each solve
  static void dilute(Chemistry & chemistry, const std::vector<std::string> & elements)
  {
    const auto & layout = chemistry.layout();
    Solve solve = firstSolve(chemistry);
    chemistry.takeWarnings();
    for (int step = 0; step < 45; ++step)
    {
      SCOPED_TRACE(step);
      solve.state = solve.next;
      for (const auto & element : elements)
      {
        const auto c = indexOf(layout, element);
        remove(layout, c, 0.7 * solve.state[c], solve.state);
      }
      solve.run(chemistry);
      ASSERT_TRUE(solve.solved) << chemistry.lastFailure();
      for (const auto & element : elements)
      {
        const auto c = indexOf(layout, element);
        EXPECT_NEAR(total(layout, c, solve.next),
                    total(layout, c, solve.state),
                    1e-14 * total(layout, c, solve.state));
      }
    }
  }

  static std::size_t indexOf(const StateLayout & layout, const std::string & name)
  {
    std::size_t v = 0;
    while (layout.variables.at(v).name != name)
      ++v;
    return v;
  }

  /// As its master species, with protons for its charge
  static void
  remove(const StateLayout & layout, std::size_t c, double moles, std::vector<double> & state)
  {
    state[c] -= moles;
    state[StateLayout::hydrogen] -= moles * (layout.masters[c].hydrogen - layout.masters[c].charge);
    state[StateLayout::oxygen] -= moles * layout.masters[c].oxygen;
  }

  static double total(const StateLayout & layout, std::size_t c, const std::vector<double> & state)
  {
    double sum = 0;
    for (std::size_t v = 0; v < layout.width(); ++v)
      sum += layout.variables[v].content[c] * state[v];
    return sum;
  }
};
} // namespace

TEST_F(Traces, OfAbsentMineralsNeedNoRetries)
{
  reactants().equilibrium_phases = 1;
  Chemistry chemistry(with("SOLUTION 1; Mg 1; Cl 2; Ca 1e-3; C(4) 1e-3\nEND\n"
                           "EQUILIBRIUM_PHASES 1; Calcite 0 0; Dolomite 0 0\nEND"));
  dilute(chemistry, {"Ca", "C"});
  EXPECT_EQ(warnings(chemistry), "");
}

TEST_F(Traces, AreConservedOnSorbents)
{
  reactants().exchange = reactants().surface = 1;
  for (const std::string amount : {"1e-11", "1e-14", "1e-17"})
  {
    Chemistry chemistry(with("SOLUTION 1; Na 10; Cl 10; Sr " + amount + "; Zn " + amount +
                             "\nEND\nEXCHANGE 1; X 0.01; -equilibrate 1\n"
                             "SURFACE 1; Hfo_w 1e-3 600 1; -equilibrate 1\nEND"));
    dilute(chemistry, {"Sr", "Zn"});
    EXPECT_EQ(warnings(chemistry), "");
  }
}

TEST_F(Traces, AreConservedInMinerals)
{
  reactants().equilibrium_phases = 1;
  for (const std::string moles : {"1e-3", "1e-13", "1e-16", "3e-19"})
  {
    SCOPED_TRACE(moles);
    Chemistry chemistry(with("PHASES\nRare\nSrCl2 = Sr+2 + 2Cl-\nlog_k -24\n"
                             "SOLUTION 1; Na 10; Cl 10\nEND\nEQUILIBRIUM_PHASES 1; Rare 0 " +
                             moles + "\nEND"));
    const Solve solve = firstSolve(chemistry);
    // The solubility, with activity coefficients of 0.67 and 0.90
    EXPECT_NEAR(field(chemistry, solve, "Sr"), 1e-24 / (0.67 * 0.009 * 0.009), 3e-22);
    EXPECT_NEAR(field(chemistry, solve, "Sr") + field(chemistry, solve, "Rare"),
                std::stod(moles),
                1e-14 * std::stod(moles));
    dilute(chemistry, {"Sr"});
  }
}

TEST_F(Traces, KeepTheirDissolvedAmountWhenAResidualIsRemoved)
{
  reactants().equilibrium_phases = 1;
  const Chemistry chemistry(
      with("SOLUTION 1; S(6) 1; Na 2\nEND\nEQUILIBRIUM_PHASES 1; Barite 0 1e-9\nEND"));
  const auto & layout = chemistry.layout();
  const std::size_t barium = indexOf(layout, "Ba"), sulfur = indexOf(layout, "S"),
                    barite = layout.components;
  std::vector<double> before = chemistry.initialState(0);
  before[barium] = 1e-20;
  for (const double residual : {1e-18, -1e-18})
  {
    std::vector<double> after = before;
    after[barite] += residual;
    after[sulfur] *= 1 + 1e-12;
    EXPECT_EQ(closeBalance(layout, before.data(), after.data()), "");
    EXPECT_NEAR(after[barium], 1e-20, 1e-29);
    EXPECT_DOUBLE_EQ(after[barite], before[barite]);
    EXPECT_DOUBLE_EQ(after[sulfur], before[sulfur]);
  }
  std::vector<double> after = before;
  after[barite] /= 2;
  EXPECT_EQ(closeBalance(layout, before.data(), after.data()), "Ba");
}
} // namespace poet::test
