/* dht-test DIRECTORY [NAME]: runs the tests whose name contains NAME. */
#include "harness.h"

int rank, ranks, last_rank;
const char * scratch;
static DHT_options variant;
static uint64_t failures;

void
check(int passed, const char * text, const char * file, int line)
{
  if (!passed && ++failures <= 5)
    printf("%s:%d: rank %d: %s\n", file, line, rank, text);
}

uint64_t
sum(uint64_t own)
{
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

DHT_options
options_for(uint64_t buckets)
{
  DHT_options options = variant;
  options.buckets_per_rank = buckets;
  options.key_size = sizeof(Key);
  options.data_size = sizeof(Value);
  return options;
}

DHT *
create_from(DHT_options options)
{
  DHT * table = NULL;
  const int status = DHT_create_with(MPI_COMM_WORLD, &options, &table);
  if (status)
  {
    printf("cannot create a table: %s\n", DHT_strerror(status));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return table;
}

DHT *
create(uint64_t buckets)
{
  return create_from(options_for(buckets));
}

void
destroy(DHT * table)
{
  OK(DHT_free(table, NULL, NULL));
}

DHT_stats
totals(DHT * table)
{
  DHT_stats stats;
  OK(DHT_global_stats(table, &stats));
  return stats;
}

Key
key_for(uint64_t id)
{
  return (Key){id, {id * 3, id * 5}};
}

Value
value_for(uint64_t id, uint64_t version)
{
  Value value = {version, {0}};
  for (size_t i = 0; i < sizeof value.rest / sizeof *value.rest; ++i)
    value.rest[i] = scramble(scramble(id) + version) + i;
  return value;
}

static void
send_items(int (*call)(DHT *, size_t, const void *, const void *),
           DHT * table,
           uint64_t first,
           size_t count,
           uint64_t version)
{
  Key * keys = calloc(count + 1, sizeof *keys);
  Value * values = calloc(count + 1, sizeof *values);
  for (size_t i = 0; i < count; ++i)
  {
    keys[i] = key_for(first + i);
    values[i] = value_for(first + i, version);
  }
  OK(call(table, count, keys, values));
  free(keys);
  free(values);
}

void
put(DHT * table, uint64_t first, size_t count, uint64_t version)
{
  send_items(DHT_write_batch, table, first, count, version);
}

void
offer(DHT * table, uint64_t first, size_t count, uint64_t version)
{
  send_items(DHT_insert_collective, table, first, count, version);
}

size_t
hits(DHT * table, uint64_t first, size_t count, uint64_t version)
{
  Key * keys = calloc(count + 1, sizeof *keys);
  Value * values = calloc(count + 1, sizeof *values);
  int * statuses = calloc(count + 1, sizeof *statuses);
  for (size_t i = 0; i < count; ++i)
    keys[i] = key_for(first + i);
  OK(DHT_read_batch(table, count, keys, values, statuses));
  size_t found = 0;
  for (size_t i = 0; i < count; ++i)
  {
    const Value expected = statuses[i] ? (Value){0, {0}} : value_for(first + i, version);
    CHECK(statuses[i] == DHT_SUCCESS || statuses[i] == DHT_READ_MISS);
    CHECK(!memcmp(&values[i], &expected, sizeof expected));
    found += statuses[i] == DHT_SUCCESS;
  }
  free(keys);
  free(values);
  free(statuses);
  return found;
}

uint64_t
image_digest(DHT * table)
{
  void * image = NULL;
  size_t bytes = 0;
  OK(DHT_export_part(table, &image, &bytes));
  const uint64_t digest = XXH3_64bits(image, bytes);
  free(image);
  return digest;
}

static void
run_variants(const Test * test, int * passed, int * failed)
{
  static const char * const designs[] = {"lock-free", "fine", "coarse"};
  static const char * const paths[] = {"shared", "rma", "mixed"};
  const int path_count = test->scope == ONCE ? 1 : ranks < 3 ? ranks : 3;
  for (int design = 0; design < (test->scope == EACH_VARIANT ? 3 : 1); ++design)
    /* With locks, a mixed job takes the RMA path throughout. */
    for (int path = 0; path < path_count && (path < 2 || design == DHT_LOCK_FREE); ++path)
    {
      variant = (DHT_options){.locking = (DHT_locking)design,
                              .force_rma = path == 1,
                              .ranks_per_node = path == 2 ? 2 : 0};
      failures = 0;
      test->run();
      const int bad = sum(failures) > 0;
      ++*(bad ? failed : passed);
      if (bad && !rank)
        printf("FAILED %s (%s, %s, %d ranks)\n", test->name, designs[design], paths[path], ranks);
    }
}

int
main(int argc, char ** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  last_rank = ranks - 1;
  scratch = argc > 1 ? argv[1] : ".";
  setvbuf(stdout, NULL, _IOLBF, 0);
  const Test * const lists[] = {
      access_tests, collective_tests, file_tests, refusal_tests, race_tests, messages_tests};
  int passed = 0;
  int failed = 0;
  for (size_t i = 0; i < sizeof lists / sizeof *lists; ++i)
    for (const Test * test = lists[i]; test->name; ++test)
      if (argc < 3 || strstr(test->name, argv[2]))
        run_variants(test, &passed, &failed);
  if (!rank)
    printf("%d passed, %d failed\n", passed, failed);
  MPI_Finalize();
  return failed || !passed;
}
