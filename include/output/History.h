#pragma once

#include "output/Series.h"

#include <cstdint>
#include <string>
#include <vector>

namespace poet
{
/// How far a history's file went when a checkpoint was written
struct HistoryMark
{
  std::uint64_t bytes = 0, checksum = 0;
};

/**
 * What a run has recorded so far. It grows with the run, so it is kept in one file beside the
 * checkpoints, to which each adds only what is new. For one rank to use.
 */
class History
{
public:
  /// Throws Error if the file does not begin as it did at the mark
  static History read(const std::string & path, const HistoryMark & mark);

  const CsvTable & table() const { return _table; }
  /// Their steps
  const std::vector<std::int64_t> & snapshots() const { return _snapshots; }

  /// The rows so far stay; a column that they lack is NaN
  void setColumns(const std::vector<std::string> & columns);
  void addRows(const std::vector<double> & values);
  void addSnapshot(std::int64_t step) { _snapshots.push_back(step); }
  /// For a run under another base, which has the rows but no snapshots and no file yet
  void branch();
  /// Forgets what came after this step and time
  void cut(std::int64_t step, double time);

  /// Adds what is new to the file, which must be that of the last read() or save()
  HistoryMark save(const std::string & path);

private:
  void forgetFile();

  CsvTable _table;
  std::vector<std::int64_t> _snapshots;

  // What the file holds
  HistoryMark _mark;
  std::size_t _saved_values = 0, _saved_snapshots = 0;
  bool _columns_changed = false;
};
} // namespace poet
