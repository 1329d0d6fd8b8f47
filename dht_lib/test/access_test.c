/* One-sided reads and writes, eviction, and the memory that a table takes. */
#include "harness.h"

#include <sys/resource.h>

static void
paper_calls(void)
{
  DHT * table = DHT_create(MPI_COMM_WORLD, 100, sizeof(double), sizeof(int), NULL);
  double value = rank + 0.5;
  OK(DHT_write(table, &rank, &value));
  MPI_Barrier(MPI_COMM_WORLD);
  for (int key = 0; key < ranks; ++key)
  {
    OK(DHT_read(table, &key, &value));
    CHECK(value == key + 0.5);
  }
  EXPECT(DHT_read(table, &ranks, &value), DHT_READ_MISS);
  int evictions = -1;
  int misses = -1;
  OK(DHT_free(table, &evictions, &misses));
  CHECK(evictions == 0 && misses == ranks);
}

static void
single_calls(void)
{
  DHT * table = create(500);
  const Key zeros = key_for(0);
  Value value = value_for(9, 9);
  EXPECT(DHT_read(table, &zeros, &value), DHT_READ_MISS);
  CHECK(value.version == 9);
  for (int writer = 0; writer < ranks; ++writer)
  {
    MPI_Barrier(MPI_COMM_WORLD);
    const Value written = value_for(0, (uint64_t)writer);
    if (rank == writer)
      OK(DHT_write(table, &zeros, &written));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(DHT_read(table, &zeros, &value));
    CHECK(!memcmp(&value, &written, sizeof value));
  }
  CHECK(totals(table).entries == 1);
  destroy(table);
}

static void
batches(void)
{
  const size_t count = 2500; /* more than a chunk */
  DHT * table = create(2 * count / (size_t)ranks);
  for (uint64_t version = 1; version <= 2; ++version)
  {
    if (rank == (version == 1 ? 0 : last_rank))
      put(table, 0, count, version);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(hits(table, 0, count + 100, version) == count);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  OK(DHT_write_batch(table, 0, NULL, NULL));
  OK(DHT_read_batch(table, 0, NULL, NULL, NULL));
  const DHT_stats stats = totals(table);
  CHECK(stats.entries == count && stats.writes == 2 * count && stats.evictions == 0);
  CHECK(stats.hits == 2 * count * (size_t)ranks && stats.misses == 200U * (size_t)ranks);
  CHECK(stats.invalidations == 0);
  DHT_stats own;
  OK(DHT_local_counters(table, &own));
  CHECK(own.hits == 2 * count && own.misses == 200 && own.entries == 0);
  destroy(table);
}

static void
equal_keys_in_a_batch(void)
{
  DHT * table = create(200);
  Key keys[60];
  Value values[60];
  int statuses[60];
  for (uint64_t i = 0; i < 60; ++i)
  {
    keys[i] = key_for(i % 20);
    values[i] = value_for(i % 20, i / 20);
  }
  if (!rank)
    OK(DHT_write_batch(table, 60, keys, values));
  CHECK(totals(table).entries == 20);
  OK(DHT_read_batch(table, 60, keys, values, statuses));
  for (uint64_t i = 0; i < 60; ++i)
  {
    const Value last = value_for(i % 20, 2);
    CHECK(statuses[i] == DHT_SUCCESS && !memcmp(&values[i], &last, sizeof last));
  }
  destroy(table);
}

static void
odd_sizes(void)
{
  static const int sizes[][2] = {{1, 1}, {13, 101}, {601, 7001}, {3, 300001}};
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; ++s)
  {
    const size_t count = 12;
    const size_t key_size = (size_t)sizes[s][0];
    const size_t data_size = (size_t)sizes[s][1];
    DHT_options options = options_for(35);
    options.key_size = sizes[s][0];
    options.data_size = sizes[s][1];
    DHT * table = create_from(options);
    char * keys = calloc(count, key_size);
    char * values = calloc(2 * count, data_size);
    int statuses[12];
    for (size_t i = 0; i < count; ++i)
      keys[(i + 1) * key_size - 1] = (char)i;
    for (size_t i = 0; i < count * data_size; ++i)
      values[i] = (char)scramble(i);
    if (rank == last_rank)
      OK(DHT_write_batch(table, count, keys, values));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(DHT_read_batch(table, count, keys, values + count * data_size, statuses));
    CHECK(!memcmp(values, values + count * data_size, count * data_size));
    free(keys);
    free(values);
    destroy(table);
  }
}

static void
tiny_tables(void)
{
  static const uint64_t sizes[] = {1, 17};
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; ++s)
  {
    const uint64_t capacity = sizes[s] * (uint64_t)ranks;
    DHT * table = create(sizes[s]);
    if (!rank)
    {
      put(table, 0, 900, 1);
      CHECK(hits(table, 0, 900, 1) == capacity);
      put(table, 900, 1, 1);
      CHECK(hits(table, 900, 1, 1) == 1);
    }
    const DHT_stats stats = totals(table);
    CHECK(stats.entries == capacity && stats.evictions == 901 - capacity);
    destroy(table);
  }
}

static uint64_t
constant_hash(int size, void * key)
{
  CHECK(size == sizeof(Key) && key);
  return 7;
}

static void
colliding_keys(void)
{
  DHT_options options = options_for(1600);
  options.hash = constant_hash;
  DHT * table = create_from(options);
  if (rank == last_rank)
    put(table, 0, 14, 1);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(hits(table, 0, 20, 1) == 14);
  destroy(table);
}

