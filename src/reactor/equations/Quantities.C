#include "reactor/equations/Quantities.h"

#include "reactor/equations/Constants.h"
#include "reactor/equations/QuantityBinder.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace poet
{
using namespace constants;
using System = ChemicalSystem;
using Form = BoundQuantity::Form;

namespace
{
/// So few moles for each of water change no digit of a volume
constexpr double unseen = 1e-17;

/// Calls `visit(unknown, coefficient)` for the potentials that enter a sorbed species' activity
template <typename Visit>
void
forPotentials(const Species & species, Visit visit)
{
  if (species.kind == Species::Kind::Sorbed)
    for (std::size_t k = 1; k < species.scaling.size(); ++k) // the first is its site
      visit(species.scaling[k].index, species.scaling[k].coefficient);
}

double
molesOf(const Speciation & speciation, int species)
{
  const int local = speciation.basis->subsystem.local[species];
  return local < 0 ? 0 : speciation.moles[local];
}

/// Also of amounts that are too small for a double
double
lnMolesOf(const Speciation & speciation, int species)
{
  constexpr double least =
      -500; // dense::exponentials() stops there, and Newton's last step follows
  const int local = speciation.basis->subsystem.local[species];
  return std::log(molesOf(speciation, species)) +
         (local < 0 ? 0 : std::min(speciation.ln_moles[local] - least, 0.));
}

double
lnActivity(const Speciation & speciation, int species)
{
  const System & system = speciation.system;
  const Subsystem & subsystem = speciation.basis->subsystem;
  if (subsystem.local[species] < 0)
    return -HUGE_VAL;
  if (species == system.free_electron && !subsystem.redox)
    return -ln10 * system.pe;
  double ln = speciation.lnActivity(subsystem.local[species]);
  forPotentials(system.species[species],
                [&](int unknown, double c) { ln += c * speciation.auxiliary(unknown); });
  return ln;
}

double
lnCoefficient(const Speciation & speciation, int species)
{
  const Species & one = speciation.system.species[species];
  return lnActivity(speciation, species) - lnMolesOf(speciation, species) + one.ln_factor +
         speciation.auxiliary(one.scaling.front().index);
}

/// And its derivative by ln I
std::array<double, 2>
molarVolume(const Speciation & speciation, int species)
{
  const Species & one = speciation.system.species[species];
  const double strength = std::exp(speciation.auxiliary(System::ionic_strength));
  return one.volume.at(speciation.water, speciation.celsius, one.charge, strength);
}

/// The pressure, or the molar volume. `slope` is RT / V where the volume is fixed.
double
ofGasPhase(BoundQuantity & bound, const Equilibrium & equilibrium)
{
  const Speciation & speciation = equilibrium.speciation;
  const System::Mixture & mixture = equilibrium.system.mixtures[bound.index];
  std::vector<double> moles, unused(mixture.members.size());
  for (const int member : mixture.members)
    moles.push_back(molesOf(speciation, member));
  const double total = std::accumulate(moles.begin(), moles.end(), 0.), kelvin = speciation.kelvin;
  constexpr double least_bubble = 1e-12; // mol
  if (total < (mixture.pressure ? least_bubble : least_element))
    return 0;
  if (!mixture.pressure)
  {
    const double volume = equilibrium.inventory.state[mixture.volume];
    bound.slope = gas_constant_litre * kelvin / volume;
    return bound.gas
               ? bound.gas->atVolume(kelvin, volume, moles.data(), unused.data(), nullptr).pressure
               : total * bound.slope;
  }
  const double pressure = *mixture.pressure;
  if (bound.form == Form::GasPressure)
    return pressure;
  return bound.gas ? bound.gas->atPressure(kelvin, pressure, moles.data(), unused.data(), nullptr)
                         .molar_volume
                   : gas_constant_litre * kelvin / pressure;
}

double
sumOfAmounts(BoundQuantity & bound, const Speciation & speciation)
{
  double value = 0;
  for (const auto & [species, coefficient] : bound.species)
    value += coefficient * molesOf(speciation, species);
  const System & system = speciation.system;
  bound.slope = bound.per_kg ? 1 / (molesOf(speciation, system.h2o) * system.molar_mass) : 1;
  if (bound.logarithm && value > 0)
    return std::log10(value * std::exchange(bound.slope, 1 / (ln10 * value)));
  value *= bound.slope;
  // What a ghost of an element amounts to is none, but grows with it
  constexpr double none = 1e-50;
  return (bound.absent == 0 ? std::abs(value) < none : value == 0) ? bound.absent : value;
}

/// A logarithm as the quantity has it
double
fromLn(BoundQuantity & bound, double ln)
{
  const double value = bound.logarithm ? ln / ln10 : std::exp(ln);
  bound.slope = bound.logarithm ? 1 / ln10 : value;
  return value;
}
} // namespace

Quantities::Quantities(ChemicalSystem & system, const std::vector<Quantity> & quantities, Use use)
  : values(quantities.size()),
    _use(use),
    _bound(quantities.size()),
    _reactants(system.reactants.size())
{
  QuantityBinder binder(system, _bound, use == Use::Columns);
  for (std::size_t i = 0; i < quantities.size(); ++i)
  {
    BoundQuantity bound = binder.bind(quantities[i]);
    _bound[i] = std::move(bound);
  }
  for (const BoundQuantity & bound : _bound)
  {
    _reads_clock |= bound.form == Form::Time || bound.form == Form::Elapsed;
    _reads_phases |= bound.form == Form::Phase;
  }
}

Quantities::~Quantities() = default;

int
Quantities::reactantOf(std::size_t i) const
{
  return _bound[i].form == Form::Reactant ? _bound[i].index : -1;
}

bool
Quantities::isLogarithm(std::size_t i) const
{
  return _bound[i].logarithm;
}

bool
Quantities::isAbsent(std::size_t i) const
{
  return _bound[i].absent != 0 && values[i] == _bound[i].absent;
}

bool
Quantities::lacks(const Equilibrium & equilibrium, int species) const
{
  const System & system = equilibrium.system;
  if (equilibrium.speciation.basis->subsystem.local[species] < 0)
    return true;
  if (_use == Use::Rates)
    return false;
  // An element that a kinetic reactant has is in the equations even where there is none of it
  const Inventory & inventory = equilibrium.inventory;
  const int first_site = System::first_element + static_cast<int>(system.elements.size());
  for (const Term & master : system.species[species].reaction)
  {
    if (master.index < System::first_element || master.index >= first_site)
      continue;
    double total = inventory.reachable[master.index];
    for (std::size_t k = 0; k < _reactants; ++k)
      for (const Term & term : system.species[system.reactants[k].species].content)
        total += term.index == master.index ? term.coefficient * inventory.extents[k] : 0;
    if (total <= least_element)
      return true;
  }
  return false;
}

double
Quantities::product(BoundQuantity & bound) const
{
  double value = bound.factor;
  for (const auto & [operand, power] : bound.operands)
    value *= std::pow(_bound[operand].value, power);
  bound.missing = !std::isfinite(value);
  return bound.missing ? bound.absent : value;
}

double
Quantities::valueOf(BoundQuantity & bound,
                    const Equilibrium & equilibrium,
                    const double * moles,
                    const Clock & clock)
{
  const Speciation & speciation = equilibrium.speciation;
  const Inventory & inventory = equilibrium.inventory;
  double value = 0;
  switch (bound.form)
  {
    case Form::Constant:
      return bound.absent;
    case Form::Activity:
      return fromLn(bound, lnActivity(speciation, bound.index));
    case Form::Coefficient:
      bound.missing = !(molesOf(speciation, bound.index) > 0);
      return bound.missing ? bound.absent : fromLn(bound, lnCoefficient(speciation, bound.index));
    case Form::Sum:
      return sumOfAmounts(bound, speciation);
    case Form::Volume:
    case Form::MolarVolume:
      for (auto [species, times] : bound.species)
        if (times *= bound.form == Form::Volume ? molesOf(speciation, species) : 1;
            std::abs(times) > unseen * molesOf(speciation, speciation.system.h2o))
        {
          const auto [volume, by_strength] = molarVolume(speciation, species);
          value += times * volume;
          bound.slope += times * by_strength;
        }
      return value;
    case Form::Auxiliary:
      return bound.slope = std::exp(speciation.auxiliary(bound.index));
    case Form::Potential:
      bound.slope = 1;
      return speciation.auxiliary(bound.index);
    case Form::Variable:
      return inventory.state[bound.index];
    case Form::Phase:
      return std::max(inventory.initial(bound.index) + equilibrium.change(bound.index), 0.);
    case Form::PhaseChange:
      return equilibrium.change(bound.index);
    case Form::Reactant:
      return moles[bound.index];
    case Form::ReactantChange:
      return -inventory.extents[bound.index];
    case Form::InitialMoles:
      return equilibrium.system.rates[bound.index].initial_moles;
    case Form::Parameter:
      return equilibrium.system.rates[bound.index].parameters[static_cast<int>(bound.factor)];
    case Form::Celsius:
      return speciation.celsius;
    case Form::Water: // the slopes of its other properties are small
      bound.slope = bound.property == &PureWater::pressure ? speciation.water.pressure : 0;
      return speciation.water.*bound.property;
    case Form::DebyeHueckel:
      return bound.index == 0 ? speciation.a / ln10 : speciation.b;
    case Form::LogK:
    {
      const auto factors = LogK::factors(speciation.kelvin);
      const auto & coefficients = bound.log_k.coefficients;
      return std::inner_product(factors.begin(), factors.end(), coefficients.begin(), 0.) / ln10;
    }
    case Form::Squeeze:
      if (const double pressure = speciation.water.pressure;
          pressure > 1 && !equilibrium.system.b_dot)
      {
        bound.slope = pressure * bar_per_atm / (10 * gas_constant * speciation.kelvin);
        value = bound.slope * (pressure - 1) / pressure;
      }
      return value;
    case Form::GasPressure:
    case Form::GasVolume:
      return ofGasPhase(bound, equilibrium);
    case Form::PureGas:
    {
      constexpr double one = 1;
      bound.gas->atPressure(speciation.kelvin, bound.factor, &one, &value, nullptr);
      return std::exp(value);
    }
    case Form::Unit:
      return clock.unit;
    case Form::Step:
      return clock.step;
    case Form::Elapsed:
      return clock.elapsed;
    case Form::Time:
      return clock.start + clock.elapsed;
    case Form::Combination:
      for (const auto & [operand, coefficient] : bound.operands)
        value += coefficient * _bound[operand].value;
      return value;
    case Form::Product:
      return product(bound);
  }
  return value;
}

void
Quantities::evaluate(const Equilibrium & equilibrium, const double * moles, const Clock & clock)
{
  const auto renew = [&](BoundQuantity & bound)
  {
    bound.slope = 0;
    bound.missing = bound.needs >= 0 && lacks(equilibrium, bound.needs);
    return bound.value = bound.missing ? bound.absent
                                       : valueOf(bound, equilibrium, moles, clock) + bound.offset;
  };
  std::for_each(_bound.begin() + values.size(), _bound.end(), renew);
  std::transform(_bound.begin(), _bound.begin() + values.size(), values.begin(), renew);
}

void
Quantities::addLnActivity(const Speciation & speciation, int species, double weight)
{
  const Basis & basis = *speciation.basis;
  if (weight == 0)
    return;
  const int local = basis.subsystem.local[species];
  for (const auto & [column, coefficient] : basis.reactions[local])
    if (column < basis.unknowns)
      _by_unknowns[column] += weight * coefficient;
  forPotentials(speciation.system.species[species],
                [&](int unknown, double c)
                { _by_unknowns[basis.auxiliary(unknown)] += weight * c; });
  // The columns hold the work of compression too, which varies with ionic strength and pressure
  const double pressure = speciation.water.pressure;
  if (pressure <= 1)
    return;
  double work = speciation.compression(local);
  if (const auto [volume, by_strength] = molarVolume(speciation, species); work != 0)
    _by_unknowns[basis.auxiliary(System::ionic_strength)] -= weight * work * by_strength / volume;
  if (const int unknown = speciation.system.gas_pressure; unknown >= 0)
  {
    for (int row = basis.free; row < basis.waterRow(); ++row)
      work -= basis.reactions.entry(local, basis.columnOf(row)) *
              speciation.compression(basis.species[row]);
    _by_unknowns[basis.auxiliary(unknown)] -= weight * work * pressure / (pressure - 1);
  }
}

void
Quantities::addGradient(const BoundQuantity & bound, const Speciation & speciation, double by_value)
{
  const Basis & basis = *speciation.basis;
  const auto & local = basis.subsystem.local;
  const double weight = by_value * bound.slope;
  const auto addAuxiliary = [&](int unknown, double slope)
  {
    if (unknown >= 0 && unknown < speciation.system.solved)
      _by_unknowns[basis.auxiliary(unknown)] += slope;
  };
  switch (bound.form)
  {
    case Form::Activity:
      return addLnActivity(speciation, bound.index, weight);
    case Form::Coefficient:
      addLnActivity(speciation, bound.index, weight);
      _terms.push_back({local[bound.index], -weight / molesOf(speciation, bound.index)});
      return addAuxiliary(speciation.system.species[bound.index].scaling.front().index, weight);
    case Form::Sum:
      for (const auto & [species, coefficient] : bound.species)
        if (local[species] >= 0)
          _terms.push_back({local[species], weight * coefficient});
      if (bound.per_kg)
        addAuxiliary(System::water_mass, -by_value * (bound.logarithm ? 1 / ln10 : bound.value));
      return;
    case Form::Volume:
      for (const auto & [species, coefficient] : bound.species)
        if (local[species] >= 0)
          _terms.push_back(
              {local[species], by_value * coefficient * molarVolume(speciation, species)[0]});
      [[fallthrough]];
    case Form::MolarVolume:
      return addAuxiliary(System::ionic_strength, weight);
    case Form::Auxiliary:
    case Form::Potential:
      return addAuxiliary(bound.index, weight);
    case Form::Water:
    case Form::Squeeze:
      return addAuxiliary(speciation.system.gas_pressure, weight);
    case Form::Phase:
      if (const int row = basis.row_of_phase[bound.index]; row >= 0)
      {
        for (const auto & [species, coefficient] : basis.gains[row])
          _terms.push_back({species, -by_value * coefficient});
        for (const auto & [species, coefficient] : basis.losses[row])
          _terms.push_back({species, by_value * coefficient});
      }
      return;
    case Form::GasPressure: // by Gibbs and Duhem, V dP = RT sum of n d ln f
      for (const int member : speciation.system.mixtures[bound.index].members)
        addLnActivity(speciation, member, weight * molesOf(speciation, member));
      return;
    case Form::Combination:
      for (const auto & [operand, coefficient] : bound.operands)
        _bound[operand].weight += by_value * coefficient;
      return;
    case Form::Product:
      for (const Term & by : bound.operands)
      {
        double slope = by_value * bound.factor * by.coefficient;
        for (const auto & [operand, power] : bound.operands)
          slope *= std::pow(_bound[operand].value, operand == by.index ? power - 1 : power);
        _bound[by.index].weight += slope;
      }
      return;
    default:
      return;
  }
}

void
Quantities::gradient(Equilibrium & equilibrium, const double * by_values, double * out)
{
  const Basis & basis = *equilibrium.speciation.basis;
  double *const by_moles = out + basis.rows(), &by_time = by_moles[_reactants];
  std::fill_n(by_moles, _reactants + 1, 0.);
  _by_unknowns.assign(basis.width, 0);
  _terms.clear();
  for (std::size_t i = 0; i < _bound.size(); ++i)
    _bound[i].weight = i < values.size() ? by_values[i] : 0;
  const auto add = [&](BoundQuantity & bound)
  {
    if (bound.missing || !std::isfinite(bound.weight))
      bound.weight = 0;
    if (bound.weight == 0)
      return;
    if (bound.form == Form::Reactant)
      by_moles[bound.index] += bound.weight;
    else if (bound.form == Form::Elapsed || bound.form == Form::Time)
      by_time += bound.weight;
    else
      addGradient(bound, equilibrium.speciation, bound.weight);
  };
  std::for_each(_bound.begin(), _bound.begin() + values.size(), add);
  std::for_each(_bound.rbegin(), _bound.rend() - values.size(), add);

  if (!_terms.empty())
  {
    _part.resize(basis.width);
    equilibrium.balances.gradient(_terms.data(), _terms.data() + _terms.size(), _part.data());
    for (int j = 0; j < basis.unknowns; ++j)
      _by_unknowns[j] += _part[j];
  }
  if (std::any_of(_by_unknowns.begin(), _by_unknowns.end(), [](double x) { return x != 0; }))
    equilibrium.balances.byTotals(_by_unknowns.data(), out);
  else
    std::fill_n(out, basis.rows(), 0.);
  for (const BoundQuantity & bound : _bound)
    if (bound.form == Form::Phase && basis.row_of_phase[bound.index] >= 0)
      out[basis.row_of_phase[bound.index]] += bound.weight;
}
} // namespace poet
