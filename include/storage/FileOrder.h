#pragma once

#include "parallel/Shares.h"

namespace poet
{
/**
 * Moves rows between the ranks that hold them, in any order, and the order of a file, of which each
 * rank has one slab of consecutive rows. Every call that takes values is collective.
 */
class FileOrder
{
public:
  /// `ids` are the places in the file of this rank's rows. Ranks may share one, with equal values.
  FileOrder(MPI_Comm comm, const std::vector<std::int64_t> & ids, std::int64_t total);

  std::int64_t total() const { return _slabs.total(); }
  /// This rank's slab is the rows [first, first + rows)
  std::int64_t first() const { return _slabs.first(); }
  std::size_t rows() const { return _slabs.count(); }

  /// This rank's slab; a row that no rank holds is zero
  template <typename T>
  std::vector<T> toFile(const std::vector<T> & own, std::size_t width = 1) const
  {
    const auto arrived = _route.send(own, width);
    std::vector<T> slab(rows() * width);
    for (std::size_t i = 0; i < _places.size(); ++i)
      std::copy_n(arrived.data() + i * width, width, slab.data() + _places[i] * width);
    return slab;
  }

  /// In this rank's slab, the sum of all rows of each id, in the order of the ranks and their rows
  std::vector<double> sumsInFile(const std::vector<double> & own) const;

  /// This rank's own rows
  std::vector<double> fromFile(const std::vector<double> & slab, std::size_t width = 1) const;

private:
  Shares _slabs;
  Route _route;
  std::vector<int> _places; ///< in the slab, of each row that arrives
};
} // namespace poet
