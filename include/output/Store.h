#pragma once

#include "model/Settings.h"
#include "storage/RunFiles.h"

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace poet
{
class Drain;

/**
 * Brings a run's large files to their final place, whole or not at all, and in the order written.
 * With a staging directory they are written there, and a thread of rank 0 moves them on.
 */
class Store
{
public:
  /// Makes the folders, and finishes the moves that a killed run of this base left. Collective.
  Store(MPI_Comm comm, RunFiles run, const SnapshotSettings & settings);
  ~Store();
  Store(const Store &) = delete;
  Store & operator=(const Store &) = delete;

  /**
   * Writes one of the run's files; waits while the stage is full. Collective.
   * @param bytes  at least the size of the file's data, over all ranks
   * @param fill   writes and closes the file at the path that it is given; collective
   */
  void write(const std::string & path,
             std::uint64_t bytes,
             const std::function<void(const std::string &)> & fill);

  /// Has rank 0 run a task once all earlier files are in their final place. Collective.
  void afterwards(std::function<void()> task);

  /// Waits until all files are in their final place. Collective.
  void wait();

private:
  void prepareStage(const SnapshotSettings & settings);
  void moveLeftovers() const;
  bool waitForRoom(const std::string & staged, std::uint64_t bytes) const;

  MPI_Comm _comm;
  RunFiles _run;
  /// The same names in this run's own folder on the stage; its base is empty without staging
  RunFiles _stage;
  std::uint64_t _capacity;
  std::unique_ptr<Drain> _drain;
};
} // namespace poet
