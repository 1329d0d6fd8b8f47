#pragma once

#include "reactor/ReactorSettings.h"
#include "reactor/cache/Key.h"

#include <mpi.h>

#include <string_view>
#include <vector>

struct DHT;

namespace poet
{
/**
 * A table of dht_lib, used so that its contents never depend on timing: reads are one-sided, and
 * every change is collective.
 */
class Table
{
public:
  /// Collective. Takes `share` of the memory that the settings allow.
  Table(MPI_Comm comm, const CacheSettings & settings, double share, std::size_t value_bytes);
  ~Table();
  Table(const Table &) = delete;
  Table & operator=(const Table &) = delete;

  /// Returns for each key whether it was found; the values of the others stay as they are
  std::vector<bool> read(const Key * keys, std::size_t count, void * values);
  /// Collective. Must follow reads, before any other collective call than insert(): on a network
  /// without RMA, this is where a rank answers those that are still reading.
  void endReads();
  /// Collective
  void insert(const std::vector<Key> & keys, const void * values);

  /// Those in this rank's part, of a table whose values are `width` numbers
  std::vector<double> values(std::size_t width);
  /// Their keys, in the same order
  std::vector<Key> keys();
  /// As values(), from what exportPart() gave
  void appendValues(std::string_view part, std::size_t width, std::vector<double> & values) const;
  /// In this rank's part
  std::int64_t evictions() const;

  /// Collective. This rank's exact part.
  std::vector<char> exportPart();
  /// Collective. Returns false, with nothing changed, if it is from a table of another shape.
  bool importPart(std::string_view part);

private:
  const std::size_t _value_bytes;
  DHT * _table = nullptr;
  bool _spans_nodes = false;
};
} // namespace poet
