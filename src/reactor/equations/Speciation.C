#include "reactor/equations/Speciation.h"

#include "reactor/equations/Constants.h"
#include "reactor/equations/Dense.h"

#include <algorithm>

namespace poet
{
using namespace constants;
using System = ChemicalSystem;

namespace
{
double
interpolate(const std::vector<double> & at, const std::vector<double> & values, double x)
{
  if (at.size() < 2)
    return values.at(0);
  const std::size_t i = std::upper_bound(at.begin() + 1, at.end() - 1, x) - at.begin();
  return values[i - 1] + (values[i] - values[i - 1]) * (x - at[i - 1]) / (at[i] - at[i - 1]);
}
} // namespace

Speciation::Speciation(const ChemicalSystem & of)
  : system(of), non_ideal(of), _ln_k(of.species.size()), _targets(of.phases.size())
{
  const auto height = static_cast<std::size_t>(dense::padded(static_cast<int>(of.species.size())));
  for (auto * values : {&moles, &ln_moles, &_by_strength})
    values->resize(height);
  x.resize(of.conserved + of.auxiliaries + 2 * dense::lanes);
  _scratch = x;
}

void
Speciation::setTemperature(double temperature)
{
  if (temperature == celsius)
    return;
  celsius = temperature;
  kelvin = temperature + zero_celsius;
  water.setTemperature(temperature);
  non_ideal.setTemperature(kelvin);
  const auto factors = LogK::factors(kelvin);
  for (std::size_t i = 0; i < _ln_k.size(); ++i)
    _ln_k[i] = dense::dot(factors.data(), system.species[i].log_k.coefficients.data(), 8);
  if (system.b_dot)
    _b_dot = interpolate(system.b_dot->celsius, system.b_dot->b_dot, celsius);

  for (std::size_t p = 0; p < _targets.size(); ++p)
  {
    _targets[p] = system.phases[p].target;
    if (auto gas = system.phases[p].gas)
    {
      constexpr double most = 3.5 * ln10, one = 1;
      double ln_phi = 0;
      const double pressure = std::exp(std::min(_targets[p], most));
      const bool ordinary = gas->atPressure(kelvin, pressure, &one, &ln_phi, nullptr).ordinary;
      _targets[p] += ordinary ? ln_phi : NAN;
    }
  }
}

void
Speciation::setLaws(Subsystem & subsystem) const
{
  using Form = ActivityLaw::Form;
  const std::size_t height = subsystem.height;
  subsystem.b_dot = _b_dot;
  subsystem.law.assign(5 * height, 0);
  for (int i = 0; i < subsystem.counted; ++i)
  {
    const ActivityLaw & law = system.species[subsystem.species[i]].law;
    const bool davies = law.form == Form::Davies;
    double * entry = &subsystem.law[i];
    entry[0] = law.weight;
    entry[height] = law.size;
    entry[2 * height] = davies;
    entry[3 * height] = ln10 * law.linear * (law.form == Form::BDot ? _b_dot : 1);
    entry[4 * height] = davies ? 0.3 * law.weight : 0;
  }
}

void
Speciation::adopt(Basis & next)
{
  basis = &next;
  if (next.kelvin != kelvin)
    next.setTemperature(kelvin, _ln_k);
  if (next.subsystem.b_dot != _b_dot)
    setLaws(next.subsystem);
}

void
Speciation::reset(Basis & first)
{
  adopt(first);
  std::fill(x.begin(), x.end(), 0.);
  non_ideal.reset(first.subsystem);
  _squeeze = 0;
}

void
Speciation::changeBasis(Basis & next)
{
  for (int row = 0; row < next.free; ++row)
    _scratch[row] = potential(next.species[row]);
  std::copy_n(&x[basis->free], system.auxiliaries, &_scratch[next.free]);
  x.swap(_scratch);
  adopt(next);
  setPhaseColumns();
}

void
Speciation::setPhaseColumns()
{
  for (int row = basis->free; row < basis->waterRow(); ++row)
    x[basis->columnOf(row)] =
        _targets[basis->phases[row - basis->free]] + compression(basis->species[row]);
}

double
Speciation::excessSaturation(int phase) const
{
  return lnActivity(basis->subsystem.local[system.phases[phase].species]) - _targets[phase];
}

double
Speciation::volumeTerm(int local) const
{
  const Species & one = species(local);
  const double strength = std::exp(auxiliary(System::ionic_strength));
  return _squeeze * one.volume.at(water, celsius, one.charge, strength)[0];
}

std::map<std::string, double>
Speciation::activities() const
{
  const Subsystem & subsystem = basis->subsystem;
  std::map<std::string, double> all;
  for (int i = 0; i < static_cast<int>(subsystem.species.size()); ++i)
    if (i < subsystem.solutes || (subsystem.redox && subsystem.species[i] == system.free_electron))
      all[species(i).name] = lnActivity(i) / ln10;
  return all;
}

double
Speciation::givenPressure() const
{
  return system.gas_pressure < 0 ? system.pressure : std::exp(auxiliary(system.gas_pressure));
}

void
Speciation::renewPressure()
{
  _given_pressure = givenPressure();
  _water_activity = std::exp(lnActivity(basis->species.back()));
  water.setPressure(_given_pressure, _water_activity, system.boils);
  _squeeze =
      system.b_dot ? 0 : std::max(water.pressure - 1, 0.) * 0.101325 / (gas_constant * kelvin);
  a = water.a;
  b = water.b;
  if (const auto & table = system.b_dot; table)
  {
    water.permittivity = table->permittivity;
    a = ln10 * interpolate(table->celsius, table->a, celsius);
    b = interpolate(table->celsius, table->b, celsius);
  }
  setPhaseColumns();
}

double
Speciation::pressureLag() const
{
  const double activity = std::exp(lnActivity(basis->species.back()));
  const double vapour = water.vapourPressure() * std::abs(activity - _water_activity);
  constexpr double by_volumes = 2e-3, by_density = 1e-4; // for each atm
  return by_volumes * std::abs(givenPressure() - _given_pressure) +
         (water.pressure > _given_pressure ? by_volumes : by_density) * vapour;
}

void
Speciation::excludeCoIons()
{
  constexpr double exclusion = 60;
  for (const auto & surface : system.surfaces)
  {
    const double psi = auxiliary(surface.potential);
    for (const int i : surface.layer)
      if (const int local = basis->subsystem.local[i];
          local >= 0 && system.species[i].charge * psi > 0)
        ln_moles[local] -= exclusion;
  }
}

void
Speciation::blendRivals(double root)
{
  const Subsystem & subsystem = basis->subsystem;
  const std::size_t height = subsystem.height, width = basis->width;
  for (const auto & rivalry : system.rivalries)
  {
    const int i = subsystem.local[rivalry.sorbed], ion = subsystem.local[rivalry.ion],
              rival = subsystem.local[rivalry.rival];
    if (i < 0 || rival < 0)
      continue;
    const double t = std::clamp((lnActivity(rival) - lnActivity(ion)) / ln10 + 1, 0., 1.);
    const double weight = t * t * (3 - 2 * t), slope = 6 * t * (1 - t) / ln10;
    const double * law = &subsystem.law[i];
    const double damping = 1 / (1 + (b * law[height] + law[2 * height]) * root);
    const double limiting = -a * root * law[0] * damping;
    const double salting =
        (law[3 * height] * (1 - 1 / rivalry.atoms) + a * law[4 * height]) * root * root;
    ln_moles[i] += weight * (limiting + salting);
    _by_strength[i] -= weight * (0.5 * limiting * damping + salting);

    double * slopes = &basis->slopes[i * width];
    for (int column = 0; column < basis->unknowns; ++column)
      slopes[column] = basis->linear[column * height + i];
    for (const auto & [species, sign] : {std::pair(rival, 1), std::pair(ion, -1)})
      for (const auto & [column, coefficient] : basis->reactions[species])
        if (column < basis->unknowns)
          slopes[column] += sign * coefficient * slope * (limiting + salting);
  }
}

void
Speciation::evaluate()
{
  const Subsystem & subsystem = basis->subsystem;
  const int height = subsystem.height;
  double * const ln = ln_moles.data();
  std::copy_n(basis->intercepts.data(), height, ln);
  dense::addColumns(basis->linear.data(), x.data(), basis->columns, height, ln);

  const double root = std::exp(auxiliary(System::ionic_strength) / 2), strength = root * root;
  dense::subtractDebyeHueckel(subsystem.law.data(), height, a, b, root, ln, _by_strength.data());
  blendRivals(root);
  for (const int i : subsystem.carbon_dioxide)
  {
    const auto & c = system.b_dot->carbon_dioxide;
    const double linear = (c[0] + c[1] * kelvin + c[2] / kelvin) * strength;
    const double bounded = (c[3] + c[4] * kelvin) * strength / (1 + strength);
    ln[i] -= linear - bounded;
    _by_strength[i] += linear - bounded / (1 + strength);
  }
  for (int i = 0; _squeeze > 0 && i < subsystem.counted; ++i)
    if (const Species & one = species(i); one.kind != Species::Kind::Water)
    {
      const auto [volume, slope] = one.volume.at(water, celsius, one.charge, strength);
      ln[i] -= _squeeze * volume;
      _by_strength[i] += _squeeze * slope;
    }
  if (system.donnan.only_counter_ions)
    excludeCoIons();
  if (non_ideal.any())
    for (int i = 0; i < subsystem.counted; ++i)
      ln[i] -= non_ideal.excess[i];
  dense::exponentials(ln, height, moles.data());
}

void
Speciation::shift(int column, double change)
{
  const int height = basis->subsystem.height;
  x[column] += change;
  dense::addColumns(&basis->linear[static_cast<std::size_t>(column) * height],
                    &change,
                    1,
                    height,
                    ln_moles.data());
  dense::exponentials(ln_moles.data(), height, moles.data());
}

void
Speciation::differentiateByPressure()
{
  const std::size_t height = basis->subsystem.height, width = basis->width;
  const double part = _squeeze > 0 ? water.pressure / (water.pressure - 1) : 0;
  double * slope = &basis->slopes[basis->auxiliary(system.gas_pressure)];
  for (int i = 0; i < basis->subsystem.counted; ++i)
    slope[i * width] = species(i).kind == Species::Kind::Water ? 0 : -part * compression(i);
  for (int row = basis->free; row < basis->waterRow(); ++row)
  {
    const double change = part * compression(basis->species[row]);
    for (int i = 0; i < basis->subsystem.counted; ++i)
      slope[i * width] += change * basis->linear[basis->columnOf(row) * height + i];
  }
}

bool
Speciation::differentiate()
{
  const std::size_t column = basis->auxiliary(System::ionic_strength), width = basis->width;
  const double * linear = &basis->linear[column * basis->subsystem.height];
  double * slope = &basis->slopes[column];
  for (int i = 0; i < basis->subsystem.counted; ++i, slope += width)
    *slope = linear[i] - _by_strength[i];
  if (system.gas_pressure >= 0)
    differentiateByPressure();
  _slopes = non_ideal.any() ? non_ideal.differentiate(*this) : basis->slopes.data();
  return _slopes;
}
} // namespace poet
