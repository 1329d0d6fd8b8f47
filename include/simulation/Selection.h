#pragma once

#include "model/Settings.h"
#include "output/Snapshot.h"

#include <string>
#include <vector>

// What the user has chosen to see of a simulation. Each refuses a field that the run lacks.
namespace poet
{
class Simulation;

/// Those of Snapshots/fields, or all
std::vector<SnapshotField> snapshotFields(const Simulation & simulation,
                                          const SnapshotSettings & settings);

/// The CSV file's columns after `time`. Construction and values() are collective.
class CsvColumns
{
public:
  CsvColumns(const Simulation & simulation, const std::vector<ObservationSettings> & observations);

  const std::vector<std::string> & names() const { return _names; }
  std::vector<double> values() const;

  /// This rank's cells in which a reported value, such as pH, is observed
  const std::vector<std::size_t> & readCells() const { return _read_cells; }

private:
  struct Probe
  {
    std::string field;
    int cell; ///< -1 where it is another rank's
  };

  std::vector<double> observe() const;

  const Simulation & _simulation;
  std::vector<std::string> _names;
  std::vector<Probe> _probes;
  std::vector<std::size_t> _read_cells;
};
} // namespace poet
