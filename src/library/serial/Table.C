// The table of the serial library, in place of reactor/cache/Table.C, whose dht_lib needs MPI.
// It is never saved, and lacks the calls for that.
#include "reactor/cache/Table.h"

#include <cstring>
#include <deque>
#include <unordered_map>

struct DHT
{
  std::size_t capacity = 0;
  std::unordered_map<poet::Key, std::vector<char>, poet::Key::Hash> entries;
  std::deque<poet::Key> ages; ///< the oldest is evicted first
  std::int64_t evictions = 0;
};

namespace poet
{
Table::Table(MPI_Comm, const CacheSettings & settings, double share, std::size_t value_bytes)
  : _value_bytes(value_bytes), _table(new DHT)
{
  _table->capacity = 1 + static_cast<std::size_t>(settings.memory_per_rank * 1e6 * share /
                                                  static_cast<double>(value_bytes));
}

Table::~Table()
{
  delete _table;
}

std::vector<bool>
Table::read(const Key * keys, std::size_t count, void * values)
{
  std::vector<bool> found(count);
  for (std::size_t i = 0; i < count; ++i)
    if (const auto entry = _table->entries.find(keys[i]); entry != _table->entries.end())
    {
      std::memcpy(
          static_cast<char *>(values) + i * _value_bytes, entry->second.data(), _value_bytes);
      found[i] = true;
    }
  return found;
}

void
Table::endReads()
{
  // No other rank waits for an answer
}

void
Table::insert(const std::vector<Key> & keys, const void * values)
{
  const auto * value = static_cast<const char *>(values);
  for (const Key & key : keys)
  {
    std::vector<char> & entry = _table->entries[key];
    if (entry.empty())
      _table->ages.push_back(key);
    entry.assign(value, value + _value_bytes);
    value += _value_bytes;
  }
  for (; _table->ages.size() > _table->capacity; _table->ages.pop_front())
    _table->evictions += static_cast<std::int64_t>(_table->entries.erase(_table->ages.front()));
}

std::int64_t
Table::evictions() const
{
  return _table->evictions;
}
} // namespace poet
