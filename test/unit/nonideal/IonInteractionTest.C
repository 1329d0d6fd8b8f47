#include "nonideal/Reference.h"

namespace poet::test
{
namespace
{
using Values = std::vector<double>;

/// Moles of each element, in a mole of a salt
using Salt = std::map<std::string, double>;
const std::vector<Salt> cold_salts = {{{"Na", 1}, {"Cl", 1}},
                                      {{"Mg", 0.8}, {"Cl", 1.6}},
                                      {{"K", 0.5}, {"Cl", 0.5}},
                                      {{"Ca", 0.5}, {"Cl", 1}},
                                      {{"Mg", 0.3}, {"S(6)", 0.3}},
                                      {{"Na", 0.5}, {"S(6)", 0.25}}};

std::vector<Salt>
saltsWith(std::vector<Salt> more)
{
  more.insert(more.begin(), cold_salts.begin(), cold_salts.end());
  return more;
}
const Salt soda = {{"Na", 0.02}, {"C(4)", 0.02}};
const std::vector<Salt> all_salts = saltsWith({soda,
                                               {{"B", 0.02}, {"Si", 1e-3}},
                                               {{"Li", 0.1}, {"Br", 0.1}},
                                               {{"Sr", 0.01}, {"Ba", 1e-4}, {"Br", 0.02}},
                                               {{"Fe", 0.01}, {"Mn", 0.01}, {"Cl", 0.04}}});

class Brines : public MixingReference
{
protected:
  /// Compares the model with PHREEQC and with finite differences, from dilute water to 6.5 mol/kg
  /// of the salts
  void check(const std::vector<Salt> & salts, double coldest, double hottest, int draws)
  {
    _solutes.clear();
    for (const auto * solute : phreeqc().s)
      if (solute->type == AQ || solute->type == HPLUS)
        _solutes.push_back(solute);
    const auto whole = readIonInteraction(phreeqc(), _solutes);
    ASSERT_TRUE(whole);
    for (int draw = 0; draw < draws && !HasFailure(); ++draw)
    {
      const std::string input = drawWater(salts, draw % 4 == 0 ? 25 : uniform(coldest, hottest));
      SCOPED_TRACE(input);
      run(input);
      takeSolution();
      const auto model = whole->restrictedTo(_present);
      compareWithPhreeqc(*model);
      compareWithWhole(*model, *whole);
      if (draw % 5 == 0)
        compareSlopes(*model);
    }
  }

  std::string drawWater(const std::vector<Salt> & salts, double celsius)
  {
    Values shares;
    for (std::size_t s = 0; s < salts.size(); ++s)
      shares.push_back(uniform(0, 1) < 0.5 ? 0 : logUniform(0.01, 1));
    shares[_random() % cold_salts.size()] = 1;
    const double total = uniform(0, 1) < 0.5 ? logUniform(1e-6, 1) : uniform(1, 6.5);
    const double scale = total / std::accumulate(shares.begin(), shares.end(), 0.0);
    Salt elements;
    for (std::size_t s = 0; s < salts.size(); ++s)
      for (const auto & [element, moles] : salts[s])
        elements[element] += scale * shares[s] * moles;

    std::ostringstream input;
    input << "SOLUTION 1\nunits mol/kgw\ntemp " << celsius << "\npressure "
          << (uniform(0, 1) < 0.3 ? 1 : uniform(1, 300)) << "\npH " << uniform(3, 8.5) << '\n';
    for (const auto & [element, moles] : elements)
      if (moles > 0)
        input << element << ' ' << moles << '\n';
    return input.str();
  }

  void takeSolution()
  {
    const Phreeqc & p = phreeqc();
    // SIT's own copy of A0 lags until the pressure has moved by 0.1 atm. -APHI needs no slope.
    _water = {p.tk_x, p.patm_x, p.sit_model ? p.sit_A0 : p.aphi ? 0 : p.A0};
    _present.clear();
    for (std::size_t i = 0; i < _solutes.size(); ++i)
      if (_solutes[i]->in == TRUE)
        _present.push_back(static_cast<int>(i));
    std::shuffle(_present.begin(), _present.end(), _random);
    _molality.clear();
    for (const int i : _present)
      _molality.push_back(std::pow(10.0, _solutes[i]->lm));
  }

