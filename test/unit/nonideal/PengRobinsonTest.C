#include "nonideal/Reference.h"

#include <GasPhase.h>

namespace poet::test
{
namespace
{
using Values = std::vector<double>;

class RealGases : public MixingReference
{
protected:
  PengRobinson read(const std::vector<std::string> & names)
  {
    _gases.clear();
    int index = 0;
    for (const auto & name : names)
      _gases.push_back(phreeqc().phase_bsearch(name.c_str(), &index, FALSE));
    return readPengRobinson(phreeqc(), {_gases.begin(), _gases.end()});
  }

  /// Some mixtures are nearly pure, and some lack a gas
  Values drawMoles()
  {
    Values moles(_gases.size());
    for (auto & amount : moles)
      amount = uniform(0, 1) < 0.3 ? 0 : logUniform(1e-4, 1);
    moles[_random() % moles.size()] = 1;
    return moles;
  }

  /// Calls PHREEQC's equation of state, at the pressure unless a molar volume is given
  void reference(const Values & moles, double kelvin, double pressure, double molar_volume)
  {
    for (std::size_t i = 0; i < moles.size(); ++i)
      _gases[i]->moles_x = moles[i];
    phreeqc().iterations = 1;
    phreeqc().state = REACTION;
    phreeqc().calc_PR(_gases, pressure, kelvin, molar_volume);
  }

