#pragma once

#include "output/MeshFile.h"
#include "storage/FileOrder.h"
#include "storage/RunFiles.h"

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

namespace poet
{
struct SnapshotField
{
  std::string name, units;
  std::string kind; ///< "dissolved", "solid", "pH" or "other"; the first three enter a run's error
};

struct Snapshot
{
  std::int64_t step = 0;
  double time = 0; ///< s
  std::vector<SnapshotField> fields;
};

/// `values` gives a field, by name, for this rank's own cells. Collective.
void writeSnapshot(MPI_Comm comm,
                   const std::string & path,
                   const Snapshot & snapshot,
                   const FileOrder & order,
                   const std::function<std::vector<double>(const std::string &)> & values,
                   unsigned int compression);

/// What a snapshot's file holds, without the values
Snapshot describeSnapshot(const std::string & path);

/// One snapshot's part of the XDMF file
std::string xdmfGrid(const RunFiles & run, const MeshExtent & mesh, const Snapshot & snapshot);
/// The XDMF file, from those parts
std::string xdmfSeries(const std::string & grids);
} // namespace poet
