/* Creating, resizing and freeing a table, and its counters. */
#include "internal.h"

#include <limits.h>

enum
{
  MAX_CHUNK = 2048,
  CHUNK_BYTES = 1 << 21
};

/* A variable that is unset, empty or 0 leaves the option alone. */
static int
read_environment(const char * name, int * option)
{
  const char * text = getenv(name);
  if (!text || !*text)
    return DHT_SUCCESS;
  char * end = NULL;
  const long value = strtol(text, &end, 10);
  if (*end || value < 0 || value > INT_MAX)
    return DHT_ERR_ARGUMENT;
  if (value)
    *option = (int)value;
  return DHT_SUCCESS;
}

static int
resolve_options(DHT_options * options, int ranks)
{
  if (read_environment("DHT_FORCE_RMA", &options->force_rma) ||
      read_environment("DHT_RANKS_PER_NODE", &options->ranks_per_node) ||
      options->ranks_per_node < 0 || (unsigned)options->locking > DHT_LOCK_COARSE ||
      (unsigned)options->messages > DHT_MESSAGES_ALWAYS)
    return DHT_ERR_ARGUMENT;
  if (options->force_rma)
    options->ranks_per_node = 1;
  if (!DHT_bucket_bytes(options->key_size, options->data_size) ||
      (options->locking == DHT_LOCK_FINE && ranks > MAX_FINE_RANKS))
    return DHT_ERR_SIZE;
  return DHT_SUCCESS;
}

static int
allocate_work_space(DHT * table)
{
  table->key_size = (size_t)table->options.key_size;
  table->data_size = (size_t)table->options.data_size;
  table->entry_size = table->key_size + table->data_size;
  table->stride = table->entry_size + SEAL_BYTES;
  table->chunk = min_size(MAX_CHUNK, CHUNK_BYTES / table->stride + 1);
  table->addresses = malloc(2 * table->chunk * sizeof *table->addresses);
  table->per_rank = malloc(2 * (size_t)table->ranks * sizeof *table->per_rank);
  table->value = malloc(table->data_size);
  table->remote = dht_remote_create(table);
  table->spare = malloc(table->chunk * table->entry_size);
  if (table->options.messages && !(table->messages = dht_messages_create(table)))
    return DHT_ERR_MEMORY;
  return table->addresses && table->per_rank && table->value && table->remote && table->spare
             ? DHT_SUCCESS
             : DHT_ERR_MEMORY;
}

static void
free_work_space(DHT * table)
{
  free(table->addresses);
  free(table->per_rank);
  free(table->value);
  free(table->spare);
  dht_remote_free(table->remote);
  dht_messages_free(table->messages);
  MPI_Comm_free(&table->comm);
}

static int
can_use(MPI_Comm comm)
{
  int started = 0;
  int ended = 0;
  int inter = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended && comm != MPI_COMM_NULL && !MPI_Comm_test_inter(comm, &inter) && !inter;
}

int
DHT_create_with(MPI_Comm comm, const DHT_options * options, DHT ** table)
{
  if (table)
    *table = NULL;
  if (!can_use(comm))
    return DHT_ERR_ARGUMENT;
  DHT draft;
  memset(&draft, 0, sizeof draft);
  if (MPI_Comm_dup(comm, &draft.comm))
    return DHT_ERR_MPI;
  MPI_Comm_set_errhandler(draft.comm, MPI_ERRORS_RETURN);
  MPI_Comm_rank(draft.comm, &draft.rank);
  MPI_Comm_size(draft.comm, &draft.ranks);

  int status = DHT_ERR_ARGUMENT;
  if (options && table)
  {
    draft.options = *options;
    status = resolve_options(&draft.options, draft.ranks);
  }
  DHT * handle = malloc(sizeof *handle);
  if (!status)
    status = handle ? allocate_work_space(&draft) : DHT_ERR_MEMORY;
  status = agree(&draft, status);
  const uint64_t common[] = {draft.key_size,
                             draft.data_size,
                             draft.options.locking,
                             (uint64_t)draft.options.ranks_per_node,
                             draft.options.tag,
                             draft.options.hash != NULL,
                             draft.options.messages};
  if (!status)
    status = dht_agree_on(draft.comm, status, common, sizeof common / sizeof *common);
  if (!status)
    status = dht_storage_create(&draft, draft.options.buckets_per_rank, &draft.storage);
  if (status)
  {
    free_work_space(&draft);
    free(handle);
    return status;
  }
  *handle = draft;
  *table = handle;
  return DHT_SUCCESS;
}

DHT *
DHT_create(MPI_Comm comm,
           unsigned int buckets_per_rank,
           int data_size,
           int key_size,
           uint64_t (*hash)(int, void *))
{
  const DHT_options options = {.buckets_per_rank = buckets_per_rank,
                               .key_size = key_size,
                               .data_size = data_size,
                               .hash = hash};
  DHT * table = NULL;
  DHT_create_with(comm, &options, &table);
  return table;
}

