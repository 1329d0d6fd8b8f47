#include "storage/Hdf5.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace poet
{
static_assert(std::is_same_v<hid_t, std::int64_t>, "HDF5 1.10 or later is needed");

namespace
{
template <typename Status>
Status
checked(Status status)
{
  if (status >= 0)
    return status;
  std::string innermost = "unknown fault";
  H5Ewalk2(
      H5E_DEFAULT,
      H5E_WALK_UPWARD,
      [](unsigned int depth, const H5E_error2_t * error, void * text)
      {
        if (depth == 0 && error->desc)
          *static_cast<std::string *>(text) = error->desc;
        return herr_t{0};
      },
      &innermost);
  throw Error("HDF5: " + innermost);
}

template <typename T>
hid_t
typeOf()
{
  if constexpr (std::is_same_v<T, double>)
    return H5T_NATIVE_DOUBLE;
  else if constexpr (std::is_same_v<T, std::int64_t>)
    return H5T_NATIVE_INT64;
  else
    return H5T_NATIVE_UINT8;
}

/// Faults become exceptions. Locks are of no use, for a file is read only once it is whole, and
/// parallel file systems often lack them.
void
prepare(hid_t access)
{
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
  checked(H5Pset_file_locking(access, false, true));
#else
  (void)access;
#endif
}

hid_t
create(MPI_Comm comm, const std::string & path)
{
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  prepare(access);
  // The format of 1.8 is the oldest with checksums on its metadata
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  if (sizeOf(comm) > 1)
  {
    // HDF5 uses no shared file pointer, but Open MPI insists on one. Its other kinds make extra
    // files beside ours; this one stays in memory on one node, and is left out on several.
    ::setenv("OMPI_MCA_sharedfp", "sm", 0);
    checked(H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
  }
  // Without times, equal runs give equal files
  const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  hid_t file = -1;
  together(comm, [&] { file = checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access)); });
  return file;
}

hid_t
open(const std::string & path)
{
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  prepare(access);
  return checked(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

hid_t
openScalar(hid_t file, const std::string & object, const std::string & name)
{
  const Hdf5Handle attribute(
      H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) != 1)
    throw Error("the attribute '" + name + "' is not a single value");
  H5Iinc_ref(attribute);
  return attribute;
}

void
makeParents(hid_t file, const std::string & name)
{
  const Hdf5Handle creation(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  for (auto end = name.find('/', 1); end != std::string::npos; end = name.find('/', end + 1))
    if (const auto group = name.substr(0, end); H5Lexists(file, group.c_str(), H5P_DEFAULT) <= 0)
      Hdf5Handle(H5Gcreate2(file, group.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT)).close();
}
} // namespace

Hdf5Handle::Hdf5Handle(std::int64_t id) : _id(checked(id)) {}

Hdf5Handle::~Hdf5Handle()
{
  if (_id >= 0)
    H5Idec_ref(_id);
}

void
Hdf5Handle::close()
{
  checked(H5Idec_ref(std::exchange(_id, -1)));
}

Hdf5Writer::Hdf5Writer(MPI_Comm comm,
                       const std::string & path,
                       unsigned int compression,
                       Checksums checksums)
  : _comm(comm), _compression(compression), _checksums(checksums), _file(create(comm, path))
{
}

void
Hdf5Writer::put(const std::string & object,
                const std::string & name,
                hid_t type,
                const void * value)
{
  std::optional<Hdf5Handle> opened;
  const hid_t owner = _array && object == _array_name
                          ? *_array
                          : opened.emplace(H5Oopen(_file, object.c_str(), H5P_DEFAULT));
  const Hdf5Handle scalar(H5Screate(H5S_SCALAR));
  const Hdf5Handle attribute(
      H5Acreate2(owner, name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, value));
}

void
Hdf5Writer::attribute(const std::string & object, const std::string & name, std::int64_t value)
{
  put(object, name, H5T_NATIVE_INT64, &value);
}

void
Hdf5Writer::attribute(const std::string & object, const std::string & name, double value)
{
  put(object, name, H5T_NATIVE_DOUBLE, &value);
}

void
Hdf5Writer::attribute(const std::string & object,
                      const std::string & name,
                      const std::string & value)
{
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, value.size() + 1));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  put(object, name, type, value.c_str());
}

