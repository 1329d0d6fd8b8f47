#pragma once

#include "parallel/Route.h"

namespace poet
{
/// Rows that count from 0, of which each rank holds a run, in the order of the ranks
class Shares
{
public:
  /// From this rank's number of rows. Collective.
  Shares(MPI_Comm comm, std::size_t count);
  /// Equal runs, but for the last ones, which may be empty
  static Shares even(MPI_Comm comm, std::int64_t total);

  std::int64_t total() const { return _starts.back(); }
  /// This rank has the rows [first, first + count)
  std::int64_t first() const { return _starts[_rank]; }
  std::size_t count() const { return _starts[_rank + 1] - first(); }
  std::int64_t endOf(int rank) const { return _starts[rank + 1]; }
  int holderOf(std::int64_t row) const;

  /// From this rank to the holders of some rows. Collective.
  template <typename Row>
  Route routeTo(const std::vector<Row> & rows) const
  {
    std::vector<int> ranks(rows.size());
    std::transform(rows.begin(), rows.end(), ranks.begin(), [&](Row r) { return holderOf(r); });
    return {_comm, ranks};
  }

  /// The `width` values of each wanted row, where each rank gives those of its run. Collective.
  template <typename T, typename Row>
  std::vector<T>
  fetch(const std::vector<Row> & wanted, const std::vector<T> & own, std::size_t width = 1) const
  {
    const Route route = routeTo(wanted);
    const auto asked = route.send(wanted);
    std::vector<T> replies(asked.size() * width);
    for (std::size_t i = 0; i < asked.size(); ++i)
      std::copy_n(own.data() + (asked[i] - first()) * width, width, replies.data() + i * width);
    return route.reply(replies, width);
  }

private:
  explicit Shares(MPI_Comm comm);

  MPI_Comm _comm;
  int _rank;
  std::vector<std::int64_t> _starts; ///< of each rank, and then the total
};
} // namespace poet
