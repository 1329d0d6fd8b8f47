#include "flow/MimeticScheme.h"

#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poet
{
MimeticScheme::MimeticScheme(Domain & domain, DarcyProblem & problem)
  : _domain(domain), _problem(problem), _potentials(domain.grid.cells.size() * width, 0)
{
  for (int cell = 0; cell < domain.grid.owned; ++cell)
    if (problem.is_free[cell] > 0 || problem.holder[cell] >= 0)
    {
      _cells.push_back(cell);
      _potentials[centreOf(cell)] = problem.potential[cell];
      const auto links = domain.links.of(cell);
      for (int slot = 0; slot < links.size(); ++slot)
        if (problem.conductance[links[slot].face] > 0)
          _potentials[placeOf(cell, slot)] = problem.level[links[slot].face];
    }
  findTwins();
  findUnknowns();
}

void
MimeticScheme::findTwins()
{
  const auto & grid = _domain.grid;
  std::vector<double> beyond(_potentials.size(), -1);
  for (const int cell : _cells)
  {
    const auto links = _domain.links.of(cell);
    for (int slot = 0; slot < links.size(); ++slot)
      if (links[slot].other >= 0)
        beyond[placeOf(cell, slot)] = static_cast<double>(grid.cells[links[slot].other].id);
  }
  _domain.halo.update(beyond.data(), width);

  _twins.resize(centreOf(grid.owned));
  std::iota(_twins.begin(), _twins.end(), 0);
  for (const int cell : _cells)
  {
    const auto links = _domain.links.of(cell);
    for (int slot = 0; slot < links.size(); ++slot)
      if (links[slot].other >= 0 && _problem.conductance[links[slot].face] > 0)
      {
        const double * row = &beyond[centreOf(links[slot].other)];
        _twins[placeOf(cell, slot)] =
            std::find(row, row + width, static_cast<double>(grid.cells[cell].id)) - beyond.data();
      }
  }
}

void
MimeticScheme::findUnknowns()
{
  const auto & cells = _domain.grid.cells;
  for (const int cell : _cells)
  {
    const auto links = _domain.links.of(cell);
    for (int slot = 0; slot < links.size(); ++slot)
      if (const auto & link = links[slot];
          _problem.conductance[link.face] == 0 ||
          (link.other >= 0 && cells[cell].id < cells[link.other].id))
        _unknowns.push_back({link.face, placeOf(cell, slot), _twins[placeOf(cell, slot)]});
  }
}

MimeticCell::Faces
MimeticScheme::dropsOf(const std::vector<double> & potentials, int cell)
{
  MimeticCell::Faces drops{};
  for (int slot = 0; slot < MimeticCell::most_faces; ++slot)
    drops[slot] = potentials[centreOf(cell)] - potentials[placeOf(cell, slot)];
  return drops;
}

std::pair<MimeticCell::Faces, double>
MimeticScheme::centreResponse(int cell) const
{
  MimeticCell::Faces drops{};
  drops.fill(1);
  const auto fluxes = cellOf(cell).fluxes(drops);
  return {fluxes, std::accumulate(fluxes.begin(), fluxes.end(), 0.)};
}

void
MimeticScheme::reset()
{
  _outflows.assign(_potentials.size(), 0);
  addOutflows(_potentials);
}

void
MimeticScheme::add(const std::vector<double> & change)
{
  for (std::size_t place = 0; place < change.size(); ++place)
    _potentials[place] += change[place];
  addOutflows(change);
}

void
MimeticScheme::addOutflows(const std::vector<double> & potentials)
{
  for (const int cell : _cells)
  {
    const auto fluxes = cellOf(cell).fluxes(dropsOf(potentials, cell));
    for (int slot = 0; slot < MimeticCell::most_faces; ++slot)
      _outflows[placeOf(cell, slot)] += fluxes[slot];
  }
  _domain.halo.update(_outflows.data(), width);

  for (const int cell : _cells)
  {
    _problem.potential[cell] = _potentials[centreOf(cell)];
    const auto links = _domain.links.of(cell);
    for (int slot = 0; slot < links.size(); ++slot)
      if (const auto & link = links[slot]; _problem.conductance[link.face] > 0)
      {
        const double own = _outflows[placeOf(cell, slot)];
        _problem.flux[link.face] =
            link.sign * (link.other < 0 ? own : (own - _outflows[_twins[placeOf(cell, slot)]]) / 2);
      }
  }
}

void
MimeticScheme::findImbalance(std::vector<double> & surplus, std::vector<double> & through)
{
  surplus.assign(_potentials.size(), 0);
  through.assign(surplus.size(), 0);
  for (const int cell : _cells)
  {
    double net = _problem.supply[cell];
    for (int slot = 0; slot < MimeticCell::most_faces; ++slot)
    {
      net -= _outflows[placeOf(cell, slot)];
      through[centreOf(cell)] += std::abs(_outflows[placeOf(cell, slot)]);
    }
    surplus[centreOf(cell)] = _problem.is_free[cell] * net;
  }
  for (const auto & [face, place, twin] : _unknowns)
  {
    const double other = twin == place ? -_problem.flux[face] : _outflows[twin];
    surplus[place] = _outflows[place] + other;
    through[place] = std::abs(_outflows[place]) + std::abs(other);
  }
}

void
MimeticScheme::spread(const std::vector<double> & values, std::vector<double> & rows)
{
  std::vector<double> once(_potentials.size(), 0);
  for (std::size_t i = 0; i < _unknowns.size(); ++i)
    once[_unknowns[i].place] = values[i];
  _domain.halo.update(once.data(), width);
  for (std::size_t place = 0; place < _twins.size(); ++place)
    if (place % width > 0)
      rows[place] = once[place] + (_twins[place] == place ? 0 : once[_twins[place]]);
}

void
MimeticScheme::assemble()
{
  // Counted from 1, so that a node with a given potential has 0
  std::vector<double> numbers(_unknowns.size()), rows(_potentials.size(), 0);
  auto last = static_cast<double>(numbers.size());
  MPI_Scan(MPI_IN_PLACE, &last, 1, MPI_DOUBLE, MPI_SUM, _domain.comm);
  std::iota(numbers.begin(), numbers.end(), last - static_cast<double>(numbers.size()) + 1);
  spread(numbers, rows);

  const auto fill = [&](std::size_t index, LinearSystem::Block & block)
  {
    const int cell = _cells[index];
    const MimeticCell local = cellOf(cell);
    const auto [response, total] = centreResponse(cell);
    for (int i = 0; i < local.faces(); ++i)
    {
      block.unknowns.push_back(static_cast<std::int64_t>(rows[placeOf(cell, i)]) - 1);
      MimeticCell::Faces drops{};
      drops[i] = 1;
      auto fluxes = local.fluxes(drops);
      fluxes[i] *= 1 + _problem.shift;
      for (int j = 0; j < local.faces(); ++j)
        block.entries.push_back(fluxes[j] -
                                _problem.is_free[cell] * response[i] * (response[j] / total));
    }
  };
  _system.emplace(
      _domain.comm,
      "flow",
      LinearSystem::Blocks{
          static_cast<int>(_unknowns.size()), 2 * MimeticCell::most_faces - 1, _cells.size(), fill},
      tolerance);
}

void
MimeticScheme::solve(std::vector<double> & values)
{
  if (!_system)
    assemble();

  // Each centre passes its surplus on to its faces, and then follows their potentials
  for (const int cell : _cells)
  {
    const auto [response, total] = centreResponse(cell);
    values[centreOf(cell)] /= total;
    for (int slot = 0; slot < MimeticCell::most_faces; ++slot)
      values[placeOf(cell, slot)] += response[slot] * values[centreOf(cell)];
  }
  _domain.halo.update(values.data(), width);
  std::vector<double> faces;
  faces.reserve(_unknowns.size());
  for (const auto & [face, place, twin] : _unknowns)
    faces.push_back(values[place] + (twin == place ? 0 : values[twin]));
  _system->solve(faces);
  spread(faces, values);
  for (const int cell : _cells)
    if (_problem.is_free[cell] > 0)
    {
      const auto [response, total] = centreResponse(cell);
      for (int slot = 0; slot < MimeticCell::most_faces; ++slot)
        values[centreOf(cell)] += response[slot] / total * values[placeOf(cell, slot)];
    }
}

double
MimeticScheme::energy(const std::vector<double> & x, const std::vector<double> & y) const
{
  double sum = 0;
  for (const int cell : _cells)
  {
    const auto fluxes = cellOf(cell).fluxes(dropsOf(y, cell));
    sum += std::inner_product(fluxes.begin(), fluxes.end(), dropsOf(x, cell).begin(), 0.);
  }
  return sumOver(_domain.comm, sum);
}
} // namespace poet
