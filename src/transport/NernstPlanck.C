#include "transport/NernstPlanck.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace poet
{
namespace
{
/**
 * The weight of a side's activity in the flux against a rise in energy of `x` RT. It is that of
 * central differences, as in PHREEQC, but upwind where these would take what the side lacks.
 */
double
weight(double x)
{
  return std::max({1 - x / 2, -x, 0.});
}
} // namespace

NernstPlanck::NernstPlanck(std::vector<Species> species)
  : _species(std::move(species)), _mobility(_species.size())
{
  std::set<double> kinks;
  for (const auto & one : _species)
  {
    const auto same = [&](const Group & group) { return group.charge == one.charge; };
    _group_of.push_back(std::find_if(_groups.begin(), _groups.end(), same) - _groups.begin());
    if (_group_of.back() == _groups.size())
      _groups.push_back({one.charge});
    if (one.charge != 0)
      kinks.insert(2 / std::abs(one.charge));
  }
  _kinks.assign(kinks.begin(), kinks.end());
  if (!_kinks.empty())
    _kinks.push_back(2 * _kinks.back()); // gives the slope beyond the last
}

double
NernstPlanck::current(double rise) const
{
  double sum = 0;
  for (const auto & [z, forward, backward] : _groups)
    sum += z * (weight(z * rise) * forward - weight(-z * rise) * backward);
  return sum;
}

double
NernstPlanck::riseWithoutCurrent() const
{
  // The current falls with the rise, and is linear between the kinks
  double rise = 0, flowing = current(0);
  const double sign = flowing > 0 ? 1 : -1;
  for (std::size_t i = 0; i < _kinks.size() && flowing != 0; ++i)
  {
    const double next = sign * _kinks[i], then = current(next);
    if (sign * then <= 0 || (i + 1 == _kinks.size() && then != flowing))
      return rise + (next - rise) * flowing / (flowing - then);
    rise = next;
    flowing = then;
  }
  return rise;
}

void
NernstPlanck::add(const Side & from, const Side & to, double factor, double * flux)
{
  for (auto & group : _groups)
    group.forward = group.backward = 0;
  for (std::size_t i = 0; i < size(); ++i)
  {
    const double a = from.mobility[i], b = to.mobility[i];
    _mobility[i] = a > 0 && b > 0 ? 2 * a * b / (a + b) : a + b;
    _groups[_group_of[i]].forward += _mobility[i] * from.activity[i];
    _groups[_group_of[i]].backward += _mobility[i] * to.activity[i];
  }
  const double rise = riseWithoutCurrent();
  for (std::size_t i = 0; i < size(); ++i)
  {
    const double x = _species[i].charge * rise;
    const double moles =
        factor * _mobility[i] * (weight(x) * from.activity[i] - weight(-x) * to.activity[i]);
    for (const auto & [component, content] : _species[i].content)
      flux[component] += content * moles;
  }
}
} // namespace poet
