#pragma once

#include "storage/Hdf5.h"

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

// HDF5 has checksums on a file's structure, but not on its data. These classes keep one for each
// array, in its attribute `checksum`, that does not depend on how ranks share the rows.
namespace poet
{
/// Every call is collective; each rank gives its rows, as to Hdf5Writer::array()
class CheckedWriter : public Hdf5Writer
{
public:
  CheckedWriter(MPI_Comm comm, const std::string & path) : Hdf5Writer(comm, path), _comm(comm) {}

  /// T is double or std::int64_t
  template <typename T>
  void numbers(const std::string & name, const std::vector<T> & values, std::size_t columns = 0);

  /// Each rank's runs of bytes, as the arrays NAME/bytes and NAME/index (start, size, checksum)
  void blobs(const std::string & name, const std::vector<std::vector<char>> & blobs);
  /// Rank 0's list, as one blob
  void texts(const std::string & name, const std::vector<std::string> & texts);

private:
  MPI_Comm _comm;
};

/// Every call is collective, and throws Error on every rank if what it reads is damaged
class CheckedReader
{
public:
  CheckedReader(MPI_Comm comm, const std::string & path);

  std::int64_t integer(const std::string & attribute) const;

  /// Rows of an array, which the ranks read in order and without overlap
  std::vector<double> slab(const std::string & name, std::size_t first, std::size_t rows) const;
  /// A whole array of one dimension or more, if this rank `wants` it
  template <typename T>
  std::vector<T> numbers(const std::string & name, bool wants = true) const;
  /// The blobs `first`, `first + stride`...
  std::vector<std::vector<char>>
  blobs(const std::string & name, std::size_t first, std::size_t stride) const;
  std::vector<std::string> texts(const std::string & name) const;

private:
  void verify(const std::string & name, std::uint64_t checksum) const;

  MPI_Comm _comm;
  std::optional<Hdf5Reader> _file;
};
} // namespace poet
