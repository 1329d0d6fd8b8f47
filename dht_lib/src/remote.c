/* Reads and writes by RMA. A chunk of keys moves in three rounds: fetch their sets, fetch the
 * buckets whose fingerprints match, then put back what changed. */
#include "transfer.h"

enum
{
  NONE = -1,
  PIECES_PER_KEY = 2 * (2 * WAYS + 1) + 1 /* every field of two sets, and a bucket */
};

/* A private copy of a set, shared by all keys of the chunk that map to it. */
typedef struct
{
  Set before;
  Set after;
  int owner;
  uint32_t set;
  uint32_t written;      /* a bit for each way that gets a new bucket ... */
  uint16_t writer[WAYS]; /* ... and the request that supplies it */
} Line;

typedef struct
{
  Line * line[2];
  const char * fetched;
  uint32_t candidates; /* slots still to look at */
  int found;           /* slot, or NONE */
  int attempts;
  int twin; /* a later request for the same key, which stands for this one, or NONE */
} Request;

struct Remote
{
  Transfer transfer;
  Request * requests;
  Line * lines;
  size_t line_count;
  int * index; /* open addressing, first over the keys and then over the lines */
  int crowded; /* a first set of the last chunk was */
};

/* One chunk on its way. */
typedef struct
{
  DHT * table;
  Remote * remote;
  const Items * items;
  const Address * at;
  size_t count;
} Job;

Remote *
dht_remote_create(const DHT * table)
{
  Remote * remote = calloc(1, sizeof *remote);
  if (!remote)
    return NULL;
  const size_t chunk = table->chunk;
  remote->requests = malloc(chunk * sizeof *remote->requests);
  remote->lines = malloc(2 * chunk * sizeof *remote->lines);
  remote->index = malloc(4 * chunk * sizeof *remote->index);
  if (!dht_transfer_create(
          &remote->transfer, chunk * PIECES_PER_KEY, chunk * (table->stride + 2 * sizeof(Set))) &&
      remote->requests && remote->lines && remote->index)
    return remote;
  dht_remote_free(remote);
  return NULL;
}

void
dht_remote_free(Remote * remote)
{
  if (!remote)
    return;
  dht_transfer_free(&remote->transfer);
  free(remote->requests);
  free(remote->lines);
  free(remote->index);
  free(remote);
}

static const char *
key_of(const Job * job, size_t i)
{
  return job->items->keys + job->at[i].item * job->table->key_size;
}

static char *
destination_of(const Job * job, size_t i)
{
  return job->items->destinations + job->at[i].item * job->table->data_size;
}

static Pair
pair_of(const Job * job, size_t i)
{
  Line * const * line = job->remote->requests[i].line;
  const Pair pair = {{&line[0]->after, &line[1]->after},
                     {ways_of(job->table, line[0]->set), ways_of(job->table, line[1]->set)}};
  return pair;
}

/* Returns the index's size. */
static uint32_t
clear_index(const Job * job)
{
  memset(job->remote->index, 0xff, 4 * job->count * sizeof *job->remote->index);
  return 4 * (uint32_t)job->count;
}

static void
start_requests(const Job * job)
{
  int * index = job->remote->index;
  const uint32_t size = clear_index(job);
  for (size_t i = job->count; i--;)
  {
    uint32_t probe = scale(job->at[i].digest, size);
    while (index[probe] != NONE &&
           (job->at[index[probe]].digest != job->at[i].digest ||
            memcmp(key_of(job, (size_t)index[probe]), key_of(job, i), job->table->key_size) != 0))
      probe = (probe + 1) % size;
    job->remote->requests[i] = (Request){.found = NONE, .twin = index[probe]};
    if (index[probe] == NONE)
      index[probe] = (int)i;
  }
}

static Line *
line_for(Remote * remote, uint32_t size, int owner, uint32_t set)
{
  uint32_t probe = scale(scramble((uint64_t)owner << 32 | set), size);
  for (; remote->index[probe] != NONE; probe = (probe + 1) % size)
  {
    Line * line = &remote->lines[remote->index[probe]];
    if (line->owner == owner && line->set == set)
      return line;
  }
  remote->index[probe] = (int)remote->line_count;
  Line * line = &remote->lines[remote->line_count++];
  line->owner = owner;
  line->set = set;
  line->written = 0;
  transfer_add(&remote->transfer, owner, set_offset(set), sizeof(Set));
  return line;
}

/* Fetches the lines from `first` on. */
static int
fetch_lines(const Job * job, size_t first)
{
  Remote * remote = job->remote;
  const int status = dht_transfer_run(job->table, &remote->transfer, GET);
  for (size_t i = first; i < remote->line_count && !status; ++i)
  {
    memcpy(
        &remote->lines[i].before, remote->transfer.data + (i - first) * sizeof(Set), sizeof(Set));
    remote->lines[i].after = remote->lines[i].before;
  }
  return status;
}

