#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// What the reactor needs of the input. Each `path` is a place in the input, for Error.
namespace poet
{
struct ChemistrySettings
{
  /// Of the dissolved totals in the output
  enum class Units
  {
    MolPerLitreOfPores,
    MolPerLitre,
    MolPerKgw,
    MgPerLitre
  };
  std::string path = "ReactiveTransport/Chemistry";
  std::string database;        ///< a file, or the name of one that comes with PhreeqcRM
  std::string input;           ///< the PHREEQC file
  unsigned int batch_size = 0; ///< cells in a work package; 0 chooses from measured costs
  /// The SOLUTION whose volume PHREEQC's cell has; without it, solutions are scaled to one litre
  std::optional<int> cell_solution;
  bool equilibrate_at_start = true;
  Units output_units = Units::MolPerLitreOfPores;
  /// Whether cells of one zone may come to hold unlike amounts of rock for a litre of water
  bool rescaled = false;
  /// The value of each "${...}" of the PHREEQC file, by the text between its braces
  std::map<std::string, std::string> values;
};

/// PHREEQC's numbers of what a cell holds at time 0
struct Reactants
{
  int solution = 0;
  std::optional<int> equilibrium_phases, exchange, surface, gas_phase, solid_solutions, kinetics;
};

struct CacheSettings
{
  enum class Mode
  {
    Tolerance,
    Equations,
    Digits,
    Off
  };
  enum class Locking
  {
    None,
    Bucket,
    Window
  };
  std::string path = "ReactiveTransport/Cache";
  Mode mode = Mode::Tolerance;
  double tolerance = 1e-3;
  unsigned int digits = 7;
  bool logarithm = true;                     ///< round the logarithm, not the raw value
  std::vector<std::string> digit_variables;  ///< variables with digits of their own...
  std::vector<unsigned int> variable_digits; ///< ...and those digits
  double memory_per_rank = 128;              ///< MB
  Locking locking = Locking::None;
  std::string load, save;            ///< empty for none
  bool skip_other_chemistry = false; ///< in `load`, which is otherwise refused

  bool usesEquations() const
  {
    return mode == Mode::Equations || (mode == Mode::Tolerance && tolerance > 0);
  }
};

struct ReactorSettings
{
  struct Zone
  {
    std::string name, path;
    Reactants reactants;
    double factor = 1; ///< on the reactants' amounts in the PHREEQC file
  };
  /// A solution that enters the domain
  struct Inflow
  {
    int solution = 0;
    std::string path;
  };

  ChemistrySettings chemistry;
  CacheSettings cache;
  std::vector<Zone> zones;
  std::vector<Inflow> inflows;
};
} // namespace poet
