#include "reactor/equations/Quantities.h"

#include "reactor/equations/Constants.h"

#include <algorithm>
#include <utility>

namespace poet
{
using namespace constants;
using System = ChemicalSystem;

namespace
{
/// Calls `visit(unknown, coefficient)` for the potentials that enter a sorbed species' activity
template <typename Visit>
void
forPotentials(const Species & species, Visit visit)
{
  if (species.kind == Species::Kind::Sorbed)
    for (std::size_t k = 1; k < species.scaling.size(); ++k) // the first is its site
      visit(species.scaling[k].index, species.scaling[k].coefficient);
}
} // namespace

Quantities::Quantities(ChemicalSystem & system, const std::vector<Quantity> & quantities)
  : values(quantities.size()), _slopes(quantities.size()), _reactants(system.reactants.size())
{
  for (const Quantity & quantity : quantities)
    _bound.push_back(bind(system, quantity));
}

bool
Quantities::reads(Form form) const
{
  return std::any_of(
      _bound.begin(), _bound.end(), [form](const Bound & b) { return b.form == form; });
}

void
Quantities::evaluate(const Equilibrium & equilibrium, const double * moles, const Clock & clock)
{
  const Speciation & speciation = equilibrium.speciation;
  const System & system = speciation.system;
  const Subsystem & subsystem = speciation.basis->subsystem;
  const double kg = speciation.moles[speciation.basis->species.back()] * system.molar_mass;
  for (std::size_t i = 0; i < _bound.size(); ++i)
  {
    const Bound & bound = _bound[i];
    double &value = values[i], &slope = _slopes[i];
    value = slope = 0;
    switch (bound.form)
    {
      case Form::Constant:
        break;
      case Form::Activity:
        if (const int local = subsystem.local[bound.index]; local >= 0)
        {
          double ln = speciation.lnActivity(local);
          forPotentials(system.species[bound.index],
                        [&](int unknown, double c) { ln += c * speciation.auxiliary(unknown); });
          if (bound.index == system.free_electron && !subsystem.redox)
            ln = -ln10 * system.pe;
          value = bound.logarithm ? ln / ln10 : std::exp(ln);
          slope = bound.logarithm ? 1 / ln10 : value;
        }
        else
          value = bound.absent;
        break;
      case Form::Sum:
        for (const auto & [species, coefficient] : bound.species)
          if (const int local = subsystem.local[species]; local >= 0)
            value += coefficient * speciation.moles[local];
        slope = bound.per_kg ? 1 / kg : 1;
        if (bound.logarithm && value > 0)
        {
          value = std::log10(value * std::exchange(slope, 1 / (ln10 * value)));
          break;
        }
        value *= slope;
        // What a ghost of an element amounts to is none, but grows with it
        if (constexpr double none = 1e-50; bound.absent == 0 ? std::abs(value) < none : value == 0)
          value = bound.absent;
        break;
      case Form::Auxiliary:
        slope = value = std::exp(speciation.auxiliary(bound.index));
        break;
      case Form::Phase:
        value = std::max(
            equilibrium.inventory.initial(bound.index) + equilibrium.change(bound.index), 0.);
        break;
      case Form::Reactant:
        value = moles[bound.index];
        break;
      case Form::Celsius:
        value = speciation.celsius;
        break;
      case Form::Pressure:
        value = speciation.water.pressure;
        break;
      case Form::Unit:
        value = clock.unit;
        break;
      case Form::Step:
        value = clock.step;
        break;
      case Form::Elapsed:
        value = clock.elapsed;
        break;
      case Form::Time:
        value = clock.start + clock.elapsed;
        break;
    }
    value += bound.offset;
  }
}

void
Quantities::gradient(Equilibrium & equilibrium, const double * by_values, double * out)
{
  const Basis & basis = *equilibrium.speciation.basis;
  const System & system = equilibrium.system;
  const auto & local = basis.subsystem.local;
  double *const by_moles = out + basis.rows(), &by_time = by_moles[_reactants];
  std::fill_n(by_moles, _reactants + 1, 0.);
  _by_unknowns.assign(basis.width, 0);
  _terms.clear();
  bool any = false;
  for (std::size_t i = 0; i < _bound.size(); ++i)
  {
    const Bound & bound = _bound[i];
    if (by_values[i] == 0 || !std::isfinite(by_values[i]))
      continue;
    const double weight = by_values[i] * _slopes[i];
    any |= weight != 0;
    if (bound.form == Form::Activity && weight != 0)
    {
      for (const auto & [column, coefficient] : basis.reactions[local[bound.index]])
        if (column < basis.unknowns)
          _by_unknowns[column] += weight * coefficient;
      forPotentials(system.species[bound.index],
                    [&](int unknown, double c)
                    { _by_unknowns[basis.auxiliary(unknown)] += weight * c; });
    }
    else if (bound.form == Form::Sum)
    {
      for (const auto & [species, coefficient] : bound.species)
        if (local[species] >= 0)
          _terms.push_back({local[species], weight * coefficient});
      if (bound.per_kg)
        _by_unknowns[basis.auxiliary(System::water_mass)] -=
            by_values[i] * (bound.logarithm ? 1 / ln10 : values[i]);
    }
    else if (bound.form == Form::Auxiliary)
      _by_unknowns[basis.auxiliary(bound.index)] += weight;
    else if (const int row = bound.form == Form::Phase ? basis.row_of_phase[bound.index] : -1;
             row >= 0)
    {
      for (const auto & [species, coefficient] : basis.gains[row])
        _terms.push_back({species, -by_values[i] * coefficient});
      for (const auto & [species, coefficient] : basis.losses[row])
        _terms.push_back({species, by_values[i] * coefficient});
    }
    else if (bound.form == Form::Reactant)
      by_moles[bound.index] += by_values[i];
    else if (bound.form == Form::Elapsed || bound.form == Form::Time)
      by_time += by_values[i];
  }

  if (!_terms.empty())
  {
    _part.resize(basis.width);
    equilibrium.balances.gradient(_terms.data(), _terms.data() + _terms.size(), _part.data());
    for (int j = 0; j < basis.unknowns; ++j)
      _by_unknowns[j] += _part[j];
  }
  if (any || !_terms.empty())
    equilibrium.balances.byTotals(_by_unknowns.data(), out);
  else
    std::fill_n(out, basis.rows(), 0.);
  for (std::size_t i = 0; i < _bound.size(); ++i)
    if (_bound[i].form == Form::Phase && basis.row_of_phase[_bound[i].index] >= 0)
      out[basis.row_of_phase[_bound[i].index]] += by_values[i];
}
} // namespace poet
