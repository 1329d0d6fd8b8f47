#pragma once

#include "reactor/cache/Key.h"

#include <vector>

namespace poet
{
/// One rank's copies of the table's entries, and the keys that it has found vacant
class Copies
{
public:
  struct Slot
  {
    Key key;
    const double * numbers = nullptr; ///< valid until clear(); null for a vacant key
    std::uint32_t length = 0;
    std::uint32_t turn = 0; ///< in which it was last used, or found vacant; 0 for a free slot
  };

  /// Null unless the key has a copy or was found vacant in this turn
  const Slot * find(const Key & key)
  {
    Slot & slot = _slots[placeOf(key)];
    if (slot.numbers)
      slot.turn = _turn;
    return slot.turn == _turn ? &slot : nullptr;
  }
  /// Hints that the key will be looked for, and a little later that its numbers will be read
  void prefetchSlot(const Key & key) const { __builtin_prefetch(&_slots[key.low & _mask]); }
  void prefetchNumbers(const Key & key) const;

  void add(const Key & key, const double * first, const double * last);
  void addVacant(const Key & key) { add(key, nullptr, nullptr); }

  /// Those with a copy that were used in this turn
  std::vector<Key> used() const;
  /// Forgets what was vacant
  void endTurn() { ++_turn; }
  void clear();
  double bytes() const;

private:
  std::size_t placeOf(const Key & key) const
  {
    std::size_t place = key.low & _mask;
    while (_slots[place].turn != 0 && _slots[place].key != key)
      place = (place + 1) & _mask;
    return place;
  }
  void makeRoom();

  std::size_t _mask = 1023, _taken = 0, _numbers = 0;
  std::vector<Slot> _slots{_mask + 1};
  std::uint32_t _turn = 1;
  std::vector<std::vector<double>> _pages; ///< kept by clear(), so that no memory is mapped anew
  std::size_t _page = 0;
};
} // namespace poet
