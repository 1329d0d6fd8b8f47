#pragma once

#include "simulation/ProcessList.h"

namespace poet
{
/// Whether two times are the same but for rounding, in a step of this length
bool coincide(double a, double b, double length);

/**
 * One step of the operator splitting: move(), then react(). Of first order, the cells react after
 * the movement; of second order, for half of the step before it and half after. Where
 * dispersion reaches far, the movement has them react several times within it. With stagnant
 * water a step has several rounds, each of second order. Collective.
 */
class SplitStep
{
public:
  SplitStep(ProcessList & processes, const CouplingSettings & settings, const Interval & step);

  static int orderOf(const CouplingSettings & settings);

  /// @param pieces  the movement is made in so many, of equal length
  void move(int pieces = 1);
  /// Without move(), the host is taken to have moved the solutes
  void react(const ReadCells * read);

  double dt() const { return _step.dt; }

private:
  double lengthOf(double part) const;
  void reactWithin(double from, double to, const std::vector<bool> * only);
  void reactUntil(double part, const ReadCells * read);
  /// The stagnant waters exchange and react for as long as the mobile water has mixed
  void exchangeAsPhreeqc(const ReadCells * read);
  void moveBetweenStops(double time, double length);

  ProcessList & _processes;
  const int _order;
  const bool _exchanges_as_phreeqc;
  const Interval _step;
  double _reacted = 0, _mixed = 0, _exchanged = 0; ///< parts of the step
  bool _moved = false, _may_react_within = false;
};
} // namespace poet
