#pragma once

#include "transport/ImplicitCells.h"
#include "transport/Limiter.h"
#include "transport/Reinjection.h"
#include "transport/Substeps.h"
#include "transport/Sweep.h"

#include <memory>
#include <optional>

namespace poet
{
/**
 * Explicit advection in substeps. Given the same face fluxes, the result has the same bits on any
 * number of ranks. Every call that is not const is collective.
 */
class Advection
{
public:
  Advection(Domain & domain,
            TransportSettings settings,
            const Openings & openings,
            const std::vector<Solute> & solutes);

  void advance(const Movement & movement, Concentrations & now, Crossings & crossings);

  /// To be brought up to date before advance(). Their cells change only when the movement differs.
  Additions & additions() { return _additions; }

  /// Of the last step
  const Substeps & substeps() const { return *_substeps; }

private:
  /// Cells of one level that are swept together
  struct Group
  {
    Sweep sweep;
    /// For the TVD scheme, of each entry: Limiter::place() or -1, and the m3/s that enter
    std::vector<int> share;
    std::vector<double> entering;
  };

  /// Water that a cell gives to, or takes from, the outside
  struct Passage
  {
    int cell, opening;
    double rate;    ///< m3/s
    double carried; ///< the m3/s of it that have solutes
  };

  /// A face through which water enters or leaves a zone that has a budget
  struct Border
  {
    int cell, row;
    double entering; ///< m3/s
    /// For the TVD scheme: the place of the face's flux in the cell's group
    const Group * group = nullptr;
    std::size_t entry = 0;
  };

  /// A scratch row that averages a finer cell over a substep of the coarser one which it feeds
  struct Feed
  {
    int from, to, row;
    double part;
  };

  /// The cells that take equally many substeps
  struct Level
  {
    Group inner, rim;             ///< the rim reads ghosts
    std::vector<Passage> outlets; ///< carry the cell's own water
    std::vector<Feed> gives, takes;
    std::vector<Border> borders;
    std::vector<std::size_t> loadings, fixed; ///< places in Additions
    std::unique_ptr<Halo> halo; ///< of this level's ghosts and all finer ones; none at level 0
  };

  /// As planned
  void sweep(const Movement & movement, Concentrations & now, Crossings & crossings);
  void plan(const Movement & movement, Concentrations & now, const Crossings & crossings);
  /// Adds the cell to its level, unless it is implicit; then it returns it
  std::optional<ImplicitCells::Cell> planCell(const Movement & movement,
                                              const Concentrations & now,
                                              int cell,
                                              const std::vector<FlowField::Source> & sources,
                                              const std::vector<int> & zone);
  void planAdditions(const Movement & movement, std::vector<ImplicitCells::Cell> & implicit);
  /// Counted from 1
  void sweepImplicit(const Movement & movement,
                     std::int64_t substep,
                     Concentrations & now,
                     Crossings & crossings);
  void sweepOneLevel(const Movement & movement, Concentrations & now, Crossings & crossings);
  static void give(const std::vector<Feed> & feeds, Concentrations & now);
  void sweepLevels(const Movement & movement, Concentrations & now, Crossings & crossings);
  /// What precedes the sweep of a level's substep, counted from 1
  void prepare(const Movement & movement,
               int level,
               std::int64_t substep,
               const Concentrations & now,
               Crossings & crossings);
  void bookBorders(const Movement & movement,
                   int level,
                   const Concentrations & now,
                   Crossings & crossings) const;
  /// What follows it: the loadings and the fixed cells
  void complete(const Movement & movement,
                int level,
                std::int64_t substep,
                Concentrations & now,
                Crossings & crossings) const;
  /// Sets the TVD fluxes of this level and all finer ones
  void limit(const Movement & movement, int coarsest, const Concentrations & now);
  Halo & haloFrom(int level) { return level == 0 ? _domain.halo : *_levels[level].halo; }

  Domain & _domain;
  const TransportSettings _settings;
  const Openings & _openings;
  const std::size_t _components;
  Concentrations _next;
  const Sweep::Lanes _lanes;
  std::optional<Limiter> _limiter;
  Reinjection _reinjection;
  std::vector<std::size_t> _temperatures; ///< places among the solutes

  std::optional<Substeps> _substeps;
  std::vector<Level> _levels;
  std::optional<ImplicitCells> _implicit;
  Additions _additions;
  std::vector<Passage> _inlets;
  int _scratch_rows = 0;
  bool _water_changes = false;
  double _overhang = 0; ///< of the whole step
};
} // namespace poet
