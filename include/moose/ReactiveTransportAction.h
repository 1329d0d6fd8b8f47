#pragma once

#include "Action.h"

class PoetRun;

/**
 * Completes POET's objects to a run: the problem, the fields' variables, the output and the
 * postprocessors. It stands for [ReactiveTransport], and MOOSE builds it where that block is
 * absent, so it also serves objects that are written out by hand. Without either it does nothing.
 */
class ReactiveTransportAction : public Action
{
public:
  static InputParameters validParams();
  ReactiveTransportAction(const InputParameters & parameters);

  void act() override;

private:
  bool writtenByHand() const;

  /// For --recover with no file: the newest checkpoint that is whole
  void chooseCheckpoint();
  void addProblem();
  void setUp();
  void addTimeSteppers();
  void chooseTimeStepper();
  void addPostprocessors();
  /// The one that a signal or the wall-time limit writes, where the user has none
  void addCheckpointForStops();

  PoetRun * _run = nullptr;
};
