#include "simulation/Splitting.h"

#include <algorithm>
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
  if (_order == 2 && !isLong())
    reactUntil(0.5, nullptr);
  _may_react_within = _reacted == 0;
  const double length = _step.dt / pieces;
  for (int piece = 0; piece < pieces; ++piece)
    moveBetweenStops(_step.time + piece * length, length);
  _moved = true;
}

double
SplitStep::lengthOf(double part) const
{
  // Equal parts must have equal bits, for the cache tells reactions apart by their lengths
  const double count = std::round(1 / part);
  return std::abs(count * part - 1) < 1e-9 ? _step.dt / count : part * _step.dt;
}

bool
SplitStep::isLong()
{
  const double length = std::min(_step.dt, _processes.nextStop(_step.time) - _step.time);
  return _processes.transport.disperses() &&
         _processes.transport.reactsWithin(length, _processes.flow.foresee(_step.time, length));
}

void
SplitStep::reactWithin(double from, double to, const std::vector<bool> * only)
{
  if (!only)
    return reactUntil(to, nullptr);
  if (constexpr double rounding = 1e-12; from > _reacted + rounding)
    reactUntil(from, nullptr);
  const double time = _step.time + from * _step.dt, length = lengthOf(to - from);
  _processes.advance(Process::Stage::Reaction,
                     {time, length, nullptr, false, _step.is_trial, only});
  _reacted = to;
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
  const double time = _step.time + _reacted * _step.dt, length = lengthOf(part - _reacted);
  _processes.advance(Process::Stage::Reaction, {time, length, read, false, _step.is_trial});
  _reacted = part;
}

void
SplitStep::moveBetweenStops(double time, double length)
{
  const auto advance = [this](double start, double dt)
  {
    Interval interval{start, dt, nullptr, false, _step.is_trial};
    const double offset = (start - _step.time) / _step.dt, part = dt / _step.dt;
    if (_may_react_within)
      interval.react = [&](double from, double to, const std::vector<bool> * only)
      { reactWithin(offset + from * part, std::min(offset + to * part, 1.), only); };
    _processes.advance(Process::Stage::Movement, interval);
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
