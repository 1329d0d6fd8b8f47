#pragma once

#include "reactor/cache/Key.h"

#include <cstdint>
#include <vector>

namespace poet
{
/// Numbers the distinct keys of a step in the order in which they come, so that equal cells merge
class KeyPlaces
{
public:
  void clear()
  {
    // Steps differ much in their keys, so the room follows the last
    std::size_t size = 64;
    while (size <= 3 * _keys.size())
      size *= 2;
    _slots.assign(size, 0);
    _keys.clear();
  }

  /// The key's place in keys(), at whose end a new one is put
  std::size_t place(const Key & key)
  {
    if (2 * _keys.size() >= _slots.size())
    {
      _slots.assign(4 * _slots.size(), 0);
      for (std::uint32_t known = 0; known < _keys.size(); ++known)
        slotOf(_keys[known]) = known + 1;
    }
    std::uint32_t & slot = slotOf(key);
    if (slot == 0)
    {
      _keys.push_back(key);
      slot = static_cast<std::uint32_t>(_keys.size());
    }
    return slot - 1;
  }

  const std::vector<Key> & keys() const { return _keys; }

private:
  std::uint32_t & slotOf(const Key & key)
  {
    const std::size_t mask = _slots.size() - 1;
    std::size_t slot = key.low & mask;
    while (_slots[slot] != 0 && _keys[_slots[slot] - 1] != key)
      slot = (slot + 1) & mask;
    return _slots[slot];
  }

  std::vector<std::uint32_t> _slots = std::vector<std::uint32_t>(64); ///< a place plus 1, or 0
  std::vector<Key> _keys;
};
} // namespace poet
