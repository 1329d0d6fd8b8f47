/* The directory: one cache line for each set of up to 16 buckets, and the rules that choose a
 * bucket. It is only a guide; what a read returns is decided by the bucket itself. */
#ifndef DHT_SET_H
#define DHT_SET_H

#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum
{
  WAYS = 16,
  PRINT_EMPTY = 0,   /* never used; a way does not return to this */
  PRINT_INVALID = 1, /* given up, and free again */
  PRINT_FIRST = 2,
  MARK_USED = 2,    /* turns of the clock hand that a used entry survives */
  CROWDED_BELOW = 5 /* with fewer empty ways, a set may spill into a key's second set */
};

typedef struct
{
  uint16_t print[WAYS]; /* fingerprint of the key in each way */
  uint8_t mark[WAYS];
  uint8_t hand;
  uint8_t unused[15];
} Set;

/* A key's two sets. Its "slots" are 0-15 for the first set's ways and 16-31 for the second's. */
typedef struct
{
  Set * set[2];
  unsigned ways[2];
} Pair;

static inline unsigned
lowest_bit(uint32_t mask)
{
  return (unsigned)__builtin_ctz(mask);
}

static inline unsigned
count_bits(uint32_t mask)
{
  return (unsigned)__builtin_popcount(mask);
}

/* A bit for each way that holds `print`. */
static inline uint32_t
set_match(const Set * set, uint16_t print)
{
#ifdef __SSE2__
  const __m128i wanted = _mm_set1_epi16((short)print);
  const __m128i * prints = (const __m128i *)set->print;
  return (uint32_t)_mm_movemask_epi8(
      _mm_packs_epi16(_mm_cmpeq_epi16(_mm_loadu_si128(prints), wanted),
                      _mm_cmpeq_epi16(_mm_loadu_si128(prints + 1), wanted)));
#else
  uint32_t mask = 0;
  for (unsigned way = 0; way < WAYS; ++way)
    mask |= (uint32_t)(set->print[way] == print) << way;
  return mask;
#endif
}

static inline uint32_t
set_live(const Set * set)
{
  return ~(set_match(set, PRINT_EMPTY) | set_match(set, PRINT_INVALID)) & 0xffffU;
}

static inline uint32_t
set_free(const Set * set, unsigned ways)
{
  return ~set_live(set) & ((1U << ways) - 1);
}

/* Once true this stays true, so a key that spilled is always looked for in its second set. */
static inline int
set_is_crowded(const Set * set, unsigned ways)
{
  uint32_t empty = set_match(set, PRINT_EMPTY) & ((1U << ways) - 1);
  for (int i = 1; i < CROWDED_BELOW; ++i)
    empty &= empty - 1;
  return !empty;
}

static inline int
pair_spills(const Pair * pair)
{
  return set_is_crowded(pair->set[0], pair->ways[0]) && pair->set[1] != pair->set[0];
}

/* A bit for each slot that may hold the key. */
static inline uint32_t
pair_match(const Pair * pair, uint16_t print)
{
  const uint32_t first = set_match(pair->set[0], print);
  return pair_spills(pair) ? first | set_match(pair->set[1], print) << WAYS : first;
}

/* The free slots of the set that a new key should go to. */
static inline uint32_t
pair_free(const Pair * pair)
{
  const uint32_t first = set_free(pair->set[0], pair->ways[0]);
  if (!pair_spills(pair))
    return first;
  const uint32_t second = set_free(pair->set[1], pair->ways[1]);
  return count_bits(second) > count_bits(first) ? second << WAYS : first;
}

/* The clock: ages entries until it meets one that has not been used. Bounded, because racing
 * readers can renew marks as fast as they are lowered. */
static inline unsigned
set_victim(volatile Set * set, unsigned ways)
{
  unsigned way = set->hand;
  for (unsigned step = 0; step < MARK_USED * ways; ++step)
  {
    const uint8_t mark = set->mark[way];
    if (!mark)
      break;
    set->mark[way] = (uint8_t)(mark - 1);
    way = way + 1 < ways ? way + 1 : 0;
  }
  set->hand = (uint8_t)(way + 1 < ways ? way + 1 : 0);
  return way;
}

#endif
