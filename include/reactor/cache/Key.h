#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

namespace poet
{
/// A digest of 128 bits: wide enough to stand for what it was made from
struct Key
{
  std::uint64_t high = 0, low = 0;

  bool operator==(const Key & other) const { return high == other.high && low == other.low; }
  bool operator!=(const Key & other) const { return !(*this == other); }
  bool operator<(const Key & other) const
  {
    return std::tie(high, low) < std::tie(other.high, other.low);
  }

  /// For unordered containers
  struct Hash
  {
    std::size_t operator()(const Key & key) const { return key.low; }
  };
};

Key keyOf(const double * values, std::size_t count, std::uint64_t seed = 0);
/// The same with 52 bits in each half, so that two doubles can hold it
inline Key
shortKeyOf(const double * values, std::size_t count, std::uint64_t seed)
{
  const Key key = keyOf(values, count, seed);
  return {key.high >> 12, key.low >> 12};
}

/// A shorter digest, to serve as a seed
std::uint64_t digestOf(const double * values, std::size_t count, std::uint64_t seed);
} // namespace poet
