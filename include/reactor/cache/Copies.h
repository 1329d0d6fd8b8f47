#pragma once

#include "model/WideVectors.h"
#include "reactor/cache/Key.h"

#include <array>
#include <memory>
#include <utility>
#include <vector>

namespace poet
{
/**
 * One rank's copies of the table's entries, and the keys that it has found vacant in this turn.
 * A copy lasts while it is used, even if the table evicts its entry, so a checkpoint must hold it.
 */
class Copies
{
public:
  struct Slot
  {
    Key key;
    std::unique_ptr<double[]> numbers; ///< null for a vacant key; they stay in place during a turn
    std::uint32_t length = 0;
    std::uint32_t turn = 0; ///< in which it was last used, or found vacant; 0 for a free slot
  };

  explicit Copies(double most_bytes) : _most_bytes(most_bytes) {}

  /// Null unless the key has a copy or was found vacant in this turn
  const Slot * find(const Key & key)
  {
    Slot & slot = _slots[placeOf(key)];
    if (slot.numbers)
      slot.turn = _turn;
    return slot.turn == _turn ? &slot : nullptr;
  }
  /// Hints that the key will be looked for, and a little later that its numbers will be read
  void prefetchSlot(const Key & key) const { simd::prefetch(&_slots[key.low & _mask]); }
  void prefetchNumbers(const Key & key)
  {
    if (std::exchange(_prefetched[key.high % _prefetched.size()], key.low) == key.low)
      return;
    if (const Slot & slot = _slots[placeOf(key)]; slot.numbers)
      simd::prefetch(slot.numbers.get(), slot.length);
  }

  void add(const Key & key, const double * first, const double * last);
  void addVacant(const Key & key) { add(key, nullptr, nullptr); }

  /// Forgets what was vacant, and now and then the copies that were not used lately
  void endTurn();
  void clear();

  /// Between turns. Keys must be short ones.
  std::vector<double> store() const;
  void restore(const std::vector<double> & stored);

private:
  std::size_t placeOf(const Key & key) const
  {
    std::size_t place = key.low & _mask;
    while (_slots[place].turn != 0 && _slots[place].key != key)
      place = (place + 1) & _mask;
    return place;
  }
  /// Keeps the copies that were used from that turn on
  void rebuild(std::uint32_t oldest);

  const double _most_bytes;
  std::size_t _mask = 1023, _taken = 0, _numbers = 0;
  std::vector<Slot> _slots = std::vector<Slot>(_mask + 1);
  std::uint32_t _turn = 1;
  std::array<std::uint64_t, 128> _prefetched{}; ///< lately, and so still at hand
};
} // namespace poet
