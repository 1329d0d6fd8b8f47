#include "model/Geometry.h"
#include "standalone/HostFixture.h"
#include "standalone/mesh/BuildGrid.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/ExodusWriter.h"
#include "standalone/mesh/Partition.h"

#include <random>

namespace poet
{
namespace
{
const std::string box = "Mesh/grid/dim=3;Mesh/grid/nx=4;Mesh/grid/ny=3;Mesh/grid/nz=2;"
                        "Mesh/grid/xmax=4;Mesh/grid/ymax=6;Mesh/grid/zmax=6;";

/// The unit square in two triangles, with room for more elements
std::string
square(const std::vector<std::string> & elements = {"7 2 2 1 1 1 2 3", "8 2 2 1 1 1 3 4"})
{
  std::string text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 1 1 0\n"
                     "4 0 1 0\n5 2 2 0\n$EndNodes\n$Elements\n" +
                     std::to_string(elements.size()) + "\n";
  for (const auto & element : elements)
    text += element + "\n";
  return text + "$EndElements\n";
}

/// The number of cells of a Gmsh file, or why it is refused
std::string
outcomeOf(MPI_Comm comm, const std::string & file)
try
{
  return std::to_string(distribute(comm, readGmsh(comm, file)).total_cells);
}
catch (const Error & error)
{
  return error.what();
}

class MeshTest : public HostFixture
{
protected:
  static std::string from(const std::string & file)
  {
    return "Mesh/inactive=grid;Mesh/file=" + file + ";";
  }
  static std::string sample(const std::string & name) { return from("../mesh/" + name); }

  Grid gridOf(const std::string & changes) const { return buildGrid(problemWith(changes).mesh); }

  double sum(double own) const
  {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, comm);
    return own;
  }

  double volume(const Grid & grid, int block) const
  {
    double own = 0;
    for (int cell = 0; cell < grid.owned; ++cell)
      own += grid.cells[cell].block == block ? grid.cells[cell].volume : 0;
    return sum(own);
  }

  /// The area of a side set, negative where it faces down the axis
  double projection(const Grid & grid, const std::string & side, int axis) const
  {
    double own = 0;
    for (const int face : grid.sides.at(side))
      own += grid.faces[face].area * grid.faces[face].normal[axis];
    return sum(own);
  }

  /// Gauss's theorem holds in each cell, and faces are open only on the outer `surface`
  void expectSound(const Grid & grid, double surface) const
  {
    std::vector<Point> closure(grid.cells.size());
    std::vector<double> divergence(grid.cells.size());
    double outer = 0;
    for (const auto & face : grid.faces)
    {
      outer += face.neighbour < 0 ? face.area : 0;
      for (const auto & [cell, sign] : {std::pair(face.cell, 1), std::pair(face.neighbour, -1)})
        if (cell >= 0)
        {
          closure[cell] = closure[cell] + sign * face.area * face.normal;
          divergence[cell] += sign * face.area * dot(face.normal, face.centroid);
          EXPECT_GT(sign * dot(face.normal, face.centroid - grid.cells[cell].centroid), 0);
        }
    }
    double ids = 0;
    for (int cell = 0; cell < grid.owned; ++cell)
    {
      ids += static_cast<double>(grid.cells[cell].id);
      EXPECT_EQ(grid.cells[cell].owner, rankOf(comm));
      EXPECT_NEAR(norm(closure[cell]), 0, 1e-12);
      EXPECT_NEAR(divergence[cell], grid.dimension * grid.cells[cell].volume, 1e-12);
    }
    EXPECT_EQ(2 * sum(ids), grid.total_cells * (grid.total_cells - 1));
    EXPECT_NEAR(sum(outer), surface, 1e-12);
  }