template <typename T>
void
Hdf5Writer::array(const std::string & name, const std::vector<T> & values, std::size_t columns)
{
  const int dimensions = columns > 0 ? 2 : 1;
  const std::uint64_t width = std::max<std::size_t>(columns, 1), rows = values.size() / width;
  std::uint64_t end = 0, total = 0;
  MPI_Scan(&rows, &end, 1, MPI_UINT64_T, MPI_SUM, _comm);
  MPI_Allreduce(&rows, &total, 1, MPI_UINT64_T, MPI_SUM, _comm);
  const std::array<hsize_t, 2> shape{total, width};

  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE)), transfer(H5Pcreate(H5P_DATASET_XFER));
  checked(H5Pset_obj_track_times(creation, false));
  if ((_compression > 0 || _checksums == Checksums::On) && total > 0)
  {
    // A chunk is compressed by one rank, so each rank should have at least one
    const std::uint64_t share = (total + sizeOf(_comm) - 1) / sizeOf(_comm);
    const std::array<hsize_t, 2> chunk{std::min<std::uint64_t>(share, 1U << 16U), width};
    checked(H5Pset_chunk(creation, dimensions, chunk.data()));
    if (_compression > 0)
    {
      checked(H5Pset_shuffle(creation));
      checked(H5Pset_deflate(creation, _compression));
    }
    if (_checksums == Checksums::On)
      checked(H5Pset_fletcher32(creation));
    // Filters need it. Otherwise each slab is one large write, whose faults MPI-IO reports better.
    if (sizeOf(_comm) > 1)
      checked(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
  }
  const Hdf5Handle space(H5Screate_simple(dimensions, shape.data(), nullptr));
  makeParents(_file, name);
  _array_name = name;
  const hid_t dataset = _array.emplace(
      H5Dcreate2(_file, name.c_str(), typeOf<T>(), space, H5P_DEFAULT, creation, H5P_DEFAULT));
  if (total == 0)
    return;
  // MPI-IO counts the bytes of a write in an int
  const std::uint64_t piece = std::max<std::uint64_t>((1U << 30U) / (width * sizeof(T)), 1);
  const double most = total > piece ? maxOver(_comm, static_cast<double>(rows)) : 1;
  for (std::uint64_t done = 0; static_cast<double>(done) < most; done += piece)
  {
    const std::array<hsize_t, 2> start{end - rows + done, 0},
        count{std::min(piece, rows - std::min(done, rows)), width};
    const Hdf5Handle memory(H5Screate_simple(dimensions, count.data(), nullptr));
    if (count[0] > 0)
      checked(
          H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    else
      checked(H5Sselect_none(space));
    const T nothing{};
    const T * data = count[0] > 0 ? &values[done * width] : &nothing;
    together(_comm,
             [&] { checked(H5Dwrite(dataset, typeOf<T>(), memory, space, transfer, data)); });
  }
}

template void Hdf5Writer::array(const std::string &, const std::vector<double> &, std::size_t);
template void
Hdf5Writer::array(const std::string &, const std::vector<std::int64_t> &, std::size_t);
template void Hdf5Writer::array(const std::string &, const std::vector<char> &, std::size_t);

void
Hdf5Writer::close()
{
  // With MPI-IO a flush also syncs what each node has cached
  together(_comm, [&] { checked(H5Fflush(_file, H5F_SCOPE_LOCAL)); });
  _array.reset();
  together(_comm, [&] { _file.close(); });
}

Hdf5Reader::Hdf5Reader(const std::string & path) : _file(open(path)) {}

bool
Hdf5Reader::has(const std::string & object) const
{
  return H5Lexists(_file, object.c_str(), H5P_DEFAULT) > 0;
}

bool
Hdf5Reader::hasAttribute(const std::string & object, const std::string & name) const
{
  return H5Aexists_by_name(_file, object.c_str(), name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string>
Hdf5Reader::names(const std::string & group) const
{
  const Hdf5Handle opened(H5Gopen2(_file, group.c_str(), H5P_DEFAULT));
  std::vector<std::string> found;
  const auto add = [](hid_t, const char * name, const H5L_info_t *, void * list) -> herr_t
  {
    static_cast<std::vector<std::string> *>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(opened, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &found));
  return found;
}

std::vector<std::size_t>
Hdf5Reader::shape(const std::string & name) const
{
  const Hdf5Handle dataset(H5Dopen2(_file, name.c_str(), H5P_DEFAULT));
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int dimensions = checked(
      H5Sget_simple_extent_dims(Hdf5Handle(H5Dget_space(dataset)), extents.data(), nullptr));
  return {extents.begin(), extents.begin() + dimensions};
}

std::int64_t
Hdf5Reader::integer(const std::string & object, const std::string & attribute) const
{
  std::int64_t value = 0;
  checked(H5Aread(Hdf5Handle(openScalar(_file, object, attribute)), H5T_NATIVE_INT64, &value));
  return value;
}

double
Hdf5Reader::real(const std::string & object, const std::string & attribute) const
{
  double value = 0;
  checked(H5Aread(Hdf5Handle(openScalar(_file, object, attribute)), H5T_NATIVE_DOUBLE, &value));
  return value;
}

std::string
Hdf5Reader::text(const std::string & object, const std::string & attribute) const
{
  const Hdf5Handle opened(openScalar(_file, object, attribute));
  const Hdf5Handle type(H5Aget_type(opened));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0)
    throw Error("the attribute '" + attribute + "' is not text of a fixed length");
  std::vector<char> value(H5Tget_size(type) + 1);
  checked(H5Aread(opened, type, value.data()));
  return value.data();
}

template <typename T>
std::vector<T>
Hdf5Reader::rows(const std::string & name, std::size_t first, std::size_t count) const
{
  const auto extents = shape(name);
  if (extents.empty() || first > extents[0] || count > extents[0] - first)
    throw Error("the array '" + name + "' is too short");
  std::vector<hsize_t> start(extents.size()), counts(extents.begin(), extents.end());
  start[0] = first;
  counts[0] = count;
  const Hdf5Handle memory(
      H5Screate_simple(static_cast<int>(counts.size()), counts.data(), nullptr));
  std::vector<T> values(H5Sget_simple_extent_npoints(memory));
  if (values.empty())
    return values;
  const Hdf5Handle dataset(H5Dopen2(_file, name.c_str(), H5P_DEFAULT));
  const Hdf5Handle space(H5Dget_space(dataset));
  checked(
      H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, counts.data(), nullptr));
  checked(H5Dread(dataset, typeOf<T>(), memory, space, H5P_DEFAULT, values.data()));
  return values;
}

template std::vector<double> Hdf5Reader::rows(const std::string &, std::size_t, std::size_t) const;
template std::vector<std::int64_t>
Hdf5Reader::rows(const std::string &, std::size_t, std::size_t) const;
template std::vector<char> Hdf5Reader::rows(const std::string &, std::size_t, std::size_t) const;
} // namespace poet
