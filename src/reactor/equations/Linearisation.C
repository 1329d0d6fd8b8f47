#include "reactor/equations/Linearisation.h"

#include <algorithm>

namespace poet
{
void
Linearisation::inputsOf(const Basis & basis,
                        const ChemicalSystem & system,
                        const double * totals,
                        const double * state,
                        std::vector<double> & inputs)
{
  inputs.assign(totals, totals + basis.free);
  inputs.push_back(totals[basis.waterRow()]);
  for (const auto & reactant : system.reactants)
    inputs.push_back(std::max(state[reactant.variable], 0.));
}

void
Linearisation::attach(Equations & equations)
{
  _equations = &equations;
  valid = false;
}

void
Linearisation::begin()
{
  const Equilibrium & equilibrium = _equations->equilibrium;
  const Basis & basis = *equilibrium.speciation.basis;
  const Balances & balances = equilibrium.balances;
  inputsOf(basis, equilibrium.system, balances.totals.data(), equilibrium.inventory.state, point);
  scales = point;
  std::copy_n(balances.gains.begin(), basis.free, scales.begin());
  phase_totals.assign(&balances.totals[basis.free], &balances.totals[basis.waterRow()]);
  const std::size_t reactants = _equations->rates.reactants;
  _sensitivity.assign(point.size() * reactants, 0);
  _by_totals.resize(_equations->rates.stride());
  _by_extents.resize(reactants);
  _by_inputs.resize(point.size());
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
  for (std::size_t j = 0; j < point.size(); ++j)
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
    for (std::size_t j = 0; j < point.size(); ++j)
      _forcing[j * n + k] =
          rates.gradients[k * rates.stride() + j +
                          (static_cast<int>(j) < basis.free ? 0 : basis.phases.size())];
  if (length > 0 && (_sound = _phi.set(rates.reactants, rates.jacobian.data(), length)))
    for (std::size_t j = 0; j < point.size(); ++j)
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
Linearisation::addMargin(double value, double sign)
{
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
    if (std::abs(excess) > remote)
      continue;
    _by_unknowns.assign(basis.width, 0);
    for (const auto & [column, coefficient] : basis.reactions[local])
      if (column < basis.unknowns)
        _by_unknowns[column] = coefficient;
    chainUnknowns();
    addMargin(excess + sign * slack, sign);
  }
  for (int m = 0; m < static_cast<int>(system.mixtures.size()); ++m)
    if (const auto & mixture = system.mixtures[m];
        !equilibrium.isPresent(mixture) && speciation.non_ideal.possible(m))
    {
      Balances & balances = equilibrium.balances;
      const int balance = balances.balanceOf(basis.auxiliary(mixture.unknown));
      const double excess = balances.sumOne(balance);
      _terms.clear();
      for (const Term & term : basis.gains[balance])
        _terms.push_back({term.index, 1 / balances.gains[balance]});
      _by_unknowns.resize(basis.width);
      balances.gradient(_terms.data(), _terms.data() + _terms.size(), _by_unknowns.data());
      chainUnknowns();
      addMargin(excess - slack, -1);
    }
}

void
Linearisation::watchRates()
{
  Rates & rates = _equations->rates;
  const std::vector<double> & values = rates.quantities.values;
  _by_values.resize(values.size());
  const auto chainValues = [&]
  {
    rates.quantities.gradient(_equations->equilibrium, _by_values.data(), _by_totals.data());
    chain();
  };
  for (std::size_t i = 0; i < rates.programs.margins(); ++i)
  {
    rates.programs.marginGradient(i, _by_values.data());
    chainValues();
    addMargin(rates.programs.margin(i), rates.programs.margin(i) < 0 ? -1 : 1);
  }
  for (std::size_t i = 0; i < values.size(); ++i)
    if (values[i] != 0 && !rates.programs.onlyCompared(i))
    {
      std::fill(_by_values.begin(), _by_values.end(), 0.);
      _by_values[i] = rates.quantities.isLogarithm(i) ? M_LN10 : 1 / values[i];
      chainValues();
      for (std::size_t j = 0; j < point.size(); ++j)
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
  if (_sound && kinetic)
    propagate(length);
  if (!_sound || (length > 0 && !last))
    return;
  _equations->equilibrium.balances.many_gradients = true;
  watchPhases();
  if (kinetic)
    watchRates();
  if (last)
    finish();
}
} // namespace poet
