#include "flow/TwoPointScheme.h"

#include "model/Geometry.h"
#include "parallel/Reduce.h"

namespace poet
{
namespace
{
/// Across a face, against 0 beyond the boundary
double
drop(const Grid::Face & face, const std::vector<double> & potential)
{
  return potential[face.cell] - (face.neighbour < 0 ? 0 : potential[face.neighbour]);
}
} // namespace

bool
TwoPointScheme::suits(const Domain & domain, const DarcyProblem & problem)
{
  constexpr double largest_sine = 1e-6;
  const auto & grid = domain.grid;
  bool is_skewed = false;
  for (int cell = 0; cell < grid.owned && grid.dimension > 1; ++cell)
    for (const auto & link : domain.links.of(cell))
    {
      const auto & face = grid.faces[link.face];
      const Point drive = scaled(problem.mobility[cell], face.normal);
      const Point line = face.centroid - grid.cells[cell].centroid;
      const Point off = cross(drive, line);
      if (problem.conductance[link.face] > 0 &&
          dot(off, off) > largest_sine * largest_sine * dot(drive, drive) * dot(line, line))
        is_skewed = true;
    }
  return !anyOver(domain.comm, is_skewed);
}

void
TwoPointScheme::reset()
{
  _domain.halo.extend(_problem.potential);
  const auto & faces = _domain.grid.faces;
  for (std::size_t f = 0; f < faces.size(); ++f)
    if (_problem.conductance[f] > 0)
      _problem.flux[f] =
          _problem.conductance[f] * (drop(faces[f], _problem.potential) - _problem.level[f]);
}

void
TwoPointScheme::findImbalance(std::vector<double> & surplus, std::vector<double> & through)
{
  surplus.assign(_domain.grid.cells.size(), 0);
  through.assign(surplus.size(), 0);
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    for (const auto & link : _domain.links.of(cell))
      through[cell] += std::abs(_problem.flux[link.face]);
    surplus[cell] = _problem.is_free[cell] * _problem.surplus(_domain.links, cell);
  }
}

void
TwoPointScheme::assemble()
{
  const auto & grid = _domain.grid;
  const auto & is_free = _problem.is_free;
  std::vector<double> diagonal(grid.owned, 0), coupling(grid.faces.size(), 0);
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    for (const auto & link : _domain.links.of(cell))
    {
      diagonal[cell] += _problem.conductance[link.face];
      if (link.other >= 0)
        coupling[link.face] = _problem.conductance[link.face] * is_free[cell] * is_free[link.other];
    }
    diagonal[cell] = diagonal[cell] == 0 ? 1 : diagonal[cell] * (1 + _problem.shift);
  }
  _system.emplace(
      _domain, "flow", diagonal, coupling, LinearSystem::Preconditioner::Multigrid, tolerance);
}

void
TwoPointScheme::solve(std::vector<double> & values)
{
  if (!_system)
    assemble();
  _system->solve(values);
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    values[cell] *= _problem.is_free[cell];
  _domain.halo.extend(values);
}

double
TwoPointScheme::energy(const std::vector<double> & x, const std::vector<double> & y) const
{
  double sum = 0;
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
    {
      const auto & face = _domain.grid.faces[link.face];
      const double part = link.other < 0 ? 1 : 0.5;
      sum += part * _problem.conductance[link.face] * drop(face, x) * drop(face, y);
    }
  return sumOver(_domain.comm, sum);
}

void
TwoPointScheme::add(const std::vector<double> & change)
{
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    _problem.potential[cell] += change[cell];
  const auto & faces = _domain.grid.faces;
  for (std::size_t f = 0; f < faces.size(); ++f)
    _problem.flux[f] += _problem.conductance[f] * drop(faces[f], change);
}
} // namespace poet
