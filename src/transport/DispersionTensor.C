#include "transport/DispersionTensor.h"

#include "model/Geometry.h"
#include "parallel/Reduce.h"
#include "transport/WetLayers.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// The columns of a cell's row
enum Column : std::size_t
{
  Velocity = 0,  ///< Darcy's, three columns
  Diffusion = 3, ///< times the water's share of the volume
  Longitudinal,
  Transverse,
  Vertical,
  Columns
};

std::vector<double>
describeCells(Domain & domain,
              const std::vector<Dispersivity> & coefficients,
              const FlowField & flow,
              const std::vector<double> & water,
              const std::optional<WetLayers> & layers)
{
  const auto & grid = domain.grid;
  std::vector<double> rows(grid.owned * Columns, 0);
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    if (water[cell] == 0)
      continue;
    const auto & own = grid.cells[cell];
    double * row = rows.data() + cell * Columns;
    Point velocity{};
    if (layers)
      velocity = layers->velocity(cell);
    else
      for (const auto & link : domain.links.of(cell))
        velocity = velocity + (link.sign * flow.face_flux[link.face] / own.volume) *
                                  (grid.faces[link.face].centroid - own.centroid);
    std::copy(velocity.begin(), velocity.end(), row + Velocity);
    const double volume = own.volume * (layers ? layers->saturation(cell) : 1);
    const double steep = velocity[2] == 0 ? 0 : std::pow(velocity[2] / norm(velocity), 2);
    const Dispersivity & given = coefficients[cell];
    const double tortuous =
        given.exponent == 0 ? 1 : std::pow(water[cell] / volume, given.exponent);
    row[Diffusion] = tortuous * given.diffusion * water[cell] / volume + given.conduction;
    row[Longitudinal] = given.longitudinal + steep * given.steep_longitudinal;
    row[Transverse] = given.transverse + steep * given.steep_transverse;
    row[Vertical] = given.vertical + steep * given.steep_transverse;
  }
  domain.halo.extend(rows, Columns);
  return rows;
}

/// Burnett and Frind's tensor, times the water's share of the volume, times a vector
Point
disperse(const double * row, const Point & velocity, const Point & vector)
{
  const double speed = norm(velocity);
  if (speed == 0)
    return row[Diffusion] * vector;
  const Point sideways{-velocity[1], velocity[0], 0};
  const double along = (row[Longitudinal] - row[Vertical]) * dot(velocity, vector) / speed;
  const double across = (row[Transverse] - row[Vertical]) * dot(sideways, vector) / speed;
  return (row[Diffusion] + row[Vertical] * speed) * vector + along * velocity + across * sideways;
}
} // namespace

std::vector<Dispersivity>
dispersivitiesOf(const Settings & settings)
{
  const auto & common = settings.transport;
  const bool is_common = common.diffusion_model == TransportSettings::Diffusion::Common;
  std::vector<Dispersivity> of_zones;
  for (const auto & own : settings.zones)
  {
    const double transverse = own.transverse_dispersivity.value_or(common.transverse_dispersivity);
    of_zones.push_back({is_common ? own.diffusion.value_or(common.diffusion) : 0,
                        own.longitudinal_dispersivity.value_or(common.longitudinal_dispersivity),
                        transverse,
                        own.vertical_transverse_dispersivity.value_or(
                            common.vertical_transverse_dispersivity.value_or(transverse)),
                        own.porosity_exponent.value_or(common.porosity_exponent)});
    of_zones.back().has_cross_terms = common.cross_dispersion;
  }
  return of_zones;
}

DispersionTensor::DispersionTensor(Domain & domain,
                                   const Openings & openings,
                                   const std::vector<Dispersivity> & coefficients,
                                   const FlowField & flow,
                                   const std::vector<double> & water)
{
  const auto & grid = domain.grid;
  std::optional<WetLayers> layers;
  if (grid.layers)
    centres = layers.emplace(domain, flow).centres();
  const bool may_lean =
      !anyOver(domain.comm, !coefficients.empty() && !coefficients[0].has_cross_terms);
  const auto rows = describeCells(domain, coefficients, flow, water, layers);
  const auto rowOf = [&](int cell) { return rows.data() + cell * Columns; };
  const auto velocityOf = [&](int cell) {
    return Point{rowOf(cell)[0], rowOf(cell)[1], rowOf(cell)[2]};
  };

  conductance.assign(grid.faces.size(), 0);
  lean.resize(grid.faces.size());
  bool leans = false;
  for (int f = 0; f < static_cast<int>(grid.faces.size()); ++f)
  {
    const auto & face = grid.faces[f];
    const bool is_inner = face.neighbour >= 0;
    if (!is_inner && (openings.ofFace(f) == openings.size() || !openings[openings.ofFace(f)].fixed))
      continue;
    if (face.area == 0)
      continue;
    const auto wet = layers ? layers->sidesOf(f, may_lean) : std::array<WetLayers::Side, 2>();
    if (layers && std::min(wet[0].area, wet[1].area) == 0)
      continue;
    // Across the face the velocity is known; along it, take the mean of the two cells'
    const Point mean =
        0.5 * (velocityOf(face.cell) + velocityOf(is_inner ? face.neighbour : face.cell));
    const Point velocity =
        mean + (flow.face_flux[f] / face.area - dot(mean, face.normal)) * face.normal;

    double resistance = 0, length = 0;
    std::array<Point, 2> sides{};
    for (int side = 0; side < (is_inner ? 2 : 1); ++side)
    {
      const int cell = side == 0 ? face.cell : face.neighbour;
      const Point half = layers
                             ? wet[side].half
                             : (side == 0 ? 1. : -1.) * (face.centroid - grid.cells[cell].centroid);
      // As in MODFLOW, each side of its faces has the tensor of its own cell
      const Point push = disperse(rowOf(cell), layers ? velocityOf(cell) : velocity, face.normal);
      const double across = dot(push, face.normal);
      const double distance = layers ? wet[side].distance : dot(half, face.normal);
      const double narrowing = layers ? face.area / wet[side].area : 1;
      resistance +=
          across > 0 ? narrowing * distance / across : std::numeric_limits<double>::infinity();
      length += distance;
      if (across > 0)
        sides[side] = (distance / across) * push - half;
    }
    conductance[f] = face.area / resistance;
    if (is_inner && conductance[f] > 0)
    {
      lean[f] = sides;
      leans = leans || norm(sides[0]) + norm(sides[1]) > 1e-6 * length;
    }
  }
  if (!anyOver(domain.comm, leans) || !may_lean)
    lean = std::vector<std::array<Point, 2>>();
}
} // namespace poet
