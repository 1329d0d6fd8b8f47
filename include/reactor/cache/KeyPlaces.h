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
  void reset(std::size_t most_keys)
  {
    std::size_t size = 2;
    while (size <= 2 * most_keys)
      size *= 2;
    _slots.assign(size, 0);
    _keys.clear();
  }

  /// The key's place in keys(), at whose end a new one is put
  std::size_t place(const Key & key)
  {
    const std::size_t mask = _slots.size() - 1;
    std::size_t slot = key.low & mask;
    while (_slots[slot] != 0 && _keys[_slots[slot] - 1] != key)
      slot = (slot + 1) & mask;
    if (_slots[slot] == 0)
    {
      _keys.push_back(key);
      _slots[slot] = static_cast<std::uint32_t>(_keys.size());
    }
    return _slots[slot] - 1;
  }

  const std::vector<Key> & keys() const { return _keys; }

private:
  std::vector<std::uint32_t> _slots; ///< a place plus 1, or 0
  std::vector<Key> _keys;
};
} // namespace poet
