#pragma once

#include <algorithm>
#include <cstddef> // defines __GLIBC__

// Compiles a function a second time, for processors with wider vectors. Without fused
// multiply-adds, the wider instructions give the same bits as the plain ones.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define POET_WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define POET_WIDEST_VECTORS
#endif

// Four numbers at once. Each lane does what scalar code would, so the bits are the same on every
// processor.
namespace poet::simd
{
constexpr std::size_t lanes = 4;
typedef double Vector __attribute__((vector_size(lanes * sizeof(double)), aligned(8), may_alias));

constexpr std::size_t
padded(std::size_t count)
{
  return (count + lanes - 1) / lanes * lanes;
}

inline Vector &
at(double * values)
{
  return *reinterpret_cast<Vector *>(values);
}

inline const Vector &
at(const double * values)
{
  return *reinterpret_cast<const Vector *>(values);
}

/// For a short row, on which a call of memmove would spend more than on its work
inline void
copy(const double * from, std::size_t count, double * to)
{
  if (count < lanes)
  {
    std::copy_n(from, count, to);
    return;
  }
  for (std::size_t i = 0; i + lanes < count; i += lanes)
  {
    at(to + i) = at(from + i);
    asm(""); // or the compiler makes that call of it
  }
  at(to + count - lanes) = at(from + count - lanes);
}

/// Hints that these will soon be read
template <typename T>
void
prefetch(const T * first, std::size_t count = 1)
{
  constexpr std::size_t line = 64;
  const char *byte = reinterpret_cast<const char *>(first), *last = byte + count * sizeof(T) - 1;
  for (; byte < last; byte += line)
  {
    __builtin_prefetch(byte);
    asm volatile(""); // GCC drops calls and loops that do nothing but prefetch
  }
  __builtin_prefetch(last);
}
} // namespace poet::simd