  /// ln gamma of each species, then ln(activity of water)
  Values evaluate(IonInteraction & model, const Values & molality) const
  {
    Values values(molality.size() + 1);
    values.back() = model.evaluate(_water, molality.data(), values.data());
    return values;
  }

  void compareWithPhreeqc(IonInteraction & model)
  {
    const Values values = evaluate(model, _molality);
    EXPECT_NEAR(values.back(), std::log(10) * phreeqc().s_h2o->la, 1e-10);
    // PHREEQC leaves out some terms of a species below MIN_TOTAL
    for (std::size_t i = 0; i < _present.size(); ++i)
      if (const auto * solute = _solutes[_present[i]]; _molality[i] > phreeqc().MIN_TOTAL)
      {
        EXPECT_NEAR(values[i], std::log(10) * solute->lg, 1e-9) << solute->name;
      }
  }

  /// `whole` has seen other temperatures and waters before
  void compareWithWhole(IonInteraction & model, IonInteraction & whole)
  {
    Values all(_solutes.size());
    for (std::size_t i = 0; i < _present.size(); ++i)
      all[_present[i]] = _molality[i];
    const Values values = evaluate(model, _molality), of_all = evaluate(whole, all);
    EXPECT_NEAR(values.back(), of_all.back(), 1e-12);
    for (std::size_t i = 0; i < _present.size(); ++i)
      EXPECT_NEAR(values[i], of_all[_present[i]], 1e-11);
  }

  void compareSlopes(IonInteraction & model)
  {
    std::vector<int> columns(_present.size());
    std::iota(columns.begin(), columns.end(), 0);
    std::shuffle(columns.begin(), columns.end(), _random);
    if (uniform(0, 1) < 0.5)
      columns.resize(columns.size() / 2);
    const std::size_t count = columns.size(), rows = _present.size();
    Values slopes((rows + 1) * count, NAN);
    evaluate(model, _molality);
    model.differentiate(
        columns.data(), static_cast<int>(count), slopes.data(), &slopes[rows * count]);

    const double step = 1e-5;
    for (std::size_t c = 0; c < count; ++c)
    {
      Values more = _molality, less = _molality;
      more[columns[c]] *= std::exp(step);
      less[columns[c]] *= std::exp(-step);
      const Values above = evaluate(model, more), below = evaluate(model, less);
      for (std::size_t i = 0; i <= rows; ++i)
        ASSERT_NEAR(slopes[i * count + c],
                    (above[i] - below[i]) / (2 * step),
                    1e-8 * (1 + std::abs(above[i])))
            << "row " << i << " of " << rows << ", by " << _solutes[_present[columns[c]]]->name;
    }
  }

