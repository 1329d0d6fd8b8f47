#pragma once

#include "flow/Flow.h"
#include "model/Error.h"
#include "model/Geometry.h"
#include "parallel/Collective.h"

#include <gtest/gtest.h>

#include <functional>

namespace poet::test
{
/// A block of equal cells. Ranks own patches in turn and list them backwards, to be unlike one
/// rank.
struct Box
{
  std::array<int, 3> cells{1, 1, 1};
  Point spacing{1, 1, 1};
  std::function<int(const Point &)> block = [](const Point &) { return 0; };

  Grid part(MPI_Comm comm = MPI_COMM_WORLD) const
  {
    const int ranks = sizeOf(comm), rank = rankOf(comm);
    const std::array<int, 3> step{1, cells[0], cells[0] * cells[1]};
    const std::array<const char *, 6> names{"left", "right", "bottom", "top", "back", "front"};
    const auto place = [&](int id, int axis) { return id / step[axis] % cells[axis]; };
    const auto cellOf = [&](int id)
    {
      const Point centre =
          scaled(spacing, {place(id, 0) + 0.5, place(id, 1) + 0.5, place(id, 2) + 0.5});
      const int owner = (place(id, 0) / 7 + place(id, 1) / 5 + place(id, 2) / 3) % ranks;
      return Grid::Cell{id, centre, spacing[0] * spacing[1] * spacing[2], block(centre), owner};
    };

    Grid grid;
    grid.dimension = cells[2] > 1 ? 3 : cells[1] > 1 ? 2 : 1;
    const int total = step[2] * cells[2];
    grid.total_cells = total;
    std::vector<int> local(total, -1);
    const auto add = [&](int id)
    {
      if (local[id] < 0)
      {
        local[id] = static_cast<int>(grid.cells.size());
        grid.cells.push_back(cellOf(id));
      }
      return local[id];
    };
    for (int i = 0; i < total; ++i)
    {
      const int id = ranks > 1 ? total - 1 - i : i;
      grid.blocks[cellOf(id).block];
      if (cellOf(id).owner == rank)
        add(id);
    }
    grid.owned = static_cast<int>(grid.cells.size());

    for (int side = 0; side < 2 * grid.dimension; ++side)
    {
      auto & outer = grid.sides[names[side]];
      const int axis = side / 2, way = side % 2 == 0 ? -1 : 1;
      for (int cell = 0; cell < grid.owned; ++cell)
      {
        const auto id = static_cast<int>(grid.cells[cell].id);
        const int next = place(id, axis) + way;
        Grid::Face face{
            cell, -1, grid.cells[cell].volume / spacing[axis], grid.cells[cell].centroid};
        face.normal[axis] = way;
        face.centroid[axis] = (place(id, axis) + side % 2) * spacing[axis];
        if (next < 0 || next == cells[axis])
          outer.push_back(static_cast<int>(grid.faces.size()));
        else if ((face.neighbour = add(id + way * step[axis])) < cell)
          continue;
        grid.faces.push_back(face);
      }
    }
    return grid;
  }
};

/// Every cell's value, in the mesh's order
inline std::vector<double>
gather(const Grid & grid, const std::vector<double> & own, MPI_Comm comm = MPI_COMM_WORLD)
{
  std::vector<double> all(grid.total_cells, 0);
  for (int cell = 0; cell < grid.owned; ++cell)
    all[grid.cells[cell].id] = own[cell];
  MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(all.size()), MPI_DOUBLE, MPI_SUM, comm);
  return all;
}

inline ZoneSettings
zoneOf(double porosity, double permeability, std::vector<std::string> blocks = {})
{
  ZoneSettings zone;
  zone.name = "zone";
  zone.blocks = std::move(blocks);
  zone.porosity = porosity;
  zone.permeability = permeability;
  zone.reactants.solution = 1;
  return zone;
}

/// Adds a boundary through which solution 1 flows in
inline BoundarySettings &
addBoundary(Settings & settings, std::vector<std::string> sides, std::vector<double> pressure = {})
{
  auto & boundary = settings.boundaries.emplace_back();
  boundary.name = sides[0];
  boundary.sides = std::move(sides);
  boundary.schedule.solution = {1};
  boundary.schedule.pressure = std::move(pressure);
  return boundary;
}

inline WellSettings &
addWell(Settings & settings, const Point & point, std::vector<double> rate)
{
  auto & well = settings.wells.emplace_back();
  well.name = "well";
  well.point = point;
  well.schedule.solution = {1};
  well.schedule.rate = std::move(rate);
  return well;
}

/// A grid with its flow at time 0
struct Aquifer
{
  Aquifer(const Box & box, Settings chosen, MPI_Comm comm = MPI_COMM_WORLD)
    : Aquifer(box.part(comm), std::move(chosen), comm)
  {
  }

  template <typename Part, typename = std::enable_if_t<std::is_same_v<Part, Grid>>>
  Aquifer(Part part, Settings chosen, MPI_Comm comm = MPI_COMM_WORLD)
    : settings(std::move(chosen)),
      grid(std::move(part)),
      domain(comm, grid),
      zone(findZones(comm, grid, settings.zones)),
      medium(mediumOf(settings.zones, zone)),
      openings(domain, settings),
      flow(makeFlow(domain, settings, openings))
  {
    solve();
  }

  bool solve(double time = 0) { return flow->update({time, 0, medium, {}, true}); }

  Settings settings;
  Grid grid;
  Domain domain;
  std::vector<int> zone;
  Medium medium;
  Openings openings;
  std::unique_ptr<Flow> flow;
};

/// The message of the Error that some work throws
inline std::string
refusal(const std::function<void()> & work)
{
  try
  {
    work();
  }
  catch (const Error & error)
  {
    return error.what();
  }
  return "nothing was refused";
}

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
} // namespace poet::test
