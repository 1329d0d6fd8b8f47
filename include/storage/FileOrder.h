#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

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

  std::int64_t total() const { return _total; }
  /// This rank's slab is the rows [first, first + rows)
  std::int64_t first() const { return _first; }
  std::size_t rows() const { return _rows; }

  /// This rank's slab; a row that no rank holds is zero. T is double or std::int64_t.
  template <typename T>
  std::vector<T> toFile(const std::vector<T> & own, std::size_t width = 1) const;

  /// This rank's own rows
  std::vector<double> fromFile(const std::vector<double> & slab, std::size_t width = 1) const;

private:
  /// One end of the exchange: how many rows go with each rank, and which, in the order of ranks
  struct Side
  {
    std::vector<int> counts, starts;
    std::vector<std::size_t> rows;
  };

  template <typename T>
  std::vector<T> carry(const Side & from,
                       const Side & to,
                       const std::vector<T> & values,
                       std::size_t width,
                       std::size_t rows) const;

  MPI_Comm _comm;
  std::int64_t _total, _first = 0;
  std::size_t _rows = 0;
  Side _own, _slab;
};
} // namespace poet
