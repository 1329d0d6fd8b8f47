#include "reactor/dispatch/Dispatcher.h"

#include "parallel/Collective.h"

#include <gtest/gtest.h>

namespace poet
{
TEST(Dispatcher, ReturnsEachResultToItsPlace)
{
  const int rank = rankOf(MPI_COMM_WORLD);
  for (const std::size_t batch_size : {0, 1, 16})
  {
    Dispatcher dispatcher(MPI_COMM_WORLD,
                          2,
                          1,
                          batch_size,
                          [](const double * task, double * result)
                          { *result = task[0] * task[1]; });
    long given = 0;
    for (const int count : {0, 1, 7 * rank, 200})
    {
      std::vector<double> tasks, costs, expected;
      for (int i = 0; i < count; ++i, ++given)
      {
        tasks.insert(tasks.end(), {i + 0.5, rank + 2.0});
        costs.push_back(i % 5);
        expected.push_back((i + 0.5) * (rank + 2));
      }
      EXPECT_EQ(dispatcher.run(tasks, costs), expected);
    }
    long undone = given - static_cast<long>(dispatcher.tasksDone());
    MPI_Allreduce(MPI_IN_PLACE, &undone, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(undone, 0);
  }
}

TEST(Dispatcher, SharesOneRanksTasksAndRelievesASlowRank)
{
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rankOf(MPI_COMM_WORLD) / 2, 0, &pair);
  const int rank = rankOf(pair), ranks = sizeOf(pair);
  const int total = 100 * ranks;
  // Rank 0 is held in its first task until rank 1 has done all that it was dealt
  MPI_Request gate = MPI_REQUEST_NULL;
  int done = 0;
  const auto work = [&](const double * /*task*/, double * result)
  {
    if (rank == 0 && done == 0 && ranks > 1)
      MPI_Recv(nullptr, 0, MPI_BYTE, 1, 0, pair, MPI_STATUS_IGNORE);
    if (++done == 100 && rank == 1)
      MPI_Isend(nullptr, 0, MPI_BYTE, 0, 0, pair, &gate);
    *result = rank;
  };
  Dispatcher dispatcher(pair, 1, 1, 0, work);
  std::vector<double> costs(rank == 0 ? total : 0);
  const std::vector<double> tasks(costs.size());
  dispatcher.run(tasks, costs);
  MPI_Wait(&gate, MPI_STATUS_IGNORE);
  MPI_Comm_free(&pair);

  if (ranks == 1)
    EXPECT_EQ(done, total);
  else if (rank == 0)
    EXPECT_LT(done, 100);
  else
    EXPECT_GT(done, 100);
}
} // namespace poet
