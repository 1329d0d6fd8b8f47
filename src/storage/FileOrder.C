#include "storage/FileOrder.h"

#include "parallel/Collective.h"

#include <algorithm>
#include <numeric>

namespace poet
{
FileOrder::FileOrder(MPI_Comm comm, const std::vector<std::int64_t> & ids, std::int64_t total)
  : _comm(comm), _total(total)
{
  const int ranks = sizeOf(comm);
  const auto share = std::max<std::int64_t>(1, (total + ranks - 1) / ranks);
  _first = std::min(total, share * rankOf(comm));
  _rows = std::min(share, total - _first);

  _own.rows.resize(ids.size());
  std::iota(_own.rows.begin(), _own.rows.end(), 0);
  std::sort(_own.rows.begin(), _own.rows.end(), [&](auto a, auto b) { return ids[a] < ids[b]; });
  _own.counts.resize(ranks);
  for (const auto id : ids)
    ++_own.counts.at(id / share);
  _slab.counts.resize(ranks);
  MPI_Alltoall(_own.counts.data(), 1, MPI_INT, _slab.counts.data(), 1, MPI_INT, comm);
  for (auto * side : {&_own, &_slab})
  {
    side->starts.resize(ranks);
    std::exclusive_scan(side->counts.begin(), side->counts.end(), side->starts.begin(), 0);
  }

  // Send the ids themselves, and keep them in the order in which they arrive
  _slab.rows.resize(_slab.starts.back() + _slab.counts.back());
  std::iota(_slab.rows.begin(), _slab.rows.end(), 0);
  const auto arrived = carry(_own, _slab, ids, 1, _slab.rows.size());
  for (std::size_t i = 0; i < arrived.size(); ++i)
    _slab.rows[i] = arrived[i] - _first;
}

template <typename T>
std::vector<T>
FileOrder::carry(const Side & from,
                 const Side & to,
                 const std::vector<T> & values,
                 std::size_t width,
                 std::size_t rows) const
{
  if (width == 0)
    return {};
  std::vector<T> sent(from.rows.size() * width), received(to.rows.size() * width);
  for (std::size_t i = 0; i < from.rows.size(); ++i)
    for (std::size_t k = 0; k < width; ++k)
      sent[i * width + k] = values[from.rows[i] * width + k];

  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(width * sizeof(T)), MPI_BYTE, &row);
  MPI_Type_commit(&row);
  MPI_Alltoallv(sent.data(),
                from.counts.data(),
                from.starts.data(),
                row,
                received.data(),
                to.counts.data(),
                to.starts.data(),
                row,
                _comm);
  MPI_Type_free(&row);

  sent.assign(rows * width, T{});
  for (std::size_t i = 0; i < to.rows.size(); ++i)
    for (std::size_t k = 0; k < width; ++k)
      sent[to.rows[i] * width + k] = received[i * width + k];
  return sent;
}

template <typename T>
std::vector<T>
FileOrder::toFile(const std::vector<T> & own, std::size_t width) const
{
  return carry(_own, _slab, own, width, _rows);
}

template std::vector<double> FileOrder::toFile(const std::vector<double> &, std::size_t) const;
template std::vector<std::int64_t> FileOrder::toFile(const std::vector<std::int64_t> &,
                                                     std::size_t) const;

std::vector<double>
FileOrder::fromFile(const std::vector<double> & slab, std::size_t width) const
{
  return carry(_slab, _own, slab, width, _own.rows.size());
}
} // namespace poet
