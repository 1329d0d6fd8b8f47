/* The memory of a table: shared segments within a node, and a window for everybody else.
 *
 * The segments are System V's and not MPI_Win_allocate_shared's. They are known to be zero without
 * being touched, a refusal is a plain error on the rank that meets it, and they do not live in
 * /dev/shm, where a sparse file that outgrows the file system ends in SIGBUS.
 *
 * Where the ranks of a node are told to use RMA among themselves, MPI allocates the window if it
 * can. In memory that is not its own, it would pay a system call for every piece. */
#include "internal.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum
{
  MAX_ENTRY_BYTES = 1 << 30,
  WINDOW_OVERHEAD = 1 << 22 /* bytes a rank that MPI may need beside the part */
};

typedef struct
{
  int64_t rank;
  int64_t id;
  uint64_t cookie;
} Segment;

size_t
DHT_bucket_bytes(int key_size, int data_size)
{
  if (key_size <= 0 || data_size <= 0 || key_size > MAX_ENTRY_BYTES - data_size)
    return 0;
  return (size_t)key_size + (size_t)data_size + SEAL_BYTES + sizeof(Set) / WAYS + sizeof(uint32_t);
}

static int
lay_out(const DHT * table, uint64_t buckets, Storage * storage)
{
  const size_t most = DHT_bucket_bytes(table->options.key_size, table->options.data_size);
  if (!buckets || buckets > (uint64_t)UINT32_MAX * WAYS || buckets > PTRDIFF_MAX / 2 / most)
    return DHT_ERR_SIZE;
  storage->buckets = buckets;
  storage->sets = (uint32_t)((buckets + WAYS - 1) / WAYS);
  storage->short_ways = (uint32_t)(buckets / storage->sets);
  storage->long_sets = (uint32_t)(buckets % storage->sets);
  storage->locks_offset = set_offset(storage->sets);
  storage->buckets_offset = storage->locks_offset;
  if (table->options.locking == DHT_LOCK_FINE)
    storage->buckets_offset += (size_t)storage->sets * WAYS * sizeof(uint32_t);
  /* Whole cache lines: some MPI libraries mishandle windows of odd sizes. */
  storage->bytes = (storage->buckets_offset + buckets * table->stride + 63) / 64 * 64;
  return DHT_SUCCESS;
}

static char *
attach(int64_t id)
{
  void * address = id < 0 ? NULL : shmat((int)id, NULL, 0);
  return (intptr_t)address == -1 ? NULL : address;
}

static void
unmap(const DHT * table, Storage * storage)
{
  if (!storage->is_segment && !storage->is_from_mpi && storage->own)
    munmap(storage->own, storage->bytes);
  for (int rank = 0; storage->parts && rank < table->ranks; ++rank)
  {
    if (storage->is_segment && storage->parts[rank])
      shmdt(storage->parts[rank]);
    storage->parts[rank] = NULL;
  }
  storage->own = NULL;
  storage->is_segment = 0;
}

/* The ranks that may share memory with this one. */
static int
split_node(const DHT * table, MPI_Comm * group)
{
  MPI_Comm node = MPI_COMM_NULL;
  int rank = 0;
  if (MPI_Comm_split_type(table->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node))
    return DHT_ERR_MPI;
  MPI_Comm_rank(node, &rank);
  const int limit = table->options.ranks_per_node;
  const int status = mpi_status(MPI_Comm_split(node, limit ? rank / limit : 0, 0, group));
  MPI_Comm_free(&node);
  return status;
}

/* Maps the parts of all `members` of the group, or nothing if any of them cannot. */
static int
share(const DHT * table, MPI_Comm group, int members, Segment * segments, Storage * storage)
{
  Segment own = {table->rank, shmget(IPC_PRIVATE, storage->bytes, IPC_CREAT | 0600), 0};
  own.cookie = scramble((uint64_t)getpid() << 32 ^ (uint64_t)time(NULL)) ^ (uintptr_t)storage;
  storage->is_segment = 1;
  storage->own = storage->parts[table->rank] = attach(own.id);
  if (storage->own)
    ((PartHeader *)storage->own)->cookie = own.cookie;
  int to_remove = own.id >= 0;
#ifdef __linux__
  /* Linux lets others attach to a removed segment, so a job that is killed leaves none behind. */
  if (to_remove)
    to_remove = shmctl((int)own.id, IPC_RMID, NULL);
#endif
  if (!storage->own)
    own.id = -1;

  int status =
      mpi_status(MPI_Allgather(&own, sizeof own, MPI_BYTE, segments, sizeof own, MPI_BYTE, group));
  for (int i = 0; i < members && !status; ++i)
  {
    char ** part = &storage->parts[segments[i].rank];
    if (!*part)
      *part = attach(segments[i].id);
    if (!*part || ((PartHeader *)*part)->cookie != segments[i].cookie)
      status = DHT_ERR_MEMORY;
  }
  status = dht_agree(group, status);
  if (to_remove)
    shmctl((int)own.id, IPC_RMID, NULL);
  if (status)
    unmap(table, storage);
  return status == DHT_ERR_MPI ? status : DHT_SUCCESS;
}

