#include "storage/CheckedArrays.h"

#include "model/Error.h"
#include "parallel/Collective.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace poet
{
namespace
{
constexpr std::size_t index_columns = 3;

/// Of values that start at place `first` of their array; the sums of an array's slabs add up
template <typename T>
std::uint64_t
checksumOf(const std::vector<T> & values, std::uint64_t first)
{
  std::uint64_t sum = 0;
  for (const auto & value : values)
    sum += XXH64(&value, sizeof(T), first++);
  return sum;
}

std::int64_t
checksumOf(const std::vector<char> & blob)
{
  return static_cast<std::int64_t>(XXH64(blob.data(), blob.size(), 0));
}

/// The sum of `count` over the lower ranks
std::uint64_t
before(MPI_Comm comm, std::uint64_t count)
{
  std::uint64_t through = 0;
  MPI_Scan(&count, &through, 1, MPI_UINT64_T, MPI_SUM, comm);
  return through - count;
}

std::uint64_t
overRanks(MPI_Comm comm, std::uint64_t value)
{
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, comm);
  return value;
}
} // namespace

template <typename T>
void
CheckedWriter::numbers(const std::string & name, const std::vector<T> & values, std::size_t columns)
{
  array(name, values, columns);
  const auto sum = overRanks(_comm, checksumOf(values, before(_comm, values.size())));
  attribute(name, "checksum", static_cast<std::int64_t>(sum));
}

template void CheckedWriter::numbers(const std::string &, const std::vector<double> &, std::size_t);
template void
CheckedWriter::numbers(const std::string &, const std::vector<std::int64_t> &, std::size_t);

void
CheckedWriter::blobs(const std::string & name, const std::vector<std::vector<char>> & blobs)
{
  std::uint64_t size = 0;
  for (const auto & blob : blobs)
    size += blob.size();
  auto start = static_cast<std::int64_t>(before(_comm, size));
  std::vector<std::int64_t> index;
  std::vector<char> joined;
  for (const auto & blob : blobs)
  {
    const auto length = static_cast<std::int64_t>(blob.size());
    index.insert(index.end(), {start, length, checksumOf(blob)});
    start += length;
    if (blobs.size() > 1)
      joined.insert(joined.end(), blob.begin(), blob.end());
  }
  numbers(name + "/index", index, index_columns);
  array(name + "/bytes", blobs.size() == 1 ? blobs.front() : joined);
}

void
CheckedWriter::texts(const std::string & name, const std::vector<std::string> & texts)
{
  std::vector<std::vector<char>> blob;
  if (rankOf(_comm) == 0)
  {
    auto & bytes = blob.emplace_back();
    for (const auto & text : texts)
      bytes.insert(bytes.end(), text.c_str(), text.c_str() + text.size() + 1);
  }
  blobs(name, blob);
}

CheckedReader::CheckedReader(MPI_Comm comm, const std::string & path) : _comm(comm)
{
  together(comm, [&] { _file.emplace(path); });
}

void
CheckedReader::verify(const std::string & name, std::uint64_t checksum) const
{
  if (static_cast<std::int64_t>(checksum) != _file->integer(name, "checksum"))
    throw Error("the checksum of " + name + " is wrong");
}

std::int64_t
CheckedReader::integer(const std::string & attribute) const
{
  std::int64_t value = 0;
  together(_comm, [&] { value = _file->integer("/", attribute); });
  return value;
}

std::vector<double>
CheckedReader::slab(const std::string & name, std::size_t first, std::size_t rows) const
{
  std::vector<double> values;
  together(_comm, [&] { values = _file->rows<double>(name, first, rows); });
  const auto sum = overRanks(_comm, checksumOf(values, before(_comm, values.size())));
  together(_comm, [&] { verify(name, sum); });
  return values;
}

template <typename T>
std::vector<T>
CheckedReader::numbers(const std::string & name, bool wants) const
{
  std::vector<T> values;
  together(_comm,
           [&]
           {
             if (!wants)
               return;
             values = _file->whole<T>(name);
             verify(name, checksumOf(values, 0));
           });
  return values;
}

template std::vector<double> CheckedReader::numbers(const std::string &, bool) const;
template std::vector<std::int64_t> CheckedReader::numbers(const std::string &, bool) const;

std::vector<std::vector<char>>
CheckedReader::blobs(const std::string & name, std::size_t first, std::size_t stride) const
{
  const auto index = numbers<std::int64_t>(name + "/index");
  std::vector<std::vector<char>> blobs;
  together(_comm,
           [&]
           {
             for (auto row = first; row < index.size() / index_columns; row += stride)
             {
               const auto * entry = &index[row * index_columns];
               blobs.push_back(_file->rows<char>(name + "/bytes", entry[0], entry[1]));
               if (checksumOf(blobs.back()) != entry[2])
                 throw Error("the checksum of " + name + "/bytes is wrong");
             }
           });
  return blobs;
}

std::vector<std::string>
CheckedReader::texts(const std::string & name) const
{
  std::vector<std::string> texts;
  for (const auto & blob : blobs(name, 0, 1))
    for (auto start = blob.begin(), end = start;
         (end = std::find(start, blob.end(), '\0')) != blob.end();
         start = end + 1)
      texts.emplace_back(start, end);
  return texts;
}
} // namespace poet
