#include "flow/MimeticCell.h"

#include "model/Geometry.h"
#include "model/Revolve.h"

#include <algorithm>

namespace poet
{
MimeticCell::MimeticCell(const Domain & domain, int cell, const Point & mobility)
  : _volume(domain.grid.cells[cell].volume), _mobility(mobility)
{
  // An axis with no permeability at all would leave some potentials undetermined
  const double least = 1e-10 * *std::max_element(mobility.begin(), mobility.end());
  for (double & along : _mobility)
    along = along > 0 ? along : least;

  // The faces must close around the cell, so a ring counts as a slab of its mean circumference
  const double thickness = thicknessAt(domain.grid, domain.grid.cells[cell].centroid);
  for (const auto & link : domain.links.of(cell))
  {
    const auto & face = domain.grid.faces[link.face];
    const double area = face.area * (thickness / thicknessAt(domain.grid, face.centroid));
    _areas[_faces] = (link.sign * area) * face.normal;
    _offsets[_faces] = face.centroid - domain.grid.cells[cell].centroid;
    _conductances[_faces] = area * dot(face.normal, scaled(_mobility, face.normal)) /
                            std::abs(dot(_offsets[_faces], face.normal));
    ++_faces;
  }
}

MimeticCell::Faces
MimeticCell::fluxes(const Faces & drops) const
{
  Point slope{};
  for (int f = 0; f < _faces; ++f)
    slope = slope + (drops[f] / _volume) * _areas[f];

  // What the slope does not explain of a drop drives a flux of its own, with no net velocity
  Faces fluxes{};
  Point velocity = scaled(_mobility, slope);
  for (int f = 0; f < _faces; ++f)
  {
    fluxes[f] = _conductances[f] * (drops[f] - dot(slope, _offsets[f]));
    velocity = velocity - (fluxes[f] / _volume) * _offsets[f];
  }
  for (int f = 0; f < _faces; ++f)
    fluxes[f] += dot(velocity, _areas[f]);
  return fluxes;
}
} // namespace poet
