#pragma once

#include "chemistry/Systems.h"
#include "model/Error.h"
#include "model/Settings.h"

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace poet::test
{
/// Chemistry knows nothing of ranks, so its tests run only on one
class OnOneRank : public testing::Test
{
protected:
  void SetUp() override
  {
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > 1)
      GTEST_SKIP();
  }
};

/// Gives a test a folder for its PHREEQC files, and one zone that holds solution 1
class PhreeqcFiles : public OnOneRank
{
protected:
  PhreeqcFiles()
  {
    std::string pattern = testing::TempDir() + "poet caf\xC3\xA9 XXXXXX";
    _folder = mkdtemp(pattern.data());
    _settings.chemistry.database = "phreeqc.dat";
    _settings.zones.emplace_back().path = "Zones/rock";
    reactants().solution = 1;
  }
  ~PhreeqcFiles() override { std::filesystem::remove_all(_folder); }

  Reactants & reactants() { return _settings.zones[0].reactants; }

  std::string write(const std::string & name, const std::string & text) const
  {
    std::filesystem::create_directories((_folder / name).parent_path());
    std::ofstream(_folder / name, std::ios::binary) << text;
    return _folder / name;
  }

  ReactorSettings with(const std::string & text)
  {
    _settings.chemistry.input = write("input.pqi", text);
    return _settings.reactor();
  }

  /// The parameter and the message with which a file is refused
  std::string refusal(const std::string & text)
  {
    try
    {
      const Chemistry chemistry(with(text));
    }
    catch (const Error & error)
    {
      return error.path() + ": " + error.what();
    }
    return "accepted";
  }

  static Solve firstSolve(Chemistry & chemistry, double time = 0, double dt = 1000)
  {
    Solve solve{{0, chemistry.temperature(0), time, dt}, chemistry.initialState(0), {}, {}};
    solve.run(chemistry);
    return solve;
  }

  /// An output field of a solve's result
  static double field(const Chemistry & chemistry, const Solve & solve, const std::string & name)
  {
    for (const auto & known : chemistry.layout().fields)
      if (known.name == name)
      {
        double sum = known.reported < 0 ? 0 : solve.reported[known.reported];
        for (const auto variable : known.variables)
          sum += solve.next[variable];
        return sum;
      }
    throw std::out_of_range("no field " + name);
  }

  static std::string warnings(Chemistry & chemistry)
  {
    std::string all;
    for (const auto & [message, count] : chemistry.takeWarnings())
      all += std::to_string(count) + " " + message + "\n";
    return all;
  }

  std::filesystem::path _folder;
  Settings _settings;
};

inline testing::AssertionResult
contains(const std::string & text, const std::string & part)
{
  return testing::AssertionResult(text.find(part) != std::string::npos)
         << "looked for '" << part << "' in: " << text;
}
} // namespace poet::test
