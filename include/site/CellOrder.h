#pragma once

#include "model/Grid.h"
#include "storage/FileOrder.h"

namespace poet
{
/// Between the mesh file's order of cells, in which a site's data come, and the ranks' own cells
class CellOrder : public FileOrder
{
public:
  enum class Cells
  {
    OfMesh,
    WithRouting
  };

  /// Collective. The grid must outlive it.
  CellOrder(MPI_Comm comm, const Grid & grid, Cells which = Cells::OfMesh);

  /// The rank of each of these cells, which must exist. Collective.
  std::vector<int> owners(const std::vector<std::int64_t> & ids) const;
  /// This rank's own cell of that place in the file, or -1
  int own(std::int64_t id) const;

private:
  MPI_Comm _communicator;
  const Grid & _grid;
  std::vector<double> _slab_owners;
  std::vector<int> _by_id; ///< the owned cells
};
} // namespace poet
