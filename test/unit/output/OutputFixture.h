#pragma once

#include "model/Error.h"
#include "model/Grid.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace poet
{
/// A folder that all ranks share, gone after the test
class OutputFixture : public ::testing::Test
{
protected:
  OutputFixture()
  {
    if (root)
    {
      folder = (std::filesystem::temp_directory_path() / "poet_output_XXXXXX").string();
      EXPECT_NE(::mkdtemp(folder.data()), nullptr);
    }
    broadcast(comm, folder, 0);
  }

  ~OutputFixture() override
  {
    MPI_Barrier(comm);
    std::error_code ignored;
    if (root)
      std::filesystem::remove_all(folder, ignored);
  }

  static std::string contentOf(const std::string & path)
  {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
  }

  /// Expects an Error whose message holds `part`
  template <typename Work>
  static void expectFault(const Work & work, const std::string & part)
  {
    try
    {
      work();
      ADD_FAILURE() << "no fault; expected: " << part;
    }
    catch (const Error & error)
    {
      EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
    }
  }

  /// Unit segments along x, dealt out to the ranks in turn and from the last to the first
  static Grid scatteredLine(MPI_Comm comm, int cells)
  {
    Grid grid;
    grid.dimension = 1;
    grid.total_cells = cells;
    for (int id = cells - 1 - rankOf(comm); id >= 0; id -= sizeOf(comm))
    {
      grid.cells.push_back({id, {id + 0.5, 0, 0}, 1, id % 2, rankOf(comm)});
      grid.outlines.push_back({Shape::Segment, 2 * grid.owned++});
      for (const int vertex : {id, id + 1})
      {
        grid.corners.push_back(static_cast<int>(grid.vertices.size()));
        grid.vertices.push_back({1.0 * vertex, 0, 0});
        grid.vertex_ids.push_back(vertex);
      }
    }
    return grid;
  }

  MPI_Comm comm = MPI_COMM_WORLD;
  bool root = rankOf(comm) == 0;
  std::string folder;
};
} // namespace poet
