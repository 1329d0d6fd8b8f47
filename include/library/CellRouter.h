#pragma once

#include "library/LibraryReport.h"
#include "library/OutputBlocks.h"

namespace poet
{
/// Decides in each step who answers for a cell, and reacts those that are not left to PhreeqcRM
class CellRouter
{
public:
  /// Collective
  void step(Module next);
  /// Releases all cells
  void release();
  /// The class's cells may have changed, so that each must be looked at again
  void doubt() { _kinds_seen.clear(); }
  /// After release(): definitions may have changed
  void forget();
  bool hasSolved(int cell) { return cells && (*cells)[cell].solved; }
  /// Whether a rate reads what another input may have stored
  bool readsStored() const;
  LibraryReport report() const;

  CacheSettings settings; ///< the root's count
  Module module;          ///< of the last step
  std::unique_ptr<HeldCells> cells;
  std::unique_ptr<OutputBlocks> output; ///< null if there are no cells
  std::vector<bool> is_done;            ///< of each part: no cell is left to it
  bool is_in_use = false;               ///< on any rank
  long extra_solves = 0;                ///< of cells that are not held

private:
  using Count = LibraryReport::Count;

  /// Returns whether the kinds are to be found anew
  bool agree();
  /// Holds the cells that it can, and notes for the others why not
  void route();
  /// Holds it, or says why not
  std::optional<Count> admit(int cell);
  void rebuild();
  void react();
  LibraryReport::Numbers ownCounts() const;

  std::unique_ptr<CellKinds> _kinds;
  std::unique_ptr<SharedStep> _shared; ///< its step uses the kinds
  bool _has_step = false;
  bool _stale = false; ///< the kinds are of earlier definitions or settings
  std::optional<bool> _punches_at_once;

  std::vector<int> _chosen;            ///< the cells of this step
  std::vector<CellKind *> _kinds_seen; ///< of the cells whose kinds are left to PHREEQC
  LibraryReport::Numbers _left{};      ///< in this step, by reason
  std::set<std::string> _new_structures;
  double _unknown_updates = 0, _individual_updates = 0; ///< since the kinds were found
  double _patience = 1;

  LibraryReport _report;
  LibraryReport::Numbers _others{}; ///< the other ranks' counts, at the end of the last step
};
} // namespace poet