/* Sets *everyone if all ranks have mapped all parts. */
static int
map_parts(const DHT * table, Segment * segments, Storage * storage, int * everyone)
{
  MPI_Comm group = MPI_COMM_NULL;
  int members = 0;
  int status = agree(table, split_node(table, &group));
  if (status)
    return status;
  MPI_Comm_size(group, &members);
  /* The processor's atomics and MPI's do not exclude each other, so locks use one kind only. */
  const int lock_free = table->options.locking == DHT_LOCK_FREE;
  if (members > 1 && (lock_free || members == table->ranks))
    status = share(table, group, members, segments, storage);
  MPI_Comm_free(&group);
  *everyone = members == table->ranks && (storage->is_segment || members == 1);

  if (!status && !storage->own)
  {
    void * own =
        mmap(NULL, storage->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (own == MAP_FAILED)
      status = DHT_ERR_MEMORY;
    else
      storage->own = own;
    if (lock_free || *everyone)
      storage->parts[table->rank] = storage->own;
  }
  return agree(table, status);
}

/* Collective. MPI libraries keep a node's windows in /dev/shm, and may hang if it is too small. */
static int
may_allocate(const DHT * table, const Storage * storage)
{
  MPI_Comm node = MPI_COMM_NULL;
  int members = 0;
  if (table->options.ranks_per_node != 1)
    return 0;
  if (!MPI_Comm_split_type(table->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node))
  {
    MPI_Comm_size(node, &members);
    MPI_Comm_free(&node);
  }
  struct statvfs room;
  const double needed = 2.0 * members * ((double)storage->bytes + WINDOW_OVERHEAD);
  const int fits = members > 1 && !statvfs("/dev/shm", &room) &&
                   (double)room.f_bavail * (double)room.f_frsize > needed;
  return !agree(table, fits ? DHT_SUCCESS : DHT_ERR_MEMORY);
}

static void
move_part(const DHT * table, Storage * storage, char * base)
{
  munmap(storage->own, storage->bytes);
  storage->own = memset(base, 0, storage->bytes);
  storage->is_from_mpi = 1;
  if (storage->parts[table->rank])
    storage->parts[table->rank] = base;
}

static int
open_window(const DHT * table, Storage * storage)
{
  MPI_Win window = MPI_WIN_NULL;
  const MPI_Aint bytes = (MPI_Aint)storage->bytes;
  char * base = NULL;
  const int allocated = may_allocate(table, storage) &&
                        !agree(table,
                               mpi_status(MPI_Win_allocate(
                                   bytes, 1, MPI_INFO_NULL, table->comm, (void *)&base, &window)));
  int status = DHT_SUCCESS;
  if (!allocated)
    status = agree(
        table,
        mpi_status(MPI_Win_create(storage->own, bytes, 1, MPI_INFO_NULL, table->comm, &window)));
  if (status)
    return status;
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  int * model = NULL;
  int known = 0;
  MPI_Win_get_attr(window, MPI_WIN_MODEL, (void *)&model, &known);
  status = agree(table, known && *model == MPI_WIN_UNIFIED ? DHT_SUCCESS : DHT_ERR_MPI);
  if (status)
  {
    MPI_Win_free(&window);
    return status;
  }
  storage->window = window;
  if (allocated)
    move_part(table, storage, base);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (table->options.locking != DHT_LOCK_COARSE)
    status = mpi_status(MPI_Win_lock_all(MPI_MODE_NOCHECK, window) || MPI_Win_sync(window));
  return agree(table, status);
}

static int
reach_others(const DHT * table, Storage * storage)
{
  if (table->options.messages != DHT_MESSAGES_ALWAYS)
  {
    const int status = open_window(table, storage);
    if (!status || !table->options.messages || storage->window != MPI_WIN_NULL)
      return status;
  }
  storage->by_messages = 1;
  storage->parts[table->rank] = storage->own;
  return DHT_SUCCESS;
}

int
dht_storage_create(const DHT * table, uint64_t buckets, Storage * storage)
{
  memset(storage, 0, sizeof *storage);
  storage->window = MPI_WIN_NULL;
  storage->parts = (char **)calloc((size_t)table->ranks, sizeof *storage->parts);
  Segment * segments = calloc((size_t)table->ranks, sizeof *segments);
  int status = storage->parts && segments ? lay_out(table, buckets, storage) : DHT_ERR_MEMORY;
  status = agree(table, status);
  if (!status)
    status = dht_agree_on(table->comm, status, &buckets, 1);
  int everyone = 0;
  if (!status)
    status = map_parts(table, segments, storage, &everyone);
  if (!status && !everyone)
    status = reach_others(table, storage);
  free(segments);
  if (status)
    dht_storage_free(table, storage);
  return status;
}

int
dht_storage_free(const DHT * table, Storage * storage)
{
  int failed = 0;
  if (storage->window != MPI_WIN_NULL)
  {
    if (table->options.locking != DHT_LOCK_COARSE)
      failed |= MPI_Win_unlock_all(storage->window);
    failed |= MPI_Win_free(&storage->window);
  }
  unmap(table, storage);
  free((void *)storage->parts);
  storage->parts = NULL;
  return mpi_status(failed);
}

int
dht_storage_sync(const DHT * table)
{
  MPI_Win window = table->storage.window;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (window == MPI_WIN_NULL)
    return DHT_SUCCESS;
  if (table->options.locking != DHT_LOCK_COARSE)
    return mpi_status(MPI_Win_flush_all(window) || MPI_Win_sync(window));
  /* MPI_Win_sync needs an epoch, and opening one on the own window does the same work. */
  return mpi_status(MPI_Win_lock(MPI_LOCK_SHARED, table->rank, 0, window) ||
                    MPI_Win_unlock(table->rank, window));
}
