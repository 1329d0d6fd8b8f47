#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace poet
{
/// The way of each of a rank's items to some rank, and back. For set-up and output: each call is a
/// collective all-to-all.
class Route
{
public:
  /// @param ranks  where each item goes
  Route(MPI_Comm comm, const std::vector<int> & ranks);

  /// What arrives, in the order of the ranks and then of their items. An item is `width` values.
  template <typename T>
  std::vector<T> send(const std::vector<T> & items, std::size_t width = 1) const
  {
    std::vector<T> sorted(_order.size() * width), arrived(_in.total * width);
    for (std::size_t i = 0; i < _order.size(); ++i)
      std::copy_n(items.data() + _order[i] * width, width, sorted.data() + i * width);
    carry(
        _order.empty() ? items.data() : sorted.data(), _out, arrived.data(), _in, bytes<T>(width));
    return arrived;
  }

  /// Takes a reply to each item that arrives, and returns those to this rank's items
  template <typename T>
  std::vector<T> reply(const std::vector<T> & replies, std::size_t width = 1) const
  {
    std::vector<T> sorted(_out.total * width), own(_order.size() * width);
    carry(replies.data(), _in, sorted.data(), _out, bytes<T>(width));
    for (std::size_t i = 0; i < _order.size(); ++i)
      std::copy_n(sorted.data() + i * width, width, own.data() + _order[i] * width);
    return _order.empty() ? std::move(sorted) : std::move(own);
  }

private:
  /// How many items go with each rank at one end
  struct End
  {
    std::vector<int> counts, starts;
    std::size_t total = 0;
  };

  template <typename T>
  static std::size_t bytes(std::size_t width)
  {
    static_assert(std::is_trivially_copyable_v<T>);
    return width * sizeof(T);
  }
  void
  carry(const void * items, const End & from, void * to, const End & at, std::size_t size) const;

  MPI_Comm _comm;
  End _out, _in;
  std::vector<int> _order; ///< of the items by their ranks; empty if that is their own
};

/// Sends each item to the rank that `rank_of` gives for it, and returns what arrives. Collective.
template <typename T, typename RankOf>
std::vector<T>
deliver(MPI_Comm comm, const std::vector<T> & items, const RankOf & rank_of)
{
  std::vector<int> ranks(items.size());
  std::transform(items.begin(), items.end(), ranks.begin(), rank_of);
  return Route(comm, ranks).send(items);
}

/// A rank for any number, the same on all of them, which spreads numbers of any pattern evenly
int homeOf(std::int64_t number, int ranks);

/// On every rank, the numbers that any has, once each and in ascending order. Collective.
std::vector<int> unionOver(MPI_Comm comm, std::vector<int> numbers);
} // namespace poet
