#include "OutputFixture.h"
#include "output/Escaping.h"
#include "output/Recovery.h"
#include "output/Snapshot.h"
#include "storage/Hdf5.h"

#include <cmath>

namespace poet
{
using Integers = std::vector<std::int64_t>;

TEST(Escaping, NamesStayText)
{
  EXPECT_EQ(printable("\xC2\xB5g\n\xB5g \xED\xA0\x80"), "µg µg í\xC2\xA0\xC2\x80");
  EXPECT_EQ(xmlEscaped("<a b=\"&\">"), "&lt;a b=&quot;&amp;&quot;&gt;");
  EXPECT_EQ(csvCell("CO2(g)"), "CO2(g)");
  EXPECT_EQ(csvCell("=SUM(1,\"2\")"), "\"'=SUM(1,\"\"2\"\")\"");
  EXPECT_EQ(datasetName("Ca/Mg:%2F"), "Ca%2FMg%3A%252F");
  EXPECT_EQ(datasetName("\xB5g"), "%C2%B5g");
  EXPECT_EQ(datasetName("."), "%2E");
}

TEST(CsvTable, KeepsItsRowsUnderOtherColumns)
{
  const auto table = CsvTable{{"time", "a", "b"}, {0, 1, 2, 3, 4, 5}}.withColumns({"b", "new"});
  ASSERT_EQ(table.values.size(), 4U);
  EXPECT_EQ(table.values[0], 2);
  EXPECT_EQ(table.values[2], 5);
  EXPECT_TRUE(std::isnan(table.values[3]));
}

class Histories : public OutputFixture
{
};

TEST_F(Histories, EachMarkGivesWhatHadBeenRecordedThen)
{
  const auto path = folder + "/history" + std::to_string(rankOf(comm));
  History history;
  history.setColumns({"time", "a"});
  history.addRows({0, 1});
  history.addSnapshot(0);
  const auto first = history.save(path);
  history.addRows({1, 2});
  const auto second = history.save(path);
  EXPECT_EQ(second.bytes - first.bytes, 32U);
  EXPECT_EQ(History::read(path, second).table().values, (std::vector<double>{0, 1, 1, 2}));

  auto again = History::read(path, first);
  again.setColumns({"time"});
  again.addRows({5});
  again.addSnapshot(5);
  const auto third = History::read(path, again.save(path));
  EXPECT_EQ(third.table().values, (std::vector<double>{0, 5}));
  EXPECT_EQ(third.snapshots(), (Integers{0, 5}));
  EXPECT_EQ(History::read(path, first).table().values, (std::vector<double>{0, 1}));
  expectFault([&] { History::read(path, second); }, "has changed");
}

class Formats : public OutputFixture
{
protected:
  static Checkpoint checkpointOf(MPI_Comm comm, const Grid & grid)
  {
    Checkpoint checkpoint;
    for (int k = 0; k < 19; ++k)
    {
      auto & amounts = checkpoint.cells["state:" + std::to_string(k)];
      for (const auto & cell : grid.cells)
        amounts.push_back(k + 1.0 / static_cast<double>(3 + cell.id));
    }
    checkpoint.values = {{"step", 7}, {"time", 0.1}};
    checkpoint.parts = {std::vector<char>(10 + rankOf(comm), 'p')};
    checkpoint.chemistry = {{"database", "1"}, {"RATES Calcite", "2"}};
    checkpoint.mark = {24, ~std::uint64_t{0}};
    return checkpoint;
  }
};

TEST_F(Formats, FilesAreInTheMeshOrderWithAndWithoutCompression)
{
  // With one or two cells, some ranks have none
  for (const int cells : {1, 2, 11})
    for (const unsigned int compression : {0, 4})
    {
      const auto grid = scatteredLine(comm, cells);
      const auto stem = folder + "/" + std::to_string(cells) + std::to_string(compression);
      writeMesh(comm, stem + "mesh", grid, compression);
      const auto squares = [&](const std::string &)
      {
        std::vector<double> values;
        for (const auto & cell : grid.cells)
          values.push_back(static_cast<double>(cell.id * cell.id));
        return values;
      };
      const Snapshot snapshot{3, 0.25, {{"z/y", "mol/L", "solid"}, {"a", "", "other"}}};
      writeSnapshot(comm, stem, snapshot, cellOrder(comm, grid), squares, compression);

      const Hdf5Reader mesh(stem + "mesh"), fields(stem);
      const auto values = fields.whole<double>("/fields/z%2Fy");
      ASSERT_EQ(values.size(), std::size_t(cells));
      for (int c = 0; c < cells; ++c)
      {
        EXPECT_EQ(values[c], c * c);
        EXPECT_EQ(mesh.rows<double>("/centroid", c, 1), (std::vector<double>{c + 0.5, 0, 0}));
        EXPECT_EQ(mesh.rows<double>("/vertices", c + 1, 1)[0], c + 1);
        EXPECT_EQ(mesh.rows<std::int64_t>("/corners", c, 1), (Integers{c, c + 1}));
      }
      const auto described = describeSnapshot(stem);
      EXPECT_EQ(described.time, 0.25);
      EXPECT_EQ(described.fields.at(0).name, "z/y");
      EXPECT_EQ(described.fields.at(1).units, "");
    }
}

TEST_F(Formats, ACheckpointReadsBackOnOtherRanks)
{
  const auto grid = scatteredLine(comm, 11), whole = scatteredLine(MPI_COMM_SELF, 11);
  const auto order = cellOrder(comm, grid), whole_order = cellOrder(MPI_COMM_SELF, whole);
  const CheckpointFormat format(comm, grid, order);
  const auto written = checkpointOf(comm, grid);
  format.write(folder + "/cp", written);

  const auto read = format.read(folder + "/cp");
  EXPECT_EQ(read.cells, written.cells);
  EXPECT_EQ(read.values, written.values);
  EXPECT_EQ(read.parts, written.parts);
  EXPECT_EQ(read.chemistry, written.chemistry);
  EXPECT_EQ(read.mark->checksum, written.mark->checksum);

  const auto alone = CheckpointFormat(MPI_COMM_SELF, whole, whole_order).read(folder + "/cp");
  EXPECT_EQ(alone.cells, checkpointOf(MPI_COMM_SELF, whole).cells);
  EXPECT_EQ(alone.parts.size(), std::size_t(sizeOf(comm)));
}

TEST_F(Formats, ACheckpointOfAnotherProblemIsRefusedByName)
{
  auto grid = scatteredLine(comm, 5);
  const auto order = cellOrder(comm, grid);
  const auto path = folder + "/cp";
  const CheckpointFormat format(comm, grid, order);
  format.write(path, checkpointOf(comm, grid));

  const auto chemistry = format.read(path).chemistry;
  expectFault(
      [&] {
        requireSameChemistry(path, {{"database", "9"}, {"PHASES", "3"}}, chemistry);
      },
      "PHASES is new, database differs, RATES Calcite is gone");
  const auto longer = scatteredLine(comm, 6);
  const auto longer_order = cellOrder(comm, longer);
  expectFault([&] { CheckpointFormat(comm, longer, longer_order).read(path); },
              "it has 5 cells, and this mesh has 6");
  for (auto & cell : grid.cells)
    cell.centroid[0] += cell.id == 3 ? 0.01 : 1e-13;
  expectFault([&] { format.read(path); }, "another mesh: cell 3");

  Hdf5Writer later(comm, path + "2");
  later.attribute("/", "format_version", std::int64_t{3});
  later.close();
  expectFault([&] { format.read(path + "2"); }, "from a later POET");
}

TEST_F(Formats, NoDamagedByteGoesUnnoticed)
{
  const auto grid = scatteredLine(MPI_COMM_SELF, 11);
  const auto order = cellOrder(MPI_COMM_SELF, grid);
  const CheckpointFormat format(MPI_COMM_SELF, grid, order);
  const auto written = checkpointOf(MPI_COMM_SELF, grid);
  const auto path = folder + "/cp" + std::to_string(rankOf(comm));
  format.write(path, written);
  const auto bytes = contentOf(path);
  int noticed = 0;
  for (std::size_t at = rankOf(comm); at < bytes.size(); at += 97)
  {
    auto damaged = bytes;
    damaged[at] ^= 0x10;
    std::ofstream(path, std::ios::binary) << damaged;
    try
    {
      // The byte may be padding
      const auto read = format.read(path);
      EXPECT_TRUE(read.cells == written.cells && read.values == written.values &&
                  read.parts == written.parts && read.chemistry == written.chemistry &&
                  read.mark->bytes == 24)
          << "byte " << at;
    }
    catch (const DamagedCheckpoint &)
    {
      ++noticed;
    }
  }
  EXPECT_GT(noticed, 20);
}

TEST_F(Formats, RecoveryFallsBackAndPruningKeepsTheNewest)
{
  const auto grid = scatteredLine(comm, 5);
  const auto order = cellOrder(comm, grid);
  const CheckpointFormat format(comm, grid, order);
  const RunFiles run{folder + "/run"};
  expectFault([&] { readNewestCheckpoint(comm, format, run.base); }, "There is no checkpoint");
  onRoot(comm, [&] { files::prepareFolder(run.checkpoints()); });
  for (const int step : {1, 2, 999999, 1000000})
    format.write(run.checkpoint(step), checkpointOf(comm, grid));
  onRoot(comm, [&] { std::filesystem::resize_file(run.checkpoint(1000000), 3000); });

  for (const auto & place : {run.base, run.checkpoints(), run.checkpoints() + "/LATEST"})
  {
    const auto recovered = readNewestCheckpoint(comm, format, place);
    EXPECT_EQ(recovered.path, run.checkpoint(999999));
    EXPECT_EQ(recovered.warnings.size(), 1U);
  }
  EXPECT_EQ(readNewestCheckpoint(comm, format, run.checkpoints() + "/0002").path,
            run.checkpoint(2));
  expectFault([&] { readNewestCheckpoint(comm, format, run.base, 1000000); },
              "No whole checkpoint");

  onRoot(comm, [&] { pruneCheckpoints(run.checkpoints(), 999999, 2); });
  EXPECT_EQ(files::list(run.checkpoints()),
            (std::vector<std::string>{"poet_000002.h5", "poet_999999.h5"}));
}
} // namespace poet
