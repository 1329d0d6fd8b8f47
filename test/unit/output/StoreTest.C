#include "OutputFixture.h"
#include "output/Store.h"
#include "storage/Hdf5.h"

#include <sys/resource.h>

#include <csignal>
#include <future>
#include <thread>

namespace poet
{
class Storing : public OutputFixture
{
protected:
  Storing() { staged.staging_directory = folder + "/stage"; }

  /// Writes a snapshot of 1,000 bytes, and returns the path at which it was filled
  std::string put(Store & store, int step) const
  {
    std::string filled;
    store.write(run.snapshot(step),
                1000,
                [&](const std::string & path)
                {
                  filled = path;
                  onRoot(comm, [&] { std::ofstream(path) << std::string(1000, 'x'); });
                });
    return filled;
  }

  const RunFiles run{folder + "/final/run"};
  SnapshotSettings staged;
};

TEST_F(Storing, OneRankWritesMoreThanTwoGibibytes)
{
  if (!std::getenv("POET_VERIFY"))
    GTEST_SKIP();
  const std::string path = folder + "/large.h5";
  constexpr std::size_t large = 2'200'000'000;
  std::vector<char> bytes(rankOf(comm) == 0 ? large : 8, 1);
  bytes.back() = 2;
  Hdf5Writer file(comm, path);
  file.array("/bytes", bytes);
  file.close();
  const Hdf5Reader reader(path);
  EXPECT_EQ(reader.shape("/bytes")[0], large + 8 * (static_cast<std::size_t>(sizeOf(comm)) - 1));
  EXPECT_EQ(reader.rows<char>("/bytes", large - 2, 2), (std::vector<char>{1, 2}));
}

TEST_F(Storing, AFileThatFailsLeavesTheEarlierOne)
{
  Store store(comm, run, {});
  EXPECT_NE(put(store, 1), run.snapshot(1));
  const auto failing = [&](const std::string & path)
  {
    onRoot(comm, [&] { std::ofstream(path) << "half"; });
    throw Error("broken");
  };
  expectFault([&] { store.write(run.snapshot(1), 10, failing); }, "run_000001.h5': broken");
  MPI_Barrier(comm);
  EXPECT_EQ(contentOf(run.snapshot(1)), std::string(1000, 'x'));
  EXPECT_EQ(files::list(folder + "/final").size(), 1U);
}

TEST_F(Storing, LackOfRoomIsKnownBeforeWriting)
{
  Store store(comm, run, {});
  const auto csv = folder + "/" + std::to_string(rankOf(comm));
  files::write(csv, "1,2\n");
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1 << 20, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  expectFault([&] { store.write(run.mesh(), 2 << 20, [](const auto &) { ADD_FAILURE(); }); },
              "run_mesh.h5', which needs");
  expectFault([&] { files::append(csv, std::string(2 << 20, '3')); }, "File too large");
  expectFault([&] { files::write(csv, std::string(2 << 20, '3')); }, "File too large");
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(contentOf(csv), "1,2\n");
}

TEST_F(Storing, TheRunGoesOnWhileTheDrainIsHeldAndWaitsWhenTheStageIsFull)
{
  staged.staging_capacity = 0.0025;
  std::promise<void> release;
  {
    Store store(comm, run, staged);
    store.afterwards([&] { release.get_future().wait(); });
    EXPECT_EQ(put(store, 1).find(staged.staging_directory), 0U);
    put(store, 2);
    EXPECT_FALSE(files::isFile(run.snapshot(1)));
    MPI_Barrier(comm);

    const auto releaser = std::async(std::launch::async,
                                     [&]
                                     {
                                       std::this_thread::sleep_for(std::chrono::milliseconds(50));
                                       release.set_value();
                                     });
    EXPECT_EQ(put(store, 3).find(staged.staging_directory), 0U);
    EXPECT_TRUE(files::isFile(run.snapshot(1)));
    store.wait();
    EXPECT_EQ(contentOf(run.snapshot(3)), std::string(1000, 'x'));
  }
  MPI_Barrier(comm);
  EXPECT_TRUE(files::list(staged.staging_directory).empty());
}

TEST_F(Storing, AFileLargerThanTheStageGoesStraightToItsPlace)
{
  staged.staging_capacity = 0.0005;
  Store store(comm, run, staged);
  EXPECT_EQ(files::folderOf(put(store, 1)), files::folderOf(run.base));
}

TEST_F(Storing, AFileThatCannotDrainStaysStagedForTheNextRun)
{
  {
    Store store(comm, run, staged);
    onRoot(comm, [&] { files::discard(folder + "/final"); });
    put(store, 1);
    expectFault([&] { store.wait(); }, "It is safe as");
  }
  const Store next(comm, run, staged);
  EXPECT_EQ(contentOf(run.snapshot(1)), std::string(1000, 'x'));
}
} // namespace poet