static void
eviction_keeps_what_is_used(void)
{
  const size_t capacity = 320 * (size_t)ranks;
  const size_t hot = capacity / 8;
  DHT * table = create(320);
  if (!rank)
  {
    put(table, 0, hot, 1);
    for (uint64_t round = 1; round <= 16; ++round)
    {
      CHECK(hits(table, 0, hot, 1) == hot);
      put(table, round * capacity, capacity / 4, 1);
    }
    CHECK(hits(table, capacity, capacity / 4, 1) < capacity / 40);
    CHECK(hits(table, 16 * capacity, capacity / 4, 1) > capacity / 5);
  }
  CHECK(totals(table).evictions > 2 * capacity);
  destroy(table);
}

static void
no_eviction_until_well_filled(void)
{
  DHT * table = create(50000);
  offer(table, 40000 * (uint64_t)rank, 40000, 1);
  const DHT_stats stats = totals(table);
  CHECK(stats.evictions == 0 && stats.entries == 40000 * (uint64_t)ranks);
  CHECK(hits(table, 0, 40000, 1) == 40000);
  destroy(table);
}

static uint64_t gets_made, puts_made;

int
MPI_Get(void * to,
        int count,
        MPI_Datatype type,
        int owner,
        MPI_Aint offset,
        int repeats,
        MPI_Datatype layout,
        MPI_Win window)
{
  ++gets_made;
  return PMPI_Get(to, count, type, owner, offset, repeats, layout, window);
}

int
MPI_Put(const void * from,
        int count,
        MPI_Datatype type,
        int owner,
        MPI_Aint offset,
        int repeats,
        MPI_Datatype layout,
        MPI_Win window)
{
  ++puts_made;
  return PMPI_Put(from, count, type, owner, offset, repeats, layout, window);
}

/* In a table so full that keys lie in their second sets too. */
static void
a_read_takes_one_round_trip(void)
{
  const size_t count = 300 * (size_t)ranks;
  DHT * table = create(400);
  offer(table, 0, rank ? 0 : count, 1);
  gets_made = puts_made = 0;
  for (uint64_t id = 0; id < count && !rank; ++id)
    CHECK(hits(table, id, 1, 1) == 1);
  const uint64_t remote = 300 * (uint64_t)last_rank;
  CHECK(gets_made <= remote * 5 / 4 && puts_made <= remote / 10);
  destroy(table);
}

/* What a rank remembers of other ranks' sets is out of date after each round. */
static void
old_hints_do_not_mislead(void)
{
  DHT * table = create(40);
  for (uint64_t round = 1; round <= 4; ++round)
  {
    offer(table, 1000 * round, 150 * (size_t)ranks, 1);
    offer(table, 0, 20, round);
    size_t found = 0;
    for (uint64_t id = 0; id < 20; ++id)
      found += hits(table, id, 1, round);
    CHECK(found >= 18 && found == hits(table, 0, 20, round));
    OK(DHT_resize(table, round % 2 ? 23 : 40));
  }
  destroy(table);
}

static void
single_reads_mark_as_batches_do(void)
{
  uint64_t digests[2];
  for (int singly = 0; singly < 2; ++singly)
  {
    DHT * table = create(100);
    offer(table, 0, 70, 1);
    for (uint64_t id = 0; id < 60; id += singly ? 1 : 60)
      hits(table, id, singly ? 1 : 60, 1);
    digests[singly] = image_digest(table);
    destroy(table);
  }
  CHECK(digests[0] == digests[1]);
}

static void
paths_and_overhead(void)
{
  const DHT_options options = options_for(16000);
  DHT * table = create_from(options);
  DHT_stats stats;
  OK(DHT_local_stats(table, &stats));
  const int paired = options.ranks_per_node && (rank ^ 1) < ranks;
  const int all_shared = !options.force_rma && !options.ranks_per_node;
  CHECK((int)stats.rma_peers == (all_shared ? 0 : last_rank - paired));
  const size_t bucket = DHT_bucket_bytes(sizeof(Key), sizeof(Value));
  CHECK(bucket == sizeof(Key) + sizeof(Value) + 16);
  CHECK(stats.bytes <= 16000 * bucket + sizeof(PartHeader));
  destroy(table);
}

static long
page_faults(void)
{
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

static void
pages_are_taken_on_use(void)
{
  const long before = page_faults();
  DHT * table = create(2000000); /* 72,000 pages of 4 KiB */
  CHECK(page_faults() - before < 2000);
  destroy(table);
}

const Test access_tests[] = {
    {"paper_calls", paper_calls, ONCE},
    {"single_calls", single_calls, EACH_VARIANT},
    {"batches", batches, EACH_VARIANT},
    {"equal_keys_in_a_batch", equal_keys_in_a_batch, EACH_VARIANT},
    {"odd_sizes", odd_sizes, EACH_VARIANT},
    {"tiny_tables", tiny_tables, EACH_VARIANT},
    {"colliding_keys", colliding_keys, EACH_VARIANT},
    {"eviction_keeps_what_is_used", eviction_keeps_what_is_used, EACH_PATH},
    {"no_eviction_until_well_filled", no_eviction_until_well_filled, ONCE},
    {"a_read_takes_one_round_trip", a_read_takes_one_round_trip, EACH_PATH},
    {"old_hints_do_not_mislead", old_hints_do_not_mislead, EACH_PATH},
    {"single_reads_mark_as_batches_do", single_reads_mark_as_batches_do, EACH_PATH},
    {"paths_and_overhead", paths_and_overhead, EACH_VARIANT},
    {"pages_are_taken_on_use", pages_are_taken_on_use, ONCE},
    {NULL, NULL, ONCE}};
