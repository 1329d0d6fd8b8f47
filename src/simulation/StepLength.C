#include "simulation/StepLength.h"

#include "model/Locate.h"
#include "parallel/Reduce.h"
#include "simulation/Splitting.h"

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
} // namespace

StepLength::StepLength(ProcessContext & context, ProcessList & processes)
  : _context(context),
    _processes(processes),
    _longest(context.state.add({"coupling_step"}, Field::Role::Primary, Field::Extent::Run)),
    _next_trial(context.state.add({"next_trial"}, Field::Role::Primary, Field::Extent::Run))
{
}

void
StepLength::start()
{
  _longest.change()[0] = std::numeric_limits<double>::max();
}

void
StepLength::forgetTrials()
{
  _next_trial.change()[0] = _context.clock[ProcessContext::Step];
}

double
StepLength::limit(double dt)
{
  const double time = _context.clock[ProcessContext::Time], stop = _processes.nextStop(time);
  if (time + dt > stop && !coincide(stop, time + dt, stop - time))
    dt = stop - time;
  if (_context.settings.coupling.tolerance &&
      _context.clock[ProcessContext::Step] >= _next_trial[0])
  {
    const double longest = trySteps(dt);
    _longest.change()[0] = longest;
  }
  return std::min(dt, _longest[0]);
}

double
StepLength::trySteps(double longest)
{
  const auto & settings = _context.settings.coupling;
  const double tolerance = settings.tolerance.value_or(1);
  const double power = 1. / (SplitStep::orderOf(settings) + 1);
  const auto factorFor = [&](double error)
  { return std::clamp(0.9 * std::pow(tolerance / error, power), most_shrinkage, most_growth); };

  const double known = _longest[0], step = _context.clock[ProcessContext::Step];
  double length = known < longest / most_growth ? known * most_growth : longest;
  double error = splittingError(length);
  if (error <= tolerance)
  {
    // A step that could grow further is tried again at once
    const bool has_room = factorFor(error) > 1.3;
    _next_trial.change()[0] = step + (has_room && length < longest ? 1 : steps_between_trials);
    return has_room && length == longest ? std::max(known, length) : length;
  }
  for (int trial = 1; trial < most_trials && !(error <= tolerance); ++trial)
  {
    length *= std::isfinite(error) ? factorFor(error) : most_shrinkage;
    error = splittingError(length);
  }
  if (!(error <= tolerance))
    _context.notices.say(
        "splitting",
        "At " + describe(_context.clock[ProcessContext::Time]) + " s, even a step of " +
            describe(length) + " s has a splitting error of " + describe(error) +
            ", above the tolerance in [Coupling]. The errors of the cache and of PHREEQC's "
            "integrator count towards it.");
  _next_trial.change()[0] = step + steps_between_trials;
  return length;
}

double
StepLength::splittingError(double length)
{
  // One step against two of half its length. Both move in halves, so that they share the error of
  // advection and differ in that of the splitting alone.
  const auto & settings = _context.settings.coupling;
  const double start = _context.clock[ProcessContext::Time], half = length / 2;
  const auto take = [&](double time, int halves)
  {
    SplitStep step(_processes, settings, {time, halves * half, nullptr, false, true});
    step.move(halves);
    step.react(nullptr);
  };
  State::Backup before, coarse;
  const auto goBack = [&]
  {
    _context.state.rollBack(before);
    _context.balance.clear();
    _processes.derive();
  };

  _context.state.backUp(before);
  double distance = std::numeric_limits<double>::infinity();
  try
  {
    take(start, 2);
    _context.state.backUp(coarse);
    goBack();
    take(start, 1);
    take(start + half, 1);
    distance = distanceFrom(coarse);
  }
  catch (const NotConverged &)
  {
    // A shorter step may converge
  }
  catch (const Error &)
  {
    goBack();
    throw;
  }
  goBack();
  return distance / (1 - std::ldexp(1., -SplitStep::orderOf(settings)));
}

double
StepLength::distanceFrom(const State::Backup & other) const
{
  const auto & layout = _context.layout();
  // Two numbers for each component: dissolved, then immobile. The last square counts the cells.
  std::vector<double> squares(2 * layout.components + 1, 0), largest(2 * layout.components, 1e-9);
  const auto immobile = [&](const double * row, std::size_t k)
  {
    double total = 0;
    for (std::size_t v = layout.components; v < layout.width(); ++v)
      if (const auto & content = layout.variables[v].content; k < content.size())
        total += content[k] * row[v];
    return total;
  };
  const auto compare = [&](std::size_t place, double first, double second)
  {
    squares[place] += (first - second) * (first - second);
    largest[place] = std::max({largest[place], std::abs(first), std::abs(second)});
  };
  for (const PoreWater & own : _context.waters)
  {
    const auto &amounts = other.valuesOf(*own.amounts), &water = other.valuesOf(*own.water);
    for (std::size_t cell = 0; cell < water.size(); ++cell)
    {
      if (water[cell] == 0)
        continue;
      ++squares.back();
      const double *first = &amounts[cell * layout.width()], *second = own.amounts->row(cell);
      for (std::size_t k = StateLayout::first_element; k < layout.components; ++k)
      {
        compare(2 * k, first[k], second[k]);
        compare(
            2 * k + 1, immobile(first, k), immobile(second, k) * (*own.water)[cell] / water[cell]);
      }
    }
  }
  sumAndMaxOver(_context.domain.comm, squares, largest);

  double worst = 0;
  for (std::size_t place = 0; place < largest.size(); ++place)
    worst = std::max(worst,
                     std::sqrt(squares[place] / squares.back()) /
                         std::max(largest[place], largest[place - place % 2]));
  return worst;
}
} // namespace poet
