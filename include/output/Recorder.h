#pragma once

#include "model/Settings.h"
#include "output/FileRoles.h"
#include "output/OutputOptions.h"
#include "output/Recovery.h"
#include "output/Report.h"
#include "output/Selection.h"
#include "output/Store.h"
#include "parallel/Stopwatch.h"
#include "storage/FileLock.h"

#include <optional>
#include <utility>

namespace poet
{
/**
 * Owns a run's file base, and hands the state to the writers of the mesh, the snapshots, the
 * series, the checkpoints and the report. It changes nothing in the state. Every call that is not
 * const is collective.
 */
class Recorder
{
public:
  /// Checks the settings and writes nothing. The grid, the state and the summary must outlive it.
  Recorder(MPI_Comm comm,
           const Grid & grid,
           const State & state,
           const Summary & summary,
           const Settings & settings,
           OutputOptions options);

  /// Refuses outputs that would replace one of these inputs, or of those that are known already
  void addFiles(const HostFiles & files);

  /// Takes the file base, or refuses because another run has it
  void open();
  /// The newest whole checkpoint, as readNewestCheckpoint()
  Recovered read(const std::string & place, std::optional<std::int64_t> step, bool with_history);

  /// @name One of these follows open(), once the state is in place
  ///@{
  void beginRun();
  void continueRun(Recovered & recovered);
  /// Where the host has itself restored the state, now or at any later time
  void rewind();
  ///@}
  bool hasBegun() const { return _begun; }

  bool isSnapshotDue(std::int64_t step) const;
  bool hasSnapshot() const { return _snapshot_step == _summary.step; }
  bool isCheckpointDue(bool last) const;
  bool hasCheckpoint() const { return _checkpoint_step == _summary.step; }

  /// Keeps the step's CSV row, if one is due, for extendSeries() and the checkpoints
  void takeRow(bool last);
  void writeSnapshot();
  void extendSeries();
  void writeCheckpoint(SavedState saved, std::map<std::string, std::string> chemistry);
  /// Waits until all staged files are in their final place
  void drain();
  /// Adds what the output and the process have cost
  void describeIn(Report & report) const;
  void writeReport(const Report & report);

  const RunFiles & files() const { return _roles.run; }
  const CsvColumns & columns() const { return _columns; }
  /// Warnings that have not been taken yet; the same on every rank. Not collective.
  std::vector<std::string> takeNotices() { return std::exchange(_notices, {}); }

  Seconds seconds;

private:
  /// Runs work on rank 0, and keeps the notice that it returns
  void tellFromRoot(const std::function<std::string()> & work);
  /// Refuses results that are damaged. On rank 0; gives a notice of those that are gone.
  std::string checkResults(const Recovered & recovered) const;
  /// Writes the mesh, and the two series as far as the history goes
  void beginFiles();

  MPI_Comm _comm;
  const Grid & _grid;
  const State & _state;
  const Summary & _summary;
  const SnapshotSettings _snapshot_settings;
  const CheckpointSettings _checkpoint_settings;
  const OutputOptions _options;
  FileRoles _roles;
  std::vector<std::string> _host_series;
  const std::vector<SnapshotField> _fields;
  const CsvColumns _columns;
  const FileOrder _order, _checkpoint_order;
  const MeshExtent _mesh;
  const CheckpointFormat _format;

  History _history;               ///< on rank 0
  std::vector<double> _fresh_row; ///< that the CSV file lacks
  std::int64_t _row_step = -1, _snapshot_step = -1, _checkpoint_step = -1;
  bool _begun = false;
  std::vector<std::string> _notices;
  double _earlier_seconds = 0; ///< of the runs that this one continues
  Seconds _drain_seconds;

  /// These two must outlive the store, whose tasks use them
  std::optional<FileLock> _lock;
  Series _series;
  std::optional<Store> _store;
};
} // namespace poet
