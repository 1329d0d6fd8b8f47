#include "transport/Dispersion.h"

#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
Dispersion::Dispersion(Domain & domain,
                       const Openings & openings,
                       std::vector<Solute> solutes,
                       std::vector<Dispersivity> coefficients)
  : _domain(domain),
    _openings(openings),
    _solutes(std::move(solutes)),
    _coefficients(std::move(coefficients)),
    _change(domain.grid, openings.size(), static_cast<int>(_solutes.size())),
    _column(domain.grid.owned)
{
}

void
Dispersion::describe(const FlowField & flow, const std::vector<double> & water, bool as_phreeqc)
{
  _system.reset();
  _cross.reset();
  _water = water;
  auto & conductance = _tensor.emplace(_domain, _openings, _coefficients, flow, water).conductance;
  if (!as_phreeqc)
    return;
  auto halved = _coefficients;
  for (auto & cell : halved)
    cell.longitudinal /= 2;
  const DispersionTensor at_ends(_domain, _openings, halved, flow, water);
  for (const auto & opening : _openings)
    for (const int face : opening.faces)
      conductance[face] = at_ends.conductance[face];
}

void
Dispersion::plan(double dt, int substeps, bool is_explicit)
{
  const auto & grid = _domain.grid;
  const auto &conductance = _tensor->conductance, &water = _water;
  _substeps = substeps;
  if (!_tensor->lean.empty())
  {
    // The explicit part is stable at any step, but its limiter would cut it down at a long one
    const double rate = _cross.emplace(_domain, *_tensor, _solutes).meanRate(water);
    _substeps = std::max(substeps, static_cast<int>(std::min(std::ceil(2 * rate * dt), 32.)));
  }
  _substep = dt / _substeps;
  if (is_explicit)
  {
    _implicit.assign(grid.faces.size(), 0);
    return;
  }

  // The explicit part of a cell's fluxes may take no more than half of what it holds
  std::vector<double> explicit_part(grid.owned, 0.5);
  double stiffness = 0;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    double total = 0;
    for (const auto & link : _domain.links.of(cell))
      total += conductance[link.face];
    if (total * _substep > water[cell])
    {
      explicit_part[cell] = 0.5 * water[cell] / (total * _substep);
      stiffness += total * _substep / water[cell];
    }
  }
  _domain.halo.extend(explicit_part);
  _implicit.clear();
  for (std::size_t f = 0; f < grid.faces.size(); ++f)
  {
    const auto & face = grid.faces[f];
    const double part =
        std::min(explicit_part[face.cell], face.neighbour < 0 ? 1 : explicit_part[face.neighbour]);
    _implicit.push_back((1 - part) * conductance[f]);
  }

  std::vector<double> diagonal(grid.owned);
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    diagonal[cell] = water[cell] > 0 ? water[cell] / _substep : 1;
    for (const auto & link : _domain.links.of(cell))
      diagonal[cell] += _implicit[link.face];
  }
  const bool is_stiff =
      sumOver(_domain.comm, stiffness) > 300 * static_cast<double>(grid.total_cells);
  _system.emplace(_domain,
                  "dispersion",
                  diagonal,
                  _implicit,
                  is_stiff ? LinearSystem::Preconditioner::Multigrid
                           : LinearSystem::Preconditioner::Factorisation,
                  1e-13);
}

int
Dispersion::beyond(const Links::Link & link) const
{
  return link.other >= 0 ? link.other : _change.inflowRow(_openings.ofFace(link.face));
}

void
Dispersion::advance(Concentrations & now, Crossings & crossings)
{
  for (int substep = 0; substep < _substeps; ++substep)
  {
    _domain.halo.update(now.data(), now.stride());
    changeExplicitly(now);
    for (std::size_t k = 0; _system && k < _solutes.size(); ++k)
      changeImplicitly(k);
    countCrossings(now, crossings);
    for (int cell = 0; cell < _domain.grid.owned; ++cell)
      for (std::size_t k = 0; k < _solutes.size(); ++k)
      {
        const double value = now.row(cell)[k] + _change.row(cell)[k];
        const double size = _solutes[k].is_signed ? std::abs(value) : value;
        now.row(cell)[k] = size < negligible_concentration ? 0 : value;
      }
  }
}

void
Dispersion::changeExplicitly(const Concentrations & now)
{
  const auto & conductance = _tensor->conductance;
  const auto addTwoPoint = [&](bool implicit_part)
  {
    for (int cell = 0; cell < _domain.grid.owned; ++cell)
      for (const auto & link : _domain.links.of(cell))
        if (conductance[link.face] > 0)
        {
          const double part =
              implicit_part ? _implicit[link.face] : conductance[link.face] - _implicit[link.face];
          const double weight = part * _substep / _water[cell];
          const double *own = now.row(cell), *other = now.row(beyond(link));
          double * change = _change.row(cell);
          for (std::size_t k = 0; k < _solutes.size(); ++k)
            change[k] += weight * (other[k] - own[k]);
        }
  };
  std::fill(_change.data(), _change.row(_domain.grid.owned), 0);
  addTwoPoint(false);
  if (_cross)
    _cross->add(
        _substep, _water, Extremes(_domain, _openings, _water, _solutes, now), now, _change);
  addTwoPoint(true);
}

void
Dispersion::changeImplicitly(std::size_t component)
{
  // Solving for the change, not the new value, leaves a uniform component exactly as it is
  const int owned = _domain.grid.owned;
  for (int cell = 0; cell < owned; ++cell)
    _column[cell] = _change.row(cell)[component] * _water[cell] / _substep;
  _system->solve(_column);

  // Far from a front the solver leaves dust, which would make equal cells differ
  double largest = 0;
  for (const double change : _column)
    largest = std::max(largest, std::abs(change));
  const double dust = 1e-17 * maxOver(_domain.comm, largest);
  for (int cell = 0; cell < owned; ++cell)
    _change.row(cell)[component] = std::abs(_column[cell]) > dust ? _column[cell] : 0;
}

void
Dispersion::countCrossings(const Concentrations & now, Crossings & crossings) const
{
  for (int opening = 0; opening < _openings.size(); ++opening)
  {
    if (!_openings[opening].fixed)
      continue;
    auto & entry = crossings.entries[opening];
    const double * outside = now.row(now.inflowRow(opening));
    for (const int f : _openings[opening].faces)
    {
      const int cell = _domain.grid.faces[f].cell;
      for (std::size_t k = 0; k < _solutes.size(); ++k)
      {
        const double amount =
            _substep * (_tensor->conductance[f] * (outside[k] - now.row(cell)[k]) -
                        _implicit[f] * _change.row(cell)[k]);
        (amount > 0 ? entry.in : entry.out)[k] += std::abs(amount);
      }
    }
  }
}
} // namespace poet
