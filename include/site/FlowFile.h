#pragma once

#include "flow/Flow.h"
#include "model/Error.h"
#include "site/CellOrder.h"
#include "storage/Hdf5.h"

#include <optional>

namespace poet
{
/// Of the HDF5 layout of flow snapshots, which doc/site-data.md describes
constexpr std::int64_t flow_file_version = 1;

/**
 * Reads flow snapshots onto a rank's part of the grid. No rank reads more than its share of an
 * array. Calls are collective, but for the accessors, and refuse a file that breaks the layout.
 */
class FlowFile
{
public:
  /// The domain and the openings must outlive it
  FlowFile(const Domain & domain, const FlowSettings & settings, const Openings & openings);

  /// s, increasing; when each snapshot begins to hold
  const std::vector<double> & times() const { return _times; }
  /// Whether the last snapshot has no fluxes, and only says when the one before it ends
  bool ends() const { return _ends; }
  bool hasSaturation() const { return _has_saturation; }

  /// The face fluxes and the sources
  FlowField flow(std::size_t snapshot) const;
  /// Of each owned cell; empty unless hasSaturation()
  std::vector<double> saturation(std::size_t snapshot) const;
  /// The same when the snapshot ends, which a water table need not be when the next begins
  std::vector<double> endSaturation(std::size_t snapshot) const;

  /// An error about the file, or about one of its snapshots
  Error fault(const std::string & message) const;
  Error fault(std::size_t snapshot, const std::string & message) const;

private:
  struct Face
  {
    int face = 0;
    int sign = 1; ///< of the file's flux, along the face's normal
  };

  /// Runs work that reads, on every rank, and adds the file's name to its faults
  void reading(const std::function<void()> & work) const;
  void readContents();
  void findFaces();
  /// The face of an owned cell that a row of /faces means
  const Links::Link &
  linkOf(int cell, std::int64_t other, const Point & centre, std::int64_t row) const;
  void addSource(FlowField & field, std::size_t snapshot, const std::string & name) const;
  std::vector<double> cellValues(const std::string & array) const;
  int openingOf(const std::string & source) const;

  /// Refuses an array that is missing or not of this many rows and columns (0: one dimension)
  void checkShape(const std::string & array, std::size_t rows, std::size_t columns = 0) const;
  /// Collective
  std::size_t rowsOf(const std::string & array, std::size_t columns) const;
  void checkCell(std::int64_t id, const std::string & array, std::size_t row) const;

  const Domain & _domain;
  const Openings & _openings;
  std::multimap<std::string, int> _named; ///< those that a source of the file may be
  const std::string _name, _path;
  const CellOrder _cells;
  std::optional<Hdf5Reader> _reader;

  std::vector<std::string> _groups; ///< of the snapshots, with a slash at the end
  std::vector<double> _times;
  std::vector<bool> _has_own_end; ///< of each snapshot: whether it has `end_saturation`
  bool _ends = false, _has_saturation = false;
  std::optional<FileOrder> _face_order;
  std::vector<Face> _faces; ///< in the order of _face_order
};
} // namespace poet