  std::vector<const species *> _solutes;
  std::vector<int> _present;
  Values _molality;
  IonInteraction::Water _water{};
};

TEST_F(Brines, FollowPitzerDat)
{
  load("pitzer.dat");
  check(all_salts, 0, 200, 200);
}

TEST_F(Brines, FollowFrezchemDat)
{
  load("frezchem.dat");
  check(saltsWith({soda}), -20, 25, 60);
}

TEST_F(Brines, FollowColdChemDatWithItsOwnSlopeAndAlphas)
{
  load("ColdChem.dat");
  check(cold_salts, -20, 25, 60);
}

TEST_F(Brines, FollowConcretePzDat)
{
  load("pitzer.dat", "Concrete_PZ.dat");
  check(saltsWith({soda, {{"Al", 0.01}, {"K", 0.01}}}), 0, 100, 60);
}

TEST_F(Brines, FollowEveryKindOfPitzerParameter)
{
  for (const std::string options : {"", "-MacInnes false\n", "-use_etheta false\n"})
  {
    load("pitzer.dat");
    run("SOLUTION_MASTER_SPECIES\nLa La+3 0 La 138.9\nSOLUTION_SPECIES\nLa+3 = La+3\nPITZER\n" +
        options + R"(
      -B0; La+3 Cl- 0.59 10 0.1 1e-3 1e-6 100
      -B1; La+3 Cl- 5.6; La+3 SO4-2 3
      -B2; La+3 Cl- -0.5; La+3 SO4-2 -40
      -C0; La+3 Cl- -0.024
      -ALPHAS; La+3 Cl- 1.7 9
      -LAMBDA; B(OH)3 B(OH)3 0.03; B(OH)3 CO2 0.05
      -MU; B(OH)3 B(OH)3 B(OH)3 0.01; B(OH)3 B(OH)3 CO2 0.02; B(OH)3 CO2 H4SiO4 0.03
      B(OH)3 B(OH)3 Na+ 0.004; Cl- CO2 CO2 0.005; B(OH)3 CO2 K+ 0.006
      -ETA; B(OH)3 Na+ K+ 0.007; CO2 Cl- SO4-2 0.008)");
    check(saltsWith({soda, {{"B", 0.3}, {"Si", 0.01}}, {{"La", 0.1}, {"Cl", 0.3}}}), 0, 100, 40);
  }
}

TEST_F(Brines, FollowSitDat)
{
  load("sit.dat");
  check(saltsWith({soda, {{"U", 1e-4}, {"Eu", 1e-4}}, {{"Sr", 0.01}, {"Br", 0.02}}}), 0, 200, 30);
}

TEST_F(Brines, FollowEveryKindOfSitParameter)
{
  load("phreeqc.dat");
  run(R"(SIT
    -epsilon; Na+ Cl- 0.03 10 0.01 1e-4 1e-7 500; CO2 CO2 0.1; CO2 H4SiO4 0.2; CO2 Na+ 0.08
    -epsilon1; Mg+2 Cl- 0.005 0 0 1e-5; CO2 H4SiO4 0.01
    -epsilon2; Na+ SO4-2 0.14; K+ Cl- 0.02 5)");
  check(saltsWith({soda, {{"Si", 0.01}}}), 0, 100, 40);
}

TEST_F(Brines, KeepTheMacInnesScaleIfTheSolutesLackChloride)
{
  load("pitzer.dat");
  run("SOLUTION 1\nunits mol/kgw\nNa 2\nMg 1\nS(6) 2");
  for (const auto * solute : phreeqc().s_x)
    if (solute->type == AQ || solute->type == HPLUS)
      _solutes.push_back(solute);
  takeSolution();
  const auto whole = readIonInteraction(phreeqc(), _solutes);
  const auto model = whole->restrictedTo(_present);
  compareWithPhreeqc(*model);
  compareWithWhole(*model, *whole);
  compareSlopes(*model);
}

TEST_F(Brines, AreIdealWithoutSolutes)
{
  for (const auto * database : {"pitzer.dat", "sit.dat"})
  {
    load(database);
    _water = {300, 1, 0.39};
    const auto model = readIonInteraction(
        phreeqc(), {phreeqc().s_hplus, phreeqc().s_search("Ca+2"), phreeqc().s_search("Cl-")});
    for (const double value : evaluate(*model, {0, 0, 0}))
      EXPECT_NEAR(value, 0, 1e-12);
  }
}

TEST_F(Brines, HaveNoModelInOtherDatabases)
{
  load("phreeqc.dat");
  EXPECT_FALSE(readIonInteraction(phreeqc(), {phreeqc().s_hplus}));
}

TEST_F(Brines, RefuseAThirdCoefficientOfANeutralSpecies)
{
  load("pitzer.dat");
  run("PITZER\n-C0\nCO2 Na+ 0.1");
  EXPECT_THROW(
      readIonInteraction(phreeqc(), {phreeqc().s_search("CO2"), phreeqc().s_search("Na+")}),
      std::runtime_error);
}

} // namespace
} // namespace poet::test
