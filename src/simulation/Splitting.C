#include "simulation/Splitting.h"

#include <cmath>

namespace poet
{
bool
coincide(double a, double b, double length)
{
  return std::abs(a - b) <= 1e-9 * length + 1e-12 * std::abs(a);
}

SplitStep::SplitStep(ProcessList & processes,
                     const CouplingSettings & settings,
                     const Interval & step)
  : _processes(processes), _order(orderOf(settings)), _step(step)
{
}

int
SplitStep::orderOf(const CouplingSettings & settings)
{
  return settings.splitting == CouplingSettings::Splitting::SecondOrder ? 2 : 1;
}

void
SplitStep::move(int pieces)
{
  if (_order == 2)
    reactUntil(0.5, nullptr);
  const double length = _step.dt / pieces;
  for (int piece = 0; piece < pieces; ++piece)
    moveBetweenStops(_step.time + piece * length, length);
  _moved = true;
}

void
SplitStep::react(const ReadCells * read)
{
  if (!_moved)
    _processes.advance(Process::Stage::Movement, {_step.time, _step.dt, nullptr, true});
  reactUntil(1, read);
}

void
SplitStep::reactUntil(double part, const ReadCells * read)
{
  const double time = _step.time + _reacted * _step.dt, length = (part - _reacted) * _step.dt;
  _processes.advance(Process::Stage::Reaction, {time, length, read, false, _step.is_trial});
  _reacted = part;
}

void
SplitStep::moveBetweenStops(double time, double length)
{
  const auto advance = [this](double from, double dt) {
    _processes.advance(Process::Stage::Movement, {from, dt, nullptr, false, _step.is_trial});
  };
  const double end = time + length;
  for (double stop = _processes.nextStop(time); stop < end && !coincide(end, stop, length);
       stop = _processes.nextStop(time))
  {
    if (!coincide(time, stop, length))
      advance(time, stop - time);
    time = stop;
    length = end - stop;
  }
  advance(time, length);
}
} // namespace poet
