/* Reads and writes where MPI offers no window. Keys travel to their owner, which does the work
 * while it waits in any call on the table, and replies: one round trip for a chunk. */
#include "internal.h"

enum
{
  SERVED = 32 /* keys served together */
};

/* A request is the keys, and for a write then the values. The reply to a read is a byte for each
 * key, which is 1 for a hit, and then the hits' values. The reply to a write is empty. */
struct Messages
{
  char *requests, *replies; /* this rank's own, an owner after the other */
  char *asked, *answer;     /* of the request that it serves */
  MPI_Request * pending;
};

Messages *
dht_messages_create(const DHT * table)
{
  Messages * messages = calloc(1, sizeof *messages);
  if (!messages)
    return NULL;
  const size_t bytes = table->chunk * table->entry_size;
  messages->requests = malloc(4 * bytes);
  messages->pending = malloc(2 * table->chunk * sizeof(MPI_Request));
  if (!messages->requests || !messages->pending)
  {
    dht_messages_free(messages);
    return NULL;
  }
  messages->replies = messages->requests + bytes;
  messages->asked = messages->replies + bytes;
  messages->answer = messages->asked + bytes;
  return messages;
}

void
dht_messages_free(Messages * messages)
{
  if (!messages)
    return;
  free(messages->requests);
  free((void *)messages->pending);
  free(messages);
}

/* Returns the length of the reply. The rank that asks counts the operations. */
static size_t
answer(DHT * table, size_t count, int writing)
{
  const char *keys = table->messages->asked, *sources = keys + count * table->key_size;
  char *flags = table->messages->answer, *values = flags + count;
  const Counters before = table->counters;
  for (size_t first = 0; first < count; first += SERVED)
  {
    const size_t taken = min_size(SERVED, count - first);
    Address at[SERVED];
    int statuses[SERVED];
    const Items items = {keys + first * table->key_size,
                         writing ? sources + first * table->data_size : NULL,
                         values,
                         statuses};
    for (size_t i = 0; i < taken; ++i)
    {
      at[i] = locate(table, items.keys + i * table->key_size);
      at[i].item = (uint16_t)i;
      __builtin_prefetch(set_in(table->storage.own, at[i].set[0]));
    }
    dht_direct_access(table, &items, at, taken);
    for (size_t i = 0; i < taken && !writing; ++i)
    {
      flags[first + i] = (char)(statuses[i] == DHT_SUCCESS);
      if (!flags[first + i])
        continue;
      memmove(values, items.destinations + i * table->data_size, table->data_size);
      values += table->data_size;
    }
  }
  table->counters.hits = before.hits;
  table->counters.misses = before.misses;
  table->counters.writes = before.writes;
  return writing ? 0 : (size_t)(values - flags);
}

int
dht_serve(DHT * table)
{
  for (int tag = TAG_READ; tag <= TAG_WRITE && table->storage.by_messages; ++tag)
  {
    int arrived = 0;
    int bytes = 0;
    MPI_Status from;
    if (MPI_Iprobe(MPI_ANY_SOURCE, tag, table->comm, &arrived, &from))
      return DHT_ERR_MPI;
    if (!arrived)
      continue;
    MPI_Get_count(&from, MPI_BYTE, &bytes);
    if (MPI_Recv(table->messages->asked,
                 bytes,
                 MPI_BYTE,
                 from.MPI_SOURCE,
                 tag,
                 table->comm,
                 MPI_STATUS_IGNORE))
      return DHT_ERR_MPI;
    const int writing = tag == TAG_WRITE;
    const size_t length =
        answer(table, (size_t)bytes / (writing ? table->entry_size : table->key_size), writing);
    /* The receive was posted before the request was sent, so this cannot wait for long. */
    if (MPI_Send(table->messages->answer,
                 (int)length,
                 MPI_BYTE,
                 from.MPI_SOURCE,
                 TAG_REPLY,
                 table->comm))
      return DHT_ERR_MPI;
  }
  return DHT_SUCCESS;
}

static int
ask(DHT * table,
    const Items * items,
    const Address * at,
    size_t first,
    size_t run,
    MPI_Request * two)
{
  char * request = table->messages->requests + first * table->entry_size;
  for (size_t i = 0; i < run; ++i)
  {
    const size_t item = at[first + i].item;
    memcpy(request + i * table->key_size, items->keys + item * table->key_size, table->key_size);
    if (items->sources)
      memcpy(request + run * table->key_size + i * table->data_size,
             items->sources + item * table->data_size,
             table->data_size);
  }
  return MPI_Irecv(table->messages->replies + first * table->entry_size,
                   (int)(run * table->entry_size),
                   MPI_BYTE,
                   at[first].owner,
                   TAG_REPLY,
                   table->comm,
                   two) ||
         MPI_Isend(request,
                   (int)(run * (items->sources ? table->entry_size : table->key_size)),
                   MPI_BYTE,
                   at[first].owner,
                   items->sources ? TAG_WRITE : TAG_READ,
                   table->comm,
                   two + 1);
}

static void
take_reply(DHT * table, const Items * items, const Address * at, size_t first, size_t run)
{
  const char *flags = table->messages->replies + first * table->entry_size, *value = flags + run;
  for (size_t i = 0; i < run; ++i)
  {
    const size_t item = at[first + i].item;
    items->statuses[item] = flags[i] ? DHT_SUCCESS : DHT_READ_MISS;
    ++*(flags[i] ? &table->counters.hits : &table->counters.misses);
    if (!flags[i])
      continue;
    memcpy(items->destinations + item * table->data_size, value, table->data_size);
    value += table->data_size;
  }
}

int
dht_messages_access(DHT * table, const Items * items, const Address * at, size_t count)
{
  MPI_Request * pending = table->messages->pending;
  int posted = 0;
  for (size_t first = 0, run = 0; first < count; first += run, posted += 2)
  {
    run = same_owner(at + first, count - first);
    if (ask(table, items, at, first, run, pending + posted))
      return DHT_ERR_MPI;
  }
  for (int done = 0; !done;)
    if (dht_serve(table) || MPI_Testall(posted, pending, &done, MPI_STATUSES_IGNORE))
      return DHT_ERR_MPI;
  if (items->sources)
    table->counters.writes += count;
  for (size_t first = 0, run = 0; first < count && !items->sources; first += run)
  {
    run = same_owner(at + first, count - first);
    take_reply(table, items, at, first, run);
  }
  return DHT_SUCCESS;
}
