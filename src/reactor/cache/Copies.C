#include "reactor/cache/Copies.h"

#include <algorithm>

namespace poet
{
void
Copies::prefetchNumbers(const Key & key) const
{
  constexpr std::size_t line = 8;
  const Slot & slot = _slots[placeOf(key)];
  for (std::size_t at = 0; at < slot.length; at += line)
    __builtin_prefetch(slot.numbers + at);
}

void
Copies::makeRoom()
{
  std::vector<Slot> kept;
  std::copy_if(_slots.begin(),
               _slots.end(),
               std::back_inserter(kept),
               [this](const Slot & slot) { return slot.numbers || slot.turn == _turn; });
  while (4 * kept.size() > _mask)
    _mask = 2 * _mask + 1;
  _slots.assign(_mask + 1, {});
  for (const Slot & slot : kept)
    _slots[placeOf(slot.key)] = slot;
  _taken = kept.size();
}

void
Copies::add(const Key & key, const double * first, const double * last)
{
  if (2 * _taken > _mask)
    makeRoom();
  Slot & slot = _slots[placeOf(key)];
  _taken += slot.turn == 0;
  const auto length = static_cast<std::size_t>(last - first);
  slot = {key, nullptr, static_cast<std::uint32_t>(length), _turn};
  if (length == 0)
    return;
  constexpr std::size_t page_numbers = 1 << 17;
  while (_page < _pages.size() && _pages[_page].size() + length > _pages[_page].capacity())
    ++_page;
  if (_page == _pages.size())
    _pages.emplace_back().reserve(std::max(page_numbers, length));
  slot.numbers = &*_pages[_page].insert(_pages[_page].end(), first, last);
  _numbers += length;
}

std::vector<Key>
Copies::used() const
{
  std::vector<Key> keys;
  for (const Slot & slot : _slots)
    if (slot.numbers && slot.turn == _turn)
      keys.push_back(slot.key);
  return keys;
}

void
Copies::clear()
{
  std::fill(_slots.begin(), _slots.end(), Slot());
  for (auto & page : _pages)
    page.clear();
  _taken = _numbers = _page = 0;
}

double
Copies::bytes() const
{
  return static_cast<double>(_numbers * sizeof(double));
}
} // namespace poet
