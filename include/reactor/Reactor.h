#pragma once

#include "model/CellStates.h"
#include "reactor/ReactorSettings.h"

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poet
{
class Chemistry;

/// Holds the distributed tables, for a host that has an object of its own to own it
struct CacheHome
{
  std::vector<std::shared_ptr<void>> tables;
};

/// This rank's share of the chemistry after time 0; sum over ranks for the run
struct ReactorCounts
{
  std::int64_t solves = 0; ///< cells given to PHREEQC, audits included
  std::int64_t equation_solves =
      0; ///< cells solved from the equations, checks of the table included
  std::int64_t audits = 0;
  std::int64_t lookups = 0;
  std::int64_t hits = 0;        ///< lookups answered without a solve of their own
  std::int64_t predictions = 0; ///< those of the hits that were corrected to first order
  std::int64_t evictions = 0;
  double chemistry_seconds = 0, cache_seconds = 0, wait_seconds = 0;
};

/// The error against a run without the cache, as the audits estimate it; the same on every rank
struct ErrorEstimate
{
  double error = 0;
  std::string field; ///< where it is largest
};

/// Whether a zone's cells are solved from the model's equations; the same on every rank
struct Coverage
{
  std::string zone;
  std::string obstacle; ///< why they are not; empty if they are
};

/// The cells whose reported values (pH...) are read after a step
struct ReadCells
{
  bool all = false;              ///< the same on every rank
  std::vector<std::size_t> some; ///< rows in this rank's CellStates
  /// With `all`: a host may repeat the step until it converges, so the table must not answer
  bool are_smooth = false;
};

/// A cell that PHREEQC could not solve
struct SolveFailure
{
  std::size_t cell = 0; ///< row in this rank's CellStates
  std::string message;  ///< PHREEQC's own
  std::string reproduction;
};

/**
 * The chemistry of one step. A cell is answered by the table, else by the model's equations, else
 * by PHREEQC, on any rank. Every call but counts(), coverage() and estimate() is collective.
 */
class Reactor
{
public:
  /// The table is built in `home`, if one is given. It must be gone before MPI ends.
  Reactor(MPI_Comm comm,
          const ReactorSettings & settings,
          Chemistry & chemistry,
          CacheHome * home = nullptr);
  ~Reactor();
  Reactor(const Reactor &) = delete;
  Reactor & operator=(const Reactor &) = delete;

  struct Outcome
  {
    bool solved = true;                  ///< the same on every rank
    std::optional<SolveFailure> failure; ///< on each rank that owns a failed cell, one of them
  };

  /// Reacts every cell for zero seconds, at time 0. Nothing is counted or predicted.
  Outcome equilibrate(CellStates & cells);

  /**
   * Reacts every cell from `time` for `dt` seconds. To take a step back, restore the cells alone:
   * what the cache learned stays true. After a failure the cells are left half done.
   * @param read  the reported values of other cells may be rough or old, which saves solves
   */
  Outcome react(CellStates & cells, double time, double dt, const ReadCells & read);

  /// Writes Cache/save, if it is set
  void finish();

  ReactorCounts counts() const;
  /// For each zone
  std::vector<Coverage> coverage() const;
  /// Empty unless the equations are used
  std::optional<ErrorEstimate> estimate() const;

  /// This rank's part of the table, the audits' state and the counts, for a checkpoint
  std::vector<char> store() const;
  /**
   * Takes the parts that store() gave. With as many ranks as then, each passes its own and the run
   * continues bit for bit; otherwise deal them out in any way, each to one rank.
   * @param reported  the names of the reported values then, in their order
   */
  void restore(const std::vector<std::vector<char>> & parts,
               const std::vector<std::string> & reported);

private:
  struct Implementation;
  std::unique_ptr<Implementation> _implementation;
};
} // namespace poet
