// How Dispersion sets up its substeps, whenever the flow or the length of a step differs
#include "transport/Dispersion.h"

#include "parallel/Reduce.h"
#include "transport/ImplicitMatrix.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet
{
namespace
{
/// The mean diffusion number of a substep from which multigrid is faster
constexpr double stiff = 3000;
/// So many substeps of the series cost less than a solve, without and with cross terms
constexpr int series_for_solve = 6, series_with_cross_terms = 2;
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
  _stirred.emplace(_domain, conductance);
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

double
Dispersion::fastestRate() const
{
  double fastest = 0;
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    double total = 0;
    for (const auto & link : _domain.links.of(cell))
      total += _tensor->conductance[link.face];
    fastest = total > 0 ? std::max(fastest, total / _water[cell]) : fastest;
  }
  return maxOver(_domain.comm, fastest);
}

void
Dispersion::plan(double dt, int substeps, CrossSubsteps cross, bool is_explicit)
{
  _substeps = substeps;
  if (!_tensor->lean.empty())
  {
    // The explicit part is stable at any step, but its limiter would cut it down at a long one
    if (!_cross)
      _cross.emplace(_domain, *_tensor, _solutes);
    const double wanted = std::ceil(cross.per_turnover * _cross->meanRate(_water) * dt);
    _substeps = std::max(substeps, static_cast<int>(std::min(wanted, cross.most)));
  }
  _system.reset();
  _petsc_system.reset();
  _series.clear();
  _change.clear();
  // In skewed cells the cross terms undo rough two-point fluxes, a balance that the series upsets
  const bool may_sum =
      !is_explicit && !LinearSystem::hasOptions("dispersion") && !(_cross && _cross->isSkewed());
  // Up to a diffusion number of 1, the series leaves no cell negative. The count changes a little
  // before that, so that it stays where round parameters are nudged for a derivative.
  if (const double needed = std::ceil(fastestRate() * dt * 1.002);
      may_sum && needed <= _substeps * (_cross ? series_with_cross_terms : series_for_solve))
  {
    _substeps = std::max(_substeps, static_cast<int>(needed));
    _series.assign(2, _change);
  }
  _substep = dt / _substeps;
  if (is_explicit)
    _implicit.assign(_domain.grid.faces.size(), 0);
  else if (const double stiffness = weighFaces(); _series.empty())
    planSystem(stiffness);
  planExchanges();
}

double
Dispersion::weighFaces()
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
  return stiffness;
}

void
Dispersion::planSystem(double stiffness)
{
  const auto [diagonal, coupling] = ImplicitMatrix(_domain, _water, _substep, _implicit, _fixed);
  const bool is_stiff =
      sumOver(_domain.comm, stiffness) > stiff * static_cast<double>(_domain.grid.total_cells);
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
  _rows.clear();
  _explicit_parts.clear();
  _implicit_parts.clear();
  _first_row.assign(1, 0);
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    for (const auto & link : _domain.links.of(cell))
      if (const double whole = _tensor->conductance[link.face]; whole > 0)
      {
        const double implicit = _implicit[link.face], factor = _substep / _water[cell];
        _rows.push_back(link.other >= 0 ? link.other
                                        : _change.inflowRow(_openings.ofFace(link.face)));
        _explicit_parts.push_back((whole - implicit) * factor);
        _implicit_parts.push_back(implicit * factor);
      }
    _first_row.push_back(_rows.size());
  }
}
} // namespace poet
