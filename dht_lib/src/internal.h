/* What the library's files share: the handle, the layout of a part and the address of a key. */
#ifndef DHT_INTERNAL_H
#define DHT_INTERNAL_H

#include "dht.h"
#include "set.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#pragma GCC visibility push(hidden)

enum
{
  SEAL_BYTES = 8,
  READ_ATTEMPTS = 6, /* before a bucket with a wrong checksum is invalidated */
  WRITER = 1 << 16,  /* added to a lock word by a writer; a reader adds one */
  MAX_FINE_RANKS = WRITER - 1
};

enum
{
  TAG_READ,
  TAG_WRITE,
  TAG_REPLY,
  TAG_INSERT /* and the next */
};

/* A rank's part is a PartHeader, the sets, a lock word for each bucket (fine design only), and the
 * buckets: key, value, seal. Way w of set s is bucket w * sets + s, and low ways fill first, so a
 * table that is little used keeps to the first pages. */
typedef struct
{
  uint64_t cookie; /* proves to a neighbour that it attached the right segment */
  uint32_t lock;   /* coarse design */
  uint8_t unused[52];
} PartHeader;

typedef struct
{
  uint64_t buckets;
  uint32_t sets;
  uint32_t short_ways; /* every set has so many ways ... */
  uint32_t long_sets;  /* ... and the first so many sets have one more */
  size_t locks_offset;
  size_t buckets_offset;
  size_t bytes;
  char * own;
  char ** parts; /* by rank; NULL where it takes RMA */
  int is_segment;
  int is_from_mpi; /* `own` belongs to the window */
  MPI_Win window;  /* MPI_WIN_NULL if no rank needs RMA */
  int by_messages; /* in place of RMA */
} Storage;

/* Where a key belongs. */
typedef struct
{
  uint64_t digest; /* XXH3 of the key, whatever the caller's hash */
  uint32_t set[2];
  int owner;
  uint16_t print;
  uint16_t item; /* position in its chunk of a batch */
} Address;

typedef struct
{
  uint64_t hits, misses, writes, evictions, retries, invalidations;
} Counters;

/* A chunk of a batch. It is a write if `sources` is set. */
typedef struct
{
  const char * keys;
  const char * sources;
  char * destinations;
  int * statuses;
} Items;

typedef struct Remote Remote;
typedef struct Messages Messages;

struct DHT
{
  MPI_Comm comm;
  int rank;
  int ranks;
  DHT_options options;
  size_t key_size;
  size_t data_size;
  size_t entry_size; /* key and value */
  size_t stride;     /* key, value and seal */
  Storage storage;
  Counters counters;
  unsigned inserts;

  /* Work space, allocated once so that reads and writes cannot run out of memory. */
  size_t chunk;
  Address * addresses; /* two chunks: as given, and sorted by owner */
  int * per_rank;      /* two numbers a rank */
  char * value;
  char * spare; /* a chunk of entries */
  Remote * remote;
  Messages * messages; /* NULL unless the options allow them */
};

static inline size_t
min_size(size_t a, size_t b)
{
  return a < b ? a : b;
}

static inline int
mpi_status(int code)
{
  return code == MPI_SUCCESS ? DHT_SUCCESS : DHT_ERR_MPI;
}

/* The finaliser of SplitMix64. */
static inline uint64_t
scramble(uint64_t x)
{
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
  x = (x ^ x >> 27) * 0x94d049bb133111ebU;
  return x ^ x >> 31;
}

/* Maps 32 random bits onto 0 .. range - 1. */
static inline uint32_t
scale(uint64_t bits, uint32_t range)
{
  return (uint32_t)((bits & 0xffffffffU) * range >> 32);
}

static inline Address
locate(const DHT * table, const void * key)
{
  Address at;
  at.digest = XXH3_64bits(key, table->key_size);
  const uint64_t first = table->options.hash
                             ? scramble(table->options.hash(table->options.key_size, (void *)key))
                             : at.digest;
  const uint64_t second = scramble(first);
  at.owner = (int)scale(first >> 32, (uint32_t)table->ranks);
  at.set[0] = scale(first, table->storage.sets);
  at.set[1] = scale(second >> 32, table->storage.sets);
  at.print = (uint16_t)(PRINT_FIRST + scale(second, 0x10000 - PRINT_FIRST));
  at.item = 0;
  return at;
}

/* How many addresses, from the first on, have one owner. */
static inline size_t
same_owner(const Address * at, size_t count)
{
  size_t run = 1;
  while (run < count && at[run].owner == at->owner)
    ++run;
  return run;
}

