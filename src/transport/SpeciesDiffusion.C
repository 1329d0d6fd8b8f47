#include "transport/SpeciesDiffusion.h"

#include "model/Geometry.h"
#include "parallel/Reduce.h"
#include "transport/ImplicitMatrix.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// The part of the fastest species that a cell may give away in an explicit substep
constexpr double explicit_part = 2. / 3;
/// A substep that leaves an element more negative than this part of its largest value is halved
constexpr double harmless_overshoot = 1e-7;
constexpr int most_halvings = 4;
} // namespace

SpeciesDiffusion::SpeciesDiffusion(Domain & domain,
                                   const Openings & openings,
                                   std::vector<Solute> solutes,
                                   const std::vector<Dispersivity> & coefficients,
                                   SpeciesModel & model)
  : _domain(domain),
    _openings(openings),
    _solutes(std::move(solutes)),
    _model(model),
    _law(model.species()),
    _width(2 * _law.size() + 1),
    _of_cells(domain.grid.cells.size() * _width)
{
  for (const auto & cell : coefficients)
  {
    _shapes.emplace_back().diffusion = 1;
    _shapes.back().exponent = cell.exponent;
  }
}

void
SpeciesDiffusion::describe(const FlowField & flow, const std::vector<double> & water)
{
  const auto & grid = _domain.grid;
  _water = water;
  _planned = 0;
  _gradients.reset();
  const auto & tensor = _tensor.emplace(_domain, _openings, _shapes, flow, water);
  if (!tensor.lean.empty())
    _gradients.emplace(_domain, tensor);

  _outside.clear();
  for (int opening = 0; opening < _openings.size(); ++opening)
    for (const int face : _openings[opening].faces)
      if (tensor.conductance[face] > 0)
        _outside.push_back({face, grid.faces[face].cell, opening});
  _of_outside.resize(_outside.size() * _width);

  _openness.assign(grid.owned, 0);
  _most_open = 0;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    for (const auto & link : _domain.links.of(cell))
      if (water[cell] > 0)
        _openness[cell] += tensor.conductance[link.face] / water[cell];
    _most_open = std::max(_most_open, _openness[cell]);
  }
  _most_open = maxOver(_domain.comm, _most_open);
  _domain.halo.extend(_openness);
}

std::vector<double>
SpeciesDiffusion::measure()
{
  if (const double fastest = _model.fastest(); fastest != _fastest)
  {
    _fastest = fastest;
    _planned = 0;
  }
  auto conductance = _tensor->conductance;
  for (double & value : conductance)
    value *= _fastest;
  return conductance;
}

void
SpeciesDiffusion::plan(double length)
{
  if (length == _planned)
    return;
  const auto & grid = _domain.grid;
  const double most_open = explicit_part * (1 + 1e-6) / (_fastest * length);
  _planned = length;
  _system.reset();
  _implicit.assign(grid.faces.size(), 0);
  if (_most_open <= most_open)
    return;

  for (std::size_t f = 0; f < grid.faces.size(); ++f)
  {
    const auto & face = grid.faces[f];
    const double open =
        std::max(_openness[face.cell], face.neighbour < 0 ? 0 : _openness[face.neighbour]);
    if (open > most_open)
      _implicit[f] = (1 - most_open / open) * _fastest * _tensor->conductance[f];
  }
  const auto [diagonal, coupling] = ImplicitMatrix(_domain, _water, length, _implicit, _fixed);
  using Preconditioner = LinearSystem::Preconditioner;
  const bool is_stiff = grid.dimension > 1 && _most_open > 1000 * most_open;
  _system.emplace(_domain,
                  "dispersion",
                  diagonal,
                  coupling,
                  is_stiff ? Preconditioner::Multigrid : Preconditioner::Factorisation,
                  1e-13);
}

void
SpeciesDiffusion::advance(double dt, int most_substeps, Concentrations & now, Crossings & crossings)
{
  const double needed = std::ceil(dt * _fastest * _most_open / explicit_part - 1e-7);
  const int count = static_cast<int>(std::clamp<double>(needed, 1, most_substeps));
  for (int substep = 0; substep < count; ++substep)
    takeSubstep(dt / count, 0, now, crossings);
}

void
SpeciesDiffusion::takeSubstep(double length,
                              int halvings,
                              Concentrations & now,
                              Crossings & crossings)
{
  plan(length);
  findFluxes(now);
  findChanges(length);

  // For each component: its largest value, and the most by which it would be negative
  const std::size_t components = _solutes.size();
  std::vector<double> none, maxima(2 * components, 0);
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    for (std::size_t k = 0; k < components; ++k)
      if (const double value = now.row(cell)[k] + _change[cell * components + k];
          !_solutes[k].is_signed)
      {
        maxima[2 * k] = std::max(maxima[2 * k], value);
        maxima[2 * k + 1] = std::max(maxima[2 * k + 1], -value);
      }
  sumAndMaxOver(_domain.comm, none, maxima);
  double overshoot = 0;
  for (std::size_t k = 0; k < components; ++k)
    if (maxima[2 * k + 1] > negligible_concentration)
      overshoot = std::max(overshoot, maxima[2 * k + 1] / maxima[2 * k]);

  if (overshoot > harmless_overshoot && halvings < most_halvings)
  {
    takeSubstep(length / 2, halvings + 1, now, crossings);
    takeSubstep(length / 2, halvings + 1, now, crossings);
    return;
  }
  countCrossings(length, crossings);
  change(now, overshoot > 0);
}

