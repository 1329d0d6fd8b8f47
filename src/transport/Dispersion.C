#include "transport/Dispersion.h"

#include "model/Error.h"
#include "model/WideVectors.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
using namespace simd;

POET_WIDEST_VECTORS void
Dispersion::exchange(const CellRuns & runs,
                     const std::vector<double> & parts,
                     const Concentrations * start,
                     const Concentrations & from,
                     Concentrations & to) const
{
  const std::size_t stride = from.stride();
  const std::uint32_t *rows = _rows.data(), *first_row = _first_row.data();
  const double *weights = parts.data(), *starts = start ? start->data() : nullptr;
  double * sums = to.data();
  for (const auto & run : runs)
    for (std::size_t cell = run.first, last = run.second; cell < last; ++cell)
      for (std::size_t k = 0, own = cell * stride; k < stride; k += lanes)
      {
        const double * values = from.data() + k;
        Vector sum{};
        for (std::size_t e = first_row[cell], end = first_row[cell + 1]; e < end; ++e)
          sum += weights[e] * (at(values + rows[e] * stride) - at(values + own));
        at(sums + own + k) = starts ? at(starts + own + k) + sum : sum;
      }
}

/// The change obeys x = b + K x. Twice is enough for the second order, and each sum keeps the mass.
void
Dispersion::sumSeries(const CellRuns & runs, const Concentrations & now, Crossings & crossings)
{
  Concentrations &known = _series[0], &first_sum = _series[1];
  exchange(runs, _implicit_parts, &_change, now, known);
  holdFixed(known);
  clearFixed(_change);
  _domain.halo.update(_change.data(), _change.stride());
  exchange(runs, _implicit_parts, &known, _change, first_sum);
  book(now, first_sum, crossings);
  _domain.halo.update(first_sum.data(), first_sum.stride());
  exchange(runs, _implicit_parts, &known, first_sum, _change);
  clearFixed(_change);
}

void
Dispersion::solve(const Concentrations & now, Crossings & crossings)
{
  // Solving for the change, not the new value, leaves a uniform component exactly as it is
  const int owned = _domain.grid.owned;
  exchange({{0, owned}}, _implicit_parts, &_change, now, _change);
  holdFixed(_change);
  for (int cell = 0; cell < owned; ++cell)
    std::for_each(_change.row(cell),
                  _change.row(cell + 1),
                  [storage = _water[cell] / _substep](double & change) { change *= storage; });
  if (_system && !_system->solve(_change.data(), solver_tolerance))
    throw Error("The dispersion equations did not converge. Look for extreme contrasts in the "
                "medium, or choose a solver in PETSC_OPTIONS, with the prefix -dispersion_.");
  std::vector<double> column(_petsc_system ? owned : 0);
  for (std::size_t k = 0; _petsc_system && k < _solutes.size(); ++k)
  {
    for (int cell = 0; cell < owned; ++cell)
      column[cell] = _change.row(cell)[k];
    _petsc_system->solve(column);
    for (int cell = 0; cell < owned; ++cell)
      _change.row(cell)[k] = column[cell];
  }
  book(now, _change, crossings);
}

POET_WIDEST_VECTORS std::vector<double>
Dispersion::findDust() const
{
  const std::size_t stride = _change.stride(), size = _domain.grid.owned * stride;
  std::vector<double> none, largest(stride);
  for (std::size_t own = 0; own < size; own += stride)
    for (std::size_t k = 0; k < stride; k += lanes)
    {
      const Vector change = at(_change.data() + own + k), magnitude = change < 0 ? -change : change;
      at(&largest[k]) = magnitude > at(&largest[k]) ? magnitude : at(&largest[k]);
    }
  sumAndMaxOver(_domain.comm, none, largest);
  for (double & value : largest)
    value *= 1e-17;
  return largest;
}

POET_WIDEST_VECTORS void
Dispersion::applyChange(const CellRuns & runs,
                        const std::vector<double> & dust,
                        Concentrations & now)
{
  const std::size_t stride = now.stride();
  for (const auto & run : runs)
    for (int cell = run.first; cell < run.second; ++cell)
    {
      double * row = now.row(cell);
      const double * changes = _change.row(cell);
      for (std::size_t k = 0; k < stride; k += lanes)
      {
        const Vector change = at(changes + k);
        const auto stays = (change <= at(&dust[k])) & (change >= -at(&dust[k]));
        if (stays[0] & stays[1] & stays[2] & stays[3])
          continue;
        const Vector value = at(row + k) + (stays ? Vector{} : change);
        at(row + k) =
            (value > at(&_zero_above[k])) & (value < negligible_concentration) ? Vector{} : value;
        now.changes.touch(cell);
      }
    }
}

void
Dispersion::advance(Concentrations & now, Crossings & crossings)
{
  const bool is_solved = _system || _petsc_system;
  const CellRuns all{{0, _domain.grid.owned}};
  std::optional<Extremes> extremes;
  if (_cross)
    extremes.emplace(_domain, _openings, _water, _solutes, now);
  std::vector<double> dust(now.stride());
  for (int substep = 0; substep < _substeps; ++substep)
  {
    _domain.halo.update(now.data(), now.stride());
    const CellRuns &stirred = _stirred->update(now), &moving = is_solved ? all : stirred;
    exchange(moving, _explicit_parts, nullptr, now, _change);
    if (_cross)
      _cross->add(_substep, _water, *extremes, now, stirred, _change);
    if (is_solved)
    {
      solve(now, crossings);
      dust = findDust();
    }
    else if (!_series.empty())
      sumSeries(stirred, now, crossings);
    else
    {
      holdFixed(_change);
      book(now, _change, crossings);
    }
    applyChange(moving, dust, now);
  }
}

void
Dispersion::holdFixed(Concentrations & change)
{
  _supplied.clear();
  for (std::size_t i = 0; _fixed && i < _fixed->size(); ++i)
    for (std::size_t k = 0, cell = (*_fixed)[i].cell; k < _solutes.size(); ++k)
      _supplied.push_back(-_water[cell] * change.row(cell)[k]);
  clearFixed(change);
}

void
Dispersion::clearFixed(Concentrations & change) const
{
  for (std::size_t i = 0; _fixed && i < _fixed->size(); ++i)
    std::fill_n(change.row((*_fixed)[i].cell), _solutes.size(), 0.);
}

void
Dispersion::book(const Concentrations & now, Concentrations & change, Crossings & crossings)
{
  if (_fixed)
  {
    clearFixed(change);
    _domain.halo.update(change.data(), change.stride());
    const double * supplied = _supplied.data();
    for (const auto & entry : *_fixed)
      for (std::size_t k = 0; k < _solutes.size(); ++k)
      {
        double amount = *supplied++;
        for (const auto & link : _domain.links.of(entry.cell))
          if (link.other >= 0)
            amount -= _substep * _implicit[link.face] * change.row(link.other)[k];
        crossings.bookAmount(entry.opening, entry.cell, k, amount);
      }
  }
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
                        _implicit[f] * change.row(cell)[k]);
        crossings.bookAmount(opening, cell, k, amount);
      }
    }
  }
}
} // namespace poet
