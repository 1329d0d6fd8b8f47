// The choice of a step's length

#include "model/Locate.h"
#include "simulation/SimulationParts.h"
#include "simulation/SplittingError.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// A trial costs about three steps, so its result serves for several
constexpr int steps_between_trials = 6;
constexpr int most_trials = 6;
constexpr double most_growth = 2, most_shrinkage = 0.1;

int
orderOf(const CouplingSettings & settings)
{
  return settings.splitting == CouplingSettings::Splitting::SecondOrder ? 2 : 1;
}
} // namespace

bool
Simulation::Implementation::coincide(double a, double b, double length)
{
  return std::abs(a - b) <= 1e-9 * length + 1e-12 * std::abs(a);
}

double
Simulation::nextStop() const
{
  return _implementation->hydrology.nextStop(time());
}

double
Simulation::limitStep(double dt)
{
  auto & self = *_implementation;
  const double stop = nextStop();
  if (time() + dt > stop && !Implementation::coincide(stop, time() + dt, stop - time()))
    dt = stop - time();
  if (self.settings.coupling.tolerance && summary().step >= self.state.next_trial)
    self.state.coupling_step = self.trySteps(dt);
  return std::min(dt, self.state.coupling_step);
}

double
Simulation::Implementation::trySteps(double longest)
{
  const double tolerance = settings.coupling.tolerance.value_or(1);
  const double power = 1. / (orderOf(settings.coupling) + 1);
  const auto factorFor = [&](double error)
  { return std::clamp(0.9 * std::pow(tolerance / error, power), most_shrinkage, most_growth); };

  const double known = state.coupling_step;
  double length = known < longest / most_growth ? known * most_growth : longest;
  double error = splittingError(length);
  if (error <= tolerance)
  {
    // A step that could grow further is tried again at once
    const bool has_room = factorFor(error) > 1.3;
    state.next_trial =
        state.summary.step + (has_room && length < longest ? 1 : steps_between_trials);
    return has_room && length == longest ? std::max(known, length) : length;
  }
  for (int trial = 1; trial < most_trials && !(error <= tolerance); ++trial)
  {
    length *= std::isfinite(error) ? factorFor(error) : most_shrinkage;
    error = splittingError(length);
  }
  if (!(error <= tolerance))
    notices.say("splitting",
                "At " + describe(state.summary.time) + " s, even a step of " + describe(length) +
                    " s has a splitting error of " + describe(error) +
                    ", above the tolerance in [Coupling]. The errors of the cache and of PHREEQC's "
                    "integrator count towards it.");
  state.next_trial = state.summary.step + steps_between_trials;
  return length;
}

double
Simulation::Implementation::splittingError(double length)
{
  // One step against two of half its length. Both transport in halves, so that they share the
  // error of advection and differ in that of the splitting alone.
  const int order = orderOf(settings.coupling);
  const double start = state.summary.time, half = length / 2;
  Crossings unbooked(openings.size(), chemistry->layout().components);
  bool solved = true;
  const auto take = [&](RunState & run, double time, int halves)
  {
    const double whole = halves * half, before = order == 2 ? whole / 2 : 0;
    if (before > 0)
      solved = solved && reactor->react(run.cells, time, before, {}).solved;
    for (int i = 0; solved && i < halves; ++i)
      move(run, time + i * half, half, unbooked);
    solved = solved && reactor->react(run.cells, time + before, whole - before, {}).solved;
  };

  RunState coarse = state, fine = state;
  take(coarse, start, 2);
  hydrology.forget();
  take(fine, start, 1);
  take(fine, start + half, 1);
  hydrology.forget();
  if (!solved)
    return std::numeric_limits<double>::infinity();
  return distance(domain.comm, chemistry->layout(), coarse, fine) / (1 - std::ldexp(1., -order));
}
} // namespace poet
