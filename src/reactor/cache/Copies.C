#include "reactor/cache/Copies.h"

#include <algorithm>

namespace poet
{
namespace
{
/// Turns for which an unused copy is kept at least, and at most twice
constexpr std::uint32_t lifetime = 8;
} // namespace

void
Copies::rebuild(std::uint32_t oldest)
{
  std::vector<Slot> kept;
  _numbers = 0;
  for (Slot & slot : _slots)
    if (slot.turn >= (slot.numbers ? oldest : _turn))
    {
      _numbers += slot.length;
      kept.push_back(std::move(slot));
    }
  while (3 * kept.size() > _mask)
    _mask = 2 * _mask + 1;
  _slots.clear();
  _slots.resize(_mask + 1);
  for (Slot & slot : kept)
    _slots[placeOf(slot.key)] = std::move(slot);
  _taken = kept.size();
}

void
Copies::add(const Key & key, const double * first, const double * last)
{
  if (2 * _taken > _mask)
    rebuild(1);
  Slot & slot = _slots[placeOf(key)];
  _taken += slot.turn == 0;
  slot = {key, nullptr, static_cast<std::uint32_t>(last - first), _turn};
  if (first != last)
    slot.numbers.reset(new double[slot.length]);
  std::copy(first, last, slot.numbers.get());
  _numbers += slot.length;
}

void
Copies::endTurn()
{
  ++_turn;
  const auto isFull = [this]
  { return static_cast<double>(_numbers * sizeof(double)) > _most_bytes; };
  if (_turn % lifetime == 0)
    rebuild(_turn - lifetime);
  if (isFull())
    rebuild(_turn - 1);
  if (isFull())
    rebuild(_turn);
}

void
Copies::clear()
{
  rebuild(++_turn);
}

std::vector<double>
Copies::store() const
{
  std::vector<double> stored{static_cast<double>(_turn)};
  for (const Slot & slot : _slots)
    if (slot.numbers)
    {
      for (const std::uint64_t whole :
           {slot.key.high, slot.key.low, std::uint64_t{slot.turn}, std::uint64_t{slot.length}})
        stored.push_back(static_cast<double>(whole));
      stored.insert(stored.end(), slot.numbers.get(), slot.numbers.get() + slot.length);
    }
  return stored;
}

void
Copies::restore(const std::vector<double> & stored)
{
  clear();
  std::size_t at = 0;
  const auto whole = [&] { return static_cast<std::uint64_t>(stored.at(at++)); };
  _turn = whole();
  while (at < stored.size())
  {
    const Key key{whole(), whole()};
    const std::uint64_t turn = whole(), length = whole();
    add(key, &stored.at(at), &stored.at(at + length - 1) + 1);
    _slots[placeOf(key)].turn = turn;
    at += length;
  }
}
} // namespace poet