/* A read needs a key's second set only if the first is crowded. Once that has happened, both come
 * in one round. */
static int
fetch_sets(const Job * job)
{
  Remote * remote = job->remote;
  Request * requests = remote->requests;
  const uint32_t size = clear_index(job);
  const int both = remote->crowded || job->items->sources;
  remote->line_count = 0;
  for (size_t i = 0; i < job->count; ++i)
    for (int side = 0; side < 2 && requests[i].twin == NONE; ++side)
      requests[i].line[side] =
          line_for(remote, size, job->at[i].owner, job->at[i].set[side && both]);
  int status = fetch_lines(job, 0);

  const size_t fetched = remote->line_count;
  remote->crowded = 0;
  for (size_t i = 0; i < job->count && !status; ++i)
    if (requests[i].twin == NONE &&
        set_is_crowded(&requests[i].line[0]->after, ways_of(job->table, job->at[i].set[0])))
    {
      requests[i].line[1] = line_for(remote, size, job->at[i].owner, job->at[i].set[1]);
      remote->crowded = 1;
    }
  if (!status)
    status = fetch_lines(job, fetched);
  for (size_t i = 0; i < job->count && !status; ++i)
    if (requests[i].twin == NONE)
    {
      const Pair pair = pair_of(job, i);
      requests[i].candidates = pair_match(&pair, job->at[i].print);
    }
  return status;
}

/* Judges the bucket that was fetched for a request's first candidate. */
static void
examine(const Job * job, size_t i)
{
  DHT * table = job->table;
  Request * request = &job->remote->requests[i];
  const unsigned slot = lowest_bit(request->candidates);
  Set * set = &request->line[slot / WAYS]->after;
  const char * value = request->fetched + table->key_size;
  const int writing = job->items->sources != NULL;

  if (memcmp(request->fetched, key_of(job, i), table->key_size) != 0)
    request->attempts = 0;
  else if (request->found != NONE)
    set->print[slot % WAYS] = PRINT_INVALID; /* a second copy, left by racing writers */
  else if (writing || stored_seal(table, request->fetched) == seal_of(table, &job->at[i], value))
  {
    request->found = (int)slot;
    set->mark[slot % WAYS] = MARK_USED;
    if (!writing)
    {
      memcpy(destination_of(job, i), value, table->data_size);
      request->candidates = 0;
    }
  }
  else if (table->options.locking == DHT_LOCK_FREE)
  {
    if (++request->attempts < READ_ATTEMPTS)
    {
      ++table->counters.retries;
      return;
    }
    request->attempts = 0;
    set->print[slot % WAYS] = PRINT_INVALID;
    ++table->counters.invalidations;
  }
  request->candidates &= request->candidates - 1;
}

/* One round as a rule; more after a torn read or a fingerprint that matched by chance. */
static int
search_buckets(const Job * job)
{
  DHT * table = job->table;
  Transfer * transfer = &job->remote->transfer;
  Request * requests = job->remote->requests;
  const size_t length = job->items->sources ? table->key_size : table->stride;
  for (;;)
  {
    for (size_t i = 0; i < job->count; ++i)
      if (requests[i].candidates)
        requests[i].fetched =
            transfer_add_bucket(table,
                                transfer,
                                job->at[i].owner,
                                bucket_at(table, &job->at[i], lowest_bit(requests[i].candidates)),
                                length);
    if (!transfer->count)
      return DHT_SUCCESS;
    const int status = dht_transfer_run(table, transfer, GET);
    if (status)
      return status;
    for (size_t i = 0; i < job->count; ++i)
      if (requests[i].candidates)
        examine(job, i);
  }
}

static void
report_reads(const Job * job)
{
  const Request * requests = job->remote->requests;
  for (size_t i = 0; i < job->count; ++i)
  {
    const size_t source = requests[i].twin == NONE ? i : (size_t)requests[i].twin;
    const int hit = requests[source].found != NONE;
    if (hit && source != i)
      memcpy(destination_of(job, i), destination_of(job, source), job->table->data_size);
    job->items->statuses[job->at[i].item] = hit ? DHT_SUCCESS : DHT_READ_MISS;
    ++*(hit ? &job->table->counters.hits : &job->table->counters.misses);
  }
}

static unsigned
choose_slot(const Job * job, size_t i)
{
  DHT * table = job->table;
  const Pair pair = pair_of(job, i);
  uint32_t vacant = pair_free(&pair);
  if (!vacant)
  {
    ++table->counters.evictions;
    return set_victim(pair.set[0], pair.ways[0]);
  }
  /* No atomic step claims the slot, so ranks that may be racing prefer different ones. */
  const size_t ranks = (size_t)table->ranks;
  const size_t distance = ((size_t)table->rank + ranks - (size_t)job->at[i].owner) % ranks;
  if (table->options.locking != DHT_LOCK_COARSE)
    for (size_t skip = distance * count_bits(vacant) / ranks; skip; --skip)
      vacant &= vacant - 1;
  return lowest_bit(vacant);
}

