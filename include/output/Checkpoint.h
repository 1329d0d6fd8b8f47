#pragma once

#include "model/Error.h"
#include "model/Grid.h"
#include "output/Series.h"
#include "storage/FileOrder.h"

#include <mpi.h>

#include <map>
#include <string>
#include <vector>

namespace poet
{
/// One rank's share of a checkpoint
struct Checkpoint
{
  /// A value for each of this rank's own cells; every rank has the same names
  std::map<std::string, std::vector<double>> cells;
  /// The same on every rank
  std::map<std::string, double> values;
  /// Bytes of a rank's own. A rank writes one part; of R ranks, rank r reads parts r, r + R...
  std::vector<std::vector<char>> parts;
  /// The CSV rows so far, on rank 0
  CsvTable table;
  /// The steps of the snapshots so far, on rank 0
  std::vector<std::int64_t> snapshots;
};

/// A checkpoint that cannot be read, or fails its checksums
class DamagedCheckpoint : public Error
{
public:
  using Error::Error;
};

/// Writes and reads the checkpoints of one mesh and chemistry. Every call is collective.
class CheckpointFormat
{
public:
  /// `chemistry` has a digest for each thing that must not change, by the name to give the user
  CheckpointFormat(MPI_Comm comm,
                   const Grid & grid,
                   const FileOrder & order,
                   std::map<std::string, std::string> chemistry);

  /// The bytes of the file's data
  std::uint64_t bytes(const Checkpoint & checkpoint) const;
  void write(const std::string & path, const Checkpoint & checkpoint) const;

  /// Throws DamagedCheckpoint, or an Error that names how its mesh or chemistry differs
  Checkpoint read(const std::string & path) const;

private:
  void requireSameMesh(const std::string & path, const std::vector<double> & geometry) const;
  void requireSameChemistry(const std::string & path,
                            const std::map<std::string, std::string> & chemistry) const;

  MPI_Comm _comm;
  const Grid & _grid;
  const FileOrder & _order;
  std::map<std::string, std::string> _chemistry;
};
} // namespace poet
