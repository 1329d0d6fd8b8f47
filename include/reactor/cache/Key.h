#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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

/// A digest of a few numbers that lie apart, in a few cycles: their products do not wait for each
/// other
class RunningDigest
{
public:
  explicit RunningDigest(std::uint64_t seed) : _sum(folded(seed, odd)) {}

  void addBits(std::uint64_t bits) { _sum += folded(bits ^ (_salt += odd), odd); }
  void add(double value)
  {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    addBits(bits);
  }
  std::uint64_t bits() const { return _sum; }
  /// Whole and positive
  double asNumber() const { return static_cast<double>(static_cast<std::int64_t>(_sum >> 12) + 1); }

private:
  static constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  static std::uint64_t folded(std::uint64_t a, std::uint64_t b)
  {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  std::uint64_t _sum, _salt = 0;
};
} // namespace poet
