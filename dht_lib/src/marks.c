#include "marks.h"

static int
compare_marks(const void * left, const void * right)
{
  const Mark * a = left;
  const Mark * b = right;
  if (a->owner != b->owner)
    return a->owner < b->owner ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

int
dht_marks_send(DHT * table, Marks * marks, Transfer * transfer)
{
  const Mark * owed = marks->owed;
  qsort(marks->owed, marks->count, sizeof *owed, compare_marks);
  for (size_t i = 0; i < marks->count; ++i)
    if (!i || compare_marks(&owed[i - 1], &owed[i]))
      *transfer_add(transfer, owed[i].owner, owed[i].offset, 1) = MARK_USED;
  marks->count = 0;
  return dht_transfer_run(table, transfer, POST);
}
