#pragma once

#include "transport/Movement.h"

#include <cstdint>
#include <vector>

namespace poet
{
/// How many explicit substeps each cell takes in a step: `base` times 2 to the power of its level
struct Substeps
{
  /// Collective
  /// @param finest_cells  owned cells that must take as many substeps as any
  Substeps(Domain & domain,
           const TransportSettings & settings,
           const Movement & movement,
           const std::vector<int> & finest_cells = {});

  std::int64_t count(int of_level) const { return base << of_level; }
  bool isImplicit(int cell) const { return has_implicit && is_implicit[cell]; }

  std::int64_t base = 1;
  int finest = 0;         ///< the highest level on any rank
  std::vector<int> level; ///< of each cell and ghost
  /// Marks the cells and ghosts that are too thin for these substeps
  std::vector<bool> is_implicit;
  bool has_implicit = false; ///< on any rank; if not, there are no marks
  /// Of each owned cell, in one of its substeps
  std::vector<double> courant;
  /// Rounding the count down may leave a Courant number of 1 + 1e-9. Fluxes times this do not.
  double flux_scale = 1;
  /// If one substep fewer would only just fail to do: the part of the step that it would leave
  double overhang = 0;
  /// Cell updates in a step, over all ranks, with each choice of `substeps`
  double global_work = 0, local_work = 0;
};
} // namespace poet
