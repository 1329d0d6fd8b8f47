#include "output/MeshFile.h"

#include "storage/Hdf5.h"

#include <algorithm>
#include <array>

namespace poet
{
namespace
{
constexpr std::int64_t mesh_version = 1;

struct XdmfShape
{
  const char * name;
  int code, corners;
};

/// In the order of Shape
constexpr std::array<XdmfShape, 6> xdmf_shapes{{{"Polyline", 2, 2},
                                                {"Triangle", 4, 3},
                                                {"Quadrilateral", 5, 4},
                                                {"Tetrahedron", 6, 4},
                                                {"Hexahedron", 9, 8},
                                                {"Wedge", 8, 6}}};
constexpr int polyline = xdmf_shapes[0].code;

const XdmfShape &
xdmfShape(Shape shape)
{
  return xdmf_shapes.at(static_cast<std::size_t>(shape));
}

void
writeVertices(MPI_Comm comm, Hdf5Writer & file, const Grid & grid, std::int64_t total)
{
  std::vector<double> coordinates;
  for (const auto & vertex : grid.vertices)
    coordinates.insert(coordinates.end(), vertex.begin(), vertex.end());
  file.array("/vertices", FileOrder(comm, grid.vertex_ids, total).toFile(coordinates, 3), 3);
}

void
writeOutlines(Hdf5Writer & file,
              const Grid & grid,
              const FileOrder & order,
              const MeshExtent & mesh)
{
  const std::size_t width = mesh.corners;
  std::vector<std::int64_t> codes(grid.owned), corners(grid.owned * width, -1);
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    const auto & outline = grid.outlines[cell];
    const auto & shape = xdmfShape(outline.shape);
    codes[cell] = shape.code;
    for (int k = 0; k < shape.corners; ++k)
      corners[cell * width + k] = grid.vertex_ids[grid.corners[outline.first + k]];
  }
  codes = order.toFile(codes);
  corners = order.toFile(corners, width);
  file.array("/shape", codes);
  file.array("/corners", corners, width);
  if (mesh.mixed == 0)
    return;

  std::vector<std::int64_t> mixed;
  for (std::size_t cell = 0; cell < codes.size(); ++cell)
  {
    mixed.push_back(codes[cell]);
    if (codes[cell] == polyline)
      mixed.push_back(2);
    for (std::size_t k = 0; k < width && corners[cell * width + k] >= 0; ++k)
      mixed.push_back(corners[cell * width + k]);
  }
  file.array("/mixed", mixed);
}
} // namespace

std::uint64_t
MeshExtent::bytes() const
{
  return 8 * (cells * (6 + corners) + 3 * vertices + mixed);
}

MeshExtent
measureMesh(MPI_Comm comm, const Grid & grid)
{
  std::array<std::int64_t, xdmf_shapes.size()> counts{};
  for (int cell = 0; cell < grid.owned; ++cell)
    ++counts.at(static_cast<std::size_t>(grid.outlines[cell].shape));
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), counts.size(), MPI_INT64_T, MPI_SUM, comm);

  MeshExtent mesh;
  mesh.cells = grid.total_cells;
  for (const auto id : grid.vertex_ids)
    mesh.vertices = std::max(mesh.vertices, id + 1);
  MPI_Allreduce(MPI_IN_PLACE, &mesh.vertices, 1, MPI_INT64_T, MPI_MAX, comm);
  for (std::size_t s = 0; s < counts.size(); ++s)
    if (const auto & shape = xdmf_shapes[s]; counts[s] > 0)
    {
      mesh.topology = mesh.topology.empty() ? shape.name : "Mixed";
      mesh.corners = std::max(mesh.corners, shape.corners);
      mesh.mixed += counts[s] * (shape.corners + (shape.code == polyline ? 2 : 1));
    }
  if (mesh.topology != "Mixed")
    mesh.mixed = 0;
  return mesh;
}

FileOrder
cellOrder(MPI_Comm comm, const Grid & grid)
{
  std::vector<std::int64_t> ids(grid.owned);
  for (int cell = 0; cell < grid.owned; ++cell)
    ids[cell] = grid.cells[cell].id;
  return {comm, ids, grid.total_cells};
}

void
writeMesh(MPI_Comm comm, const std::string & path, const Grid & grid, unsigned int compression)
{
  const auto mesh = measureMesh(comm, grid);
  const auto order = cellOrder(comm, grid);
  std::vector<double> centroids, volumes;
  std::vector<std::int64_t> blocks;
  for (int c = 0; c < grid.owned; ++c)
  {
    const auto & cell = grid.cells[c];
    centroids.insert(centroids.end(), cell.centroid.begin(), cell.centroid.end());
    volumes.push_back(cell.volume);
    blocks.push_back(cell.block);
  }

  Hdf5Writer file(comm, path, compression);
  file.attribute("/", "format_version", mesh_version);
  file.attribute("/", "dimension", std::int64_t{grid.dimension});
  file.array("/centroid", order.toFile(centroids, 3), 3);
  file.attribute("/centroid", "units", "m");
  file.array("/volume", order.toFile(volumes));
  file.attribute("/volume", "units", "m3");
  file.array("/block", order.toFile(blocks));
  writeVertices(comm, file, grid, mesh.vertices);
  file.attribute("/vertices", "units", "m");
  writeOutlines(file, grid, order, mesh);
  file.close();
}
} // namespace poet
