#pragma once

#include "output/OutputOptions.h"
#include "reactor/Reactor.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poet
{
class Recorder;
class Simulation;
class StopRequest;

/**
 * Begins, continues and ends a Simulation together with its files. Every call that is not const is
 * collective. A host's whole use of it:
 *
 *     control.addFiles(those_of_the_host);
 *     recovering ? control.recover(base) : control.start();
 *     while (steps are left && !control.stopped())
 *     {
 *       simulation.step(dt, control.readCells(last));
 *       control.record(last);
 *     }
 *     simulation.finish();
 *     control.finish();
 *
 * Where anything throws, call finish() with the error, so that the run so far is kept.
 */
class RunControl
{
public:
  /// Checks the settings against the simulation and writes nothing, so it also serves --check-input
  RunControl(Simulation & simulation, const OutputOptions & options);
  ~RunControl();
  RunControl(const RunControl &) = delete;
  RunControl & operator=(const RunControl &) = delete;

  /// Refuses outputs that would replace an input
  void addFiles(const HostFiles & files);

  /// Initialises the simulation, from Checkpoints/start_from if that is set, and records step 0
  void start(double start_time = 0);
  /// In place of start(): a new run from the cells that the simulation's last run has left
  void startAgain(double start_time);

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

  /// Whether a signal or the wall-time limit ended the run; record() wrote a checkpoint
  bool stopped() const { return !_stop_cause.empty(); }

  /// Writes a checkpoint of the step last recorded, unless there is one
  void checkpoint();

  /// Warnings that have not been taken yet; the same on every rank. Not collective.
  std::vector<std::string> takeNotices();

  /// The columns of the CSV file after `time`, observations included. None bears a field's name.
  const std::vector<std::string> & columnNames() const;
  /// Their values now, on every rank
  std::vector<double> columns();

  /**
   * Waits until all staged files are in their final place, and writes the report.
   * @param error  why the run failed, if it did. Then this takes back a step that has not ended,
   *               leaves a checkpoint and a snapshot of the last good one, and throws nothing.
   * @return a summary for the user
   */
  std::string finish(const std::string & error = "");

private:
  void recordStart();
  void snapshot();

  Simulation & _simulation;
  const std::unique_ptr<Recorder> _recorder;
  const std::unique_ptr<StopRequest> _stop; ///< null in a sub-application
  std::string _stop_cause;
  std::vector<std::string> _notices;
};
} // namespace poet
