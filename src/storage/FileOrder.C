#include "storage/FileOrder.h"

#include "parallel/Collective.h"

namespace poet
{
FileOrder::FileOrder(MPI_Comm comm, const std::vector<std::int64_t> & ids, std::int64_t total)
  : _slabs(Shares::even(comm, total)), _route(_slabs.routeTo(ids))
{
  const auto arrived = _route.send(ids);
  _places.reserve(arrived.size());
  for (const auto id : arrived)
    _places.push_back(asCount(id - first()));
}

std::vector<double>
FileOrder::sumsInFile(const std::vector<double> & own) const
{
  const auto arrived = _route.send(own);
  std::vector<double> sums(rows(), 0);
  for (std::size_t i = 0; i < _places.size(); ++i)
    sums[_places[i]] += arrived[i];
  return sums;
}

std::vector<double>
FileOrder::fromFile(const std::vector<double> & slab, std::size_t width) const
{
  std::vector<double> replies(_places.size() * width);
  for (std::size_t i = 0; i < _places.size(); ++i)
    std::copy_n(slab.data() + _places[i] * width, width, replies.data() + i * width);
  return _route.reply(replies, width);
}
} // namespace poet
