#pragma once

#include "standalone/mesh/Mesh.h"

#include <mpi.h>

#include <string>
#include <vector>

namespace poet
{
/**
 * What one rank has read of a mesh file. Its cells, and its nodes, follow those of the rank before
 * it in the file's order. Elements of higher order are taken by their corners.
 */
struct MeshShare
{
  struct Cell
  {
    std::array<int, 8> nodes{}; ///< places among all the file's nodes
    int label = 0;              ///< the element's number in the file
    int block = 0;
    int patch = 0; ///< its Exodus block or its Gmsh entity
    Shape shape = Shape::Segment;
  };

  /// Of any rank's cell
  struct Side
  {
    int cell = 0; ///< its place among all the file's cells
    int side = 0, set = 0;
  };

  /// The dimension, and all numbers and names, on every rank. The fields hold this rank's values.
  Mesh mesh;
  std::vector<Point> nodes;
  std::vector<Cell> cells;
  std::vector<Side> sides;
};

constexpr const char * supported_shapes =
    "POET takes segments, triangles, quadrilaterals, tetrahedra, hexahedra and prisms.";

/// These are collective, and throw Error on every rank
MeshShare readExodus(MPI_Comm comm, const std::string & file);
MeshShare readGmsh(MPI_Comm comm, const std::string & file);
} // namespace poet
