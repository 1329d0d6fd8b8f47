#include "output/MeshFile.h"

#include "parallel/Collective.h"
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
constexpr std::array<XdmfShape, 7> xdmf_shapes{{{"Polyline", 2, 2},
                                                {"Triangle", 4, 3},
                                                {"Quadrilateral", 5, 4},
                                                {"Tetrahedron", 6, 4},
                                                {"Hexahedron", 9, 8},
                                                {"Wedge", 8, 6},
                                                {"Mixed", 16, 0}}};
constexpr int polyline = xdmf_shapes[0].code, polyhedron = xdmf_shapes[6].code;

const XdmfShape &
xdmfShape(Shape shape)
{
  return xdmf_shapes.at(static_cast<std::size_t>(shape));
}

int
cornersOf(const Grid & grid, int cell)
{
  const Shape shape = grid.outlines[cell].shape;
  return shape == Shape::Column ? grid.cornersOf(cell) : xdmfShape(shape).corners;
}

/// Appends a cell to XDMF's mixed topology. A polyhedron lists its faces, each after its length.
void
appendMixed(std::int64_t code,
            const std::vector<std::int64_t> & corners,
            std::vector<std::int64_t> & mixed)
{
  mixed.push_back(code);
  if (code == polyline)
    mixed.push_back(2);
  if (code != polyhedron)
  {
    mixed.insert(mixed.end(), corners.begin(), corners.end());
    return;
  }
  const auto edges = static_cast<std::int64_t>(corners.size() / 2);
  mixed.insert(mixed.end(), {edges + 2, edges});
  mixed.insert(mixed.end(), corners.rbegin() + edges, corners.rend());
  mixed.push_back(edges);
  mixed.insert(mixed.end(), corners.begin() + edges, corners.end());
  for (std::int64_t a = 0; a < edges; ++a)
  {
    const auto b = (a + 1) % edges;
    mixed.insert(mixed.end(), {4, corners[a], corners[b], corners[b + edges], corners[a + edges]});
  }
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
  std::vector<std::int64_t> codes(grid.ownedInMesh()), corners(codes.size() * width, -1);
  for (int cell = 0; cell < grid.ownedInMesh(); ++cell)
  {
    const auto & outline = grid.outlines[cell];
    codes[cell] = xdmfShape(outline.shape).code;
    for (int k = 0; k < cornersOf(grid, cell); ++k)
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
    const auto * first = &corners[cell * width];
    appendMixed(codes[cell], {first, std::find(first, first + width, -1)}, mixed);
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
  MeshExtent mesh;
  for (int cell = 0; cell < grid.ownedInMesh(); ++cell)
  {
    const Shape shape = grid.outlines[cell].shape;
    const int corners = cornersOf(grid, cell);
    ++counts.at(static_cast<std::size_t>(shape));
    mesh.corners = std::max(mesh.corners, corners);
    mesh.mixed += corners + (shape == Shape::Column    ? 4 + 5 * corners / 2
                             : shape == Shape::Segment ? 2
                                                       : 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), counts.size(), MPI_INT64_T, MPI_SUM, comm);
  MPI_Allreduce(MPI_IN_PLACE, &mesh.mixed, 1, MPI_INT64_T, MPI_SUM, comm);
  MPI_Allreduce(MPI_IN_PLACE, &mesh.corners, 1, MPI_INT, MPI_MAX, comm);

  mesh.cells = grid.totalInMesh();
  for (const auto id : grid.vertex_ids)
    mesh.vertices = std::max(mesh.vertices, id + 1);
  MPI_Allreduce(MPI_IN_PLACE, &mesh.vertices, 1, MPI_INT64_T, MPI_MAX, comm);
  for (std::size_t s = 0; s < counts.size(); ++s)
    if (counts[s] > 0)
      mesh.topology = mesh.topology.empty() ? xdmf_shapes[s].name : "Mixed";
  if (mesh.topology != "Mixed")
    mesh.mixed = 0;
  return mesh;
}

FileOrder
cellOrder(MPI_Comm comm, const Grid & grid, bool with_routing)
{
  std::vector<std::int64_t> ids(with_routing ? grid.owned : grid.ownedInMesh());
  for (std::size_t cell = 0; cell < ids.size(); ++cell)
    ids[cell] = grid.cells[cell].id;
  return {comm, ids, with_routing ? grid.total_cells : grid.totalInMesh()};
}

void
writeMesh(MPI_Comm comm, const std::string & path, const Grid & grid, unsigned int compression)
{
  const auto mesh = measureMesh(comm, grid);
  const auto order = cellOrder(comm, grid);
  std::vector<double> centroids, volumes;
  std::vector<std::int64_t> blocks, labels;
  for (int c = 0; c < grid.ownedInMesh(); ++c)
  {
    const auto & cell = grid.cells[c];
    centroids.insert(centroids.end(), cell.centroid.begin(), cell.centroid.end());
    volumes.push_back(cell.volume);
    blocks.push_back(cell.block);
    if (grid.layers)
      labels.insert(labels.end(), grid.layers->labels[c].begin(), grid.layers->labels[c].end());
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
  if (grid.layers)
  {
    file.array("/label", order.toFile(labels, 3), 3);
    const std::string site = rankOf(comm) == 0 ? grid.layers->site : "";
    file.array("/site", std::vector<char>(site.begin(), site.end()));
  }
  file.close();
}
} // namespace poet
