/* Reads and writes by RMA. A chunk of keys moves in three rounds: fetch their sets, fetch the
 * buckets whose fingerprints match, then put back what changed. A lock-free read of keys whose
 * sets this rank has seen before needs only the first, for their buckets come with the sets. */
#include "hints.h"
#include "marks.h"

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
  const char * fetched;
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
  int hint;            /* slot that was fetched with the sets, or NO_HINT */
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
  Set * hints;
  Marks marks;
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
  remote->hints = calloc(HINTED_SETS, sizeof *remote->hints);
  if (!dht_transfer_create(&remote->transfer,
                           chunk * PIECES_PER_KEY + MAX_OWED,
                           chunk * (table->stride + 2 * sizeof(Set))) &&
      remote->requests && remote->lines && remote->index && remote->hints)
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
  free(remote->hints);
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

/* Such a read takes no lock, so it may fetch a bucket early and put its mark late. */
static int
is_free_read(const Job * job)
{
  return !job->items->sources && job->table->options.locking == DHT_LOCK_FREE;
}

static Pair
pair_of(const Job * job, size_t i)
{
  Line * const * line = job->remote->requests[i].line;
  const Pair pair = {{&line[0]->after, &line[1]->after},
                     {ways_of(job->table, line[0]->set), ways_of(job->table, line[1]->set)}};
  return pair;
}

static uint32_t
index_size(const Job * job)
{
  return 4 * (uint32_t)job->count;
}

/* Returns the index's size. */
static uint32_t
clear_index(const Job * job)
{
  memset(job->remote->index, 0xff, index_size(job) * sizeof *job->remote->index);
  return index_size(job);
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
    job->remote->requests[i] = (Request){.found = NONE, .hint = NO_HINT, .twin = index[probe]};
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
  line->fetched = transfer_add(&remote->transfer, owner, set_offset(set), sizeof(Set));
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
    memcpy(&remote->lines[i].before, remote->lines[i].fetched, sizeof(Set));
    remote->lines[i].after = remote->lines[i].before;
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

static uint32_t
matches_of(const Job * job, size_t i)
{
  const Pair pair = pair_of(job, i);
  return pair_match(&pair, job->at[i].print);
}

/* A read needs a key's second set only if the first is crowded. Once that has happened, both come
 * in this round. */
static int
fetch_first_sets(const Job * job)
{
  DHT * table = job->table;
  Remote * remote = job->remote;
  const uint32_t size = clear_index(job);
  remote->line_count = 0;
  for (size_t i = 0; i < job->count; ++i)
  {
    Request * request = &remote->requests[i];
    const Address * at = &job->at[i];
    if (request->twin != NONE)
      continue;
    if (is_free_read(job))
      request->hint = hinted_slot(table, remote->hints, at);
    const int both =
        request->hint == NO_HINT ? remote->crowded || job->items->sources : request->hint >= WAYS;
    for (int side = 0; side < 2; ++side)
      request->line[side] = line_for(remote, size, at->owner, at->set[side && both]);
    if (request->hint != NO_HINT)
      request->fetched = transfer_add_bucket(table,
                                             &remote->transfer,
                                             at->owner,
                                             bucket_at(table, at, (unsigned)request->hint),
                                             table->stride);
  }
  const int status = fetch_lines(job, 0);

  /* A hinted bucket counts only if the sets, as they are now, would have led there first. */
  for (size_t i = 0; i < job->count && !status; ++i)
  {
    Request * request = &remote->requests[i];
    const uint32_t matches = request->hint == NO_HINT ? 0 : matches_of(job, i);
    if (matches && (int)lowest_bit(matches) == request->hint)
    {
      request->candidates = matches;
      examine(job, i);
    }
  }
  return status;
}

/* Also gives each request that is still open its candidates. */
static int
fetch_second_sets(const Job * job)
{
  Remote * remote = job->remote;
  Request * requests = remote->requests;
  const size_t fetched = remote->line_count;
  remote->crowded = 0;
  for (size_t i = 0; i < job->count; ++i)
    if (requests[i].twin == NONE &&
        set_is_crowded(&requests[i].line[0]->after, ways_of(job->table, job->at[i].set[0])))
    {
      if (requests[i].found == NONE)
        requests[i].line[1] =
            line_for(remote, index_size(job), job->at[i].owner, job->at[i].set[1]);
      remote->crowded = 1;
    }
  const int status = fetch_lines(job, fetched);
  for (size_t i = 0; i < job->count && !status; ++i)
    if (requests[i].twin == NONE && requests[i].found == NONE)
      requests[i].candidates = matches_of(job, i);
  return status;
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

/* Returns whether the line's changes were only marks, and have found room among those owed. */
static int
owe_marks(Marks * marks, const Line * line)
{
  if (marks->count + WAYS > MAX_OWED ||
      memcmp(line->before.print, line->after.print, sizeof line->after.print) != 0)
    return 0;
  for (unsigned way = 0; way < WAYS; ++way)
    if (line->after.mark[way] != line->before.mark[way])
      marks->owed[marks->count++] =
          (Mark){line->owner, set_offset(line->set) + offsetof(Set, mark) + way};
  return 1;
}

static int
finish_free_read(const Job * job)
{
  Remote * remote = job->remote;
  for (size_t i = 0; i < remote->line_count; ++i)
    if (job->count > 1 || !owe_marks(&remote->marks, &remote->lines[i]))
      add_changes(&remote->transfer, &remote->lines[i]);
  const int status = dht_transfer_run(job->table, &remote->transfer, POST);
  return status || remote->marks.count + WAYS <= MAX_OWED ? status : dht_remote_settle(job->table);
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
  return dht_transfer_run(job->table, &remote->transfer, PUT);
}

static void
keep_hints(const Job * job)
{
  Remote * remote = job->remote;
  for (const Line * line = remote->lines; line < remote->lines + remote->line_count; ++line)
    *hint_for(job->table, remote->hints, line->owner, line->set) = line->after;
}

int
dht_remote_settle(DHT * table)
{
  return dht_marks_send(table, &table->remote->marks, &table->remote->transfer);
}

static int
run(DHT * table, const Items * items, const Address * at, size_t count)
{
  const Job job = {table, table->remote, items, at, count};
  start_requests(&job);
  int status = items->sources ? dht_remote_settle(table) : DHT_SUCCESS;
  if (!status)
    status = fetch_first_sets(&job);
  if (!status)
    status = fetch_second_sets(&job);
  if (!status)
    status = search_buckets(&job);
  if (status)
    return status;
  if (items->sources)
    place_writes(&job);
  else
    report_reads(&job);
  if (table->options.locking == DHT_LOCK_FREE)
    keep_hints(&job);
  return is_free_read(&job) ? finish_free_read(&job) : put_back(&job);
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
