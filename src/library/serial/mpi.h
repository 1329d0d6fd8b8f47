// What the reactor uses of MPI, for a world of one rank. The serial library is compiled with it.
#pragma once

#include <cstdlib>

using MPI_Comm = int;
using MPI_Datatype = int;
using MPI_Op = int;
using MPI_Request = int;
struct MPI_Status
{
  int MPI_SOURCE = 0, MPI_TAG = 0;
};

constexpr int MPI_COMM_NULL = 0, MPI_DATATYPE_NULL = 0, MPI_OP_NULL = 0, MPI_REQUEST_NULL = 0;
constexpr int MPI_CHAR = 0, MPI_INT = 0, MPI_DOUBLE = 0, MPI_MIN = 0, MPI_MAX = 0, MPI_SUM = 0;
constexpr int MPI_ANY_SOURCE = 0;
constexpr MPI_Status *MPI_STATUS_IGNORE = nullptr, *MPI_STATUSES_IGNORE = nullptr;
/// A type of its own, so that a reduction with two buffers does not compile
constexpr struct MpiInPlace
{
} MPI_IN_PLACE;

constexpr auto mpi_nothing = [](auto &&...) {};
constexpr auto MPI_Bcast = mpi_nothing, MPI_Wait = mpi_nothing, MPI_Waitall = mpi_nothing,
               MPI_Comm_dup = mpi_nothing, MPI_Comm_free = mpi_nothing, MPI_Op_create = mpi_nothing,
               MPI_Op_free = mpi_nothing, MPI_Type_contiguous = mpi_nothing,
               MPI_Type_commit = mpi_nothing, MPI_Type_free = mpi_nothing;
constexpr auto MPI_Allreduce = [](MpiInPlace, auto &&...) {};
constexpr auto MPI_Iallreduce = MPI_Allreduce;
constexpr auto MPI_Comm_f2c = [](int) { return MPI_Comm(); };
constexpr auto MPI_Comm_rank = [](MPI_Comm, int * rank) { *rank = 0; };
constexpr auto MPI_Comm_size = [](MPI_Comm, int * size) { *size = 1; };
constexpr auto MPI_Finalized = [](int * ended) { *ended = 0; };
constexpr auto MPI_Allgather = [](auto * from, int count, MPI_Datatype, auto * to, auto &&...)
{
  for (int i = 0; i < count; ++i)
    to[i] = from[i];
};

/// One rank has no one to talk to
constexpr auto mpi_unreached = [](auto &&...) { std::abort(); };
constexpr auto MPI_Isend = mpi_unreached, MPI_Recv = mpi_unreached, MPI_Probe = mpi_unreached,
               MPI_Get_count = mpi_unreached, MPI_Type_size = mpi_unreached,
               MPI_Reduce_scatter_block = mpi_unreached;
