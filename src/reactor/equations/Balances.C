#include "reactor/equations/Balances.h"

#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
using System = ChemicalSystem;

namespace
{
/// ln(above / below), which is cheap where they are close
inline double
logRatio(double above, double below)
{
  const double t = (above - below) / (above + below), square = t * t;
  if (square < 1e-2)
    return 2 * t * (1 + square * (1. / 3 + square * (1. / 5 + square * (1. / 7))));
  return std::log(above) - std::log(below);
}
} // namespace

Balances::Balances(Speciation & speciation)
  : pinned(speciation.system.solved),
    grams(speciation.system.surfaces.size()),
    _speciation(speciation),
    _system(speciation.system),
    _relation_of(_system.solved, -1),
    _terms(2 * _system.species.size())
{
  for (std::size_t i = 0; i < _system.relations.size(); ++i)
    _relation_of[_system.relations[i].unknown] = static_cast<int>(i);
  for (auto * values :
       {&totals, &gains, &losses, &residuals, &_offsets, &_scales, &_row, &_other_row})
    values->resize(speciation.x.size());
}

double
Balances::sumOne(int balance)
{
  const Basis & basis = *_speciation.basis;
  const double * moles = _speciation.moles.data();
  const double total = balance < basis.rows() ? totals[balance] : 0;
  constexpr double least = 1e-300;
  gains[balance] = basis.gains.dot(balance, moles) + std::max(-total, least);
  losses[balance] = basis.losses.dot(balance, moles) + std::max(total, least);
  return logRatio(gains[balance], losses[balance]);
}

double
Balances::sum()
{
  const Basis & basis = *_speciation.basis;
  double largest = 0;
  for (int row = 0; row < basis.free; ++row)
    largest = std::max(largest, std::abs(residuals[row] = sumOne(row)));
  for (int unknown = basis.free; unknown < basis.unknowns; ++unknown)
    if (const int balance = balanceOf(unknown); balance >= 0)
      residuals[unknown] = sumOne(balance);
  return largest;
}

void
Balances::balanceRow(int balance, double negligible, double * row)
{
  const Basis & basis = *_speciation.basis;
  const double * moles = _speciation.moles.data();
  Term * next = _terms.data();
  const auto add = [&](SparseRows::Row terms, double factor)
  {
    for (const auto & [i, coefficient] : terms)
    {
      *next = {i, coefficient * moles[i] * factor};
      next += std::abs(next->coefficient) >= negligible;
    }
  };
  add(basis.gains[balance], 1 / gains[balance]);
  add(basis.losses[balance], -1 / losses[balance]);
  dense::sumRows(_terms.data(),
                 static_cast<int>(next - _terms.data()),
                 _speciation.slopes(),
                 basis.width,
                 row);
}

void
Balances::others(bool with_rows)
{
  const Basis & basis = *_speciation.basis;
  if (_system.interaction)
  {
    const NonIdeal & brine = _speciation.non_ideal;
    const int unknown = basis.auxiliary(System::water_activity);
    residuals[unknown] = _speciation.lnActivity(basis.species.back()) - brine.ln_water_activity;
    double * row = _factors.row(unknown);
    std::transform(brine.water_slopes.begin(), brine.water_slopes.end(), row, std::negate<>());
    row[unknown] += 1;
  }
  if (_system.gas_pressure >= 0)
  {
    const NonIdeal & gas = _speciation.non_ideal;
    const int unknown = basis.auxiliary(_system.gas_pressure);
    residuals[unknown] = _speciation.x[unknown] - gas.lnGasPressure();
    double * row = _factors.row(unknown);
    std::transform(gas.pressure_slopes.begin(), gas.pressure_slopes.end(), row, std::negate<>());
    row[unknown] += 1;
  }
  for (std::size_t i = 0; i < _system.surfaces.size(); ++i)
    surface(i, with_rows);
}

bool
Balances::factor(double negligible)
{
  if (!_speciation.differentiate())
    return false;
  const Basis & basis = *_speciation.basis;
  _factors.resize(basis.unknowns, basis.width);
  others(true);
  for (int unknown = 0; unknown < basis.unknowns; ++unknown)
  {
    double * row = _factors.row(unknown);
    if (unknown >= basis.free && pinned[unknown - basis.free])
    {
      std::fill_n(row, basis.width, 0.);
      row[unknown] = 1;
    }
    else if (const int balance = balanceOf(unknown); balance >= 0)
    {
      balanceRow(balance, negligible, row);
      _scales[unknown] = 2 / (gains[balance] + losses[balance]);
    }
    _offsets[unknown] = row[basis.unknowns];
  }
  _fresh = true;
  return _factors.factor();
}

void
Balances::step(double * out)
{
  const Basis & basis = *_speciation.basis;
  if (!_fresh)
    others(false);
  _fresh = false;
  for (int unknown = 0; unknown < basis.unknowns; ++unknown)
    out[unknown] = -residuals[unknown] - _offsets[unknown];
  for (int auxiliary = 0; auxiliary < _system.solved; ++auxiliary)
    if (pinned[auxiliary])
      out[basis.auxiliary(auxiliary)] = 0;
  _factors.solve(out);
  std::fill(out + basis.unknowns, out + basis.width, 0.);
  out[basis.unknowns] = 1;
}

void
Balances::byTotals(double * by_unknowns, double * by_rows)
{
  const Basis & basis = *_speciation.basis;
  if (many_gradients)
    _factors.solveByInverse(by_unknowns);
  else
    _factors.solveTransposed(by_unknowns);
  for (int row = 0; row < basis.free; ++row)
    by_rows[row] = by_unknowns[row] * _scales[row];
  std::fill(by_rows + basis.free, by_rows + basis.waterRow(), 0.);
  const int water = basis.auxiliary(System::water_mass);
  by_rows[basis.waterRow()] = by_unknowns[water] * _scales[water];
}

void
Balances::gradient(const Term * first, const Term * last, double * out)
{
  _terms.resize(std::max<std::size_t>(_terms.size(), last - first));
  Term * next = _terms.data();
  for (; first != last; ++first)
    *next++ = {first->index, first->coefficient * _speciation.moles[first->index]};
  dense::sumRows(_terms.data(),
                 static_cast<int>(next - _terms.data()),
                 _speciation.slopes(),
                 _speciation.basis->width,
                 out);
}
} // namespace poet
