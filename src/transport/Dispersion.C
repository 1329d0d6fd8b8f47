#include "transport/Dispersion.h"

#include "model/Error.h"
#include "model/WideVectors.h"
#include "parallel/Reduce.h"
#include "transport/ImplicitMatrix.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet
{
using namespace simd;

namespace
{
/// Of the change in a substep
constexpr double solver_tolerance = 1e-13;
/// The mean diffusion number of a substep from which multigrid is faster
constexpr double stiff = 3000;
} // namespace

Dispersion::Dispersion(Domain & domain,
                       const Openings & openings,
                       std::vector<Solute> solutes,
                       std::vector<Dispersivity> coefficients)
  : _domain(domain),
    _openings(openings),
    _solutes(std::move(solutes)),
    _coefficients(std::move(coefficients)),
    _change(domain.grid, openings.size(), static_cast<int>(_solutes.size())),
    _zero_above(_change.stride(), -HUGE_VAL)
{
  for (std::size_t k = 0; k < _solutes.size(); ++k)
    if (_solutes[k].is_signed)
      _zero_above[k] = -negligible_concentration;
}

void
Dispersion::describe(const FlowField & flow, const std::vector<double> & water, bool as_phreeqc)
{
  _system.reset();
  _petsc_system.reset();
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
Dispersion::plan(double dt, int substeps, double most, bool is_explicit)
{
  _substeps = substeps;
  if (!_tensor->lean.empty())
  {
    // The explicit part is stable at any step, but its limiter would cut it down at a long one
    if (!_cross)
      _cross.emplace(_domain, *_tensor, _solutes);
    const double rate = _cross->meanRate(_water);
    _substeps = std::max(substeps, static_cast<int>(std::min(std::ceil(2 * rate * dt), most)));
  }
  _substep = dt / _substeps;
  _system.reset();
  _petsc_system.reset();
  if (is_explicit)
    _implicit.assign(_domain.grid.faces.size(), 0);
  else
    planSystem();
  planExchanges();
}

void
Dispersion::planSystem()
{
  const auto & grid = _domain.grid;
  const auto &conductance = _tensor->conductance, &water = _water;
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

  const auto [diagonal, coupling] = ImplicitMatrix(_domain, water, _substep, _implicit, _fixed);
  const bool is_stiff =
      sumOver(_domain.comm, stiffness) > stiff * static_cast<double>(grid.total_cells);
  if (is_stiff || LinearSystem::hasOptions("dispersion"))
    _petsc_system.emplace(_domain,
                          "dispersion",
                          diagonal,
                          coupling,
                          is_stiff ? LinearSystem::Preconditioner::Multigrid
                                   : LinearSystem::Preconditioner::Factorisation,
                          solver_tolerance);
  else
    _system.emplace(_domain, diagonal, coupling, _change.stride());
}

void
Dispersion::planExchanges()
{
  _exchanges.clear();
  _first_exchange.assign(1, 0);
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    for (const auto & link : _domain.links.of(cell))
      if (const double whole = _tensor->conductance[link.face]; whole > 0)
      {
        const std::size_t row =
            link.other >= 0 ? link.other : _change.inflowRow(_openings.ofFace(link.face));
        const double implicit = _implicit[link.face], factor = _substep / _water[cell];
        _exchanges.push_back({row, {(whole - implicit) * factor, implicit * factor}});
      }
    _first_exchange.push_back(_exchanges.size());
  }
}

POET_WIDEST_VECTORS void
Dispersion::exchange(const Concentrations & now, bool implicit_part)
{
  const std::size_t stride = now.stride();
  const double * rows = now.data();
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    const Exchange *begin = _exchanges.data() + _first_exchange[cell],
                   *end = _exchanges.data() + _first_exchange[cell + 1];
    const double *own = now.row(cell), storage = _water[cell] / _substep;
    double * change = _change.row(cell);
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      Vector sum{};
      for (const Exchange * one = begin; one != end; ++one)
        sum += one->parts[implicit_part] * (at(rows + one->row * stride + k) - at(own + k));
      at(change + k) = implicit_part ? (at(change + k) + sum) * storage : sum;
    }
  }
}

