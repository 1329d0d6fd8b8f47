/* dht-bench: times the methods and reports. */
#include "bench.h"

#include <stdio.h>
#include <time.h>

static const char USAGE[] =
    "usage: mpiexec -n RANKS dht-bench [OPTION VALUE]...\n"
    "  --keys N         writes, then reads, of each rank; twice as many in the mix (500000)\n"
    "  --slow-keys N    the same for methods that make RMA calls for each key (10000)\n"
    "  --buckets N      of each rank (1000000)\n"
    "  --repeats N      the median of so many runs counts (5, at most 99)\n"
    "  --designs N      only the first N of the library's six rows (6)\n"
    "  --clock cpu      count processor time, for a busy machine (wall)\n"
    "  --json FILE      write the JSON there, and not after the table\n"
    "DHT_FORCE_RMA=1 in the environment measures plain RMA.\n";

enum
{
  WRITE,
  READ,
  MIX,
  PHASES,
  COLUMNS = 2 * PHASES,
  MAX_REPEATS = 99
};

static const char * const COLUMN_NAMES[COLUMNS] = {
    "uniform_write", "uniform_read", "uniform_mix", "zipf_write", "zipf_read", "zipf_mix"};

typedef struct
{
  size_t keys, slow_keys, buckets, repeats, designs;
  int cpu_clock;
  const char * json;
  int rank, ranks, shared;
} Settings;

typedef struct
{
  const Method * method;
  void * store;
  size_t keys;
  double runs[COLUMNS][MAX_REPEATS + 1];
  double rates[COLUMNS]; /* million operations a second and rank */
  double found;          /* least share of the reads after the writes that hit */
} Row;

/* ---- The library as a method ---- */

typedef struct
{
  DHT * table;
  int batched;
  DHT_messages messages;
  void * blank; /* the image of the empty part */
  size_t blank_bytes;
} Library;

static void *
open_library(const Method * method, uint64_t buckets)
{
  Library * library = allocate(1, sizeof *library);
  const DHT_options options = {.buckets_per_rank = buckets,
                               .key_size = sizeof(Key),
                               .data_size = sizeof(Value),
                               .locking = method->locking,
                               .messages = method->messages};
  library->batched = method->batched;
  library->messages = method->messages;
  require(DHT_create_with(MPI_COMM_WORLD, &options, &library->table));
  require(DHT_export_part(library->table, &library->blank, &library->blank_bytes));
  return library;
}

static void
write_library(void * store, size_t count, const Key * keys, const Value * values)
{
  const Library * library = store;
  if (library->batched)
    require(DHT_write_batch(library->table, count, keys, values));
  else
    for (size_t i = 0; i < count; ++i)
      require(DHT_write(library->table, &keys[i], &values[i]));
  if (library->messages) /* every batch ends with its writes, even if there are none */
    require(DHT_barrier(library->table));
}

static void
read_library(void * store, size_t count, const Key * keys, Value * values, int * statuses)
{
  const Library * library = store;
  if (library->batched)
    require(DHT_read_batch(library->table, count, keys, values, statuses));
  else
    for (size_t i = 0; i < count; ++i)
      statuses[i] = DHT_read(library->table, &keys[i], &values[i]);
}

static void
empty_library(void * store)
{
  const Library * library = store;
  require(DHT_import_part(library->table, library->blank, library->blank_bytes));
}

static void
close_library(void * store)
{
  Library * library = store;
  require(DHT_free(library->table, NULL, NULL));
  free(library->blank);
  free(library);
}

#define LIBRARY open_library, write_library, read_library, empty_library, close_library
static const Method DESIGNS[] = {
    {"lock-free batched", LIBRARY, DHT_LOCK_FREE, 1, DHT_MESSAGES_NEVER},
    {"lock-free single", LIBRARY, DHT_LOCK_FREE, 0, DHT_MESSAGES_NEVER},
    {"messages batched", LIBRARY, DHT_LOCK_FREE, 1, DHT_MESSAGES_ALWAYS},
    {"messages single", LIBRARY, DHT_LOCK_FREE, 0, DHT_MESSAGES_ALWAYS},
    {"fine batched", LIBRARY, DHT_LOCK_FINE, 1, DHT_MESSAGES_NEVER},
    {"fine single", LIBRARY, DHT_LOCK_FINE, 0, DHT_MESSAGES_NEVER},
    {"coarse batched", LIBRARY, DHT_LOCK_COARSE, 1, DHT_MESSAGES_NEVER},
    {"coarse single", LIBRARY, DHT_LOCK_COARSE, 0, DHT_MESSAGES_NEVER}};
enum
{
  DESIGN_COUNT = sizeof DESIGNS / sizeof *DESIGNS
};

