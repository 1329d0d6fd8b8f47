#pragma once

#include "storage/RunFiles.h"

#include <chrono>
#include <string>
#include <vector>

namespace poet
{
/// Numbers in named columns
struct CsvTable
{
  std::vector<std::string> columns;
  std::vector<double> values; ///< row after row

  /// The same rows under other columns; one that this table lacks is NaN
  CsvTable withColumns(const std::vector<std::string> & wanted) const;
};

/// The two files that grow with a run, BASE.csv and BASE.xmf. One thread of one rank writes them.
class Series
{
public:
  explicit Series(RunFiles run) : _run(std::move(run)) {}

  /// Replaces the CSV file
  void writeTable(const CsvTable & table) const;
  void appendRow(const std::vector<double> & row) const;

  /// Takes what xdmfGrid() gives
  void addGrids(const std::string & grids);
  /**
   * Brings the XDMF file up to date. It must be written whole each time, so unless `now` is set
   * this is put off while it would take more than a twentieth of the run's time.
   */
  void updateXdmf(bool now);

private:
  RunFiles _run;
  std::string _grids;
  bool _stale = false;
  std::chrono::steady_clock::time_point _due;
};
} // namespace poet
