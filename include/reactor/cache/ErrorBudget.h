#pragma once

#include "model/StateLayout.h"

#include <string>
#include <vector>

namespace poet
{
/**
 * Adds up the errors that audits find to an estimate of the run's error, and says how far the table
 * may be trusted. What ranks pool are whole numbers and maxima, so it does not depend on the ranks.
 */
class ErrorBudget
{
public:
  enum Source
  {
    Table,  ///< an entry against the equations
    Solver, ///< the equations against PHREEQC
    Sources
  };

  ErrorBudget(const StateLayout & layout, double tolerance);

  /// Notes the amounts of a solved state
  void see(const double * state, double ph);
  /// Notes an audit, which stands for `weight` updates of a cell
  void compare(Source source,
               const double * state,
               double ph,
               const double * true_state,
               double true_ph,
               double weight,
               long cells);

  /// Appends this rank's share of a step, for one reduction
  void share(std::vector<double> & sums, std::vector<double> & maxima) const;
  /// Takes what all ranks shared
  void endStep(const double * sums, const double * maxima, double cells);

  /// Of each variable, in the steps before this one
  const double * largest() const { return _memory.data(); }
  /// From 1 down to 0, as the table uses up its part of the tolerance
  double trust() const { return _trust; }
  /// Whether all errors together come near the tolerance
  bool isStrained() const { return _strained; }
  /// The error, and the field in which it is largest
  std::pair<double, std::string> estimate(bool of_table_only = false) const;

  /// All that a checkpoint needs
  const std::vector<double> & memory() const { return _memory; }
  void recall(const std::vector<double> & memory);

private:
  /// The largest value of the variable, or of pH behind the last of them
  double scale(std::size_t v) const;
  std::size_t place(int part, int source, std::size_t v) const
  {
    return (1 + 2 * part + source) * _width + v;
  }

  const std::size_t _width;
  const double _tolerance;
  std::vector<std::pair<std::size_t, std::string>> _fields;
  std::vector<std::pair<std::size_t, std::vector<double>>> _phases; ///< with their contents
  std::size_t _components;
  std::vector<double> _seen, _squares;
  /// The largest values; then by source the mean square errors at present, and at their worst
  std::vector<double> _memory;
  double _trust = 1;
  bool _strained = false;
};
} // namespace poet
