#include "reactor/cache/Key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace poet
{
Key
keyOf(const double * values, std::size_t count, std::uint64_t seed)
{
  const XXH128_hash_t hash = XXH3_128bits_withSeed(values, count * sizeof(double), seed);
  return {hash.high64, hash.low64};
}

std::uint64_t
digestOf(const double * values, std::size_t count, std::uint64_t seed)
{
  return XXH3_64bits_withSeed(values, count * sizeof(double), seed);
}
} // namespace poet
