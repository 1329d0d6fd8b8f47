#include "reactor/equations/Linearisation.h"

#include "model/WideVectors.h"
#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
namespace
{
/**
 * The part by which something that a rate reads may change. It is wider for one that at present
 * only decides a comparison, and hardly that, as the saturation of a mineral far from forming.
 * @param sway  its largest part in a margin; infinite if it changes a rate
 */
double
rangeOfRead(double sway)
{
  constexpr double usual = 0.3, widest = 3;
  return sway > 0 ? std::clamp(1 / std::sqrt(std::sqrt(std::sqrt(sway))) - 1, usual, widest)
                  : usual;
}
} // namespace

double *
Linearisation::inputsOf(const Basis & basis,
                        const ChemicalSystem & system,
                        const double * totals,
                        const double * state,
                        double * inputs)
{
  simd::copy(totals, basis.free, inputs);
  inputs += basis.free;
  *inputs++ = totals[basis.waterRow()];
  for (const auto & reactant : system.reactants)
    *inputs++ = std::max(state[reactant.variable], 0.);
  return inputs;
}

bool
Linearisation::react(Equations & equations,
                     const Conditions & conditions,
                     double warming,
                     const double * state,
                     double * next,
                     double * reported)
{
  _equations = &equations;
  _warming = warming;
  _kelvin = conditions.temperature + constants::zero_celsius;
  _is_warmer = warming != 0;
  bool comparable = true;
  if (_is_warmer)
  {
    Conditions warmer = conditions;
    warmer.temperature += warming;
    _warmer_next.resize(equations.layout.width());
    _warmer_reported.assign(reported, reported + equations.layout.reported.size());
    comparable =
        equations.react(warmer, state, _warmer_next.data(), _warmer_reported.data(), this) &&
        _sound;
    _warmer_amounts = equations.amounts();
    _is_warmer = false;
  }
  valid = false;
  const bool solved =
      equations.react(conditions, state, next, reported, comparable ? this : nullptr);
  valid &= solved;
  if (valid && warming != 0)
    for (std::size_t i = 0; i < _warmer_amounts.size(); ++i)
      gradients[i * point.size() + _amount_inputs] =
          (_warmer_amounts[i] - equations.amounts()[i]) / warming;
  return solved;
}

double
Linearisation::byTemperature(double value)
{
  if (_is_warmer)
    _warmer_watched.push_back(value);
  if (_is_warmer || _warming == 0)
    return 0;
  // A rate that takes another branch makes other comparisons
  _sound &= _watched < _warmer_watched.size();
  return _sound ? (_warmer_watched[_watched++] - value) / _warming : 0;
}

void
Linearisation::begin()
{
  const Equilibrium & equilibrium = _equations->equilibrium;
  const Basis & basis = *equilibrium.speciation.basis;
  const Balances & balances = equilibrium.balances;
  point.resize(basis.free + 1 + equilibrium.system.reactants.size());
  inputsOf(
      basis, equilibrium.system, balances.totals.data(), equilibrium.inventory.state, point.data());
  scales = point;
  std::copy_n(balances.gains.begin(), basis.free, scales.begin());
  _amount_inputs = point.size();
  if (_warming != 0)
  {
    point.push_back(_kelvin);
    scales.push_back(temperature_scale);
  }
  if (_is_warmer)
    _warmer_watched.clear();
  _watched = 0;
  phase_totals.assign(&balances.totals[basis.free], &balances.totals[basis.waterRow()]);
  const std::size_t reactants = _equations->rates.reactants;
  _sensitivity.assign(point.size() * reactants, 0);
  _by_totals.resize(_equations->rates.stride());
  _by_extents.resize(reactants);
  _by_inputs.assign(point.size(), 0);
  steepest.assign(point.size(), 0);
  margins.clear();
  gradients.clear();
  _sound = true;
}

void
Linearisation::chain()
{
  const Basis & basis = *_equations->equilibrium.speciation.basis;
  const std::size_t reactants = _by_extents.size();
  std::copy_n(_by_totals.begin(), basis.free, _by_inputs.begin());
  std::copy_n(&_by_totals[basis.waterRow()], 1 + reactants, &_by_inputs[basis.free]);
  _equations->rates.byExtents(basis, _by_totals.data(), _by_extents.data());
  for (std::size_t j = 0; j < _amount_inputs; ++j)
  {
    for (std::size_t k = 0; k < reactants; ++k)
      _by_inputs[j] += _by_extents[k] * _sensitivity[j * reactants + k];
    if (scales[j] == 0) // a reactant that has run out
      _by_inputs[j] = 0;
  }
}

