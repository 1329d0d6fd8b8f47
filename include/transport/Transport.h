#pragma once

#include "model/CellStates.h"
#include "transport/Advection.h"
#include "transport/Dispersion.h"
#include "transport/Mixings.h"
#include "transport/SpeciesDiffusion.h"

#include <functional>
#include <optional>
#include <string>

namespace poet
{
/// Moves the components, which lead each cell's state, by advection and dispersion. Collective.
class Transport
{
public:
  /**
   * @param zone     of each owned cell
   * @param of_zone  the coefficients
   * @param species  null, unless each species diffuses by itself; it must outlive this
   */
  Transport(Domain & domain,
            const Settings & settings,
            const Openings & openings,
            const std::vector<int> & zone,
            const std::vector<Solute> & solutes,
            const std::vector<Dispersivity> & of_zone,
            SpeciesModel * species = nullptr);

  /// Sets the components of what flows in through an opening. Local.
  void setInflow(int opening, const std::vector<double> & solution);

  /// Then takes the loadings and the fixed cells at a time. Local.
  void setAdditions(const FlowField & flow, double time)
  {
    _advection.additions().update(_openings, flow, time, _now, _solutes);
  }
  const std::vector<Additions::Entry> & fixedCells() { return _advection.additions().fixed; }
  /// In place of the zones' values, for each owned cell
  void setDispersivities(std::vector<Dispersivity> of_cell);

  /// Lets the cells react from one part of the movement's time to another; all, or those marked
  using React = std::function<void(double from, double to, const std::vector<bool> * only)>;

  /**
   * Adds what enters and leaves to `crossings`.
   * @param react  is called within a long step. What it leaves of the time is up to the caller.
   */
  void advance(const Movement & movement,
               CellStates & cells,
               Crossings & crossings,
               const React & react = {});
  bool disperses() const { return _dispersion || _species; }
  /// Whether advance() would cut this movement's dispersion into several mixings
  bool isLong(const Movement & movement);
  /// While `react` is called: the part of the movement's mixings that is done
  double mixedPart() const { return _mixed; }
  /// Marks the owned cells that have rates
  void setKinetic(std::vector<bool> cells) { _kinetic = std::move(cells); }

  /// Of the last step's advection
  std::int64_t substeps() const
  {
    return _advection.substeps().count(_advection.substeps().finest);
  }
  /// How to make steps like the last much cheaper or more accurate, or nothing. Local, the same on
  /// every rank.
  std::string advice() const;

private:
  using Splitting = CouplingSettings::Splitting;

  /// From the cells to `_now`, and back. Both copy only what has changed.
  void load(const CellStates & cells, const std::vector<double> & water, Crossings & crossings);
  void store(CellStates & cells);
  void describeMedium(const FlowField & flow, const std::vector<double> & water);
  void measure(const Movement & movement);
  /// For one of so many equal parts of the movement
  void disperse(const Movement & movement,
                double parts,
                double substeps,
                bool is_explicit,
                Crossings & crossings);
  void advanceWhole(const Movement & movement, Crossings & crossings);
  void advanceInMixings(const Movement & movement, Crossings & crossings, const React & react);
  /// Marks the cells with rates into which water flows through a boundary
  std::vector<bool> kineticInlets(const FlowField & flow) const;

  Domain & _domain;
  const Openings & _openings;
  const std::vector<Solute> _solutes;
  const int _owned;
  const std::size_t _components;
  const Splitting _splitting;
  const double _max_mixings;
  const bool _local, _has_fixed_boundary;
  std::vector<bool> _kinetic;
  Mixings _mixings;
  double _mixed = 0;
  bool _lacks_mixings = false;
  Concentrations _now;
  /// In the log of `_now`, and in that of the cells
  ChangeLog::Bookmark _loaded = 0, _stored = 0;
  Advection _advection;
  std::optional<Dispersion> _dispersion;
  std::optional<SpeciesDiffusion> _species;
  bool _measured = false;
  /// What the dispersion is set up for: a length of time, and a number of substeps
  std::pair<double, int> _planned;
};
} // namespace poet
