#pragma once

#include "model/Settings.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poet
{
/// Vertices are ordered as in Exodus II and libMesh
enum class Shape : std::uint8_t
{
  Segment,
  Triangle,
  Quadrilateral,
  Tetrahedron,
  Hexahedron,
  Prism,
  Column ///< upright over any polygon: the bottom's corners anticlockwise, then the top's
};

/**
 * One rank's part of a mesh, as cells and faces. A host fills it in; the engine only reads it.
 * A 1D mesh has a cross-section of 1 m2, a 2D mesh a thickness of 1 m, unless it is revolved.
 */
struct Grid
{
  struct Cell
  {
    std::int64_t id = 0; ///< place in the mesh file's order, from 0
    Point centroid{};
    double volume = 0; ///< m3
    int block = 0;
    int owner = 0; ///< rank
  };

  /// Every face of an owned cell stands once; one towards a ghost stands on both ranks
  struct Face
  {
    int cell = 0;
    int neighbour = -1; ///< -1 on the boundary
    double area = 0;    ///< m2
    Point centroid{};
    Point normal{}; ///< of unit length, away from `cell`
  };

  /// An owned cell's corners: `corners[first]` onwards index `vertices`
  struct Outline
  {
    Shape shape = Shape::Segment;
    int first = 0;
  };

  /**
   * What MODFLOW's grid has beside that. Its cells are upright and need not share corners, and its
   * only faces are its connections. After the mesh's cells come the routing cells: the wells,
   * stream reaches and lakes through which water passes. They have no outline.
   */
  struct Layers
  {
    enum class Kind : std::uint8_t
    {
      Routing, ///< to or from a routing cell; it has no area and no normal
      Vertical,
      Horizontal,
      Staggered ///< horizontal, where the two cells overlap in height
    };
    struct Connection
    {
      std::int64_t row = 0; ///< in the grid's file
      Kind kind = Kind::Routing;
      double width = 0;                ///< m, or the m2 of a vertical one
      std::array<double, 2> lengths{}; ///< m, from the face to `cell` and to `neighbour`
    };

    std::vector<Connection> connections; ///< of each face
    std::vector<double> thickness;       ///< m, of each cell and ghost
    /// Of each owned cell: its layer, row and column, or fewer numbers after zeros
    std::vector<std::array<int, 3>> labels;
    std::int64_t routing_cells = 0; ///< over all ranks
    bool has_directions = true;     ///< if not, centroids and normals are made up
    std::string site;               ///< JSON for poet-tools, which the mesh file repeats
  };

  /// The counts without routing cells, which are in no file of fields
  int ownedInMesh() const { return layers ? static_cast<int>(outlines.size()) : owned; }
  std::int64_t totalInMesh() const { return total_cells - (layers ? layers->routing_cells : 0); }
  int cornersOf(int cell) const
  {
    const std::size_t next = cell + 1;
    return (next < outlines.size() ? outlines[next].first : static_cast<int>(corners.size())) -
           outlines[cell].first;
  }

  int dimension = 0;
  int radial_axis = -1;         ///< the coordinate that is the radius, after revolve()
  std::int64_t total_cells = 0; ///< over all ranks
  int owned = 0;                ///< cells [0, owned) are this rank's, the others its ghosts
  std::vector<Cell> cells;
  std::vector<Face> faces;

  /// Each side set's faces here, by name. Every rank lists every name, even with no face of it.
  std::map<std::string, std::vector<int>> sides;
  /// Every block of the whole mesh: its number, and its name or ""
  std::map<int, std::string> blocks;
  /// The mesh file's values by name, one for each owned cell or NaN. Every rank lists every name.
  std::map<std::string, std::vector<double>> fields;

  std::vector<Outline> outlines;
  std::vector<int> corners;
  std::vector<Point> vertices;
  std::vector<std::int64_t> vertex_ids; ///< places in the mesh file's order, from 0

  std::optional<Layers> layers;
};
} // namespace poet
