#include "flow/Walls.h"

#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/FindCells.h"

#include <algorithm>

namespace poet
{
void
checkWalls(const Domain & domain, const Openings & openings, const std::vector<double> & porosity)
{
  // Each outer face is probed this far beyond it, as a part of the way from its cell's centre
  constexpr double gap = 1e-3;
  const auto & grid = domain.grid;
  const auto is_named = [&](int face) { return openings.ofFace(face) < openings.size(); };
  std::vector<const Grid::Face *> faces;
  std::vector<Point> probes;
  for (int f = 0; f < static_cast<int>(grid.faces.size()); ++f)
    if (const auto & face = grid.faces[f];
        face.neighbour < 0 && !is_named(f) && porosity[face.cell] > 0)
    {
      const double depth = dot(face.centroid - grid.cells[face.cell].centroid, face.normal);
      faces.push_back(&face);
      probes.push_back(face.centroid + (gap * depth) * face.normal);
    }

  // It is enough to name one side of a wall
  const auto is_open = [&](int cell, const Point & probe)
  {
    const auto depth = [&](const Links::Link & link)
    { return std::abs(dot(grid.faces[link.face].centroid - probe, grid.faces[link.face].normal)); };
    const auto links = domain.links.of(cell);
    const auto nearer = [&](const auto & a, const auto & b)
    { return std::pair(a.other >= 0, depth(a)) < std::pair(b.other >= 0, depth(b)); };
    return porosity[cell] > 0 &&
           !is_named(std::min_element(links.begin(), links.end(), nearer)->face);
  };
  const auto beyond = findCells(domain.comm, grid, domain.links, probes, 1e-9, is_open);
  const auto refuse = [&]
  {
    for (std::size_t i = 0; i < faces.size(); ++i)
      if (beyond[i] >= 0)
        throw Error("Mesh",
                    "Cells " + std::to_string(grid.cells[faces[i]->cell].id) + " and " +
                        std::to_string(beyond[i]) + " touch at " + describe(faces[i]->centroid) +
                        " but share no side, so nothing would pass between them. The mesh has "
                        "doubled or hanging nodes there. Merge its parts (in Gmsh with Coherence, "
                        "in Cubit with imprint and merge). If a wall is meant, name its side set "
                        "in a block of [Boundaries] that has nothing but 'boundary'.");
  };
  together(domain.comm, refuse);
}
} // namespace poet