/* ---- Timing ---- */

static double
now(const Settings * settings)
{
  struct timespec time;
  clock_gettime(settings->cpu_clock ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Returns the rate of the slowest rank. Only the calls are timed; every hit is checked. */
static double
run_phase(const Settings * settings, Row * row, int phase, const uint64_t * ids)
{
  const size_t keys = row->keys;
  static Key key[BATCH];
  static Value value[BATCH];
  static int status[BATCH];
  const size_t operations = phase == MIX ? 2 * keys : keys;
  size_t hits = 0;
  double seconds = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  for (size_t done = 0; done < operations; done += BATCH)
  {
    const size_t count = operations - done < BATCH ? operations - done : BATCH;
    const size_t reads = phase == WRITE ? 0 : phase == READ ? count : count - count / 20;
    for (size_t i = 0; i < count; ++i)
    {
      make_key(ids[(done + i) % keys], &key[i]);
      make_value(i < reads ? 0 : key[i].words[0], &value[i]);
    }
    seconds -= now(settings);
    row->method->read(row->store, reads, key, value, status);
    row->method->write(row->store, count - reads, key + reads, value + reads);
    seconds += now(settings);
    for (size_t i = 0; i < reads; ++i)
    {
      Value expected;
      make_value(key[i].words[0], &expected);
      if (status[i] == DHT_READ_MISS)
        continue;
      require(memcmp(&value[i], &expected, sizeof expected) ? DHT_ERR_CORRUPT : status[i]);
      ++hits;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (phase == READ && (double)hits / (double)keys < row->found)
    row->found = (double)hits / (double)keys;
  return (double)operations / seconds / 1e6;
}

static int
compare_rates(const void * a, const void * b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The rows take turns, so that a change in the machine's speed strikes them alike. */
static void
measure(const Settings * settings, Row * rows, int count, uint64_t * const ids[2])
{
  for (Row * row = rows; row < rows + count; ++row)
  {
    const Method * method = row->method;
    const int slow = method == &paper_rma ||
                     (!settings->shared && (!method->batched || method->locking == DHT_LOCK_FINE));
    row->keys = slow && settings->slow_keys < settings->keys ? settings->slow_keys : settings->keys;
    row->found = 1;
    row->store = method->open(method, settings->buckets);
  }
  /* Run 0 takes the page faults and does not count. */
  for (size_t run = 0; run <= settings->repeats; ++run)
    for (int column = 0; column < COLUMNS; ++column)
      for (Row * row = rows; row < rows + count; ++row)
      {
        if (column % PHASES == WRITE && row->method->empty)
          row->method->empty(row->store);
        row->runs[column][run] = run_phase(settings, row, column % PHASES, ids[column / PHASES]);
      }
  for (Row * row = rows; row < rows + count; ++row)
  {
    row->method->close(row->store);
    for (int column = 0; column < COLUMNS; ++column)
    {
      qsort(row->runs[column] + 1, settings->repeats, sizeof(double), compare_rates);
      row->rates[column] = row->runs[column][(settings->repeats + 1) / 2];
    }
  }
}

/* ---- Reporting ---- */

static void
print_row(const Row * row)
{
  printf("%-24s", row->method->name);
  for (int column = 0; column < COLUMNS; ++column)
    printf("%14.3f", row->rates[column]);
  printf("%8.1f%%\n", 100 * row->found);
  fflush(stdout);
}

static void
print_ratio(const Row * row, const Row * yardstick)
{
  printf("batched / %-14s", yardstick->method->name);
  for (int column = 0; column < COLUMNS; ++column)
    printf("%14.2f", row->rates[column] / yardstick->rates[column]);
  printf("\n");
}

static void
print_json(
    FILE * out, const Settings * settings, const Row * rows, int count, const double hit_rates[2])
{
  fprintf(out,
          "{\"version\": 1, \"ranks\": %d, \"path\": \"%s\", \"buckets_per_rank\": %zu,\n",
          settings->ranks,
          settings->shared ? "shared" : "rma",
          settings->buckets);
  fprintf(out,
          " \"keys\": %zu, \"slow_keys\": %zu, \"repeats\": %zu,\n",
          settings->keys,
          settings->slow_keys,
          settings->repeats);
  fprintf(
      out, " \"hit_rate\": {\"library\": %.4f, \"paper\": %.4f},\n", hit_rates[0], hit_rates[1]);
  fprintf(out, " \"clock\": \"%s\",\n", settings->cpu_clock ? "cpu" : "wall");
  fprintf(out, " \"million_operations_per_second_and_rank\": {");
  for (int i = 0; i < count; ++i)
  {
    fprintf(out, "%s\n  \"%s\": ", i ? "}," : "", rows[i].method->name);
    for (int column = 0; column < COLUMNS; ++column)
      fprintf(
          out, "%s\"%s\": %.4g", column ? ", " : "{", COLUMN_NAMES[column], rows[i].rates[column]);
  }
  fprintf(out, "}}}\n");
}

/* The yardsticks come first in `rows`. */
static void
summarise(const Settings * settings, const Row * rows, int count, FILE * json)
{
  const int yardsticks = count - (int)settings->designs;
  printf("\n");
  for (int i = 0; i < yardsticks; ++i)
    print_ratio(&rows[yardsticks], &rows[i]);
  double hit_rates[2];
  measure_hit_rates(ZIPF_KEYS, &hit_rates[0], &hit_rates[1]);
  printf("\nHit rate with a tenth of the Zipf keys: %.1f %%; with the paper's eviction %.1f %%\n\n",
         100 * hit_rates[0],
         100 * hit_rates[1]);
  print_json(json, settings, rows, count, hit_rates);
  require(fflush(json) ? DHT_ERR_IO : DHT_SUCCESS);
}

static int
parse_number(const char * text, size_t most, size_t * number)
{
  char * end = NULL;
  *number = strtoul(text, &end, 10);
  return !*end && *number && *number <= most;
}

static int
parse_option(const char * name, const char * value, Settings * settings)
{
  if (!strcmp(name, "--keys"))
    return parse_number(value, INT32_MAX, &settings->keys);
  if (!strcmp(name, "--slow-keys"))
    return parse_number(value, INT32_MAX, &settings->slow_keys);
  if (!strcmp(name, "--buckets"))
    return parse_number(value, INT32_MAX, &settings->buckets);
  if (!strcmp(name, "--repeats"))
    return parse_number(value, MAX_REPEATS, &settings->repeats);
  if (!strcmp(name, "--designs"))
    return parse_number(value, DESIGN_COUNT, &settings->designs);
  if (!strcmp(name, "--clock"))
  {
    settings->cpu_clock = !strcmp(value, "cpu");
    return settings->cpu_clock || !strcmp(value, "wall");
  }
  settings->json = value;
  return !strcmp(name, "--json");
}

static int
parse(int argc, char ** argv, Settings * settings)
{
  for (int i = 1; i < argc; i += 2)
    if (i + 1 == argc || !parse_option(argv[i], argv[i + 1], settings))
      return 0;
  return 1;
}

static int
shares_memory(void)
{
  Library * library = open_library(DESIGNS, 1);
  DHT_stats stats;
  require(DHT_global_stats(library->table, &stats));
  close_library(library);
  return !stats.rma_peers;
}

int
main(int argc, char ** argv)
{
  MPI_Init(&argc, &argv);
  Settings settings = {.keys = 500000,
                       .slow_keys = 10000,
                       .buckets = 1000000,
                       .repeats = 5,
                       .designs = DESIGN_COUNT};
  MPI_Comm_rank(MPI_COMM_WORLD, &settings.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &settings.ranks);
  const int root = settings.rank == 0;
  if (!parse(argc, argv, &settings))
  {
    if (root)
      fputs(USAGE, stderr);
    MPI_Finalize();
    return 2;
  }
  FILE * json = root && settings.json ? fopen(settings.json, "w") : stdout;
  require(json ? DHT_SUCCESS : DHT_ERR_IO);
  settings.shared = shares_memory();
  if (root)
  {
    printf("%d ranks, %s, %zu buckets a rank; million operations a second and rank\n\n%-24s",
           settings.ranks,
           settings.shared ? "shared memory" : "RMA",
           settings.buckets,
           "");
    for (int column = 0; column < COLUMNS; ++column)
      printf("%14s", COLUMN_NAMES[column]);
    printf("%9s\n", "found");
  }

  const uint64_t seed = 1 + (uint64_t)settings.rank;
  uint64_t * const ids[] = {draw_ids(settings.keys, 0, seed), draw_ids(settings.keys, 1, seed)};
  static Row rows[2 + DESIGN_COUNT];
  int count = 0;
  if (settings.shared)
    rows[count++].method = &bare_copy;
  rows[count++].method = &paper_rma;
  const int compared = count + 1; /* the yardsticks and the default design */
  for (size_t i = 0; i < settings.designs; ++i)
    rows[count++].method = &DESIGNS[i];
  for (int i = 0; i < count; ++i)
  {
    if (i == 0 || i >= compared)
      measure(&settings, &rows[i], i ? 1 : compared, ids);
    if (root)
      print_row(&rows[i]);
  }
  if (root)
    summarise(&settings, rows, count, json);
  if (json != stdout)
    fclose(json);
  free(ids[0]);
  free(ids[1]);
  MPI_Finalize();
  return 0;
}
