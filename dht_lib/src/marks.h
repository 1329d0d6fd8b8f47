/* The use marks that a rank's reads owe to other ranks. They go together, or each single read
 * would be followed by a put. */
#ifndef DHT_MARKS_H
#define DHT_MARKS_H

#include "transfer.h"

#pragma GCC visibility push(hidden)

enum
{
  MAX_OWED = 64
};

typedef struct
{
  int owner;
  size_t offset;
} Mark;

typedef struct
{
  size_t count;
  Mark owed[MAX_OWED];
} Marks;

/* Posts them, through a transfer that is empty and has room for MAX_OWED pieces. */
int dht_marks_send(DHT * table, Marks * marks, Transfer * transfer);

#pragma GCC visibility pop

#endif