static inline unsigned
ways_of(const DHT * table, uint32_t set)
{
  return table->storage.short_ways + (set < table->storage.long_sets);
}

static inline size_t
set_offset(uint32_t set)
{
  return sizeof(PartHeader) + set * sizeof(Set);
}

static inline Set *
set_in(char * part, uint32_t set)
{
  return (Set *)(part + set_offset(set));
}

static inline Pair
pair_in(const DHT * table, char * part, const Address * at)
{
  const Pair pair = {{set_in(part, at->set[0]), set_in(part, at->set[1])},
                     {ways_of(table, at->set[0]), ways_of(table, at->set[1])}};
  return pair;
}

static inline size_t
bucket_of(const DHT * table, uint32_t set, unsigned way)
{
  return (size_t)way * table->storage.sets + set;
}

static inline size_t
bucket_at(const DHT * table, const Address * at, unsigned slot)
{
  return bucket_of(table, at->set[slot / WAYS], slot % WAYS);
}

static inline size_t
bucket_offset(const DHT * table, size_t bucket)
{
  return table->storage.buckets_offset + bucket * table->stride;
}

static inline size_t
lock_offset(const DHT * table, size_t bucket)
{
  return table->storage.locks_offset + bucket * sizeof(uint32_t);
}

/* The tests replace this, to show that they notice. */
#ifndef DHT_CHECKSUM
#define DHT_CHECKSUM(value, size) XXH3_64bits(value, size)
#endif

/* Ties a value to its key. Never zero, which is what an unwritten bucket holds. */
static inline uint64_t
seal_of(const DHT * table, const Address * at, const void * value)
{
  if (table->options.locking != DHT_LOCK_FREE)
    return 1;
  return (at->digest ^ DHT_CHECKSUM(value, table->data_size)) | 1;
}

static inline uint64_t
stored_seal(const DHT * table, const char * bucket)
{
  uint64_t seal;
  memcpy(&seal, bucket + table->entry_size, SEAL_BYTES);
  return seal;
}

static inline void
fill_bucket(
    const DHT * table, char * bucket, const Address * at, const void * key, const void * value)
{
  const uint64_t seal = seal_of(table, at, value);
  memcpy(bucket, key, table->key_size);
  memcpy(bucket + table->key_size, value, table->data_size);
  memcpy(bucket + table->entry_size, &seal, SEAL_BYTES);
}

/* agree.c */
int dht_agree(MPI_Comm comm, int status);
int dht_agree_on(MPI_Comm comm, int status, const uint64_t * values, int count);

/* Collective: the greatest status of any rank, which is never success if this rank failed. */
static inline int
agree(const DHT * table, int status)
{
  const int agreed = dht_agree(table->comm, status);
  return agreed ? agreed : status;
}

/* storage.c: collective */
int dht_storage_create(const DHT * table, uint64_t buckets, Storage * storage);
int dht_storage_free(const DHT * table, Storage * storage);
/* Not collective. Orders this rank's loads and stores with others' access, around a barrier. */
int dht_storage_sync(const DHT * table);

/* direct.c: parts that are mapped into this process */
void dht_direct_access(DHT * table, const Items * items, const Address * at, size_t count);
/* Returns the mark of the entry. The caller sees to the coarse lock. */
uint8_t * dht_direct_write(
    DHT * table, char * part, const Address * at, const void * key, const void * value);

/* remote.c: parts that take RMA. The addresses are sorted by owner. */
Remote * dht_remote_create(const DHT * table);
void dht_remote_free(Remote * remote);
int dht_remote_access(DHT * table, const Items * items, const Address * at, size_t count);
/* Posts the use marks that this rank's reads still owe. */
int dht_remote_settle(DHT * table);

/* messages.c: the same where there is no window */
Messages * dht_messages_create(const DHT * table);
void dht_messages_free(Messages * messages);
int dht_messages_access(DHT * table, const Items * items, const Address * at, size_t count);
/* Answers requests that have arrived, if any. */
int dht_serve(DHT * table);

/* collective.c: keys and values lie `key_step` and `data_step` bytes apart */
int dht_insert(DHT * table,
               size_t count,
               const char * keys,
               size_t key_step,
               const char * data,
               size_t data_step);

/* part.c: this rank's part while nobody else writes to it */
uint32_t dht_readable_ways(const DHT * table, uint32_t set);
int dht_part_save(const DHT * table, void ** buffer, size_t * bytes);
void dht_part_restore(DHT * table, const void * buffer, size_t bytes);

#pragma GCC visibility pop

#endif
