/* The fingerprints that a rank last saw in other ranks' sets. They tell which bucket to fetch
 * together with a key's set, and decide nothing: a wrong hint costs a second round trip. */
#ifndef DHT_HINTS_H
#define DHT_HINTS_H

#include "internal.h"

enum
{
  HINTED_SETS = 1 << 17, /* 8 MiB, taken as they are used */
  NO_HINT = -1
};

/* Sets that share a place displace each other. */
static inline Set *
hint_for(const DHT * table, Set * hints, int owner, uint32_t set)
{
  return &hints[((uint64_t)owner * table->storage.sets + set) % HINTED_SETS];
}

/* The slot where the key was, or NO_HINT. */
static inline int
hinted_slot(const DHT * table, Set * hints, const Address * at)
{
  for (unsigned side = 0; side < 2; ++side)
  {
    const Set * set = hint_for(table, hints, at->owner, at->set[side]);
    const unsigned ways = ways_of(table, at->set[side]);
    const uint32_t matches = set_match(set, at->print) & ((1U << ways) - 1);
    if (matches)
      return (int)(side * WAYS + lowest_bit(matches));
  }
  return NO_HINT;
}

#endif
