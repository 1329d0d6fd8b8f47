/* The insert whose outcome does not depend on timing: items travel to their owners, and each owner
 * applies them alone, in order. No rank hears from one that has nothing for it (the non-blocking
 * consensus of Hoefler, Siebert and Lumsdaine, 2010). */
#include "internal.h"

#include <limits.h>

typedef struct
{
  const char * bytes;
  size_t size; /* qsort passes no context */
} Entry;

/* The entries of one message, which holds at most a chunk. */
typedef struct Parcel
{
  struct Parcel * next;
  size_t count;
  char entries[];
} Parcel;

typedef struct
{
  int tag;      /* alternates, for a fast rank may already send for the next insert */
  int * counts; /* by owner */
  int * starts;
  int * owners;
  char * outgoing;
  MPI_Request * sends;
  int sent;
  Parcel * parcels;
  size_t received;
  int status; /* of receiving */
  Entry * order;
} Exchange;

static int
receive(DHT * table, Exchange * exchange)
{
  int arrived = 0;
  int bytes = 0;
  MPI_Status from;
  if (MPI_Iprobe(MPI_ANY_SOURCE, exchange->tag, table->comm, &arrived, &from))
    return DHT_ERR_MPI;
  if (!arrived)
    return DHT_SUCCESS;
  MPI_Get_count(&from, MPI_BYTE, &bytes);
  Parcel * parcel = malloc(sizeof *parcel + (size_t)bytes);
  if (parcel)
  {
    parcel->next = exchange->parcels;
    parcel->count = (size_t)bytes / table->entry_size;
    exchange->parcels = parcel;
    exchange->received += parcel->count;
  }
  else
    exchange->status = DHT_ERR_MEMORY;
  return mpi_status(MPI_Recv(parcel ? parcel->entries : table->spare,
                             bytes,
                             MPI_BYTE,
                             from.MPI_SOURCE,
                             exchange->tag,
                             table->comm,
                             MPI_STATUS_IGNORE));
}

/* Meanwhile it serves other ranks' keys, and receives for the exchange if there is one. */
static int
wait_for(DHT * table, int count, MPI_Request * requests, Exchange * exchange)
{
  for (int done = 0; !done;)
    if (dht_serve(table) || (exchange && receive(table, exchange)) ||
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE))
      return DHT_ERR_MPI;
  return DHT_SUCCESS;
}

/* A barrier that also agrees on the status, and sets the flag if any rank has set it. */
static int
meet(DHT * table, int status, int * flag, Exchange * exchange)
{
  int values[] = {dht_remote_settle(table) || dht_storage_sync(table) ? DHT_ERR_MPI : status,
                  *flag};
  MPI_Request request = MPI_REQUEST_NULL;
  // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): wait_for completes the request
  const int failed =
      exchange || table->storage.by_messages
          ? MPI_Iallreduce(MPI_IN_PLACE, values, 2, MPI_INT, MPI_MAX, table->comm, &request) ||
                wait_for(table, 1, &request, exchange)
          : MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_INT, MPI_MAX, table->comm);
  if (failed || dht_storage_sync(table))
    return DHT_ERR_MPI;
  // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
  *flag = values[1];
  return values[0] ? values[0] : status;
}

int
DHT_barrier(DHT * table)
{
  int unused = 0;
  return table ? meet(table, DHT_SUCCESS, &unused, NULL) : DHT_ERR_ARGUMENT;
}

static int
compare_entries(const void * left, const void * right)
{
  const Entry * a = left;
  const Entry * b = right;
  return memcmp(a->bytes, b->bytes, a->size);
}