void
Dispersion::solve()
{
  // Solving for the change, not the new value, leaves a uniform component exactly as it is
  if (_system && !_system->solve(_change.data(), solver_tolerance))
    throw Error("The dispersion equations did not converge. Look for extreme contrasts in the "
                "medium, or choose a solver in PETSC_OPTIONS, with the prefix -dispersion_.");
  const int owned = _domain.grid.owned;
  std::vector<double> column(_petsc_system ? owned : 0);
  for (std::size_t k = 0; _petsc_system && k < _solutes.size(); ++k)
  {
    for (int cell = 0; cell < owned; ++cell)
      column[cell] = _change.row(cell)[k];
    _petsc_system->solve(column);
    for (int cell = 0; cell < owned; ++cell)
      _change.row(cell)[k] = column[cell];
  }
}

POET_WIDEST_VECTORS void
Dispersion::applyChange(Concentrations & now)
{
  const std::size_t stride = now.stride(), size = _domain.grid.owned * stride;
  double *rows = now.data(), *changes = _change.data();
  // Far from a front a solver leaves dust, which would make equal cells differ
  std::vector<double> none, largest(stride);
  if (_system || _petsc_system)
  {
    for (std::size_t own = 0; own < size; own += stride)
      for (std::size_t k = 0; k < stride; k += lanes)
      {
        const Vector change = at(changes + own + k), magnitude = change < 0 ? -change : change;
        at(&largest[k]) = magnitude > at(&largest[k]) ? magnitude : at(&largest[k]);
      }
    sumAndMaxOver(_domain.comm, none, largest);
  }
  for (std::size_t own = 0; own < size; own += stride)
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      const Vector change = at(changes + own + k), dust = 1e-17 * at(&largest[k]);
      const Vector value =
          at(rows + own + k) + ((change <= dust) & (change >= -dust) ? Vector{} : change);
      at(rows + own + k) =
          (value > at(&_zero_above[k])) & (value < negligible_concentration) ? Vector{} : value;
    }
}

void
Dispersion::advance(Concentrations & now, Crossings & crossings)
{
  for (int substep = 0; substep < _substeps; ++substep)
  {
    _domain.halo.update(now.data(), now.stride());
    exchange(now, false);
    if (_cross)
      _cross->add(
          _substep, _water, Extremes(_domain, _openings, _water, _solutes, now), now, _change);
    const bool is_implicit = _system || _petsc_system;
    if (is_implicit)
      exchange(now, true);
    if (_fixed)
      holdFixed(is_implicit);
    if (is_implicit)
      solve();
    if (_fixed)
      countFixed(crossings);
    countCrossings(now, crossings);
    applyChange(now);
  }
}

void
Dispersion::holdFixed(bool is_rate)
{
  _supplied.clear();
  for (const auto & entry : *_fixed)
    for (std::size_t k = 0; k < _solutes.size(); ++k)
      _supplied.push_back(-(is_rate ? _substep : _water[entry.cell]) *
                          std::exchange(_change.row(entry.cell)[k], 0));
}

void
Dispersion::countFixed(Crossings & crossings)
{
  for (const auto & entry : *_fixed)
    std::fill_n(_change.row(entry.cell), _solutes.size(), 0.);
  _domain.halo.update(_change.data(), _change.stride());
  const double * supplied = _supplied.data();
  for (const auto & entry : *_fixed)
    for (std::size_t k = 0; k < _solutes.size(); ++k)
    {
      double amount = *supplied++;
      for (const auto & link : _domain.links.of(entry.cell))
        if (link.other >= 0)
          amount -= _substep * _implicit[link.face] * _change.row(link.other)[k];
      crossings.bookAmount(entry.opening, entry.cell, k, amount);
    }
}

void
Dispersion::countCrossings(const Concentrations & now, Crossings & crossings) const
{
  for (int opening = 0; opening < _openings.size(); ++opening)
  {
    if (!_openings[opening].fixed)
      continue;
    const double * outside = now.row(now.inflowRow(opening));
    for (const int f : _openings[opening].faces)
    {
      const int cell = _domain.grid.faces[f].cell;
      for (std::size_t k = 0; k < _solutes.size(); ++k)
      {
        const double amount =
            _substep * (_tensor->conductance[f] * (outside[k] - now.row(cell)[k]) -
                        _implicit[f] * _change.row(cell)[k]);
        crossings.bookAmount(opening, cell, k, amount);
      }
    }
  }
}
} // namespace poet
