// The chemistry of the examples in the PHREEQC 3 manual. test/oracle/cells.py writes the gold
// files.
#include "chemistry/Files.h"

#include "reactor/Audit.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace poet::test
{
namespace
{
const std::string folder = "test/unit/manual/";
constexpr double dt = 1e6;
/// A gold file's first columns are the numbers of a cell's reactants
constexpr std::size_t first_field = 7;

struct Example
{
  std::string name, database = "phreeqc.dat";
};

std::ostream &
operator<<(std::ostream & out, const Example & example)
{
  return out << example.name;
}

struct Gold
{
  explicit Gold(const std::string & path)
  {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);)
    {
      std::istringstream words(line);
      if (!names.empty())
        cells.emplace_back();
      for (std::string word; std::getline(words, word, ',');)
        if (cells.empty())
          names.push_back(word);
        else
          cells.back().push_back(std::stod(word));
    }
  }

  ReactorSettings settings(const Example & example) const
  {
    ReactorSettings all;
    all.chemistry.database = example.database;
    all.chemistry.input = folder + example.name + ".pqi";
    for (const std::vector<double> & cell : cells)
    {
      const auto at = [&](int i)
      { return cell[i] > 0 ? std::optional(static_cast<int>(cell[i])) : std::nullopt; };
      all.zones.emplace_back().reactants = {
          static_cast<int>(cell[0]), at(1), at(2), at(3), at(4), at(5), at(6)};
    }
    return all;
  }

  std::vector<std::string> names;
  std::vector<std::vector<double>> cells;
};

class Manual : public PhreeqcFiles, public testing::WithParamInterface<Example>
{
};
} // namespace

TEST_P(Manual, TheEquationsGiveStockPhreeqcsResult)
{
  const Gold gold(folder + "gold/" + GetParam().name + ".csv");
  ASSERT_GT(gold.cells.size(), 0);
  ASSERT_GT(gold.names.size(), first_field);
  Chemistry chemistry(gold.settings(GetParam()));
  double worst = 0;
  for (int zone = 0; zone < static_cast<int>(gold.cells.size()); ++zone)
  {
    SCOPED_TRACE("cell " + std::to_string(zone + 1));
    Equations equations(chemistry.system(zone), chemistry.layout());
    equations.setAccuracy(1e-11, 3e-7);
    Solve solve{{zone, chemistry.temperature(zone), 0, dt},
                {},
                chemistry.initialState(zone),
                std::vector<double>(chemistry.layout().reported.size())};
    double *state = solve.next.data(), *reported = solve.reported.data();
    EXPECT_EQ(audit(equations, chemistry, solve.conditions, state, reported), "");

    // First without a guess, from the contents as the file gives them
    const bool solved =
        equations.react({zone, solve.conditions.temperature, 0, 0}, state, state, reported) &&
        equations.react(solve.conditions, state, state, reported);
    EXPECT_TRUE(solved);
    for (std::size_t i = first_field; solved && i < gold.names.size(); ++i)
    {
      constexpr double least_moles = 1e-12;
      const auto & fields = chemistry.layout().fields;
      // PhreeqcRM also lists, with no moles, the phases that only prepared a water
      const bool known = std::any_of(fields.begin(),
                                     fields.end(),
                                     [&](const auto & one) { return one.name == gold.names[i]; });
      const double wanted = gold.cells[zone][i],
                   value = known ? field(chemistry, solve, gold.names[i]) : 0;
      const double scale = gold.names[i] == "pH" ? 1 : std::abs(wanted) + least_moles;
      EXPECT_NEAR(value, wanted, (equations.rates.reactants > 0 ? 3e-6 : 1e-7) * scale)
          << gold.names[i];
      worst = std::max(worst, std::abs(value - wanted) / scale);
    }
  }
  std::cout << "largest difference " << worst << "\n";
}

INSTANTIATE_TEST_SUITE_P(Examples,
                         Manual,
                         testing::ValuesIn(std::vector<Example>{{"01"},
                                                                {"02"},
                                                                {"03"},
                                                                {"04"},
                                                                {"05"},
                                                                {"06a"},
                                                                {"06b"},
                                                                {"06c"},
                                                                {"07"},
                                                                {"08"},
                                                                {"09"},
                                                                {"10"},
                                                                {"11"},
                                                                {"12"},
                                                                {"13"},
                                                                {"14"},
                                                                {"15", folder + "15.dat"},
                                                                {"17", "pitzer.dat"},
                                                                {"19a"},
                                                                {"19b"},
                                                                {"20", "iso.dat"},
                                                                {"21"},
                                                                {"22"}}),
                         testing::PrintToStringParamName());
} // namespace poet::test
