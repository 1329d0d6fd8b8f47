#include "reactor/equations/Rates.h"

#include "model/Text.h"

#include <algorithm>

namespace poet
{
namespace
{
/// Such a program reacts so much in each of the integrator's substeps, however long they are
bool
ignoresTime(const BasicSource & source, const BasicContext & context)
{
  if (lowerCase(source.text).find("get") != std::string::npos)
    return false; // it may take them from another rate
  Basic alone({source}, context);
  const std::vector<Quantity> & inputs = alone.inputs();
  if (std::any_of(inputs.begin(),
                  inputs.end(),
                  [](const Quantity & one) { return one.function == "TIME"; }))
    return false;
  const std::vector<double> ones(inputs.size(), 1), halves(inputs.size(), 0.5);
  const auto saves = [&](const std::vector<double> & values)
  { return alone.run(values.data(), false) != Basic::Status::Done || alone.saved(0) != 0; };
  return saves(ones) || saves(halves);
}
} // namespace

Rates::Rates(ChemicalSystem & system)
  : reactants(static_cast<int>(system.reactants.size())),
    programs(system.rates, system.context),
    quantities(system, programs.inputs()),
    weighs(reactants),
    _system(system),
    _clock(quantities.readsClock()),
    _by_inputs(programs.inputs().size()),
    _spent(reactants)
{
  for (const BasicSource & source : system.rates)
    if (!system.unit_time && ignoresTime(source, system.context))
      throw BasicUnsupported(source.name + " saves moles that do not depend on TIME");
  const std::size_t n = unknowns();
  values.assign(n, 1);
  jacobian.resize(n * n);
  gradients.resize(n * stride());
  for (std::size_t i = 0; i < _by_inputs.size(); ++i)
    if (const int k = quantities.reactantOf(i); k >= 0 && !programs.onlyCompared(i))
      weighs[k] = true;
}

bool
Rates::evaluate(const Equilibrium & equilibrium,
                const double * moles,
                const Quantities::Clock & clock,
                bool record)
{
  quantities.evaluate(equilibrium, moles, clock);
  const Basic::Status status = programs.run(quantities.values.data(), record);
  endless = status == Basic::Status::Endless;
  if (status != Basic::Status::Done)
    return false;
  _unit = clock.unit;
  for (int k = 0; k < reactants; ++k)
  {
    values[k] = programs.saved(k) / _unit;
    if (!std::isfinite(values[k]))
      return false;
    _spent[k] = moles[k] <= 0 && values[k] > 0;
    if (_spent[k])
      values[k] = 0;
  }
  return true;
}

void
Rates::byExtents(const Basis & basis, const double * gradient, double * out) const
{
  const double * by_moles = gradient + basis.rows();
  for (int k = 0; k < reactants; ++k)
    out[k] = basis.contents.dot(basis.subsystem.local[_system.reactants[k].species], gradient) -
             by_moles[k];
  if (_clock)
    out[reactants] = by_moles[reactants];
}

void
Rates::differentiate(Equilibrium & equilibrium)
{
  equilibrium.balances.many_gradients = 10 * reactants > equilibrium.speciation.basis->unknowns;
  acts.assign(_by_inputs.size(), false);
  for (std::size_t k = 0; k < static_cast<std::size_t>(reactants); ++k)
  {
    programs.savedGradient(k, _by_inputs.data());
    for (std::size_t i = 0; i < _by_inputs.size(); ++i)
    {
      acts[i] = acts[i] || _by_inputs[i] != 0;
      _by_inputs[i] = _spent[k] ? 0 : _by_inputs[i] / _unit;
    }
    double * gradient = &gradients[k * stride()];
    quantities.gradient(equilibrium, _by_inputs.data(), gradient);
    byExtents(*equilibrium.speciation.basis, gradient, &jacobian[k * unknowns()]);
  }
}
} // namespace poet
