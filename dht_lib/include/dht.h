/* dht: a cache of fixed-size keys and values, spread over the ranks of an MPI communicator.
 *
 * A read gives a miss or a whole value that was written for that key. A write always finds a
 * bucket, by eviction if need be. Keys are compared as bytes, so clear any padding in them.
 *
 * Calls marked "collective" are made by all ranks in the same order and return the same code on
 * all of them. If one fails with any code but DHT_ERR_MPI, the table is as it was. The other calls
 * are made by any rank at any time. One thread at a time may use a handle. Nothing here prints or
 * aborts.
 *
 * SPDX-License-Identifier: BSD-3-Clause */
#ifndef DHT_H
#define DHT_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

#define DHT_VERSION "2.0.0"

  /* Return codes. DHT_strerror gives their messages. */
  enum
  {
    DHT_SUCCESS = 0,
    DHT_READ_MISS = 1,         /* the key is not in the table */
    DHT_ERR_ARGUMENT = 2,      /* a null pointer, or an unknown option or environment value */
    DHT_ERR_SIZE = 3,          /* a size is zero, negative or too large */
    DHT_ERR_MISMATCH = 4,      /* an argument differs between ranks */
    DHT_ERR_MEMORY = 5,        /* an allocation failed */
    DHT_ERR_MPI = 6,           /* an MPI call failed */
    DHT_ERR_IO = 7,            /* a file cannot be opened, read or written */
    DHT_ERR_FORMAT = 8,        /* not a file or buffer of this library */
    DHT_ERR_VERSION = 9,       /* written in a format that this version does not know */
    DHT_ERR_CORRUPT = 10,      /* truncated or altered */
    DHT_ERR_INCOMPATIBLE = 11, /* saved from a table of other sizes */
    DHT_ERR_TAG = 12           /* saved under another tag */
  };

  /* How racing reads and writes are kept apart. */
  typedef enum
  {
    DHT_LOCK_FREE = 0,  /* a checksum a bucket, with retry and invalidation */
    DHT_LOCK_FINE = 1,  /* a readers-writer lock a bucket */
    DHT_LOCK_COARSE = 2 /* a readers-writer lock a rank's window */
  } DHT_locking;

  /* Whether ranks that share no memory may exchange messages in place of RMA. An owner then answers
   * only while it is inside a read, a write or a collective call on the table. So after a phase of
   * reads or writes, all ranks must make such a collective call, such as DHT_barrier, before they
   * wait for each other in any other way. */
  typedef enum
  {
    DHT_MESSAGES_NEVER = 0,
    DHT_MESSAGES_WITHOUT_WINDOW = 1, /* where MPI cannot make a window, as over plain TCP */
    DHT_MESSAGES_ALWAYS = 2
  } DHT_messages;

  /* Start from all zeros, which are the defaults, and set the three sizes. All ranks must agree. */
  typedef struct
  {
    uint64_t buckets_per_rank; /* one bucket holds one entry */
    int key_size;              /* bytes */
    int data_size;             /* bytes */
    DHT_locking locking;
    int force_rma;      /* nonzero, or DHT_FORCE_RMA=1 in the environment: no shared memory */
    int ranks_per_node; /* positive, or DHT_RANKS_PER_NODE: at most so many ranks share memory */
    uint64_t tag;       /* what the entries mean to the caller; files of another tag are refused */
    uint64_t (*hash)(int key_size, void * key); /* NULL: XXH3 */
    DHT_messages messages;
  } DHT_options;

  typedef struct
  {
    uint64_t hits;
    uint64_t misses;
    uint64_t writes;
    uint64_t evictions;
    uint64_t retries;       /* reads repeated after a checksum mismatch, and waits for a lock */
    uint64_t invalidations; /* buckets given up because their checksum stayed wrong */
    uint64_t entries;       /* occupied buckets; the fill is entries / buckets */
    uint64_t buckets;
    uint64_t bytes; /* size of the table when full */
    uint64_t
        rma_peers; /* other ranks that are reached by RMA or messages, and not by shared memory */
  } DHT_stats;

  typedef struct DHT DHT;

  typedef int (*DHT_visitor)(const void * key, const void * data, void * context);

  /* ---- Life cycle ---- */

  /* Collective. A lock-free table, or NULL on every rank. */
  DHT * DHT_create(MPI_Comm comm,
                   unsigned int buckets_per_rank,
                   int data_size,
                   int key_size,
                   uint64_t (*hash)(int, void *));

  /* Collective. Sets *table, to NULL on failure. Pages take memory only once they are used. */
  int DHT_create_with(MPI_Comm comm, const DHT_options * options, DHT ** table);

  /* The most that a bucket takes in any design, overhead included: divide a budget by it.
   * Zero for sizes that no table can have. */
  size_t DHT_bucket_bytes(int key_size, int data_size);

  /* Collective. Keeps the entries; if they do not all fit, those in use come first. */
  int DHT_resize(DHT * table, uint64_t buckets_per_rank);

  /* Collective. The counts are sums over all ranks, capped at INT_MAX; either may be NULL. */
  int DHT_free(DHT * table, int * evictions, int * misses);

  /* ---- One-sided access. A write is complete on return. ---- */

  int DHT_write(DHT * table, const void * key, const void * data);

  /* DHT_SUCCESS, or DHT_READ_MISS with the destination untouched. */
  int DHT_read(DHT * table, const void * key, void * destination);

  /* Keys and values are packed arrays of `count` items. Of equal keys the last one wins. */
  int DHT_write_batch(DHT * table, size_t count, const void * keys, const void * data);

  /* Sets statuses[i] to DHT_SUCCESS or DHT_READ_MISS; a miss leaves its destination untouched.
   * Returns DHT_SUCCESS however many keys miss. */
  int
  DHT_read_batch(DHT * table, size_t count, const void * keys, void * destinations, int * statuses);

  /* ---- Repeatable use ---- */

  /* Collective. Inserts or overwrites the items of all ranks; `count` may be zero, with null
   * arrays. Each owner applies its items in key order, and of equal keys the value that is least by
   * memcmp wins. All ranks see the result on return. With no item anywhere it costs one reduction,
   * else three, and a message to each owner.
   *
   * A table that is changed only by this call holds the same bits and makes the same evictions
   * whenever the same sets of keys are read and offered between calls, whichever rank does so and
   * in whatever order. */
  int DHT_insert_collective(DHT * table, size_t count, const void * keys, const void * data);

  /* Collective. A barrier after which each rank sees all that any rank did before it. */
  int DHT_barrier(DHT * table);

  /* Calls `visit` for each entry in this rank's part, in a fixed order, until it returns nonzero.
   * Nobody may write meanwhile. The pointers are not aligned. Use marks and counters stay as they
   * are. */
  int DHT_for_each(DHT * table, DHT_visitor visit, void * context);

  /* Collective. This rank's exact part: occupied buckets, their positions, use marks and the
   * counters. Release *buffer with free(). */
  int DHT_export_part(DHT * table, void ** buffer, size_t * bytes);

  /* Collective. Replaces this rank's part by what the same rank exported from a table with the same
   * ranks, sizes, hash and tag (else DHT_ERR_INCOMPATIBLE or DHT_ERR_TAG), of any design. */
  int DHT_import_part(DHT * table, const void * buffer, size_t bytes);

  /* Checks an exported part and visits its entries. The part may come from any rank of a table of
   * any size, but must have this table's tag, key size and value size. The table is not touched. */
  int DHT_for_each_in_part(
      const DHT * table, const void * buffer, size_t bytes, DHT_visitor visit, void * context);

  /* ---- Files ---- */

  /* Collective. Replaces `path` in one step, so that a crash leaves the previous file whole. */
  int DHT_to_file(DHT * table, const char * path);

  /* Collective. Adds the file's entries, on any number of ranks and to a table of any size. */
  int DHT_from_file(DHT * table, const char * path);

  /* ---- Information ---- */

  /* The operations that this rank made (or applied, as owner, in a collective call) and its part.
   */
  int DHT_local_stats(DHT * table, DHT_stats * stats);

  /* The same in constant time, with `entries` and `rma_peers` left at zero. */
  int DHT_local_counters(const DHT * table, DHT_stats * stats);

  /* Collective. The sums over all ranks. */
  int DHT_global_stats(DHT * table, DHT_stats * stats);

  const char * DHT_strerror(int code);

#ifdef __cplusplus
}
#endif

#endif
