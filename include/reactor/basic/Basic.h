#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace poet
{
/// One of PHREEQC's BASIC programs, with the constants of its reactant
struct BasicSource
{
  std::string name;               ///< such as "RATES Calcite", for messages
  std::string text;               ///< numbered lines, parted by ';' or newlines
  std::string reactant;           ///< whose moles M reads; empty if none
  std::vector<double> parameters; ///< PARM(1), PARM(2), ...
  double initial_moles = 0;       ///< M0
  bool varies = false;            ///< PARM and M0 are inputs, so that each cell may have its own
};

/**
 * A value of the cell that a program reads. M is KIN of the program's reactant, and
 * GFW(PHASE_FORMULA(name)) is PHASE_GFW of the name.
 */
struct Quantity
{
  std::string function;           ///< in upper case and one spelling, such as "MOL" or "TK"
  std::vector<std::string> names; ///< its text arguments
  std::vector<double> numbers;    ///< its numeric arguments
};

/// What programs can refer to beside the cell
struct BasicContext
{
  std::map<std::string, std::string> callable; ///< the texts of CALCULATE_VALUES, by name
  std::map<std::string, double> stored;        ///< what GET finds at the start of a run, by "1,2,"
  /// The value of a quantity that never changes, such as GFW("CaCO3"). May be empty.
  std::function<std::optional<double>(const Quantity &)> constant;
  /// The parameters of RATE_PK, RATE_SVD and RATE_HERMANSKA, by function and mineral in lower case
  std::map<std::string, std::map<std::string, std::vector<double>>> rate_parameters = {};
  /// For MEANG, the ions of each salt with their coefficients, by the salt in lower case
  std::map<std::string, std::map<std::string, double>> salts = {};
};

/// A program that cannot be compiled. The message names the program and the construct.
class BasicUnsupported : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

namespace basic
{
class Machine;
}

/// BASIC programs, compiled once, that run in order and share the values of PUT and GET
class Basic
{
public:
  enum class Status
  {
    Done,
    Failed, ///< PHREEQC would raise a BASIC error, or a reactant's rate SAVEs nothing
    Endless ///< its loops ran for about ten million statements
  };

  /// @throws BasicUnsupported
  Basic(const std::vector<BasicSource> & sources, const BasicContext & context);
  Basic(const Basic & other);
  Basic(Basic && other) noexcept;
  Basic & operator=(Basic other) noexcept;
  ~Basic();

  /// What run() is given: each quantity that can have an effect, once over all programs
  const std::vector<Quantity> & inputs() const;
  /// Whether the input is used only as an operand of comparisons, as M in `IF M <= 0`
  bool onlyCompared(std::size_t input) const;

  /// @param record  keep what the gradients and margins need
  Status run(const double * inputs, bool record);
  /// The name of the program in which the last run stopped, if it was not Done
  const std::string & culprit() const;
  /// What a program SAVEd
  double saved(std::size_t program) const;
  /// What a program PUNCHed, in order. Text gives NaN.
  const std::vector<double> & punched(std::size_t program) const;
  /// A digest of the outcomes of the run's comparisons and kinks (ABS, FLOOR, ...) on inputs.
  /// Comparisons that are joined by AND or OR count as one.
  std::uint64_t branches() const;

  // The rest needs a recorded run. A gradient overwrites one value for each input.

  void savedGradient(std::size_t program, double * by_input);
  /**
   * How many comparisons and kinks on inputs were executed. Of a false AND or a true OR, only one
   * operand that decides it counts: the first, or one that compares M. So two runs with the same
   * branches() can have margins of different comparisons.
   */
  std::size_t margins() const;
  /// Left less right side. The outcome holds while the margin stays negative, zero or positive.
  double margin(std::size_t i) const;
  void marginGradient(std::size_t i, double * by_input);

private:
  std::unique_ptr<basic::Machine> _machine;
};
} // namespace poet
