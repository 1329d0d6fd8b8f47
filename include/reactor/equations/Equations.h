#pragma once

#include "reactor/CellSolver.h"
#include "reactor/equations/Closure.h"
#include "reactor/equations/Kinetics.h"
#include "reactor/equations/OutputColumns.h"

namespace poet
{
/// Reacts the cells of one zone by solving the model's own equations
class Equations : public CellSolver
{
public:
  /// Throws BasicUnsupported. The layout must outlast it.
  Equations(ChemicalSystem system, const StateLayout & layout);
  Equations(const Equations &) = delete;
  Equations & operator=(const Equations &) = delete;

  /// The relative errors that an equilibrium and a step of the kinetics may have
  void setAccuracy(double of_equilibrium, double of_kinetics);

  /// Starts from the guess among the `reported` values. Leaves the user's columns as they are.
  bool react(const Conditions & conditions,
             const double * state,
             double * next,
             double * reported) override
  {
    return react(conditions, state, next, reported, nullptr);
  }
  /// The observer is told of a step without kinetics as of one last substep of no length
  bool react(const Conditions & conditions,
             const double * state,
             double * next,
             double * reported,
             Kinetics::Observer * observer);

  /// Whether a step's result is a function of the inputs that Linearisation names
  bool hasTangents() const { return _has_tangents; }

  /// Of the last solve
  std::map<std::string, double> activities() const { return equilibrium.speciation.activities(); }

  /// The rate that did not end in the last react(), if any
  std::optional<std::string> endlessRate() const;

  /// From the amounts in the order of amounts() to a state. False if that would not conserve mass.
  bool write(const Basis & basis, const double * amounts, double * next) const;
  /// Of the last solve: the subsystem's outputs, the changes of the basis's phases, and the extents
  const std::vector<double> & amounts() const { return _amounts; }

  const StateLayout & layout;
  ChemicalSystem system;
  Rates rates;
  OutputColumns columns;
  Equilibrium equilibrium;
  Kinetics kinetics;
  const Closure closure;

private:
  bool solve(const Conditions & conditions,
             const double * state,
             const double * guess,
             Kinetics::Observer * observer);
  void report(double * reported) const;

  std::vector<double> _amounts, _no_guess, _next;
  std::vector<int> _sorbed;
  bool _has_tangents = false;
};
} // namespace poet
