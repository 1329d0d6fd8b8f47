#pragma once

#include "TimeStepper.h"

class PoetRun;

/// Shortens the steps of MOOSE's other time steppers until they meet Coupling/tolerance
class PoetTimeStepper : public TimeStepper
{
public:
  static InputParameters validParams();
  PoetTimeStepper(const InputParameters & parameters);

  bool constrainStep(Real & dt) override;
  void preSolve() override;

protected:
  // The splitting error is known only for a given step, so this proposes none
  Real computeInitialDT() override { return computeDT(); }
  Real computeDT() override { return std::numeric_limits<Real>::max(); }

private:
  PoetRun & _run;
};
