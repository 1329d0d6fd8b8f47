/* The experiments of the 2025 MPI-DHT paper, on this library and on two yardsticks. */
#ifndef DHT_BENCH_H
#define DHT_BENCH_H

#include "dht.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum
{
  BATCH = 2048,
  ZIPF_KEYS = 712500
};

typedef struct
{
  uint64_t words[10];
} Key;

typedef struct
{
  uint64_t words[13];
} Value;

/* Something that stores values. Opening, emptying and closing are collective. */
typedef struct Method
{
  const char * name;
  void * (*open)(const struct Method * method, uint64_t buckets);
  void (*write)(void * store, size_t count, const Key * keys, const Value * values);
  void (*read)(void * store, size_t count, const Key * keys, Value * values, int * statuses);
  void (*empty)(void * store); /* NULL where old content makes no difference to the time */
  void (*close)(void * store);
  DHT_locking locking;
  int batched;
  DHT_messages messages;
} Method;

/* Ends the job with a message unless the status is DHT_SUCCESS. */
void require(int status);
void * allocate(size_t count, size_t size);

/* yardsticks.c */
extern const Method bare_copy, paper_rma;

/* workload.c. Release the ids with free(). */
uint64_t * draw_ids(size_t count, int zipf, uint64_t seed);
void make_key(uint64_t id, Key * key);
void make_value(uint64_t id, Value * value);

/* hit_rate.c: on one rank, with a table a tenth the size of the Zipf key set */
void measure_hit_rates(size_t operations, double * ours, double * papers);

#endif
