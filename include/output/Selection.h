#pragma once

#include "model/Settings.h"
#include "output/Snapshot.h"
#include "state/State.h"
#include "state/Summary.h"

#include <string>
#include <vector>

// What the user has chosen to see of the state. Each refuses a field that the run lacks.
namespace poet
{
/// Those of Snapshots/fields, or all
std::vector<SnapshotField> snapshotFields(const State & state, const SnapshotSettings & settings);

/// The CSV file's columns after `time`. Construction and values() are collective.
class CsvColumns
{
public:
  CsvColumns(MPI_Comm comm,
             const Grid & grid,
             const State & state,
             const Summary & summary,
             const std::vector<ObservationSettings> & observations);

  const std::vector<std::string> & names() const { return _names; }
  std::vector<double> values() const;

  /// This rank's cells in which a reported value, such as pH, is observed
  const std::vector<std::size_t> & readCells() const { return _read_cells; }

private:
  struct Probe
  {
    const OutputField * output;
    int cell; ///< -1 where it is another rank's
  };

  std::vector<double> observe() const;

  MPI_Comm _comm;
  const Summary & _summary;
  std::vector<std::string> _names;
  std::vector<Probe> _probes;
  std::vector<std::size_t> _read_cells;
};
} // namespace poet
