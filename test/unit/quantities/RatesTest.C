#include "quantities/Fixture.h"
#include "reactor/phreeqc/Databases.h"
#include "reactor/phreeqc/Worker.h"

namespace poet::test
{
using QuantitiesOfRates = ColumnsOfEquations;

TEST_F(QuantitiesOfRates, HaveTheGradientsOfFiniteDifferences)
{
  std::vector<Quantity> list;
  for (const char * plain :
       {"RHO", "SOLN_VOL", "PERCENT_ERROR", "DEBYE_LENGTH", "GAS_P", "MU", "ALK"})
    list.push_back({plain, {}, {}});
  list.insert(list.end(),
              {{"GAMMA", {"Ca+2"}, {}},
               {"LG", {"CaX2"}, {}},
               {"VM", {"Na+"}, {}},
               {"LA", {"Ca+2"}, {}},
               {"LM", {"CO2"}, {}},
               {"SR", {"Aragonite"}, {}},
               {"TOT", {"C(4)"}, {}},
               {"EQUI", {"Calcite"}, {}},
               {"SYS", {"Ca"}, {}},
               {"SUM_SPECIES", {"*CO3*", "O"}, {}},
               {"SUM_GAS", {"CO2", "C"}, {}},
               {"SUM_S_S", {"Sulfate", "Sr"}, {}},
               {"PR_P", {"CO2(g)"}, {}},
               {"PR_PHI", {"CO2(g)"}, {}},
               {"LK_PHASE", {"Calcite"}, {}}});
  for (const char * what : {"psi", "charge", "sigma", "water", "Cl"})
    list.push_back({"EDL", {what, "Hfo"}, {}});

  const ReactorSettings settings = allSystemsWith("");
  Chemistry chemistry(settings);
  int nonzero = 0;
  for (int zone = 0; zone < static_cast<int>(settings.zones.size()); ++zone)
  {
    ChemicalSystem system = chemistry.system(zone);
    Quantities quantities(system, list);
    Equilibrium equilibrium(system);
    equilibrium.accuracy = 1e-13;
    const std::vector<double> guess(Guess::length(system)), moles(system.reactants.size()),
        state = flush(chemistry, zone, 1).back().state;
    // Along the addition of some of solution 2's solutes
    std::vector<double> direction(state.size()), shifted = state;
    for (std::size_t c = StateLayout::hydrogen; c < chemistry.layout().components; ++c)
      direction[c] = chemistry.solution(2)[c];
    direction[StateLayout::hydrogen] += 1e-4;
    direction[StateLayout::charge] += 1e-4;
    const auto valuesAt = [&](double step)
    {
      for (std::size_t v = 0; v < state.size(); ++v)
        shifted[v] = state[v] + step * direction[v];
      EXPECT_TRUE(equilibrium.start(chemistry.temperature(zone), shifted.data(), guess.data()) &&
                  equilibrium.solve() && equilibrium.sharpen(0));
      quantities.evaluate(equilibrium, moles.data(), {});
      return quantities.values;
    };
    constexpr double step = 1e-4;
    const std::vector<double> above = valuesAt(step), more = equilibrium.inventory.conserved;
    const std::vector<double> below = valuesAt(-step), less = equilibrium.inventory.conserved;
    const std::vector<double> values = valuesAt(0);
    const Basis & basis = *equilibrium.speciation.basis;
    for (std::size_t i = 0; i < list.size(); ++i)
    {
      std::vector<double> by_values(list.size()), gradient(basis.rows() + moles.size() + 1);
      by_values[i] = 1;
      quantities.gradient(equilibrium, by_values.data(), gradient.data());
      double change = 0;
      for (int row = 0; row < basis.rows(); ++row)
        for (const auto & [q, part] : basis.totals[row])
          change += gradient[row] * part * (more[q] - less[q]);
      const double expected = above[i] - below[i];
      nonzero += expected != 0;
      // How the pressure of a gas phase acts on the water's density and permittivity is left out
      const double part = system.gas_pressure < 0 ? 1e-4 : 2e-2;
      EXPECT_NEAR(change, expected, part * std::abs(expected) + 1e-10 * std::abs(values[i]) + 1e-15)
          << settings.zones[zone].name << ": " << list[i].function << " "
          << (list[i].names.empty() ? "" : list[i].names[0]);
    }
  }
  EXPECT_GT(nonzero, 250);
}

TEST_F(QuantitiesOfRates, RefuseTheChangesOfAStep)
{
  Chemistry chemistry(with("SOLUTION 1"));
  ChemicalSystem system = chemistry.system(0);
  for (const char * function : {"KIN_DELTA", "EQUI_DELTA"})
    EXPECT_THROW(Quantities(system, {{function, {"Calcite"}, {}}}), BasicUnsupported);
}

TEST_F(QuantitiesOfRates, CanBeBoundForAllDatabases)
{
  int count = 0;
  for (const auto & database : bundledDatabases())
  {
    const PhreeqcText text = readDatabase(database, "database");
    if (std::none_of(text.begin(),
                     text.end(),
                     [](const auto & line)
                     { return line.keyword == "RATES" || line.keyword == "CALCULATE_VALUES"; }))
      continue;
    Worker worker;
    worker.loadDatabase(text, "database");
    _settings.chemistry.database = database;
    Chemistry chemistry(with("SOLUTION 1; Na 1; Ca 1; Cl 1; C 2"));
    ChemicalSystem system = chemistry.system(0);
    std::vector<BasicSource> sources;
    for (const rate & one : worker.phreeqc().rates)
      sources.push_back({one.name, one.commands, one.name, {1, 1, 1, 1, 1, 1, 1, 1}, 1});
    for (const auto & [name, program] : system.context.callable)
      sources.push_back({name, program, "", {}});
    for (const BasicSource & source : sources)
      try
      {
        const Quantities bound(system, Basic({source}, system.context).inputs());
        ++count;
      }
      catch (const BasicUnsupported & refusal)
      {
        // That rate of the Kinec databases has a misprint
        EXPECT_TRUE(source.name == "Clinoptilolite-Ca" && contains(refusal.what(), "brackets"))
            << database << ", " << source.name << ": " << refusal.what();
      }
  }
  EXPECT_GT(count, 600);
}
} // namespace poet::test
