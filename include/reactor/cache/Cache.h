#pragma once

#include "reactor/cache/Misses.h"
#include "reactor/cache/Rounding.h"
#include "reactor/cache/Table.h"

#include <optional>
#include <string_view>

namespace poet
{
/// The distinct questions among one rank's cells, and their answers
struct Inquiry
{
  std::vector<double> questions, answers;
  std::vector<Key> keys;
  /// Seconds that a solve is expected to take, or 0; updated for those solved
  std::vector<double> costs;
};

/**
 * PHREEQC's answers, kept under the key of their question: that of the exact numbers, or of their
 * leading digits. All calls but evictions() are collective.
 */
class Cache
{
public:
  /// The table takes `share` of the memory that the settings allow
  Cache(MPI_Comm comm,
        const CacheSettings & settings,
        double share,
        const StateLayout & layout,
        Solver solver);

  /// Returns false on every rank if a solve failed; that answer then starts with NaN
  bool answer(Inquiry & inquiry);

  /// Adds solved states
  void adopt(const std::vector<double> & records);
  /// The solved states in this rank's part of the table
  std::vector<double> records();
  std::int64_t evictions() const;

  /// This rank's exact state between two steps
  std::vector<char> store();
  /// Takes what store() gave, each part on one rank. See Reactor::restore().
  void restore(const std::vector<std::string_view> & parts);

private:
  Key tableKey(const double * question);
  Key keying() const { return _rounding ? _rounding->digest() : Key(); }

  MPI_Comm _comm;
  const Solver _solver;
  const Record _record;
  std::optional<Rounding> _rounding;
  Table _records;
  /// Of tables that an earlier part of the run had
  std::int64_t _earlier_evictions = 0;
};
} // namespace poet
