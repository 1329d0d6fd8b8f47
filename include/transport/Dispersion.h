#pragma once

#include "parallel/LinearSystem.h"
#include "transport/Additions.h"
#include "transport/CrossDispersion.h"
#include "transport/RowSystem.h"

#include <optional>

namespace poet
{
/**
 * Diffusion and dispersion. Two-point fluxes are implicit, with one matrix for all components:
 * Crank-Nicolson, and nearer to backward Euler where that would leave a cell negative. In short
 * substeps, two terms of a series take the place of the matrix's inverse. Collective.
 */
class Dispersion
{
public:
  /// @param coefficients  of each owned cell
  Dispersion(Domain & domain,
             const Openings & openings,
             std::vector<Solute> solutes,
             std::vector<Dispersivity> coefficients);

  /**
   * Takes this flow, with this water (m3) in each owned cell.
   * @param as_phreeqc  dispersion from a fixed boundary spans a whole cell, not half of one
   */
  void describe(const FlowField & flow, const std::vector<double> & water, bool as_phreeqc);
  /// The substeps that cross terms take: each time that they move a cell's water, and in all
  struct CrossSubsteps
  {
    double per_turnover = 0, most = 0;
  };
  /// Then sets up for steps of `dt`, in at least so many substeps
  void plan(double dt, int substeps, CrossSubsteps cross, bool is_explicit);
  /// The cells that keep their values. They must outlive advance(), and change before plan().
  void setFixed(const std::vector<Additions::Entry> & fixed) { _fixed = &fixed; }
  void advance(Concentrations & now, Crossings & crossings);

  /// After describe()
  const std::vector<double> & conductance() const { return _tensor->conductance; }

private:
  /// Of the change in a substep
  static constexpr double solver_tolerance = 1e-13;

  /// The largest diffusion number of a second. Collective.
  double fastestRate() const;
  /// Sets `_implicit`, and returns the sum of this rank's diffusion numbers above 1
  double weighFaces();
  void planSystem(double stiffness);
  void planExchanges();

  /// Sets `to` to what these parts of the fluxes at `from` bring, plus `start` if there is one
  void exchange(const CellRuns & runs,
                const std::vector<double> & parts,
                const Concentrations * start,
                const Concentrations & from,
                Concentrations & to) const;
  // These turn the explicit change in `_change` into that of the whole substep
  void sumSeries(const CellRuns & runs, const Concentrations & now, Crossings & crossings);
  void solve(const Concentrations & now, Crossings & crossings);
  /// Of each component: what a solver leaves far from a front, and would make equal cells differ
  std::vector<double> findDust() const;
  void applyChange(const CellRuns & runs, const std::vector<double> & dust, Concentrations & now);

  /// Sets aside the fixed cells' change, which their source makes up for
  void holdFixed(Concentrations & change);
  void clearFixed(Concentrations & change) const;
  /// Books what fixed cells and boundaries give, if the implicit fluxes are those after `change`
  void book(const Concentrations & now, Concentrations & change, Crossings & crossings);

  Domain & _domain;
  const Openings & _openings;
  const std::vector<Solute> _solutes;
  const std::vector<Dispersivity> _coefficients;

  const std::vector<Additions::Entry> * _fixed = nullptr; ///< null on all ranks or on none
  std::vector<double> _supplied; ///< m3 times mol/L, to each fixed cell in a substep
  std::vector<double> _water;
  int _substeps = 1;
  double _substep = 0; ///< s
  std::optional<DispersionTensor> _tensor;
  std::optional<CrossDispersion> _cross;
  std::vector<double> _implicit; ///< the part of each face's conductance that is implicit
  std::optional<StirredCells> _stirred;
  /// For each face of each cell: the row beyond it, and what a difference to that changes in the
  /// cell during a substep, explicitly and implicitly
  std::vector<std::uint32_t> _rows, _first_row;
  std::vector<double> _explicit_parts, _implicit_parts;
  /// At most one of them
  std::optional<RowSystem> _system;
  std::optional<LinearSystem> _petsc_system;
  Concentrations _change;
  std::vector<Concentrations> _series; ///< its right-hand side and its first sum, if it is used
  std::vector<double> _zero_above;     ///< of each component: 0 from here up to the negligible
};
} // namespace poet
