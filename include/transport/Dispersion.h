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
 * Crank-Nicolson, and nearer to backward Euler where that would leave a cell negative. Collective.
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
  /// Then sets up for steps of `dt`, in at least so many substeps. Cross terms may raise them to
  /// `most`.
  void plan(double dt, int substeps, double most, bool is_explicit);
  /// The cells that keep their values. They must outlive advance(), and change before plan().
  void setFixed(const std::vector<Additions::Entry> & fixed) { _fixed = &fixed; }
  void advance(Concentrations & now, Crossings & crossings);

  /// After describe()
  const std::vector<double> & conductance() const { return _tensor->conductance; }

private:
  /// What a difference to the row beyond a face changes in a cell during a substep
  struct Exchange
  {
    std::size_t row = 0;
    std::array<double, 2> parts{}; ///< explicit and implicit
  };
  void planExchanges();
  void planSystem();

  /// Sets `_change` from the explicit part, or adds the implicit part and multiplies by the storage
  void exchange(const Concentrations & now, bool implicit_part);
  /// Turns that into the change over the substep
  void solve();
  void applyChange(Concentrations & now);
  void countCrossings(const Concentrations & now, Crossings & crossings) const;
  /// Sets aside the fixed cells' explicit change, which their source makes up for
  /// @param is_rate  `_change` is still multiplied by the storage
  void holdFixed(bool is_rate);
  /// Books what the implicit change of their neighbours has drawn from them
  void countFixed(Crossings & crossings);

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
  std::vector<Exchange> _exchanges;
  std::vector<std::size_t> _first_exchange;
  /// At most one of them
  std::optional<RowSystem> _system;
  std::optional<LinearSystem> _petsc_system;
  Concentrations _change;
  std::vector<double> _zero_above; ///< of each component: 0 from here up to the negligible
};
} // namespace poet