void
Linearisation::chainUnknowns(int phase_row)
{
  std::fill(_by_totals.begin(), _by_totals.end(), 0.);
  _equations->equilibrium.balances.byTotals(_by_unknowns.data(), _by_totals.data());
  if (phase_row >= 0)
    _by_totals[phase_row] = 1;
  chain();
}

/// The sensitivity S obeys S' = J S + F, where J and F are taken to change evenly over the substep
void
Linearisation::propagate(double length)
{
  const Rates & rates = _equations->rates;
  const Basis & basis = *_equations->equilibrium.speciation.basis;
  const std::size_t n = rates.reactants;
  _forcing.resize(_sensitivity.size());
  for (std::size_t k = 0; k < n; ++k)
    for (std::size_t j = 0; j < _amount_inputs; ++j)
      _forcing[j * n + k] =
          rates.gradients[k * rates.stride() + j +
                          (static_cast<int>(j) < basis.free ? 0 : basis.phases.size())];
  if (length > 0 && (_sound = _phi.set(rates.reactants, rates.jacobian.data(), length)))
    for (std::size_t j = 0; j < _amount_inputs; ++j)
    {
      double * column = &_sensitivity[j * n];
      _work.resize(2 * n);
      for (std::size_t k = 0; k < n; ++k)
      {
        double first = _earlier_forcing[j * n + k], last = _forcing[j * n + k];
        for (std::size_t i = 0; i < n; ++i)
        {
          first += _earlier_jacobian[k * n + i] * column[i];
          last += rates.jacobian[k * n + i] * column[i];
        }
        _work[k] = first;
        _work[n + k] = last - first;
      }
      _phi.apply(1, length, _work.data(), column);
      _phi.apply(2, length, &_work[n], column);
    }
  _earlier_forcing.swap(_forcing);
  _earlier_jacobian = rates.jacobian;
}

void
Linearisation::addMargin(double value, double by_temperature, double sign)
{
  if (_warming != 0)
    _by_inputs.back() = by_temperature;
  if (std::all_of(_by_inputs.begin(), _by_inputs.end(), [](double slope) { return slope == 0; }))
    return;
  _sound &= sign * value > 0;
  margins.push_back(sign * value);
  for (const double slope : _by_inputs)
    margins.push_back(sign * slope);
}

void
Linearisation::watchPhases()
{
  Equilibrium & equilibrium = _equations->equilibrium;
  const Speciation & speciation = equilibrium.speciation;
  const ChemicalSystem & system = equilibrium.system;
  const Basis & basis = *speciation.basis;
  // A water may be saturated with a phase that it does not hold
  constexpr double slack = 1e-9, remote = 40;
  for (int p = 0; p < static_cast<int>(system.phases.size()); ++p)
  {
    const int local = basis.subsystem.local[system.phases[p].species];
    if (local < 0 || basis.row_of_phase[p] >= 0 ||
        equilibrium.inventory.leastChange(p) == equilibrium.inventory.mostChange(p))
      continue;
    const double sign = equilibrium.inventory.withheld[p] ? 1 : -1,
                 excess = speciation.excessSaturation(p);
    const double by_temperature = byTemperature(excess);
    if (_is_warmer || std::abs(excess) > remote)
      continue;
    _by_unknowns.assign(basis.width, 0);
    for (const auto & [column, coefficient] : basis.reactions[local])
      if (column < basis.unknowns)
        _by_unknowns[column] = coefficient;
    chainUnknowns();
    addMargin(excess + sign * slack, by_temperature, sign);
  }
  for (int m = 0; m < static_cast<int>(system.mixtures.size()); ++m)
    if (const auto & mixture = system.mixtures[m];
        !equilibrium.isPresent(mixture) && speciation.non_ideal.possible(m))
    {
      Balances & balances = equilibrium.balances;
      const int balance = balances.balanceOf(basis.auxiliary(mixture.unknown));
      const double excess = balances.sumOne(balance), by_temperature = byTemperature(excess);
      if (_is_warmer)
        continue;
      _terms.clear();
      for (const Term & term : basis.gains[balance])
        _terms.push_back({term.index, 1 / balances.gains[balance]});
      _by_unknowns.resize(basis.width);
      balances.gradient(_terms.data(), _terms.data() + _terms.size(), _by_unknowns.data());
      chainUnknowns();
      addMargin(excess - slack, by_temperature, -1);
    }
}

