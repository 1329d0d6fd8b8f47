#include "transfer.h"

#include <sched.h>

int
dht_transfer_create(Transfer * transfer, size_t pieces, size_t bytes)
{
  transfer->ranks = malloc(pieces * sizeof *transfer->ranks);
  transfer->lengths = malloc(pieces * sizeof *transfer->lengths);
  transfer->offsets = malloc(pieces * sizeof *transfer->offsets);
  transfer->locks = malloc(pieces * sizeof *transfer->locks);
  transfer->data = malloc(bytes);
  return transfer->ranks && transfer->lengths && transfer->offsets && transfer->locks &&
                 transfer->data
             ? DHT_SUCCESS
             : DHT_ERR_MEMORY;
}

void
dht_transfer_free(Transfer * transfer)
{
  free(transfer->ranks);
  free(transfer->lengths);
  free(transfer->offsets);
  free(transfer->locks);
  free(transfer->data);
}

/* The functions below return nonzero if MPI fails. */

/* Starts moving `count` pieces of one rank, of `bytes` in all. */
static int
start(MPI_Win window,
      const Transfer * transfer,
      Direction direction,
      size_t first,
      int count,
      char * data,
      int bytes)
{
  MPI_Datatype type = MPI_BYTE;
  MPI_Aint offset = transfer->offsets[first];
  int repeats = bytes;
  if (count > 1)
  {
    if (MPI_Type_create_hindexed(
            count, transfer->lengths + first, transfer->offsets + first, MPI_BYTE, &type))
      return 1;
    offset = 0;
    repeats = 1;
  }
  const int rank = transfer->ranks[first];
  int failed = count > 1 && MPI_Type_commit(&type);
  if (!failed)
    failed = direction == GET ? MPI_Get(data, bytes, MPI_BYTE, rank, offset, repeats, type, window)
                              : MPI_Put(data, bytes, MPI_BYTE, rank, offset, repeats, type, window);
  if (count > 1)
    MPI_Type_free(&type);
  return failed;
}

static int
flush(MPI_Win window, const Transfer * transfer)
{
  for (size_t i = 1; i < transfer->count; ++i)
    if (transfer->ranks[i] != transfer->ranks[0])
      return MPI_Win_flush_all(window);
  return MPI_Win_flush(transfer->ranks[0], window);
}

static int
run_plain(MPI_Win window, const Transfer * transfer, Direction direction)
{
  char * data = transfer->data;
  int failed = 0;
  for (size_t first = 0, end = 0; first < transfer->count && !failed; first = end)
  {
    int bytes = 0;
    for (; end < transfer->count && transfer->ranks[end] == transfer->ranks[first]; ++end)
      bytes += transfer->lengths[end];
    failed = start(window, transfer, direction, first, (int)(end - first), data, bytes);
    data += bytes;
  }
  return (direction == POST ? MPI_Win_flush_local_all(window) : flush(window, transfer)) || failed;
}

/* Adds `amount` to the lock of every piece that is still to do. Sums are the only atomics used: by
 * default MPI promises atomicity only among operations of one kind, and compare-and-swap crashes
 * in the shared-memory transport of Open MPI 4.1. */
static int
add_to_locks(MPI_Win window, Transfer * transfer, uint32_t amount, int fetch)
{
  int failed = 0;
  for (size_t i = 0; i < transfer->count && !failed; ++i)
  {
    PieceLock * lock = &transfer->locks[i];
    const int rank = transfer->ranks[i];
    if (!lock->done)
      failed =
          fetch
              ? MPI_Fetch_and_op(
                    &amount, &lock->seen, MPI_UINT32_T, rank, lock->offset, MPI_SUM, window)
              : MPI_Accumulate(
                    &amount, 1, MPI_UINT32_T, rank, lock->offset, 1, MPI_UINT32_T, MPI_SUM, window);
  }
  return flush(window, transfer) || failed;
}

/* Tries all locks at once, moves the pieces whose lock it got, and takes back every attempt. Nobody
 * waits while holding a lock, so there is no deadlock. */
static int
run_guarded(DHT * table, Transfer * transfer, Direction direction)
{
  MPI_Win window = table->storage.window;
  const uint32_t weight = direction == PUT ? WRITER : 1;
  const uint32_t taken = direction == PUT ? 1 : WRITER;
  for (size_t left = transfer->count, round = 0; left; ++round)
  {
    /* A random pause, or two ranks could keep each other out for ever. */
    const uint64_t random = scramble(table->counters.retries ^ (uint64_t)table->rank << 40);
    for (uint32_t pause = round ? scale(random, 4U << min_size(round, 8)) : 0; pause; --pause)
      sched_yield();

    if (add_to_locks(window, transfer, weight, 1))
      return 1;
    int failed = 0;
    for (size_t i = 0; i < transfer->count && !failed; ++i)
      if (!transfer->locks[i].done && transfer->locks[i].seen < taken)
        failed =
            start(window, transfer, direction, i, 1, transfer->locks[i].data, transfer->lengths[i]);
    failed |= flush(window, transfer);
    if (add_to_locks(window, transfer, 0U - weight, 0) || failed)
      return 1;
    left = 0;
    for (size_t i = 0; i < transfer->count; ++i)
    {
      transfer->locks[i].done |= transfer->locks[i].seen < taken;
      left += !transfer->locks[i].done;
    }
    table->counters.retries += left;
  }
  return 0;
}

int
dht_transfer_run(DHT * table, Transfer * transfer, Direction direction)
{
  int failed = 0;
  if (transfer->count)
    failed = transfer->guarded ? run_guarded(table, transfer, direction)
                               : run_plain(table->storage.window, transfer, direction);
  transfer->count = transfer->used = 0;
  transfer->guarded = 0;
  return mpi_status(failed);
}
