#pragma once

#include "standalone/mesh/Mesh.h"

#include <string>
#include <vector>

namespace poet
{
/// A whole mesh as its file has it. Elements of higher order are taken by their corners.
struct LoadedMesh
{
  Mesh mesh;
  std::vector<int> patches;         ///< for each cell: its Exodus block or its Gmsh entity
  std::vector<std::int64_t> labels; ///< for each cell: the element's number in the file
};

constexpr const char * supported_shapes =
    "POET takes segments, triangles, quadrilaterals, tetrahedra, hexahedra and prisms.";

/// These throw Error
LoadedMesh readExodus(const std::string & file);
LoadedMesh readGmsh(const std::string & file);
} // namespace poet
