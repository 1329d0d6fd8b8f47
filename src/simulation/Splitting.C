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
  : _processes(processes),
    _order(orderOf(settings)),
    _exchanges_as_phreeqc(processes.stagnant &&
                          settings.splitting == CouplingSettings::Splitting::Phreeqc),
    _step(step)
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
  auto & transport = _processes.transport;
  const bool exchanges = _processes.stagnant && !_exchanges_as_phreeqc;
  bool is_centred = _order == 2 || exchanges;
  int rounds = 1;
  if (exchanges || (is_centred && transport.disperses()))
  {
    const double first = std::min(_step.dt, _processes.nextStop(_step.time) - _step.time);
    const bool flow_differs = _processes.flow.foresee(_step.time, first);
    rounds = exchanges ? _processes.stagnant->roundsOf(_step.dt) : 1;
    is_centred = !transport.disperses() || !transport.reactsWithin(first / rounds, flow_differs);
  }
  _may_react_within = !is_centred;
  const double length = _step.dt / (rounds * pieces);
  for (int piece = 0; piece < rounds * pieces; ++piece)
  {
    if (const int round = piece / pieces; is_centred && piece % pieces == 0)
      reactUntil((round + 0.5) / rounds, nullptr);
    moveBetweenStops(_step.time + piece * length, length);
  }
  _moved = true;
}

double
SplitStep::lengthOf(double part) const
{
  // Equal parts must have equal bits, for the cache tells reactions apart by their lengths
  const double count = std::round(1 / part);
  return std::abs(count * part - 1) < 1e-9 ? _step.dt / count : part * _step.dt;
}

void
SplitStep::reactWithin(double from, double to, const std::vector<bool> * only)
{
  if (!only)
    return reactUntil(to, nullptr);
  if (constexpr double rounding = 1e-12; from > _reacted + rounding)
    reactUntil(from, nullptr);
  const double time = _step.time + from * _step.dt, length = lengthOf(to - from);
  _processes.advance(
      Process::Stage::Reaction,
      {time, length, nullptr, false, _step.is_trial, only, {}, Interval::Waters::Mobile});
  _reacted = to;
}

void
SplitStep::react(const ReadCells * read)
{
  if (!_moved)
    _processes.advance(Process::Stage::Movement, {_step.time, _step.dt, nullptr, true});
  _mixed = 1;
  reactUntil(1, read);
}

void
SplitStep::reactUntil(double part, const ReadCells * read)
{
  const double time = _step.time + _reacted * _step.dt, length = lengthOf(part - _reacted);
  _reacted = part;
  Interval interval{time, length, nullptr, false, _step.is_trial};
  if (_exchanges_as_phreeqc)
  {
    interval.waters = Interval::Waters::Mobile;
    _processes.advance(Process::Stage::Reaction, interval);
    if (_mixed > _exchanged || read)
      exchangeAsPhreeqc(read);
    return;
  }
  const int cycles = _processes.stagnant ? _processes.stagnant->cyclesOf(length, _step.dt) : 1;
  interval.dt = length / cycles;
  for (int cycle = 0; cycle < cycles; ++cycle)
  {
    interval.time = time + cycle * interval.dt;
    interval.read = cycle + 1 == cycles ? read : nullptr;
    _processes.advance(Process::Stage::Reaction, interval);
  }
}

void
SplitStep::exchangeAsPhreeqc(const ReadCells * read)
{
  Interval interval{_step.time + _exchanged * _step.dt,
                    lengthOf(_mixed - _exchanged),
                    read,
                    false,
                    _step.is_trial};
  interval.waters = Interval::Waters::Stagnant;
  _processes.stagnant->advance(interval);
  _processes.reaction.advance(interval);
  _exchanged = _mixed;

  interval.time = _step.time + _reacted * _step.dt;
  interval.dt = 0;
  interval.waters = Interval::Waters::Mobile;
  _processes.reaction.advance(interval);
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
      {
        _mixed = std::min(offset + _processes.transport.mixedPart() * part, 1.);
        reactWithin(offset + from * part, std::min(offset + to * part, 1.), only);
      };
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