void
Linearisation::watchRates()
{
  Rates & rates = _equations->rates;
  const std::vector<double> & values = rates.quantities.values;
  _by_values.resize(values.size());
  _sway.assign(values.size(), 0);
  const auto perLogarithm = [&](std::size_t i)
  { return rates.quantities.isLogarithm(i) ? M_LN10 : 1 / values[i]; };
  const auto chainValues = [&]
  {
    rates.quantities.gradient(_equations->equilibrium, _by_values.data(), _by_totals.data());
    chain();
  };
  for (std::size_t i = 0; i < rates.programs.margins(); ++i)
  {
    const double margin = rates.programs.margin(i), by_temperature = byTemperature(margin);
    if (_is_warmer)
      continue;
    rates.programs.marginGradient(i, _by_values.data());
    for (std::size_t v = 0; v < values.size(); ++v)
      if (_by_values[v] != 0)
        _sway[v] = std::max(_sway[v], std::abs(_by_values[v] / (perLogarithm(v) * margin)));
    chainValues();
    // Beyond a comparison that comes out the other way, differences say nothing
    _sound &= margin * (margin + by_temperature * _warming) >= 0;
    addMargin(margin, by_temperature, margin < 0 ? -1 : 1);
  }
  if (_is_warmer)
    return;
  for (std::size_t i = 0; i < values.size(); ++i)
    if (values[i] != 0 && !rates.programs.onlyCompared(i))
    {
      std::fill(_by_values.begin(), _by_values.end(), 0.);
      _by_values[i] = perLogarithm(i) / rangeOfRead(rates.acts[i] ? HUGE_VAL : _sway[i]);
      chainValues();
      for (std::size_t j = 0; j < _amount_inputs; ++j)
        steepest[j] = std::max(steepest[j], std::abs(_by_inputs[j]));
    }
}

void
Linearisation::finish()
{
  Balances & balances = _equations->equilibrium.balances;
  const Basis & basis = *_equations->equilibrium.speciation.basis;
  const SparseRows & holdings = basis.subsystem.holdings;
  _by_unknowns.resize(basis.width);
  const auto keep = [this]
  { gradients.insert(gradients.end(), _by_inputs.begin(), _by_inputs.end()); };
  for (int i = 0; i < holdings.size(); ++i)
  {
    balances.gradient(holdings[i].begin(), holdings[i].end(), _by_unknowns.data());
    chainUnknowns();
    keep();
  }
  for (int row = basis.free; row < basis.waterRow(); ++row)
  {
    _terms.assign(basis.losses[row].begin(), basis.losses[row].end());
    for (const Term & term : basis.gains[row])
      _terms.push_back({term.index, -term.coefficient});
    balances.gradient(_terms.data(), _terms.data() + _terms.size(), _by_unknowns.data());
    chainUnknowns(row);
    keep();
  }
  const std::size_t reactants = _by_extents.size();
  for (std::size_t k = 0; k < reactants; ++k)
    for (std::size_t j = 0; j < point.size(); ++j)
      gradients.push_back(scales[j] == 0 ? 0 : _sensitivity[j * reactants + k]);
  const auto finite = [](const std::vector<double> & values)
  { return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }); };
  _sound &= _warming == 0 || _watched == _warmer_watched.size();
  valid = _sound && finite(gradients) && finite(margins) && finite(steepest);
}

void
Linearisation::see(double length, bool last)
{
  valid = false;
  if (length == 0)
    begin();
  const bool kinetic = length > 0 || !last;
  _sound &=
      _equations->equilibrium.regime_changes == 0 && (!kinetic || _equations->kinetics.smooth);
  if (_sound && kinetic && !_is_warmer)
    propagate(length);
  if (!_sound || (length > 0 && !last))
    return;
  _equations->equilibrium.balances.many_gradients = true;
  watchPhases();
  if (kinetic)
    watchRates();
  if (last && !_is_warmer)
    finish();
}
} // namespace poet
