#include "model/ExodusRules.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "standalone/Paths.h"
#include "standalone/mesh/ConnectionFile.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/Generator.h"
#include "standalone/mesh/Measure.h"
#include "standalone/mesh/Readers.h"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <unistd.h>

namespace poet
{
namespace
{
LoadedMesh
readByExtension(const std::string & file)
{
  if (access(file.c_str(), R_OK) != 0)
    throw Error("It cannot be read: " + std::string(std::strerror(errno)) + ".");
  if (lowerCase(extensionOf(file)) == ".msh")
    return readGmsh(file);
  if (hasExodusExtension(file))
    return readExodus(file);
  throw Error("Meshes other than Exodus II (.e, .exo) and Gmsh (.msh) need the MOOSE build.");
}

void
check(const LoadedMesh & file)
{
  const Mesh & mesh = file.mesh;
  if (mesh.cells.empty())
    throw Error("It has no elements.");
  for (const Point & vertex : mesh.vertices)
    if (!std::isfinite(dot(vertex, vertex)))
      throw Error("The node " + describe(vertex) + " is not finite.");

  const auto element = [&](int cell)
  { return std::to_string(file.labels[cell]) + " at " + describe(cornerAverage(mesh, cell)); };
  if (const int cell = firstInverted(mesh, file.patches); cell >= 0)
    throw Error("Element " + element(cell) +
                " is inverted, twisted or flat. Check the order of its nodes.");

  const auto matches = mesh.matchSides();
  for (int own = 0; own < static_cast<int>(matches.size()); ++own)
    if (matches[own] > own)
    {
      const Mesh::Side a{own / Mesh::most_sides, own % Mesh::most_sides};
      const Mesh::Side b{matches[own] / Mesh::most_sides, matches[own] % Mesh::most_sides};
      Grid::Face from_a, from_b;
      measure(mesh, a, from_a);
      measure(mesh, b, from_b);
      if (dot(from_a.normal, from_b.normal) > 0.5)
        throw Error("Elements " + element(a.cell) + " and " + element(b.cell) +
                    " overlap: one is inverted, or stands twice.");
    }
}

/// Rank 0 reads the whole file, and keeps only its own part
class FileMesh : public Generator
{
public:
  void declare(Parameters & p) override
  {
    p.add("file", _file, "An Exodus II (.e, .exo) or Gmsh (.msh) file, or a MODFLOW grid (.h5)")
        .names(Parameter::Meaning::File)
        .required();
  }

  void apply(MPI_Comm comm, Mesh & mesh) const override
  {
    if (lowerCase(extensionOf(_file)) == ".h5")
    {
      mesh = readConnections(comm, _file, path + "/file");
      return;
    }
    LoadedMesh file;
    onRoot(comm, [&] { file = read(); });
    mesh = distribute(comm, std::move(file.mesh));
  }

private:
  LoadedMesh read() const
  try
  {
    LoadedMesh file = readByExtension(_file);
    Mesh & mesh = file.mesh;
    mesh.total_cells = mesh.owned = static_cast<int>(mesh.cells.size());
    for (int cell = 0; cell < mesh.owned; ++cell)
      mesh.cells[cell].id = cell;
    for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex)
      mesh.vertex_ids.push_back(static_cast<std::int64_t>(vertex));
    check(file);
    return file;
  }
  catch (const Error & error)
  {
    throw Error(path + "/file", _file + ": " + error.what());
  }

  std::string _file;
};
} // namespace

std::unique_ptr<Generator>
makeFileMesh()
{
  return std::make_unique<FileMesh>();
}
} // namespace poet
