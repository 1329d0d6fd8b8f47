#pragma once

#include "flow/Flow.h"
#include "state/State.h"
#include "storage/RunFiles.h"

#include <memory>

namespace poet
{
class FileOrder;
class Hdf5Writer;

/**
 * Saves a run's flow as snapshots, one for each time at which it changes. Each goes to a file of
 * its own beside the checkpoints, and the state counts them, so that they follow a rollback or a
 * recovery. Calls are collective.
 */
class FlowRecord
{
public:
  /// The domain, the openings and the state must outlive it
  FlowRecord(const Domain & domain,
             const Settings & settings,
             const Openings & openings,
             State & state,
             const std::string & file_base);
  ~FlowRecord();
  FlowRecord(const FlowRecord &) = delete;
  FlowRecord & operator=(const FlowRecord &) = delete;

  /// The flow from this time on
  void note(double time, const FlowField & field);
  /// Refuses to continue from a checkpoint whose flow so far is not all there
  void check(const SavedState & saved) const;
  /// Joins the snapshots in the file of Flow/save
  void finish() const;

private:
  void findFaces();
  /// Equal for equal flows
  double digestOf(const FlowField & field) const;
  void writeFaces(Hdf5Writer & file) const;
  void writeFlow(Hdf5Writer & file, double time, const FlowField & field) const;

  const Domain & _domain;
  const Openings & _openings;
  const std::string _name, _path;
  const RunFiles _run;
  Field & _written; ///< the number of snapshots, and the digest of the last

  std::vector<Links::Link> _faces; ///< those that this rank writes
  std::vector<std::int64_t> _pairs, _rows;
  std::unique_ptr<FileOrder> _face_order;
};
} // namespace poet
