/* Moves many small pieces of other ranks' parts with one RMA call a rank and one wait. */
#ifndef DHT_TRANSFER_H
#define DHT_TRANSFER_H

#include "internal.h"

#pragma GCC visibility push(hidden)

typedef enum
{
  GET,
  PUT,
  POST /* a put that may arrive as late as the next collective call */
} Direction;

/* The bucket lock of a piece, in the fine design. */
typedef struct
{
  MPI_Aint offset;
  char * data;
  uint32_t seen;
  int done;
} PieceLock;

/* Pieces of one rank are added in a row. Those of a put must not overlap. */
typedef struct
{
  size_t count;
  size_t used;
  int guarded; /* the pieces are buckets that have locks */
  int * ranks;
  int * lengths;
  MPI_Aint * offsets;
  PieceLock * locks;
  char * data; /* the pieces, packed; stays valid until more are added after a run */
} Transfer;

int dht_transfer_create(Transfer * transfer, size_t pieces, size_t bytes);
void dht_transfer_free(Transfer * transfer);

/* Completes the pieces at both ends and empties the list. */
int dht_transfer_run(DHT * table, Transfer * transfer, Direction direction);

/* Returns the piece's local bytes. */
static inline char *
transfer_add(Transfer * transfer, int rank, size_t offset, size_t length)
{
  char * data = transfer->data + transfer->used;
  transfer->ranks[transfer->count] = rank;
  transfer->offsets[transfer->count] = (MPI_Aint)offset;
  transfer->lengths[transfer->count++] = (int)length;
  transfer->used += length;
  return data;
}

/* In the fine design, buckets do not share a run with other pieces. */
static inline char *
transfer_add_bucket(const DHT * table, Transfer * transfer, int rank, size_t bucket, size_t length)
{
  char * data = transfer_add(transfer, rank, bucket_offset(table, bucket), length);
  transfer->guarded = table->options.locking == DHT_LOCK_FINE;
  if (transfer->guarded)
    transfer->locks[transfer->count - 1] =
        (PieceLock){(MPI_Aint)lock_offset(table, bucket), data, 0, 0};
  return data;
}

#pragma GCC visibility pop

#endif
