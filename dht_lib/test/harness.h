/* A small collective test harness. A test passes if no check fails on any rank. */
#ifndef DHT_TEST_HARNESS_H
#define DHT_TEST_HARNESS_H

#include "internal.h"

#include <stdio.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define EXPECT(call, code) check((call) == (code), #call " == " #code, __FILE__, __LINE__)
#define OK(call) EXPECT(call, DHT_SUCCESS)

typedef struct
{
  uint64_t id;
  uint64_t rest[2];
} Key;

/* All of it follows from the key's id and the version. */
typedef struct
{
  uint64_t version;
  uint64_t rest[12];
} Value;

typedef enum
{
  ONCE,        /* in the default design and path */
  EACH_PATH,   /* lock-free: shared memory, RMA, both */
  EACH_VARIANT /* every design on every path */
} Scope;

typedef struct
{
  const char * name;
  void (*run)(void);
  Scope scope;
} Test;

/* Each list ends with an empty entry. */
extern const Test access_tests[], collective_tests[], file_tests[], refusal_tests[], race_tests[],
    messages_tests[];

extern int rank, ranks, last_rank;
extern const char * scratch; /* a directory for files */

void check(int passed, const char * text, const char * file, int line);
uint64_t sum(uint64_t own);

/* For Key and Value, in the design and path under test. */
DHT_options options_for(uint64_t buckets);
DHT * create_from(DHT_options options);
DHT * create(uint64_t buckets);
void destroy(DHT * table);
DHT_stats totals(DHT * table);

Key key_for(uint64_t id);
Value value_for(uint64_t id, uint64_t version);

/* These take the ids first .. first + count - 1. */
void put(DHT * table, uint64_t first, size_t count, uint64_t version);
void offer(DHT * table, uint64_t first, size_t count, uint64_t version);
/* Returns the hits, and checks that each has this version. */
size_t hits(DHT * table, uint64_t first, size_t count, uint64_t version);

/* A checksum of this rank's exact part, counters included. */
uint64_t image_digest(DHT * table);

#endif