const double *
SpeciesDiffusion::leaning(int cell, const Point & lean, std::vector<double> & to) const
{
  const double * own = &_of_cells[cell * _width];
  to.assign(own, own + _law.size());
  for (std::size_t axis = 0; axis < _gradients->axes(); ++axis)
    for (std::size_t i = 0; i < to.size(); ++i)
      to[i] += lean[axis] * _gradients->at(cell, axis)[i];
  // So that no more leaves a cell than it has
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i] = std::clamp(to[i], 0., 3 * own[i]);
  return to.data();
}

void
SpeciesDiffusion::findFluxes(Concentrations & now)
{
  const auto & grid = _domain.grid;
  const std::size_t components = _solutes.size(), count = _law.size();
  _model.speciate(now, _outside, _of_cells.data(), _of_outside.data());
  _domain.halo.update(now.data(), now.stride());
  _domain.halo.update(_of_cells.data(), static_cast<int>(_width));
  if (_gradients)
    _gradients->find(_of_cells.data(), _width, count, {{0, _domain.grid.owned}});

  // Equal waters have unlike last digits in their species, and must stay equal all the same
  const auto areEqual = [&](int row, const double * species, int cell)
  {
    return species[2 * count] == _of_cells[cell * _width + 2 * count] &&
           std::equal(now.row(row), now.row(row) + components, now.row(cell));
  };
  _flux.assign(grid.faces.size() * components, 0);
  std::vector<double> here, there;
  for (std::size_t f = 0; f < grid.faces.size(); ++f)
  {
    const auto & face = grid.faces[f];
    if (face.neighbour < 0 || _tensor->conductance[f] == 0)
      continue;
    const double *own = &_of_cells[face.cell * _width],
                 *other = &_of_cells[face.neighbour * _width];
    NernstPlanck::Side from{own, own + count}, to{other, other + count};
    if (_gradients)
    {
      from.activity = leaning(face.cell, -1. * _tensor->lean[f][0], here);
      to.activity = leaning(face.neighbour, _tensor->lean[f][1], there);
    }
    else if (areEqual(face.neighbour, other, face.cell))
      continue;
    _law.add(from, to, _tensor->conductance[f], &_flux[f * components]);
  }
  for (std::size_t i = 0; i < _outside.size(); ++i)
  {
    const auto & [face, cell, opening] = _outside[i];
    const double *own = &_of_cells[cell * _width], *other = &_of_outside[i * _width];
    if (!areEqual(now.inflowRow(opening), other, cell))
      _law.add({own, own + count},
               {other, other + count},
               _tensor->conductance[face],
               &_flux[face * components]);
  }
}

void
SpeciesDiffusion::findChanges(double length)
{
  const int owned = _domain.grid.owned;
  const std::size_t components = _solutes.size();
  _change.assign(owned * components, 0);
  for (int cell = 0; cell < owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
      for (std::size_t k = 0; k < components; ++k)
        _change[cell * components + k] -= link.sign * _flux[link.face * components + k];
  for (std::size_t i = 0; _fixed && i < _fixed->size(); ++i)
    std::fill_n(&_change[(*_fixed)[i].cell * components], components, 0.);

  std::vector<double> column(owned);
  for (std::size_t k = 0; k < components; ++k)
  {
    for (int cell = 0; cell < owned; ++cell)
      column[cell] = _change[cell * components + k];
    if (_system && !_solutes[k].is_solvent)
      _system->solve(column);
    for (int cell = 0; cell < owned; ++cell)
      if (_water[cell] > 0)
        _change[cell * components + k] =
            _system ? column[cell] : column[cell] * length / _water[cell];
  }
}

void
SpeciesDiffusion::countCrossings(double length, Crossings & crossings)
{
  const std::size_t components = _solutes.size();
  for (const auto & [face, cell, opening] : _outside)
    for (std::size_t k = 0; k < components; ++k)
    {
      const double left = length * (_flux[face * components + k] +
                                    _implicit[face] * _change[cell * components + k]);
      crossings.bookAmount(opening, cell, k, -left);
    }
  if (!_fixed)
    return;
  _domain.halo.extend(_change, static_cast<int>(components));
  for (const auto & entry : *_fixed)
    for (std::size_t k = 0; k < components; ++k)
    {
      double left = 0;
      for (const auto & link : _domain.links.of(entry.cell))
        left += link.sign * _flux[link.face * components + k] -
                (link.other < 0 ? 0 : _implicit[link.face] * _change[link.other * components + k]);
      crossings.bookAmount(entry.opening, entry.cell, k, length * left);
    }
}

void
SpeciesDiffusion::change(Concentrations & now, bool overshoots) const
{
  const std::size_t components = _solutes.size();
  std::vector<double> sums(2 * components, 0), none; // what is there, and what lacks
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    for (std::size_t k = 0; k < components; ++k)
    {
      double & value = now.row(cell)[k] += _change[cell * components + k];
      sums[2 * k + (value < 0 ? 1 : 0)] += _water[cell] * std::abs(value);
      if ((_solutes[k].is_signed ? std::abs(value) : value) < negligible_concentration)
        value = 0;
    }
  if (!overshoots)
    return;
  sumAndMaxOver(_domain.comm, sums, none);
  for (std::size_t k = 0; k < components; ++k)
    if (!_solutes[k].is_signed && sums[2 * k] > 0)
      for (int cell = 0; cell < _domain.grid.owned; ++cell)
        now.row(cell)[k] *= std::max(1 - sums[2 * k + 1] / sums[2 * k], 0.);
}
} // namespace poet
