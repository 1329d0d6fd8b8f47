#pragma once

#include "Output.h"

class PoetRun;

/// Writes POET's snapshots and report. It comes after all other outputs but MOOSE's checkpoint.
class PoetOutput : public Output
{
public:
  static InputParameters validParams();
  PoetOutput(const InputParameters & parameters);

  void outputStep(const ExecFlagType & type) override;

protected:
  // Versions of MOOSE differ in which of these they declare; outputStep() calls neither
  virtual void output() {}
  virtual void output(const ExecFlagType &) {}

private:
  PoetRun & _run;
};
