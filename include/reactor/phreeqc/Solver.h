#pragma once

#include "reactor/phreeqc/Cell.h"
#include "reactor/phreeqc/Scratch.h"
#include "reactor/phreeqc/Worker.h"

namespace poet
{
/// A way to solve a cell. All but the first that Solver lists are for cells that have failed.
struct Attempt
{
  bool initial_guess = false;                     ///< start from the zone's cell at time 0
  std::optional<std::pair<double, double>> ph_pe; ///< another first guess
  bool small_steps = false;                       ///< of Newton's method
  int substeps = 1;
  bool other_integrator = false; ///< CVODE for Runge-Kutta, or the reverse
  double tolerance = 0;          ///< the least convergence tolerance
};

/// Runs PHREEQC's batch reaction on one cell, from the same starting point every time
class Solver
{
public:
  /// The worker's settings at this time are those of every solve
  /// @param properties  whether anything reads densities, molar volumes or viscosities
  Solver(Worker & worker, const StateLayout & layout, bool properties);

  /// What a solve left in PHREEQC, as a start for others with the same reactants
  struct Start
  {
    int zone = -1;
    std::vector<master *> basis; ///< valence states that have taken the place of the usual ones
    Scratch::Copy scratch;
  };
  Start start(int zone) const;

  static const std::vector<Attempt> & attempts();

  /**
   * Replaces the cell by its result. On failure the cell is spoilt and the worker has the reason.
   * @param start    of a cell with the same reactants; null for the first of its kind
   * @param observe  called while PHREEQC still holds the species of the result
   */
  bool solve(Cell & cell,
             const Start * start,
             double time,
             double dt,
             const Attempt & attempt,
             const std::function<void()> & observe);

  /// After something else has used PHREEQC
  void forgetEquations() { _reusable = -1; }

  /// While a solve is observed: what each rate SAVEs for that TIME, in such a step
  std::vector<double> rates(double time, double step);

  /// What the PHREEQC file stored with PUT, which every solve starts with
  const std::map<std::string, double> & stored() const { return _stored_numbers; }

  /// The settings as a KNOBS block
  std::string knobs() const;

private:
  void reset(const Attempt & attempt);
  void recover();

  Phreeqc & _phreeqc;
  Scratch _scratch;
  int _reusable = -1; ///< the zone for which the equations are set up
  /// What PHREEQC changes while it retries, and may not restore when it gives up
  std::vector<std::pair<int *, int>> _integers;
  std::vector<std::pair<double *, double>> _reals;
  prints _printing;
  std::map<std::string, double> _stored_numbers;
  std::map<std::string, std::string> _stored_strings;
};
} // namespace poet
