/* The one-sided calls: cuts a batch into chunks and sends each key down its owner's path. */
#include "internal.h"

enum
{
  DIRECT_CHUNK = 32 /* about as many cache misses as a core can overlap */
};

/* Stable, so that equal keys keep their order. Owners that take RMA come last; returns how many
 * addresses precede them. */
static size_t
sort_by_owner(DHT * table, const Address * given, size_t count, Address * sorted)
{
  int * next = table->per_rank;
  memset(next, 0, (size_t)table->ranks * sizeof *next);
  for (size_t i = 0; i < count; ++i)
    ++next[given[i].owner];
  int placed = 0;
  size_t direct = 0;
  for (int remote = 0; remote < 2; ++remote)
  {
    direct = (size_t)placed;
    /* Each rank starts with itself, so that they do not all queue at rank 0. */
    for (int i = 0; i < table->ranks; ++i)
    {
      const int owner = (table->rank + i) % table->ranks;
      if ((table->storage.parts[owner] == NULL) != remote)
        continue;
      const int owned = next[owner];
      next[owner] = placed;
      placed += owned;
    }
  }
  for (size_t i = 0; i < count; ++i)
    sorted[next[given[i].owner]++] = given[i];
  return direct;
}

static int
needs_sorting(const DHT * table)
{
  return table->storage.window != MPI_WIN_NULL || table->storage.by_messages ||
         table->options.locking == DHT_LOCK_COARSE;
}

static int
access_chunk(DHT * table, const Items * items, size_t count)
{
  Address * at = table->addresses;
  for (size_t i = 0; i < count; ++i)
  {
    at[i] = locate(table, items->keys + i * table->key_size);
    at[i].item = (uint16_t)i;
    char * part = table->storage.parts[at[i].owner];
    if (part)
      __builtin_prefetch(set_in(part, at[i].set[0]));
  }
  size_t direct = table->storage.parts[at->owner] ? count : 0;
  if (count > 1 && needs_sorting(table))
  {
    direct = sort_by_owner(table, at, count, at + table->chunk);
    at += table->chunk;
  }
  if (direct)
    dht_direct_access(table, items, at, direct);
  if (direct == count)
    return dht_serve(table);
  return table->storage.by_messages ? dht_messages_access(table, items, at + direct, count - direct)
                                    : dht_remote_access(table, items, at + direct, count - direct);
}

static int
access_batch(DHT * table, Items items, size_t count)
{
  if (count > PTRDIFF_MAX / table->stride)
    return DHT_ERR_SIZE;
  const size_t chunk = needs_sorting(table) ? table->chunk : min_size(table->chunk, DIRECT_CHUNK);
  while (count)
  {
    const size_t taken = min_size(count, chunk);
    const int status = access_chunk(table, &items, taken);
    if (status)
      return status;
    count -= taken;
    items.keys += taken * table->key_size;
    if (items.sources)
      items.sources += taken * table->data_size;
    else
    {
      items.destinations += taken * table->data_size;
      items.statuses += taken;
    }
  }
  return DHT_SUCCESS;
}

int
DHT_write(DHT * table, const void * key, const void * data)
{
  if (!table || !key || !data)
    return DHT_ERR_ARGUMENT;
  const Items items = {.keys = key, .sources = data};
  return access_chunk(table, &items, 1);
}

int
DHT_read(DHT * table, const void * key, void * destination)
{
  if (!table || !key || !destination)
    return DHT_ERR_ARGUMENT;
  int found = DHT_READ_MISS;
  const Items items = {.keys = key, .destinations = destination, .statuses = &found};
  const int status = access_chunk(table, &items, 1);
  return status ? status : found;
}

int
DHT_write_batch(DHT * table, size_t count, const void * keys, const void * data)
{
  if (!table || (count && (!keys || !data)))
    return DHT_ERR_ARGUMENT;
  return access_batch(table, (Items){.keys = keys, .sources = data}, count);
}

int
DHT_read_batch(DHT * table, size_t count, const void * keys, void * destinations, int * statuses)
{
  if (!table || (count && (!keys || !destinations || !statuses)))
    return DHT_ERR_ARGUMENT;
  return access_batch(
      table, (Items){.keys = keys, .destinations = destinations, .statuses = statuses}, count);
}
