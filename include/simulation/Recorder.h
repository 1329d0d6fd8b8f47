#pragma once

#include "model/Settings.h"
#include "reactor/Reactor.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poet
{
class Simulation;

/// What a host takes from its own [Outputs] block
struct OutputOptions
{
  std::string host;              ///< "standalone" or "moose", for the report
  std::string base;              ///< Outputs/file_base
  bool csv = false;              ///< false where the host writes the CSV file itself
  unsigned int csv_interval = 1; ///< steps between rows, with one at the last step
  std::string csv_base;          ///< of the CSV file, where it is not `base`
  /// Steps between checkpoints, with one at the last step; 0 for only those that are asked for
  unsigned int checkpoint_interval = 0;
  unsigned int checkpoints_kept = 2;
};

/**
 * Writes what a Simulation leaves behind: mesh, snapshots, CSV rows, checkpoints and the report.
 * Every call that is not const is collective. A host's whole use of it:
 *
 *     recovering ? recorder.recover(base) : recorder.start();
 *     while (steps are left && !recorder.stopped())
 *     {
 *       simulation.step(dt, recorder.readCells(last));
 *       recorder.record(last);
 *     }
 *     recorder.finish();
 *
 * Where a step throws, call finish() with the fault, so that the output so far is kept.
 */
class Recorder
{
public:
  /// Checks the settings against the simulation and writes nothing, so it also serves --check-input
  Recorder(Simulation & simulation, const Settings & settings, OutputOptions options);
  ~Recorder();
  Recorder(const Recorder &) = delete;
  Recorder & operator=(const Recorder &) = delete;

  /// Initialises the simulation, from Checkpoints/start_from if that is set, and records step 0
  void start(double start_time = 0);

  /**
   * Puts the simulation at the newest whole checkpoint, in place of start().
   * @param base  that of the run to continue, or its BASE_cp folder; empty for this run's own
   * @param step  take the checkpoint of just this step, for a host that has restored itself to it
   */
  void recover(const std::string & base = "", std::optional<std::int64_t> step = {});

  /**
   * In place of recover(), or at any time later, where the host has itself restored the simulation.
   * Snapshots and rows after its step leave the series.
   */
  void resume();

  /// The cells whose pH and other reported values will be written after the coming step
  ReadCells readCells(bool last) const;

  /// Records the step just taken and accepted; `last` if the run ends with it
  void record(bool last);

  /// Whether SIGTERM, SIGUSR1 or the wall-time limit ended the run; record() wrote a checkpoint
  bool stopped() const;

  /// Writes a checkpoint of the step last recorded, unless there is one
  void checkpoint();

  /// Warnings that have not been taken yet; the same on every rank. Not collective.
  std::vector<std::string> takeNotices();

  /// The columns of the CSV file after `time`, observations included. None bears a field's name.
  const std::vector<std::string> & columnNames() const;
  /// Their values now, on every rank
  std::vector<double> columns();

  /**
   * Writes the report and waits until all staged files are in their final place.
   * @param fault  why the run failed, if it did; then this throws nothing
   * @return a summary for the user, on rank 0
   */
  std::string finish(const std::string & fault = "");

private:
  struct Implementation;
  std::unique_ptr<Implementation> _implementation;
};
} // namespace poet
