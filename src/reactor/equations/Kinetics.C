#include "reactor/equations/Kinetics.h"

#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
using System = ChemicalSystem;

namespace
{
constexpr int most_attempts = 1000;
/// The Jacobian of the rates may be off by this part
constexpr double jacobian_accuracy = 2e-3;
/// What is left of an element that is used up, as a part of the amounts that its total is made of
constexpr double last_trace = 4e-15;
/// What the error of a reaction that sets in counts against: a part of the water's supply, and at
/// most so many moles. Against its own extent, the search for that moment would end in rounding.
constexpr double onset_part = 1e-5, onset_moles = 1e-9;

/// Rounded up to five bits, so that the last digits of an error do not move all later steps
double
roundedCount(double steps)
{
  constexpr int bits = 5;
  const double unit = steps < (1 << bits) ? 1 : std::ldexp(1., std::ilogb(steps) + 1 - bits);
  return unit * std::ceil(steps / unit);
}
} // namespace

Kinetics::Kinetics(Equilibrium & equilibrium, Rates & rates)
  : _equilibrium(equilibrium), _rates(rates), _reactants(rates.reactants), _size(rates.unknowns())
{
  const System & system = equilibrium.system;
  for (int q = System::first_element; q < system.conserved; ++q)
  {
    bool any = false;
    for (int k = 0; k < _reactants; ++k)
      for (const Term & term : system.species[system.reactants[k].species].content)
        if (term.index == q && q < System::first_element + static_cast<int>(system.elements.size()))
        {
          _releases.add(k, term.coefficient);
          any = true;
        }
    if (!any)
      continue;
    _releases.endRow();
    _released.push_back(q);
  }
  for (auto * values :
       {&_initial, &_moles, &_extents, &_stage, &_next, &_error, &_work, &_forecast})
    values->resize(_size);
  _by_row.resize(3 * static_cast<std::size_t>(system.conserved));
}

bool
Kinetics::moveTo(const std::vector<double> & extents)
{
  auto & present = _equilibrium.inventory.extents;
  if (std::equal(present.begin(), present.end(), extents.begin()))
    return true;
  std::copy_n(extents.begin(), _reactants, present.begin());
  return _equilibrium.solve();
}

bool
Kinetics::evaluate(const std::vector<double> & extents, double elapsed, bool record)
{
  if (!moveTo(extents))
    return false;
  for (int k = 0; k < _reactants; ++k)
  {
    _moles[k] = std::max(_initial[k] - extents[k], 0.);
    // A stage at which a reactant runs out sees the rate just before that
    if (const double before = moles(k); !record && before > 0 && _slope[k] > 0)
      _moles[k] = std::max(_moles[k], std::min(2 * _slope[k] * _clock.unit, 0.01 * before));
  }
  _clock.elapsed = elapsed;
  return _rates.evaluate(_equilibrium, _moles.data(), _clock, record);
}

double
Kinetics::feasiblePart(const std::vector<double> & extents) const
{
  double part = 1;
  for (int k = 0; k < _reactants; ++k)
    if (const double before = moles(k), used = extents[k] - _extents[k];
        before > 0 && used > before * (1 + tolerance) + 0.1 * constants::least_element)
      part = std::min(part, before / used);
  for (int i = 0; i < _releases.size(); ++i)
  {
    const double total = _equilibrium.inventory.reachable[_released[i]];
    const double before = total + _releases.dot(i, _extents.data());
    const double after = total + _releases.dot(i, extents.data());
    double turnover = 0;
    for (const auto & [k, coefficient] : _releases[i])
      turnover += std::abs(coefficient * extents[k]);
    // It stops short of zero, where a rate has to slow down
    if (after < -0.1 * (tolerance * turnover + constants::least_element))
      part = std::min(part, 0.99 * std::max(before, 0.) / (before - after));
  }
  return part;
}

void
Kinetics::clip(std::vector<double> & extents)
{
  for (int k = 0; k < _reactants; ++k)
    if (const double before = moles(k); extents[k] > _initial[k] - tolerance * before)
    {
      smooth &= before == 0;
      extents[k] = _initial[k];
    }
  for (int i = 0; i < _releases.size(); ++i)
  {
    const double total = _equilibrium.inventory.reachable[_released[i]];
    double after = total, magnitude = total, most = 0;
    const Term * consumer = nullptr;
    for (const Term & term : _releases[i])
    {
      const double released = term.coefficient * extents[term.index];
      after += released;
      magnitude += std::abs(released);
      if (released < most)
      {
        most = released;
        consumer = &term;
      }
    }
    if (consumer && after < last_trace * magnitude)
      extents[consumer->index] +=
          std::min(last_trace * magnitude - after, -most) / consumer->coefficient;
  }
}

