#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// All use of HDF5 passes through here. An array's T is double, std::int64_t or char.
namespace poet
{
/// Owns an HDF5 identifier
class Hdf5Handle
{
public:
  /// Throws HDF5's own reason if `id` is that of a failed call
  explicit Hdf5Handle(std::int64_t id);
  ~Hdf5Handle();
  Hdf5Handle(const Hdf5Handle &) = delete;
  Hdf5Handle & operator=(const Hdf5Handle &) = delete;

  operator std::int64_t() const { return _id; }
  /// Closes it now, and throws if that fails
  void close();

private:
  std::int64_t _id;
};

/// A new file that all ranks write through MPI-IO. Every call is collective.
class Hdf5Writer
{
public:
  /// HDF5's Fletcher-32 on each array, which every reader verifies
  enum class Checksums
  {
    Off,
    On
  };

  /// `compression` is the level of deflate, or 0
  Hdf5Writer(MPI_Comm comm,
             const std::string & path,
             unsigned int compression = 0,
             Checksums checksums = Checksums::Off);

  /// Of the file ("/") or an array; every rank gives the same value
  void attribute(const std::string & object, const std::string & name, std::int64_t value);
  void attribute(const std::string & object, const std::string & name, double value);
  void attribute(const std::string & object, const std::string & name, const std::string & value);

  /// The ranks' rows, one rank after the other. With no `columns` the array has one dimension.
  template <typename T>
  void array(const std::string & name, const std::vector<T> & values, std::size_t columns = 0);

  /// The file is whole only once this has returned
  void close();

private:
  void
  put(const std::string & object, const std::string & name, std::int64_t type, const void * value);

  MPI_Comm _comm;
  unsigned int _compression;
  Checksums _checksums;
  Hdf5Handle _file;
  /// The last array stays open, for opening costs more than writing its attributes
  std::optional<Hdf5Handle> _array;
  std::string _array_name;
};

/// A file that one rank reads. Faults give HDF5's reason; the caller adds the file's name.
class Hdf5Reader
{
public:
  explicit Hdf5Reader(const std::string & path);

  bool has(const std::string & object) const;
  bool hasAttribute(const std::string & object, const std::string & name) const;
  /// The sorted names in a group
  std::vector<std::string> names(const std::string & group) const;
  std::vector<std::size_t> shape(const std::string & name) const;

  std::int64_t integer(const std::string & object, const std::string & attribute) const;
  double real(const std::string & object, const std::string & attribute) const;
  std::string text(const std::string & object, const std::string & attribute) const;

  /// The rows [first, first + count) of an array
  template <typename T>
  std::vector<T> rows(const std::string & name, std::size_t first, std::size_t count) const;

  template <typename T>
  std::vector<T> whole(const std::string & name) const
  {
    return rows<T>(name, 0, shape(name).at(0));
  }

private:
  Hdf5Handle _file;
};
} // namespace poet