  const std::vector<std::string> _mixture = {
      "CO2(g)", "H2O(g)", "CH4(g)", "N2(g)", "H2(g)", "H2S(g)", "O2(g)"};
  std::vector<phase *> _gases;
};

TEST_F(RealGases, AgreeWithPhreeqcAtFixedPressure)
{
  load("phreeqc.dat");
  run("GAS_BINARY_PARAMETERS\nCO2(g) CH4(g) 0.1");
  for (const auto & names : {_mixture, {"CO2(g)"}, {"H2O(g)"}, {"H2(g)"}, {"NH3(g)", "N2(g)"}})
  {
    auto model = read(names);
    for (int draw = 0; draw < 1000; ++draw)
    {
      const double kelvin = uniform(273.15, 473.15), pressure = logUniform(0.01, 1000);
      const Values moles = drawMoles();
      Values ln_phi(moles.size());
      EXPECT_TRUE(
          model.atPressure(kelvin, pressure, moles.data(), ln_phi.data(), nullptr).ordinary);
      reference(moles, kelvin, pressure, 0);
      for (std::size_t i = 0; i < moles.size(); ++i)
        if (moles[i] > 0)
        {
          ASSERT_NEAR(ln_phi[i], std::log(_gases[i]->pr_phi), 1e-9)
              << names[i] << " at " << kelvin << " K, " << pressure << " atm";
        }
    }
  }
}

TEST_F(RealGases, AgreeWithPhreeqcAtFixedVolumeOrSaySo)
{
  load("phreeqc.dat");
  for (const auto & names : {_mixture, {"CO2(g)"}, {"H2(g)"}, {"N2(g)", "H2(g)"}})
  {
    auto model = read(names);
    int ordinary = 0;
    for (int draw = 0; draw < 2000; ++draw)
    {
      const double kelvin = uniform(273.15, 473.15), v = logUniform(0.04, 100);
      const Values moles = drawMoles();
      const double total = std::accumulate(moles.begin(), moles.end(), 0.0);
      Values excess(moles.size());
      const auto result = model.atVolume(kelvin, v * total, moles.data(), excess.data(), nullptr);
      if (!result.ordinary)
        continue;
      ++ordinary;
      reference(moles, kelvin, 0, v);
      for (std::size_t i = 0; i < moles.size(); ++i)
        if (moles[i] > 0)
        {
          const double ideal = moles[i] / total * R_LITER_ATM * kelvin / v;
          ASSERT_NEAR(excess[i], std::log(_gases[i]->pr_phi * _gases[i]->pr_p / ideal), 1e-9)
              << names[i] << " at " << kelvin << " K, " << v << " L/mol";
          ASSERT_NEAR(result.pressure * moles[i] / total / _gases[i]->pr_p, 1, 1e-10);
        }
    }
    EXPECT_GT(ordinary, 1700);
  }
}

TEST_F(RealGases, GiveTheFugacitiesOfASolvedGasPhase)
{
  load("phreeqc.dat");
  auto model = read({"CO2(g)", "Mtg(g)", "H2O(g)"});
  for (const bool fixed_volume : {false, true})
    for (const double pressure : {2, 50, 296})
    {
      std::ostringstream input;
      input << "SOLUTION 1\ntemp 60\nGAS_PHASE 1\n-temperature 60\n-volume 5\n"
            << (fixed_volume ? "-fixed_volume" : "-fixed_pressure") << "\n-pressure " << pressure
            << "\nCO2(g) " << 0.7 * pressure << "\nMtg(g) " << 0.3 * pressure << "\nH2O(g) 0";
      run(input.str());
      Values moles, values(3);
      for (const auto * gas : _gases)
        moles.push_back(gas->moles_x);
      if (fixed_volume)
        model.atVolume(333.15, 5, moles.data(), values.data(), nullptr);
      else
        model.atPressure(333.15, pressure, moles.data(), values.data(), nullptr);
      const double per_mole =
          fixed_volume ? R_LITER_ATM * 333.15 / 5 : pressure / (moles[0] + moles[1] + moles[2]);
      // At fixed volume PHREEQC stops once the pressure changes by less than 0.001 atm
      for (std::size_t i = 0; i < moles.size(); ++i)
        EXPECT_NEAR(values[i] + std::log(moles[i] * per_mole),
                    std::log(_gases[i]->p_soln_x * _gases[i]->pr_phi),
                    fixed_volume ? 1e-3 / pressure : 1e-9)
            << input.str();
    }
}

TEST_F(RealGases, HaveTheSlopesOfFiniteDifferences)
{
  load("phreeqc.dat");
  auto model = read(_mixture);
  const std::size_t n = _mixture.size();
  for (int draw = 0; draw < 400; ++draw)
  {
    const double kelvin = uniform(273.15, 473.15), step = 1e-6;
    const double pressure = logUniform(0.1, 1000), volume = logUniform(0.15, 30);
    const auto evaluate = [&](const Values & moles, double * slopes)
    {
      Values values(n);
      if (draw % 2 == 0)
        model.atPressure(kelvin, pressure, moles.data(), values.data(), slopes);
      else
        model.atVolume(kelvin, volume, moles.data(), values.data(), slopes);
      return values;
    };
    const Values moles = drawMoles();
    Values slopes(n * n);
    evaluate(moles, slopes.data());
    for (std::size_t k = 0; k < n; ++k)
    {
      Values more = moles, less = moles;
      more[k] *= std::exp(step);
      less[k] *= std::exp(-step);
      const Values above = evaluate(more, nullptr), below = evaluate(less, nullptr);
      for (std::size_t i = 0; i < n; ++i)
        ASSERT_NEAR(slopes[i * n + k],
                    (above[i] - below[i]) / (2 * step),
                    1e-6 * (1 + std::abs(slopes[i * n + k])))
            << "draw " << draw;
    }
  }
}

TEST_F(RealGases, GiveAnAbsentGasItsValueAtInfiniteDilution)
{
  load("phreeqc.dat");
  auto model = read({"CO2(g)", "H2O(g)"});
  Values absent(2), trace(2);
  model.atPressure(330, 100, Values{1, 0}.data(), absent.data(), nullptr);
  model.atPressure(330, 100, Values{1, 1e-13}.data(), trace.data(), nullptr);
  EXPECT_LT(absent[1], -1);
  EXPECT_NEAR(absent[1], trace[1], 1e-10);
}

TEST_F(RealGases, MarkStatesThatTheEquationDoesNotDescribe)
{
  load("phreeqc.dat");
  auto model = read({"CO2(g)"});
  const double mole = 1, none = 0;
  double excess = 0;
  EXPECT_TRUE(model.atVolume(283, 1, &mole, &excess, nullptr).ordinary);
  EXPECT_FALSE(model.atVolume(283, 0.12, &mole, &excess, nullptr).ordinary) << "two phases";
  EXPECT_FALSE(model.atVolume(283, 0.02, &mole, &excess, nullptr).ordinary) << "no room";
  EXPECT_EQ(model.atVolume(283, 1, &none, &excess, nullptr).pressure, 0);
  EXPECT_EQ(excess, 0);
  EXPECT_THROW(read({"CO2(g)", "Calcite"}), std::runtime_error);
}
} // namespace
} // namespace poet::test
