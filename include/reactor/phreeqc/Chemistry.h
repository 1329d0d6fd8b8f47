#pragma once

#include "model/StateLayout.h"
#include "reactor/CellSolver.h"
#include "reactor/ReactorSettings.h"
#include "reactor/phreeqc/Databases.h"

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

class Phreeqc;

namespace poet
{
struct Cell;
struct ChemicalSystem;
struct ReactantBinding;
class SolutionBinding;

/**
 * PhreeqcRM as the reader of the user's files and as a cell solver. Each rank has its own; nothing
 * here uses MPI.
 */
class Chemistry : public CellSolver
{
public:
  /// Ends the name of a kinetic reactant that only holds another's M0
  static constexpr const char * initial_moles_suffix = "_m0";

  /// Reads the database and the PHREEQC file, and checks every number that the settings name
  explicit Chemistry(const ReactorSettings & settings);
  /**
   * Works in a PHREEQC that has read its files and belongs to another, with a cell for each zone of
   * the settings. It has no columns. Its solves and system() need a Loan.
   * @param elements  components beside those of the cells
   */
  Chemistry(const ReactorSettings & settings,
            Phreeqc & borrowed,
            const std::vector<Cell> & cells,
            const std::set<std::string> & elements);
  ~Chemistry() override;
  Chemistry(const Chemistry &) = delete;
  Chemistry & operator=(const Chemistry &) = delete;

  /// While it lives, the borrowed PHREEQC is this chemistry's and not its owner's
  class Loan
  {
  public:
    explicit Loan(Chemistry & chemistry);
    ~Loan();
    Loan(const Loan &) = delete;
    Loan & operator=(const Loan &) = delete;

  private:
    Chemistry & _chemistry;
  };

  /// What a zone's cells are made from. A solve takes the pressure of `defined`, and all else from
  /// `reacted`.
  struct Pattern
  {
    Cell &defined, &reacted;
    const SolutionBinding & solution;
    const ReactantBinding & reactants;
  };
  Pattern pattern(int zone);

  const StateLayout & layout() const;
  const DatabaseFile & database() const;
  /// The database, the PHREEQC file and all that they include
  const std::vector<std::string> & files() const;

  /// Litres of pores that PHREEQC's cell stands for. All states here are the moles in that cell.
  double cellVolume() const;
  struct Size
  {
    double litres = 0, water = 0; ///< of the solution, and kg of its water
  };
  /// Solves the solution with these components. A state's H2O is only a guess of its water.
  Size solutionSize(int zone, double temperature, const double * components);
  struct Analysis
  {
    Size size{1, 1};
    double ph = NAN, pe = NAN;
    std::vector<double> totals; ///< mol/kgw; empty if PHREEQC has failed
  };
  /// The same, with its pH and pe and these totals, each of which must pass hasTotal()
  Analysis analyse(int zone,
                   double temperature,
                   const double * components,
                   const std::vector<std::string> & totals = {});
  /// Whether the database has an element or a valence state of this name, such as N(5)
  bool hasTotal(const std::string & name) const;
  /// g/mol of an element
  double molarMass(std::size_t component) const;

  /// A zone's cell before its first reaction
  const std::vector<double> & initialState(int zone) const;
  /// Degrees Celsius, of the zone's solution
  double temperature(int zone) const;
  /// The components of a solution that a boundary or a well names
  const std::vector<double> & solution(int number) const;
  /// Degrees Celsius, of every solution of the PHREEQC file, by its number
  const std::map<int, double> & solutionTemperatures() const;
  /// What a mole of a zone's mineral or site brings to each variable. Throws Error(path).
  std::map<std::size_t, double>
  shares(int zone, const std::string & name, const std::string & path) const;

  /// Whether a zone's results depend on the length of the step
  bool readsStep(int zone) const;
  /// Whether they depend on the time at which it starts
  bool readsClock(int zone) const;
  bool columnsReadClock() const;

  /// Retries with safer settings and shorter substeps before it gives up
  bool react(const Conditions & conditions,
             const double * state,
             double * next,
             double * reported) override;

  /// A zone's chemistry as equations. Throws std::runtime_error with the reason if they do not
  /// cover it.
  ChemicalSystem system(int zone) const;
  /// The same for the first zone's water without its reactants
  ChemicalSystem waterSystem() const;

  /// The first two numbers of a species' -dw
  struct Diffusivity
  {
    double coefficient = 0; ///< m2/s at 25 degrees Celsius; 0 if the database has none
    double activation = 0;  ///< K
  };
  Diffusivity diffusivity(const std::string & species) const;

  struct Probe
  {
    std::vector<double> next;
    double ph = 0;
    std::vector<double> saved; ///< by each rate, at the result
  };
  /// log10 activities by the names of species, H+ and e- among them
  using Activities = std::map<std::string, double>;
  /**
   * One try at a solve, for an audit, which leaves no warning behind. Empty if it fails.
   * @param rate_time  0, or a TIME for which the rates are run in place of the step
   * @param start      a first guess, which saves most of the iterations
   */
  std::optional<Probe>
  probe(const Conditions & given, const double * state, double rate_time, const Activities & start);

  /// What PHREEQC said of the last solve that failed
  std::string lastFailure() const;
  /// A file with which PHREEQC itself repeats a solve
  std::string reproduction(const Conditions & conditions, const double * state);

  void warn(const std::string & message);
  /// PHREEQC's warnings since the last call, each with its count
  std::map<std::string, long> takeWarnings();

  /**
   * Digests of what decides a solve's result, by the name to give a user where two runs differ
   * ("database", "RATES Calcite"...). Comments, layout and initial amounts do not enter.
   */
  std::map<std::string, std::string> fingerprint() const;
  /// Text that is equal for two zones, of any run, whose cells react alike: their constants
  std::string zoneSignature(int zone) const;

private:
  struct Implementation;
  std::unique_ptr<Implementation> _implementation;
};
} // namespace poet