static int
pack(const DHT * table,
     Exchange * exchange,
     size_t count,
     const char * keys,
     size_t key_step,
     const char * data,
     size_t data_step)
{
  const size_t ranks = (size_t)table->ranks;
  memset(exchange->counts, 0, 2 * ranks * sizeof(int));
  if (!count)
    return DHT_SUCCESS;
  if (!keys || !data)
    return DHT_ERR_ARGUMENT;
  if (count > INT_MAX || count > PTRDIFF_MAX / table->stride)
    return DHT_ERR_SIZE;
  exchange->owners = malloc(count * sizeof *exchange->owners);
  exchange->outgoing = malloc(count * table->entry_size);
  exchange->sends = malloc((count / table->chunk + min_size(count, ranks)) * sizeof(MPI_Request));
  if (!exchange->owners || !exchange->outgoing || !exchange->sends)
    return DHT_ERR_MEMORY;
  for (size_t i = 0; i < count; ++i)
  {
    exchange->owners[i] = locate(table, keys + i * key_step).owner;
    ++exchange->counts[exchange->owners[i]];
  }
  /* Each start begins at its owner's end, and comes down. */
  for (int rank = 0, end = 0; rank < table->ranks; ++rank)
    exchange->starts[rank] = end += exchange->counts[rank];
  for (size_t i = 0; i < count; ++i)
  {
    const size_t position = (size_t)--exchange->starts[exchange->owners[i]];
    char * entry = exchange->outgoing + position * table->entry_size;
    memcpy(entry, keys + i * key_step, table->key_size);
    memcpy(entry + table->key_size, data + i * data_step, table->data_size);
  }
  return DHT_SUCCESS;
}

/* Returns when the owners have taken all. */
static int
deliver(DHT * table, Exchange * exchange)
{
  for (int i = 1; i < table->ranks; ++i)
  {
    const int owner = (table->rank + i) % table->ranks;
    const size_t start = (size_t)exchange->starts[owner], count = (size_t)exchange->counts[owner];
    for (size_t first = 0; first < count; first += table->chunk)
      if (MPI_Issend(exchange->outgoing + (start + first) * table->entry_size,
                     (int)(min_size(table->chunk, count - first) * table->entry_size),
                     MPI_BYTE,
                     owner,
                     exchange->tag,
                     table->comm,
                     &exchange->sends[exchange->sent++]))
        return DHT_ERR_MPI;
  }
  return exchange->sent ? wait_for(table, exchange->sent, exchange->sends, exchange) : DHT_SUCCESS;
}

static int
sort_entries(const DHT * table, Exchange * exchange)
{
  const size_t own = (size_t)exchange->counts[table->rank], size = table->entry_size;
  exchange->received += own;
  Entry * next = exchange->order = calloc(exchange->received + 1, sizeof *next);
  if (!next || exchange->status)
    return DHT_ERR_MEMORY;
  for (size_t i = 0; i < own; ++i)
    *next++ =
        (Entry){exchange->outgoing + ((size_t)exchange->starts[table->rank] + i) * size, size};
  for (const Parcel * parcel = exchange->parcels; parcel; parcel = parcel->next)
    for (size_t i = 0; i < parcel->count; ++i)
      *next++ = (Entry){parcel->entries + i * size, size};
  qsort(exchange->order, exchange->received, sizeof *next, compare_entries);
  return DHT_SUCCESS;
}

static void
apply(DHT * table, const Entry * order, size_t count)
{
  for (size_t i = 0; i < count; ++i)
  {
    const char * key = order[i].bytes;
    if (i && !memcmp(key, order[i - 1].bytes, table->key_size))
      continue;
    const Address at = locate(table, key);
    dht_direct_write(table, table->storage.own, &at, key, key + table->key_size);
  }
}

int
dht_insert(DHT * table,
           size_t count,
           const char * keys,
           size_t key_step,
           const char * data,
           size_t data_step)
{
  Exchange exchange = {.tag = TAG_INSERT + (int)(table->inserts++ % 2),
                       .counts = table->per_rank,
                       .starts = table->per_rank + table->ranks};
  int status = pack(table, &exchange, count, keys, key_step, data, data_step);
  if (!status)
    status = deliver(table, &exchange);
  int any = count > 0;
  status = meet(table, status, &any, &exchange);
  if (!status && any)
    status = agree(table, sort_entries(table, &exchange));
  if (!status && any)
  {
    apply(table, exchange.order, exchange.received);
    status = meet(table, status, &any, NULL);
  }
  for (Parcel *parcel = exchange.parcels, *next = NULL; parcel; parcel = next)
  {
    next = parcel->next;
    free(parcel);
  }
  free(exchange.owners);
  free(exchange.outgoing);
  free((void *)exchange.sends);
  free(exchange.order);
  return status;
}

int
DHT_insert_collective(DHT * table, size_t count, const void * keys, const void * data)
{
  return table ? dht_insert(table, count, keys, table->key_size, data, table->data_size)
               : DHT_ERR_ARGUMENT;
}