/* Copies the entries that bear `mark`, as far as there is room. A key keeps its owner. */
static void
carry_over(const DHT * old, DHT * table, uint8_t mark)
{
  char * part = table->storage.own;
  for (uint32_t set = 0; set < old->storage.sets; ++set)
    for (uint32_t ways = dht_readable_ways(old, set); ways; ways &= ways - 1)
    {
      const unsigned way = lowest_bit(ways);
      if (set_in(old->storage.own, set)->mark[way] != mark)
        continue;
      const char * key = old->storage.own + bucket_offset(old, bucket_of(old, set, way));
      const Address at = locate(table, key);
      const Pair pair = pair_in(table, part, &at);
      if (pair_free(&pair))
        *dht_direct_write(table, part, &at, key, key + table->key_size) = mark;
      else
        ++table->counters.evictions;
    }
}

int
DHT_resize(DHT * table, uint64_t buckets_per_rank)
{
  Storage storage;
  int status = DHT_barrier(table);
  if (!status)
    status = dht_storage_create(table, buckets_per_rank, &storage);
  if (status)
    return status;
  DHT old = *table;
  table->storage = storage;
  for (int mark = MARK_USED; mark >= 0; --mark)
    carry_over(&old, table, (uint8_t)mark);
  table->counters.writes = old.counters.writes;
  status = agree(table, dht_storage_free(&old, &old.storage));
  return status ? status : DHT_barrier(table);
}

int
DHT_free(DHT * table, int * evictions, int * misses)
{
  if (!table)
    return DHT_ERR_ARGUMENT;
  int status = DHT_barrier(table);
  uint64_t sums[] = {table->counters.evictions, table->counters.misses};
  if (MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_UINT64_T, MPI_SUM, table->comm))
    status = DHT_ERR_MPI;
  if (evictions)
    *evictions = sums[0] < INT_MAX ? (int)sums[0] : INT_MAX;
  if (misses)
    *misses = sums[1] < INT_MAX ? (int)sums[1] : INT_MAX;
  if (dht_storage_free(table, &table->storage))
    status = DHT_ERR_MPI;
  status = agree(table, status);
  free_work_space(table);
  free(table);
  return status;
}

int
DHT_local_counters(const DHT * table, DHT_stats * stats)
{
  if (!table || !stats)
    return DHT_ERR_ARGUMENT;
  const Counters * counters = &table->counters;
  *stats = (DHT_stats){.hits = counters->hits,
                       .misses = counters->misses,
                       .writes = counters->writes,
                       .evictions = counters->evictions,
                       .retries = counters->retries,
                       .invalidations = counters->invalidations,
                       .buckets = table->storage.buckets,
                       .bytes = table->storage.bytes};
  return DHT_SUCCESS;
}

int
DHT_local_stats(DHT * table, DHT_stats * stats)
{
  const int status = DHT_local_counters(table, stats);
  if (status)
    return status;
  for (uint32_t set = 0; set < table->storage.sets; ++set)
    stats->entries += count_bits(set_live(set_in(table->storage.own, set)));
  for (int rank = 0; rank < table->ranks; ++rank)
    stats->rma_peers += rank != table->rank && !table->storage.parts[rank];
  return DHT_SUCCESS;
}

int
DHT_global_stats(DHT * table, DHT_stats * stats)
{
  int status = DHT_barrier(table);
  if (!status)
    status = agree(table, DHT_local_stats(table, stats));
  if (status)
    return status;
  return mpi_status(MPI_Allreduce(
      MPI_IN_PLACE, stats, sizeof *stats / sizeof(uint64_t), MPI_UINT64_T, MPI_SUM, table->comm));
}

const char *
DHT_strerror(int code)
{
  static const char * const messages[] = {
      [DHT_SUCCESS] = "success",
      [DHT_READ_MISS] = "the key is not in the table",
      [DHT_ERR_ARGUMENT] = "an argument, DHT_FORCE_RMA or DHT_RANKS_PER_NODE is not valid",
      [DHT_ERR_SIZE] = "a size is zero, negative or too large",
      [DHT_ERR_MISMATCH] = "an argument differs between ranks",
      [DHT_ERR_MEMORY] = "not enough memory",
      [DHT_ERR_MPI] = "an MPI call failed, or MPI offers no one-sided window on this network",
      [DHT_ERR_IO] = "the file cannot be opened, read or written",
      [DHT_ERR_FORMAT] = "not a saved hash table",
      [DHT_ERR_VERSION] = "the table was saved in an unknown format version or byte order",
      [DHT_ERR_CORRUPT] = "the saved table is truncated or altered",
      [DHT_ERR_INCOMPATIBLE] = "the saved table has other sizes, ranks or hash function",
      [DHT_ERR_TAG] = "the table was saved under another tag"};
  return (size_t)code < sizeof messages / sizeof *messages ? messages[code] : "unknown code";
}