bool
Kinetics::predict(double & length)
{
  for (int tries = 0; tries < 30; ++tries)
  {
    _stage = _extents;
    double part = 0.01;
    if (_phi.set(_size, _jacobian.data(), length))
    {
      _phi.apply(1, length, _slope.data(), _stage.data());
      part = feasiblePart(_stage);
    }
    if (part == 1)
    {
      clip(_stage);
      return true;
    }
    smooth = false;
    // Where the path is far from straight, the secant would only creep
    length *= tries < 4 ? std::max(part, 1e-3) : std::clamp(part, 1e-3, 0.5);
  }
  return false;
}

double
Kinetics::weigh(const std::vector<double> & error)
{
  const Basis & basis = *_equilibrium.speciation.basis;
  const std::vector<double> & amounts = _equilibrium.balances.gains;
  double *const errors = _by_row.data(), *const turnovers = errors + basis.free,
                *const coming = turnovers + basis.free;
  std::fill_n(errors, 3 * basis.free, 0.);
  // An error counts against what is to come, unless growth will magnify it
  double growth = 0;
  for (int k = 0; k < _reactants; ++k)
    growth = std::max(growth, _jacobian[k * _size + k] * (_clock.step - _elapsed));
  const double foresight = growth > 0.1 ? 0.3 * std::exp(-growth) : 0.3;
  double worst = 0;
  for (int k = 0; k < _reactants; ++k)
  {
    const double expected = foresight * _forecast[k];
    if (error[k] == 0 && expected == 0)
      continue;
    double room = HUGE_VAL;
    const int local = basis.subsystem.local[_equilibrium.system.reactants[k].species];
    for (const auto & [row, coefficient] : basis.contents[local])
      if (row < basis.free)
      {
        errors[row] += coefficient * error[k];
        turnovers[row] += std::abs(coefficient * _next[k]);
        coming[row] += coefficient * expected;
        room = std::min(room, amounts[row] / std::abs(coefficient));
      }
    // A reaction that finds its equilibrium within the step forgets its errors
    const double relaxation = std::min(std::abs(_jacobian[k * _size + k]) * _clock.step, 1.);
    const double extent = std::max(std::abs(_next[k]), std::abs(expected));
    double scale = std::max(extent, room < HUGE_VAL ? relaxation * room : 0);
    if (_slope[k] == 0 && _extents[k] == 0)
      scale = std::max(scale, std::min(onset_part * room, onset_moles));
    if (_rates.weighs[k])
      scale = std::min(scale,
                       std::max(_initial[k] - _next[k], 0.) + 0.01 * std::max(_initial[k], extent));
    worst = std::max(worst, std::abs(error[k]) / (tolerance * scale + constants::least_element));
  }
  for (int row = 0; row < basis.free; ++row)
  {
    constexpr double of_turnover = 1e-4, unresolved_electrons = 1e-14;
    const double floor =
        unresolved_electrons * std::abs(basis.hydrogen[row]) + constants::least_element;
    const bool rises = coming[row] * _equilibrium.balances.totals[row] > 0;
    const double amount =
        amounts[row] + of_turnover * turnovers[row] + (rises ? std::abs(coming[row]) : 0);
    worst = std::max(worst, std::abs(errors[row]) / (tolerance * amount + floor));
  }
  return worst;
}

