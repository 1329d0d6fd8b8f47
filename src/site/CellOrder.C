#include "site/CellOrder.h"

#include "parallel/Collective.h"

namespace poet
{
namespace
{
std::vector<std::int64_t>
idsOf(const Grid & grid, CellOrder::Cells which)
{
  std::vector<std::int64_t> ids(which == CellOrder::Cells::OfMesh ? grid.ownedInMesh()
                                                                  : grid.owned);
  for (std::size_t cell = 0; cell < ids.size(); ++cell)
    ids[cell] = grid.cells[cell].id;
  return ids;
}
} // namespace

CellOrder::CellOrder(MPI_Comm comm, const Grid & grid, Cells which)
  : FileOrder(
        comm, idsOf(grid, which), which == Cells::OfMesh ? grid.totalInMesh() : grid.total_cells),
    _communicator(comm),
    _grid(grid)
{
  for (int cell = 0; cell < grid.owned && grid.cells[cell].id < total(); ++cell)
    _by_id.push_back(cell);
  std::sort(_by_id.begin(),
            _by_id.end(),
            [&](int a, int b) { return grid.cells[a].id < grid.cells[b].id; });
  _slab_owners = toFile(std::vector<double>(_by_id.size(), rankOf(comm)));
}

std::vector<int>
CellOrder::owners(const std::vector<std::int64_t> & ids) const
{
  const auto ranks = FileOrder(_communicator, ids, total()).fromFile(_slab_owners);
  return {ranks.begin(), ranks.end()};
}

int
CellOrder::own(std::int64_t id) const
{
  const auto found = std::partition_point(
      _by_id.begin(), _by_id.end(), [&](int cell) { return _grid.cells[cell].id < id; });
  return found != _by_id.end() && _grid.cells[*found].id == id ? *found : -1;
}
} // namespace poet
