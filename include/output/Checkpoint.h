#pragma once

#include "model/Error.h"
#include "model/Grid.h"
#include "output/History.h"
#include "state/SavedState.h"
#include "storage/FileOrder.h"

#include <mpi.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poet
{
/// One rank's share of a checkpoint. Its values are written as rank 0 has them.
struct Checkpoint : SavedState
{
  /// A digest for each thing that must not change, by the name to give the user
  std::map<std::string, std::string> chemistry = {};
  /// Of the history beside it, as rank 0 has it; none in format 1
  std::optional<HistoryMark> mark = {};
  /// On rank 0, after reading. Format 1 held it in the checkpoint itself.
  History history = {};
};

/// Throws an Error that names how the digests of a checkpoint differ from this run's
void requireSameChemistry(const std::string & path,
                          const std::map<std::string, std::string> & ours,
                          const std::map<std::string, std::string> & theirs);

/// A checkpoint that cannot be read, or fails its checksums
class DamagedCheckpoint : public Error
{
public:
  using Error::Error;
};

/// Writes and reads the checkpoints of one mesh. Every call is collective.
class CheckpointFormat
{
public:
  CheckpointFormat(MPI_Comm comm, const Grid & grid, const FileOrder & order);

  /// The bytes of the file's data
  std::uint64_t bytes(const Checkpoint & checkpoint) const;
  void write(const std::string & path, const Checkpoint & checkpoint) const;

  /// Throws DamagedCheckpoint, or an Error that names how its mesh differs
  Checkpoint read(const std::string & path) const;

private:
  void requireSameMesh(const std::string & path, const std::vector<double> & geometry) const;

  MPI_Comm _comm;
  const Grid & _grid;
  const FileOrder & _order;
};
} // namespace poet