  /// The same of the Exodus file that it is written to
  Grid rewritten(const std::string & changes) const
  {
    ExodusWriter(comm, problemWith(changes).mesh, folder + "/copy.e", false).create({});
    return gridOf(from(folder + "/copy.e"));
  }
};

TEST_F(MeshTest, GeneratesInMoosesOrder)
{
  const Grid grid = gridOf(box);
  expectSound(grid, 2 * (24 + 24 + 36));
  EXPECT_LT(grid.cells.size(), sizeOf(comm) == 1 ? 25U : 24U);
  for (const auto & cell : grid.cells)
  {
    const int i = cell.id % 4, j = cell.id / 4 % 3, k = static_cast<int>(cell.id / 12);
    EXPECT_EQ(cell.centroid, (Point{i + 0.5, 2 * j + 1.0, 3 * k + 1.5}));
    EXPECT_EQ(cell.volume, 6);
  }
  for (const Grid & same : {grid, rewritten(box)})
  {
    EXPECT_EQ(projection(same, "left", 0), -36);
    EXPECT_EQ(projection(same, "right", 0), 36);
    EXPECT_EQ(projection(same, "bottom", 1), -24);
    EXPECT_EQ(projection(same, "top", 1), 24);
    EXPECT_EQ(projection(same, "back", 2), -24);
    EXPECT_EQ(projection(same, "front", 2), 24);
  }
}

TEST_F(MeshTest, GeneratesLinesAndRectangles)
{
  expectSound(gridOf("Mesh/grid/nx=1"), 2);
  expectSound(rewritten("Mesh/grid/nx=5"), 2);
  expectSound(rewritten("Mesh/grid/dim=2;Mesh/grid/ny=3;Mesh/grid/ymin=-1"), 12);
  const Grid graded = gridOf("Mesh/inactive=grid;Mesh/type=GeneratedMesh;Mesh/dim=1;Mesh/nx=3;"
                             "Mesh/xmax=7;Mesh/bias_x=2;Mesh/subdomain_ids=0 1 2");
  for (const int block : {0, 1, 2})
    EXPECT_DOUBLE_EQ(volume(graded, block), 1 << block);
}

TEST_F(MeshTest, MarksBlocksAndSides)
{
  const auto extra = written("marks.i", R"([Mesh]
    [a] type = SubdomainBoundingBoxGenerator input = grid block_id = 1 block_name = lens
        bottom_left = '0 0 0' top_right = '2 2 6' []
    [b] type = SubdomainBoundingBoxGenerator input = a block_id = 2 location = OUTSIDE
        bottom_left = '0 0 0' top_right = '1 6 6' restricted_subdomains = lens []
    [c] type = ParsedSubdomainMeshGenerator input = b block_id = 3
        combinatorial_geometry = 'y > 2 | x > 2' []
    [d] type = ParsedGenerateSideset input = c new_sideset_name = window
        combinatorial_geometry = 'x < 0.6 & y < 4' normal = '-1 0 0' []
    [e] type = SideSetsFromBoundingBoxGenerator input = d included_boundaries = top
        boundary_new = 10 bottom_left = '0 4 0' top_right = '1 6 6' []
  [])");
  const Grid grid = gridOf(extra + ";" + box);
  EXPECT_EQ(grid.blocks, (std::map<int, std::string>{{1, "lens"}, {2, ""}, {3, ""}}));
  EXPECT_EQ(volume(grid, 1), 12);
  EXPECT_EQ(volume(grid, 2), 12);
  EXPECT_EQ(projection(grid, "window", 0), -24);
  EXPECT_EQ(projection(grid, "10", 1), 6);

  const std::string marks = extra + ";" + box + "Mesh/";
  expectRefusal(marks + "b/input=grid", "each end a chain: a, e");
  expectRefusal(marks + "a/input=e;Mesh/final_generator=e", "form a cycle");
  expectRefusal(marks + "a/input=gird", "no generator 'gird'. Did you mean 'grid'?");
  expectRefusal(marks + "a/top_right=-1 2 6", "below that of bottom_left");
  expectRefusal(marks + "b/restricted_subdomains=lense", "no block 'lense'. It has: 0, lens");
  expectRefusal(marks + "c/combinatorial_geometry=w > 1", "No variable 'w'");
  expectRefusal(marks + "d/normal=1 0 0", "No side of the mesh meets");
  expectRefusal(marks + "e/included_boundaries=roof", "no side set 'roof'");
}

TEST_F(MeshTest, ReadsAndWritesTrianglesAndQuadrilaterals)
{
  for (const Grid & grid : {gridOf(sample("plate.msh")),
                            gridOf(sample("plate_22.msh")),
                            gridOf(sample("plate_22_binary.msh")),
                            gridOf(sample("plate_40.msh")),
                            gridOf(sample("plate_41_binary.msh")),
                            rewritten(sample("plate.msh"))})
  {
    expectSound(grid, 6);
    EXPECT_EQ(grid.blocks, (std::map<int, std::string>{{1, "sand"}, {2, "clay"}}));
    EXPECT_NEAR(volume(grid, 2), 1, 1e-11);
    EXPECT_NEAR(projection(grid, "inlet", 0), -1, 1e-12);
    EXPECT_NEAR(projection(grid, "outlet", 0), 1, 1e-12);
  }
}

TEST_F(MeshTest, ReadsGmshsFirstFormatWhichHasNoNames)
{
  const Grid grid = gridOf(sample("plate_1.msh"));
  expectSound(grid, 6);
  EXPECT_NEAR(volume(grid, 2), 1, 1e-11);
  EXPECT_NEAR(projection(grid, "11", 0), -1, 1e-12);
}

TEST_F(MeshTest, ReadsTheFieldsOfBinaryFiles)
{
  for (const char * name : {"plate_22_binary.msh", "plate_41_binary.msh"})
  {
    const Grid grid = gridOf(sample(name));
    EXPECT_EQ(grid.fields.size(), 1U);
    for (int cell = 0; cell < grid.owned; ++cell)
      EXPECT_NEAR(grid.fields.at("x")[cell], grid.cells[cell].centroid[0], 1e-9);
  }
}

TEST_F(MeshTest, ReadsAndWritesSolids)
{
  for (const char * name : {"slab.msh", "brick.msh"})
    for (const Grid & grid : {gridOf(sample(name)), rewritten(sample(name))})
    {
      expectSound(grid, 7);
      Point moment{};
      for (int cell = 0; cell < grid.owned; ++cell)
        moment = moment + grid.cells[cell].volume * grid.cells[cell].centroid;
      EXPECT_NEAR(sum(moment[0]), 1, 1e-12);
      EXPECT_NEAR(sum(moment[2]), 0.25, 1e-12);
      EXPECT_NEAR(projection(grid, "inlet", 0), -0.5, 1e-12);
      EXPECT_NEAR(projection(grid, "outlet", 0), 0.5, 1e-12);
    }
}

TEST_F(MeshTest, ReadsFields)
{
  std::string text = "\xEF\xBB\xBF";
  for (const char c :
       square() + "$ElementData\n1\n\"k x\"\n1\n0\n3\n0\n1\n1\n8 0.5\n$EndElementData")
    text += c == '\n' ? "\r\n" : std::string(1, c);
  const Grid gmsh = gridOf(from(written("data.msh", text)));
  for (int cell = 0; cell < gmsh.owned; ++cell)
  {
    const double value = gmsh.fields.at("k x")[cell];
    EXPECT_TRUE(gmsh.cells[cell].id == 1 ? value == 0.5 : std::isnan(value));
  }

  const auto problem = problemWith(sample("slab.msh"));
  const Grid before = buildGrid(problem.mesh);
  const std::string name(40, 'n');
  {
    ExodusWriter writer(comm, problem.mesh, folder + "/data.e", true);
    writer.create({name});
    for (const int axis : {0, 1})
      writer.write(axis,
                   [&](const std::string &)
                   {
                     std::vector<double> values(before.owned);
                     for (int cell = 0; cell < before.owned; ++cell)
                       values[cell] = before.cells[cell].centroid[axis];
                     return values;
                   });
  }
  const Grid after = gridOf(from(folder + "/data.e"));
  for (int cell = 0; cell < after.owned; ++cell)
    EXPECT_EQ(after.fields.at(name)[cell], after.cells[cell].centroid[1]);
}

TEST_F(MeshTest, PartsCentresEvenlyAlongTheirLongestAxis)
{
  // In two layers, so that most are equal. The ranks hold 0, 12, 24... of them.
  const int rank = rankOf(comm), ranks = sizeOf(comm);
  std::vector<Point> centres(12 * static_cast<std::size_t>(rank));
  for (std::size_t i = 0; i < centres.size(); ++i)
    centres[i] = {0, i % 6 == 0 ? -1. : 2., 0};
  const auto owners = ownersOf(comm, centres);
  for (int owner = 0; owner < ranks; ++owner)
    EXPECT_EQ(sum(static_cast<double>(std::count(owners.begin(), owners.end(), owner))),
              6 * (ranks - 1));
  for (std::size_t i = 0; i < centres.size() && ranks <= 6; i += 6)
    EXPECT_EQ(owners[i], 0);
}

TEST_F(MeshTest, RefusesBadGeneratedMeshes)
{
  expectRefusal("Mesh/grid/xmax=0", "0 must be above xmin");
  expectRefusal("Mesh/grid/dim=4", "none of: 1, 2, 3");
  expectRefusal("Mesh/grid/nx=0", "at least 1");
  expectRefusal("Mesh/grid/nx=2000;Mesh/grid/bias_x=2", "too thin");
  expectRefusal("Mesh/grid/elem_type=TRI3", "needs the MOOSE build");
  expectRefusal("Mesh/grid/subdomain_ids=1 2", "each of the 4 cells, not 2");
  expectRefusal(box + "Mesh/grid/nx=1e9;Mesh/grid/ny=1e9;Mesh/grid/nz=1e9", "GB of memory");
  expectRefusal("Mesh/grid/type=GeneratedMeshGenrator", "Did you mean 'GeneratedMeshGenerator'?");
}

TEST_F(MeshTest, RefusesBadFiles)
{
  const std::string first = "7 2 2 1 1 1 2 3";
  const std::map<std::string, std::string> refusals = {
      {"solid", "does not start with $MeshFormat"},
      {"$MeshFormat\n3 0 8\n", "line 2: Gmsh's format 3 cannot be read"},
      {"$MeshFormat\n4.1 1 8\n$EndMeshFormat", "binary, but is damaged"},
      {"$MeshFormat\n4.1 0 8\n$PartitionedEntities", "Save it whole"},
      {"$MeshFormat\n2.2 0 8\n$Nodes\n2\n1 0 0 0\n", "ends in the middle"},
      {"$MeshFormat\n2.2 0 8\n$Nodes\n2\n1 0 0 0\n1 0 0 0", "line 6: This node's number"},
      {"$MeshFormat\n2.2 0 8\n$Nodes\n1\n1 0 nan 0", "line 5: 'nan' is not a finite"},
      {"$MeshFormat\n2.2 0 8\n$PhysicalNames\n1\n2 1 sand", "in double quotes"},
      {square({}), "no elements"},
      {square({"7 2 2 1 1 1 2"}), "line 14: The line is too short"},
      {square({"7.5 2 2 1 1 1 2 3"}), "not a whole number"},
      {square({"7 2 2 1 1 1 2 9"}), "Element 7 names node 9"},
      {square({"7 7 2 1 1 1 2 3 4 5"}), "Gmsh's type 7. POET takes"},
      {square({first, "8 2 2 1 1 2 5 3", "9 2 2 1 1 1 4 3"}), "Element 9 at (0.333"},
      {square({"7 2 2 1 1 1 3 5"}), "is inverted, twisted or flat"},
      {square({"7 3 2 1 1 1 3 2 4"}), "is inverted, twisted or flat"},
      {square({"7 4 2 1 1 1 2 3 4"}), "is inverted, twisted or flat"},
      {square({first, "8 2 2 2 1 1 2 3"}), "overlap"},
      {square({first, first, "8 2 2 1 1 1 3 4"}), "More than two elements share a side"},
      {square({first, "8 1 2 5 5 1 4"}), "Element 8 is in a physical group, but is no side"}};
  for (const auto & [text, message] : refusals)
    expectRefusal(from(written("bad.msh", text)), message);
  expectRefusal(from("absent.e"), "absent.e: It cannot be read: No such file");
  expectRefusal(from(written("bad.e", "text")), "not an Exodus II file");
  expectRefusal(from(written("bad.vtk", "")), "need the MOOSE build");
}

TEST_F(MeshTest, ReadsOrRefusesDamagedFiles)
{
  const std::array files{contentOf("test/tests/mesh/plate.msh"),
                         contentOf("test/tests/mesh/plate_22_binary.msh"),
                         contentOf("test/tests/mesh/plate_41_binary.msh")};
  const char * const rounds = std::getenv("POET_FUZZ_ROUNDS");
  std::mt19937 random(1);
  for (int round = rounds ? std::atoi(rounds) / 30 : 100; round > 0; --round)
  {
    const std::string & sound = files[round % files.size()];
    std::string text = sound;
    const auto at = random() % text.size(), cut = random() % 3, source = random() % sound.size();
    text.replace(at, cut, sound.substr(source, random() % 4));
    const auto file = written("damaged.msh", text);
    EXPECT_EQ(outcomeOf(comm, file), outcomeOf(MPI_COMM_SELF, file));
    try
    {
      for (const auto & cell : gridOf(from(file)).cells)
        EXPECT_GT(cell.volume, 0);
    }
    catch (const Error & error)
    {
      EXPECT_NE(std::string(error.what()).find("damaged.msh: "), std::string::npos) << error.what();
    }
  }
}
} // namespace
} // namespace poet
