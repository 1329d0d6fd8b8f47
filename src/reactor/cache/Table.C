#include "reactor/cache/Table.h"

#include "model/Error.h"
#include "parallel/Reduce.h"
#include "parallel/Stopwatch.h"

#include "dht.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace poet
{
namespace
{
void
check(int code)
{
  if (code != DHT_SUCCESS)
    throw Error(std::string("The cache's table failed: ") + DHT_strerror(code));
}

DHT_locking
design(CacheSettings::Locking locking)
{
  switch (locking)
  {
    case CacheSettings::Locking::Bucket:
      return DHT_LOCK_FINE;
    case CacheSettings::Locking::Window:
      return DHT_LOCK_COARSE;
    default:
      return DHT_LOCK_FREE;
  }
}

struct Collector
{
  std::size_t width;
  std::vector<double> & values;
};

int
collect(const void * /*key*/, const void * value, void * context)
{
  const auto & [width, values] = *static_cast<Collector *>(context);
  values.resize(values.size() + width);
  std::memcpy(&values[values.size() - width], value, width * sizeof(double));
  return 0;
}
} // namespace

Table::Table(MPI_Comm comm, const CacheSettings & settings, double share, std::size_t value_bytes)
  : _value_bytes(value_bytes)
{
  DHT_options options{};
  options.key_size = sizeof(Key);
  options.data_size = static_cast<int>(value_bytes);
  options.locking = design(settings.locking);
  options.messages = DHT_MESSAGES_WITHOUT_WINDOW;
  const auto bucket = static_cast<double>(DHT_bucket_bytes(options.key_size, options.data_size));
  options.buckets_per_rank = static_cast<std::uint64_t>(
      std::clamp(settings.memory_per_rank * 1e6 * share / bucket, 1.0, 1e18));
  const int code = DHT_create_with(comm, &options, &_table);
  if (code == DHT_ERR_MEMORY || code == DHT_ERR_SIZE)
    throw Error(settings.path + "/memory_per_rank",
                std::string("A table of this size cannot be made (") + DHT_strerror(code) +
                    "). Give it less memory.");
  check(code);
  DHT_stats stats{};
  check(DHT_local_stats(_table, &stats));
  _spans_nodes = anyOver(comm, stats.rma_peers > 0);
}

Table::~Table()
{
  DHT_free(_table, nullptr, nullptr);
}

std::vector<bool>
Table::read(const Key * keys, std::size_t count, void * values)
{
  std::vector<int> statuses(count);
  if (count > 0)
    check(DHT_read_batch(_table, count, keys, values, statuses.data()));
  std::vector<bool> found(count);
  for (std::size_t i = 0; i < count; ++i)
    found[i] = statuses[i] == DHT_SUCCESS;
  return found;
}

void
Table::endReads()
{
  const Waiting waiting;
  if (_spans_nodes)
    check(DHT_barrier(_table));
}

void
Table::insert(const std::vector<Key> & keys, const void * values)
{
  check(DHT_insert_collective(_table, keys.size(), keys.data(), values));
}

std::vector<double>
Table::values(std::size_t width)
{
  std::vector<double> values;
  Collector collector{width, values};
  check(DHT_for_each(_table, collect, &collector));
  return values;
}

std::vector<Key>
Table::keys()
{
  std::vector<Key> keys;
  const auto note = [](const void * key, const void * /*value*/, void * all)
  {
    std::memcpy(&static_cast<std::vector<Key> *>(all)->emplace_back(), key, sizeof(Key));
    return 0;
  };
  check(DHT_for_each(_table, note, &keys));
  return keys;
}

void
Table::appendValues(std::string_view part, std::size_t width, std::vector<double> & values) const
{
  Collector collector{width, values};
  check(DHT_for_each_in_part(_table, part.data(), part.size(), collect, &collector));
}

std::int64_t
Table::evictions() const
{
  DHT_stats stats{};
  check(DHT_local_counters(_table, &stats));
  return static_cast<std::int64_t>(stats.evictions);
}

std::vector<char>
Table::exportPart()
{
  void * buffer = nullptr;
  std::size_t bytes = 0;
  check(DHT_export_part(_table, &buffer, &bytes));
  const std::unique_ptr<char, decltype(&std::free)> owner(static_cast<char *>(buffer), &std::free);
  return {owner.get(), owner.get() + bytes};
}

bool
Table::importPart(std::string_view part)
{
  const int code = DHT_import_part(_table, part.data(), part.size());
  if (code == DHT_ERR_INCOMPATIBLE)
    return false;
  check(code);
  return true;
}
} // namespace poet
