/* Two stores that do the least possible: a key has one bucket, and a write takes it unasked. */
#include "bench.h"

enum
{
  BLOCK = 32,
  CACHE_LINE = 64
};

typedef struct
{
  Key key;
  Value value;
  uint64_t checksum;
} Bucket;

typedef struct
{
  MPI_Win window;
  Bucket * first; /* of rank 0, in a shared window; the other parts follow it */
  uint64_t buckets;
  int ranks;
} Store;

/* The bucket's number among those of all ranks. */
static uint64_t
bucket_for(const Store * store, const Key * key)
{
  const uint64_t hash = XXH3_64bits(key, sizeof *key);
  return ((hash >> 32) * (uint64_t)store->ranks >> 32) * store->buckets +
         ((hash & 0xffffffffU) * store->buckets >> 32);
}

static void
pack(Bucket * bucket, const Key * key, const Value * value)
{
  bucket->key = *key;
  bucket->value = *value;
  bucket->checksum = XXH3_64bits(bucket, offsetof(Bucket, checksum));
}

static int
unpack(const Bucket * bucket, const Key * key, Value * value)
{
  if (bucket->checksum != XXH3_64bits(bucket, offsetof(Bucket, checksum)) ||
      memcmp(&bucket->key, key, sizeof *key) != 0)
    return DHT_READ_MISS;
  *value = bucket->value;
  return DHT_SUCCESS;
}

static void *
open_store(const Method * method, uint64_t buckets)
{
  Store * store = allocate(1, sizeof *store);
  store->buckets = buckets;
  MPI_Comm_size(MPI_COMM_WORLD, &store->ranks);
  MPI_Aint bytes = (MPI_Aint)(buckets * sizeof(Bucket) + CACHE_LINE);
  void * own = NULL;
  int unit = 1;
  if (method == &bare_copy)
    MPI_Win_allocate_shared(
        bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&own, &store->window);
  else
    MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&own, &store->window);
  memset(own, 0, (size_t)bytes);
  if (method == &bare_copy)
  {
    char * base = NULL;
    MPI_Win_shared_query(store->window, 0, &bytes, &unit, (void *)&base);
    store->first = (Bucket *)(base + -(uintptr_t)base % CACHE_LINE);
  }
  MPI_Win_lock_all(0, store->window);
  return store;
}

static void
close_store(void * handle)
{
  Store * store = handle;
  MPI_Win_unlock_all(store->window);
  MPI_Win_free(&store->window);
  free(store);
}

static size_t
prefetch_block(const Store * store, size_t left, const Key * keys, Bucket ** buckets)
{
  const size_t count = left < BLOCK ? left : BLOCK;
  for (size_t i = 0; i < count; ++i)
  {
    buckets[i] = store->first + bucket_for(store, &keys[i]);
    for (size_t offset = 0; offset < sizeof(Bucket); offset += CACHE_LINE)
      __builtin_prefetch((char *)buckets[i] + offset);
  }
  return count;
}

static void
copy_in(void * store, size_t count, const Key * keys, const Value * values)
{
  Bucket * buckets[BLOCK];
  for (size_t done = 0; done < count;)
    for (size_t i = 0, block = prefetch_block(store, count - done, keys + done, buckets); i < block;
         ++i, ++done)
    {
      Bucket copy;
      pack(&copy, &keys[done], &values[done]);
      *buckets[i] = copy;
    }
}

static void
copy_out(void * store, size_t count, const Key * keys, Value * values, int * statuses)
{
  Bucket * buckets[BLOCK];
  for (size_t done = 0; done < count;)
    for (size_t i = 0, block = prefetch_block(store, count - done, keys + done, buckets); i < block;
         ++i, ++done)
    {
      const Bucket copy = *buckets[i];
      __asm__ volatile("" : : "r"(&copy) : "memory"); /* the copy must really be made */
      statuses[done] = unpack(&copy, &keys[done], &values[done]);
    }
}

static void
move_one(const Store * store, const Key * key, Bucket * bucket, int writing)
{
  const uint64_t number = bucket_for(store, key);
  const int rank = (int)(number / store->buckets);
  const MPI_Aint offset = (MPI_Aint)(number % store->buckets * sizeof *bucket);
  if (writing)
    MPI_Put(
        bucket, sizeof *bucket, MPI_BYTE, rank, offset, sizeof *bucket, MPI_BYTE, store->window);
  else
    MPI_Get(
        bucket, sizeof *bucket, MPI_BYTE, rank, offset, sizeof *bucket, MPI_BYTE, store->window);
  MPI_Win_flush(rank, store->window);
}

static void
put_each(void * store, size_t count, const Key * keys, const Value * values)
{
  for (size_t i = 0; i < count; ++i)
  {
    Bucket bucket;
    pack(&bucket, &keys[i], &values[i]);
    move_one(store, &keys[i], &bucket, 1);
  }
}

static void
get_each(void * store, size_t count, const Key * keys, Value * values, int * statuses)
{
  for (size_t i = 0; i < count; ++i)
  {
    Bucket bucket;
    move_one(store, &keys[i], &bucket, 0);
    statuses[i] = unpack(&bucket, &keys[i], &values[i]);
  }
}

const Method bare_copy = {"bare copy",
                          open_store,
                          copy_in,
                          copy_out,
                          NULL,
                          close_store,
                          DHT_LOCK_FREE,
                          1,
                          DHT_MESSAGES_NEVER};
const Method paper_rma = {"one RMA call",
                          open_store,
                          put_each,
                          get_each,
                          NULL,
                          close_store,
                          DHT_LOCK_FREE,
                          0,
                          DHT_MESSAGES_NEVER};
