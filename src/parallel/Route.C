#include "parallel/Route.h"

#include "parallel/Collective.h"

#include <numeric>

namespace poet
{
namespace
{
void
sortOnceEach(std::vector<int> & numbers)
{
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}
} // namespace

Route::Route(MPI_Comm comm, const std::vector<int> & ranks) : _comm(comm)
{
  _out.counts.resize(sizeOf(comm));
  _in.counts.resize(sizeOf(comm));
  for (const int rank : ranks)
    ++_out.counts.at(rank);
  MPI_Alltoall(_out.counts.data(), 1, MPI_INT, _in.counts.data(), 1, MPI_INT, comm);
  for (End * end : {&_out, &_in})
    for (const int count : end->counts)
    {
      end->starts.push_back(asCount(end->total));
      end->total += count;
    }
  if (std::is_sorted(ranks.begin(), ranks.end()))
    return;
  _order.resize(ranks.size());
  auto next = _out.starts;
  for (int item = 0; item < asCount(ranks.size()); ++item)
    _order[next[ranks[item]]++] = item;
}

void
Route::carry(
    const void * items, const End & from, void * to, const End & at, std::size_t size) const
{
  if (size == 0)
    return;
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(asCount(size), MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Alltoallv(items,
                from.counts.data(),
                from.starts.data(),
                item,
                to,
                at.counts.data(),
                at.starts.data(),
                item,
                _comm);
  MPI_Type_free(&item);
}

int
homeOf(std::int64_t number, int ranks)
{
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return static_cast<int>((static_cast<std::uint64_t>(number) * golden_ratio >> 32U) * ranks >>
                          32U);
}

std::vector<int>
unionOver(MPI_Comm comm, std::vector<int> numbers)
{
  const int ranks = sizeOf(comm);
  sortOnceEach(numbers);
  numbers = deliver(comm, numbers, [&](int number) { return homeOf(number, ranks); });
  sortOnceEach(numbers);

  const int count = asCount(numbers.size());
  std::vector<int> counts(ranks), starts(ranks);
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<int> all(starts.back() + counts.back());
  MPI_Allgatherv(
      numbers.data(), count, MPI_INT, all.data(), counts.data(), starts.data(), MPI_INT, comm);
  sortOnceEach(all);
  return all;
}
} // namespace poet
