/* Access by messages, in which every wait for other ranks has to be a call on the table. */
#include "harness.h"

static DHT *
create_with_messages(uint64_t buckets, DHT_messages when)
{
  DHT_options options = options_for(buckets);
  options.messages = when;
  return create_from(options);
}

static void
messages_read_what_any_rank_wrote(void)
{
  const size_t count = 5000, all = count * (size_t)ranks; /* more than a chunk */
  DHT * table = create_with_messages(4 * count, DHT_MESSAGES_ALWAYS);
  put(table, count * (size_t)rank, count, 1);
  OK(DHT_barrier(table));
  CHECK(hits(table, 0, 2 * all, 1) == all);
  offer(table, 0, rank ? 0 : all, 2);
  for (size_t id = 0; id < 20 * (size_t)rank; ++id)
    CHECK(hits(table, id, 1, 2) == 1);
  const DHT_stats stats = totals(table);
  CHECK(stats.entries == all && stats.writes == 2 * all && stats.misses == all * (size_t)ranks);
  CHECK(hits(table, 0, rank ? 10 : 0, 2) == (rank ? 10 : 0));
  destroy(table);
}

static void
messages_leave_the_same_bits_as_shared_memory(void)
{
  const DHT_options plain = {
      .buckets_per_rank = 64, .key_size = sizeof(Key), .data_size = sizeof(Value)};
  DHT * tables[] = {create_from(plain),
                    create_with_messages(64, DHT_MESSAGES_ALWAYS),
                    create_with_messages(64, DHT_MESSAGES_WITHOUT_WINDOW)};
  uint64_t digests[3];
  for (int i = 0; i < 3; ++i)
  {
    for (uint64_t step = 0; step < 8; ++step)
    {
      hits(tables[i], 7 * step + (uint64_t)rank, 30, 1);
      offer(tables[i], 0, 0, 1);
      offer(tables[i], 20 * step * (uint64_t)ranks, 40 * (size_t)rank + 10, 1);
    }
    CHECK(totals(tables[i]).evictions > 0);
    digests[i] = image_digest(tables[i]);
    destroy(tables[i]);
  }
  CHECK(digests[0] == digests[1] && digests[0] == digests[2]);
}

const Test messages_tests[] = {
    {"messages_read_what_any_rank_wrote", messages_read_what_any_rank_wrote, EACH_VARIANT},
    {"messages_leave_the_same_bits_as_shared_memory",
     messages_leave_the_same_bits_as_shared_memory,
     EACH_VARIANT},
    {NULL, NULL, ONCE}};