static void
assign(const Job * job, size_t i, unsigned slot, uint8_t mark)
{
  Line * line = job->remote->requests[i].line[slot / WAYS];
  const unsigned way = slot % WAYS;
  line->after.print[way] = job->at[i].print;
  line->after.mark[way] = mark;
  line->written |= 1U << way;
  line->writer[way] = (uint16_t)i;
}

/* Overwrites go first: a new key may then evict one of them, but never share its slot. */
static void
place_writes(const Job * job)
{
  const Request * requests = job->remote->requests;
  for (size_t i = 0; i < job->count; ++i)
    if (requests[i].found != NONE)
      assign(job, i, (unsigned)requests[i].found, MARK_USED);
  for (size_t i = 0; i < job->count; ++i)
    if (requests[i].found == NONE && requests[i].twin == NONE)
      assign(job, i, choose_slot(job, i), 0);
  job->table->counters.writes += job->count;
}

static void
add_buckets(const Job * job, const Line * line)
{
  const DHT * table = job->table;
  for (uint32_t ways = line->written; ways; ways &= ways - 1)
  {
    const unsigned way = lowest_bit(ways);
    const size_t i = line->writer[way];
    char * bucket = transfer_add_bucket(table,
                                        &job->remote->transfer,
                                        line->owner,
                                        bucket_of(table, line->set, way),
                                        table->stride);
    fill_bucket(table,
                bucket,
                &job->at[i],
                key_of(job, i),
                job->items->sources + job->at[i].item * table->data_size);
  }
}

static void
add_field(Transfer * transfer, const Line * line, const void * field, size_t length)
{
  const size_t offset =
      set_offset(line->set) + (size_t)((const char *)field - (const char *)&line->after);
  memcpy(transfer_add(transfer, line->owner, offset, length), field, length);
}

/* Field by field, so as not to undo what other ranks did to the set meanwhile. */
static void
add_changes(Transfer * transfer, const Line * line)
{
  const Set * before = &line->before;
  const Set * after = &line->after;
  if (!line->written && !memcmp(before, after, sizeof *after))
    return;
  for (unsigned way = 0; way < WAYS; ++way)
    if (after->print[way] != before->print[way] || (line->written >> way & 1))
      add_field(transfer, line, &after->print[way], sizeof after->print[way]);
  for (unsigned way = 0; way < WAYS; ++way)
    if (after->mark[way] != before->mark[way])
      add_field(transfer, line, &after->mark[way], 1);
  if (after->hand != before->hand)
    add_field(transfer, line, &after->hand, 1);
}

static int
put_back(const Job * job)
{
  Remote * remote = job->remote;
  const int writing = job->items->sources != NULL;
  const int buckets_apart = job->table->options.locking == DHT_LOCK_FINE;
  for (size_t i = 0; i < remote->line_count && writing && buckets_apart; ++i)
    add_buckets(job, &remote->lines[i]);
  const int status = dht_transfer_run(job->table, &remote->transfer, PUT);
  if (status)
    return status;
  for (size_t i = 0; i < remote->line_count; ++i)
  {
    if (writing && !buckets_apart)
      add_buckets(job, &remote->lines[i]);
    add_changes(&remote->transfer, &remote->lines[i]);
  }
  const int may_lag = !writing && job->table->options.locking == DHT_LOCK_FREE;
  return dht_transfer_run(job->table, &remote->transfer, may_lag ? POST : PUT);
}

static int
run(DHT * table, const Items * items, const Address * at, size_t count)
{
  const Job job = {table, table->remote, items, at, count};
  start_requests(&job);
  int status = fetch_sets(&job);
  if (!status)
    status = search_buckets(&job);
  if (status)
    return status;
  if (items->sources)
    place_writes(&job);
  else
    report_reads(&job);
  return put_back(&job);
}

int
dht_remote_access(DHT * table, const Items * items, const Address * at, size_t count)
{
  if (table->options.locking != DHT_LOCK_COARSE)
    return run(table, items, at, count);
  MPI_Win window = table->storage.window;
  int status = DHT_SUCCESS;
  for (size_t first = 0, length = 0; first < count && !status; first += length)
  {
    const int owner = at[first].owner;
    length = same_owner(at + first, count - first);
    if (MPI_Win_lock(items->sources ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, owner, 0, window))
      return DHT_ERR_MPI;
    status = run(table, items, at + first, length);
    if (MPI_Win_unlock(owner, window))
      status = DHT_ERR_MPI;
  }
  return status;
}
