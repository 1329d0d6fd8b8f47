#include "reactor/equations/NonIdeal.h"

#include "reactor/equations/Constants.h"
#include "reactor/equations/Speciation.h"

#include <algorithm>
#include <numeric>

namespace poet
{
using System = ChemicalSystem;

namespace
{
/// Guggenheim's binary solid, by the mole fraction x of its second member
struct Guggenheim
{
  Guggenheim(const System::Mixture & solid, double kelvin)
    : a0(solid.guggenheim[0] * 1000 / (constants::gas_constant * kelvin)),
      a1(solid.guggenheim[1] * 1000 / (constants::gas_constant * kelvin))
  {
  }
  double first(double x) const { return x * x * (a0 - a1 * (3 - 4 * x)); }
  double second(double x) const { return (1 - x) * (1 - x) * (a0 + a1 * (4 * x - 1)); }
  /// x times this is the derivative of first(), and x - 1 times it that of second()
  double bend(double x) const { return 2 * a0 - 6 * a1 + 12 * a1 * x; }

  double a0, a1;
};

/// atm. Pressure has no effect below the one, and PHREEQC holds it at the other.
constexpr double least_pressure = 1e-3, most_gas_pressure = 1500;

bool
isNonIdeal(const System::Mixture & mixture)
{
  return mixture.gas || mixture.volume >= 0 || mixture.branch > 0;
}
} // namespace

NonIdeal::NonIdeal(const ChemicalSystem & system)
  : _system(system), _any(system.interaction), _ranges(system.mixtures.size(), {0, 1})
{
  for (const auto & one : system.mixtures)
  {
    _any |= isNonIdeal(one);
    _gases.push_back(one.gas);
  }
}

void
NonIdeal::setTemperature(double kelvin)
{
  _kelvin = kelvin;
  for (std::size_t m = 0; m < _ranges.size(); ++m)
    if (const auto & one = _system.mixtures[m]; one.branch > 0)
    {
      // A branch ends just before the spinodal, and goes on from there as an ideal solid would
      constexpr int points = 500;
      constexpr double least_stability = 0.02;
      const Guggenheim model(one, kelvin);
      const auto fraction = [&](int i)
      { return (one.branch == 1 ? i : points - i) / double{points}; };
      const auto stable = [&](double x)
      { return 1 - x * (1 - x) * model.bend(x) > least_stability; };
      int last = 0;
      while (last < points && stable(fraction(last + 1)))
        ++last;
      if (one.branch == 1)
        _ranges[m] = {0, fraction(last)};
      else
        _ranges[m] = {last < points ? fraction(last) : 2, 1};
    }
}

void
NonIdeal::reset(const Subsystem & subsystem)
{
  _gas_pressure = owed = 0;
  ordinary = true;
  if (_any)
    excess.assign(subsystem.height, 0);
}

double
NonIdeal::lnGasPressure() const
{
  return std::log(_gas_pressure > 0 ? std::clamp(_gas_pressure, least_pressure, most_gas_pressure)
                                    : _system.pressure);
}

/// By Gibbs and Duhem, V dP is the sum of n RT d ln fugacity
void
NonIdeal::differentiatePressure(const Speciation & speciation)
{
  const Basis & basis = *speciation.basis;
  pressure_slopes.assign(basis.width, 0);
  if (!(_gas_pressure > least_pressure && _gas_pressure < most_gas_pressure))
    return;
  const System::Mixture & gas = _system.mixtures.back();
  for (std::size_t k = 0; k < _members.size(); ++k)
  {
    const std::size_t i = _members[k];
    const double part =
        speciation.moles[i] / (std::exp(speciation.auxiliary(gas.unknown)) * _gas_pressure);
    dense::addColumns(
        &basis.slopes[i * basis.width], &part, 1, basis.width, pressure_slopes.data());
    pressure_slopes[basis.unknowns] += gas.gas ? part * (excess[i] - _values[k]) : 0;
  }
}

bool
NonIdeal::brine(Speciation & speciation, bool with_slopes)
{
  const Subsystem & subsystem = speciation.basis->subsystem;
  if (!subsystem.interaction)
    return false;
  constexpr double most_molality = 60, minor = 1e-5;
  const int solutes = subsystem.solutes;
  const double per_kg = std::exp(-speciation.auxiliary(System::water_mass));
  _amounts.resize(solutes);
  _values.resize(solutes);
  _members.resize(solutes);
  std::iota(_members.begin(), _members.end(), 0);
  double sum = 0;
  for (int i = 0; i < solutes; ++i)
    sum += _amounts[i] = std::min(speciation.moles[i] * per_kg, most_molality);
  ln_water_activity = subsystem.interaction->evaluate(
      {_kelvin, speciation.water.pressure, speciation.a / 3}, _amounts.data(), _values.data());

  _leaders.clear();
  for (int i = 0; with_slopes && i < solutes; ++i)
    if (_amounts[i] > minor * std::min(sum, 1.))
      _leaders.push_back(i);
  const std::size_t count = _leaders.size();
  _by.assign((solutes + subsystem.borrowers.size()) * count, 0);
  _water_by.resize(count);
  if (with_slopes)
    subsystem.interaction->differentiate(
        _leaders.data(), static_cast<int>(count), _by.data(), _water_by.data());

  for (const auto & [borrower, lenders] : subsystem.borrowers)
  {
    double value = 0;
    for (const auto & [lender, part] : lenders)
    {
      value += part * _values[lender];
      for (std::size_t c = 0; c < count; ++c)
        _by[_members.size() * count + c] += part * _by[lender * count + c];
    }
    _members.push_back(borrower);
    _values.push_back(value);
  }
  return true;
}

void
NonIdeal::solid(std::size_t which, double first, double second)
{
  const Guggenheim model(_system.mixtures[which], _kelvin);
  const double fraction = second / (first + second);
  const double x = std::clamp(fraction, _ranges[which][0], _ranges[which][1]);
  const double bend = x == fraction ? x * (1 - x) * model.bend(x) : 0;
  _all_values = {model.first(x), model.second(x)};
  _all_by = {-x * bend, x * bend, (1 - x) * bend, (x - 1) * bend};
}

bool
NonIdeal::mixture(Speciation & speciation, std::size_t which, bool with_slopes)
{
  const System::Mixture & one = _system.mixtures[which];
  if (!isNonIdeal(one) || !possible(static_cast<int>(which)))
    return false;
  const std::size_t all = one.members.size();
  _members.clear();
  _places.clear();
  _amounts.assign(all, 0);
  for (std::size_t k = 0; k < all; ++k)
    if (const int local = speciation.basis->subsystem.local[one.members[k]]; local >= 0)
    {
      _members.push_back(local);
      _places.push_back(static_cast<int>(k));
      _amounts[k] = speciation.moles[local];
    }
  if (_members.empty())
    return false;

  _all_values.resize(all);
  _all_by.resize(all * all);
  double * const by = with_slopes ? _all_by.data() : nullptr;
  if (one.branch > 0)
    solid(which, _amounts[0], _amounts[1]);
  else if (one.pressure)
    ordinary &= _gases[which]
                    ->atPressure(_kelvin, *one.pressure, _amounts.data(), _all_values.data(), by)
                    .ordinary ||
                speciation.auxiliary(one.unknown) == constants::absent_mixture;
  else
  {
    const double capacity = std::exp(speciation.auxiliary(one.unknown)); // V / RT
    _gas_pressure = std::accumulate(_amounts.begin(), _amounts.end(), 0.) / capacity;
    if (!one.gas)
      return false;
    // An iterate that does not fit into the volume is given a larger one
    double volume = capacity * constants::gas_constant_litre * _kelvin;
    constexpr double most_pressure = 5000, expansion = 1.3;
    PengRobinson::Result result{};
    for (int tries = 0; tries < 200; ++tries, volume *= expansion)
    {
      result = _gases[which]->atVolume(_kelvin, volume, _amounts.data(), _all_values.data(), by);
      ordinary &= result.ordinary && result.pressure < most_pressure;
      if (result.pressure < most_pressure)
        break;
    }
    _gas_pressure = result.pressure;
  }

  _leaders = _members;
  _values.clear();
  _by.clear();
  for (const int i : _places)
  {
    _values.push_back(_all_values[i]);
    for (const int k : _places)
      _by.push_back(_all_by[i * all + k]);
  }
  return true;
}

void
NonIdeal::settle(Speciation & speciation)
{
  const Basis & basis = *speciation.basis;
  const auto take = [&]
  {
    for (std::size_t k = 0; k < _members.size(); ++k)
    {
      const auto end = basis.species.begin() + basis.free;
      if (const auto row = std::find(basis.species.begin(), end, _members[k]); row != end)
        speciation.x[row - basis.species.begin()] += _values[k] - excess[_members[k]];
      excess[_members[k]] = _values[k];
    }
  };
  if (brine(speciation, false))
    take();
  for (std::size_t m = 0; m < _gases.size(); ++m)
    if (mixture(speciation, m, false))
      take();
}

/// With G the derivatives of `excess`, the leaders' rows solve (1 + G) rows = slopes - owed
bool
NonIdeal::eliminate(const Basis & basis, int water_column)
{
  const int count = static_cast<int>(_leaders.size()), width = basis.width;
  const auto row = [&](int local) { return &_slopes[static_cast<std::size_t>(local) * width]; };
  for (std::size_t k = 0; k < _members.size(); ++k)
  {
    row(_members[k])[basis.unknowns] = excess[_members[k]] - _values[k];
    owed = std::max(owed, std::abs(excess[_members[k]] - _values[k]));
  }
  _factors.resize(count, dense::padded(count + width));
  for (int c = 0; c < count; ++c)
  {
    const auto k = std::find(_members.begin(), _members.end(), _leaders[c]) - _members.begin();
    double * entries = _factors.row(c);
    std::fill_n(entries, dense::padded(count + width), 0.);
    std::copy_n(&_by[k * count], count, entries);
    entries[c] += 1;
    std::copy_n(row(_leaders[c]), width, entries + count);
    if (water_column >= 0) // from moles to molality
      entries[count + water_column] -= 1;
  }
  if (!_factors.factor())
    return false;
  _factors.solveCarried();
  _leading.resize(static_cast<std::size_t>(count) * width);
  for (int c = 0; c < count; ++c)
    std::transform(_factors.row(c) + count,
                   _factors.row(c) + count + width,
                   &_leading[static_cast<std::size_t>(c) * width],
                   std::negate<>());
  for (std::size_t k = 0; k < _members.size(); ++k)
    dense::addColumns(_leading.data(), &_by[k * count], count, width, row(_members[k]));
  return true;
}

const double *
NonIdeal::differentiate(Speciation & speciation)
{
  const Basis & basis = *speciation.basis;
  _slopes = basis.slopes;
  owed = 0;
  ordinary = true;
  if (brine(speciation, true))
  {
    if (!eliminate(basis, basis.auxiliary(System::water_mass)))
      return nullptr;
    water_slopes.assign(basis.width, 0);
    dense::addColumns(_leading.data(),
                      _water_by.data(),
                      static_cast<int>(_leaders.size()),
                      basis.width,
                      water_slopes.data());
    for (double & slope : water_slopes)
      slope = -slope;
  }
  for (std::size_t m = 0; m < _gases.size(); ++m)
    if (mixture(speciation, m, true) && !eliminate(basis, -1))
      return nullptr;
  if (_system.gas_pressure >= 0) // the gas is the last mixture
    differentiatePressure(speciation);
  return _slopes.data();
}

void
NonIdeal::advance(const Basis & basis, const double * step)
{
  const std::size_t width = basis.width;
  for (int i = 0; i < basis.subsystem.counted; ++i)
    excess[i] += dense::dot(&basis.slopes[i * width], step, basis.width) -
                 dense::dot(&_slopes[i * width], step, basis.width);
}
} // namespace poet