double
Kinetics::attempt(double & length)
{
  const std::uint64_t branches = _branches;
  if (!predict(length) || !evaluate(_stage, _elapsed + length, false))
    return HUGE_VAL;
  smooth &= _rates.programs.branches() == branches;

  // What the rates do beyond their tangent
  for (int i = 0; i < _size; ++i)
  {
    _work[i] = _rates.values[i] - _slope[i];
    for (int j = 0; j < _size; ++j)
      _work[i] -= _jacobian[i * _size + j] * (_stage[j] - _extents[j]);
    _error[i] = 0;
  }
  _phi.apply(3, 2 * length, _work.data(), _error.data());
  for (int i = 0; i < _size; ++i)
  {
    _next[i] = _stage[i] + _error[i];
    if (_forecast[i] == 0)
      _forecast[i] = std::copysign(std::min(std::abs(_stage[i]), std::abs(_next[i])), _stage[i]);
  }
  if (_rates.programs.branches() != branches)
    return std::max(weigh(_error), overdraft());

  // What is left of the step damps that, as far as the reactions are stiff
  _work = _error;
  if (_elapsed + 2 * length <= _clock.step * (1 + 1e-9))
    _phi.apply(0, 0.98, _error.data(), _work.data());
  for (int k = 0; k < _reactants; ++k)
  {
    // This is the error of the stage. That of `_next` is less, by about the root of the relative
    // one.
    const double relative =
        std::abs(_error[k]) / (std::abs(_stage[k] - _extents[k]) + constants::ghost);
    _work[k] *= std::clamp(4 * std::sqrt(relative), 0.3, 1.);
    // A reactant that runs out early in the step ends the same whenever it does
    if (_slope[k] * (_clock.step - _elapsed) > 4 * moles(k) && !_rates.weighs[k] &&
        _jacobian[k * _size + k] <= 0)
      _work[k] *= 0.1;
  }
  const double worst = weigh(_work);
  return std::max(worst, overdraft());
}

double
Kinetics::overdraft()
{
  _work = _next;
  clip(_next);
  if (_work == _next)
    return 0;
  for (int i = 0; i < _size; ++i)
    _work[i] -= _next[i];
  return weigh(_work);
}

bool
Kinetics::begin(double time, double dt)
{
  const System & system = _equilibrium.system;
  constexpr double instant = 0x1p-24;
  _clock = {time, 0, dt, system.unit_time ? 1 : dt * instant};
  _elapsed = 0;
  std::fill(_extents.begin(), _extents.end(), 0.);
  std::fill(_forecast.begin(), _forecast.end(), 0.);
  for (int k = 0; k < _reactants; ++k)
    _initial[k] = std::max(_equilibrium.inventory.state[system.reactants[k].variable], 0.);
  smooth = true;
  return dt == 0 || evaluate(_extents, 0, true);
}

bool
Kinetics::advance(double time, double dt, Observer * observer)
{
  const auto takeNode = [&](double length, bool last)
  {
    if (!_equilibrium.sharpen(observer && last ? 0 : jacobian_accuracy))
      return false;
    _rates.differentiate(_equilibrium);
    _slope = _rates.values;
    _jacobian = _rates.jacobian;
    smooth &= length == 0 || _branches == _rates.programs.branches();
    _branches = _rates.programs.branches();
    if (observer)
      observer->see(length, last);
    return true;
  };
  if (!begin(time, dt))
    return false;
  if (dt == 0)
    return true;
  if (!takeNode(0, false))
    return false;

  double length = dt;
  int failures = 0;
  for (int attempts = 0; attempts < most_attempts && !_rates.endless; ++attempts)
  {
    const double left = dt - _elapsed, wanted = length;
    if (length < left)
      length = left / roundedCount(left / length - 0.1);
    length = std::min(length, left);
    const double planned = length, error = attempt(length);
    if (!(error <= 1))
    {
      if (!(error < HUGE_VAL) && (++failures > 20 || !_equilibrium.restart()))
        return false;
      length *= error < HUGE_VAL ? std::clamp(0.85 / std::cbrt(error), 0.05, 0.5) : 0.2;
      continue;
    }
    const bool last = length == left;
    bool has_set_in = false;
    for (int k = 0; k < _reactants; ++k)
      has_set_in |= _slope[k] == 0 && _extents[k] == 0 && _next[k] != 0;
    _elapsed += length;
    _extents = _next;
    if (!moveTo(_extents))
      return false;
    if (last)
    {
      if (observer && evaluate(_extents, _elapsed, true))
        takeNode(length, true);
      return true;
    }
    if (!evaluate(_extents, _elapsed, true) || !takeNode(length, false))
      return false;
    // The error of a step in which a reaction sets in tells nothing of the next
    if (has_set_in)
      length = dt;
    else
      length = length < planned ? wanted : length * std::min(0.9 / std::cbrt(error + 1e-9), 8.);
  }
  return false;
}
} // namespace poet
