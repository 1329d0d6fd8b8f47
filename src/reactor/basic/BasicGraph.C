#include "reactor/basic/BasicGraph.h"

#include <cstring>

namespace poet::basic
{
int
Registers::constant(double value)
{
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const auto [known, added] = _constants.emplace(bits, size());
  if (added)
    _entries.emplace_back().value = value;
  return known->second;
}

int
Registers::input(const Quantity & quantity)
{
  std::vector<int> numbers;
  for (const double number : quantity.numbers)
    numbers.push_back(constant(number));
  const auto [known, added] =
      _inputs.emplace(std::tuple(quantity.function, quantity.names, numbers), size());
  if (added)
    _entries.emplace_back().quantity = quantity;
  return known->second;
}

int
Registers::variable()
{
  _entries.emplace_back();
  return size() - 1;
}
} // namespace poet::basic
