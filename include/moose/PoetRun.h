#pragma once

#include "moose/MeshGrid.h"
#include "moose/RunBackup.h"
#include "simulation/RunControl.h"
#include "simulation/Simulation.h"

#include "GeneralUserObject.h"

#include <functional>
#include <memory>
#include <optional>

class Transient;

/**
 * Holds the engine's Simulation and keeps it in step with MOOSE. It opens each step, in which the
 * other objects then do their parts. If MOOSE begins at the same time again, after a rejection or
 * in a fixed-point iteration, it first takes the step back. POET adds it by itself.
 */
class PoetRun : public GeneralUserObject
{
public:
  static InputParameters validParams();
  PoetRun(const InputParameters & parameters);

  /**
   * Collects all blocks and finds the input's errors
   * @param checkpoints_kept  as many as MOOSE keeps of its own
   */
  void setUp(unsigned int checkpoints_kept);

  void initialize() override {}
  void execute() override;
  void finalize() override {}
  void timestepSetup() override;

  poet::Simulation & simulation() { return *_simulation; }
  poet::RunControl & control() { return *_control; }
  poet::RunBackup & backup() { return *_backup; }
  const poet::MeshGrid & cells() const { return _cells; }
  bool hasStarted() const { return _started; }
  bool hasFinished() const { return _finished; }
  /// As far as can be known before the step is taken
  bool isLastStep() const;

  /// Runs collective work of the engine. Its error ends the run, and is reported at the user's
  /// line.
  void guarded(const std::function<void()> & work);
  /// The same for a part of a step. If it does not converge, the step is cut and the rest skipped.
  void inStep(const std::function<void()> & work);

  void start();
  void endStep();
  /// Throws the error of a step that was cut, if no shorter one has followed
  void refuseSkippedStep() const;
  /// Takes the last step back, if MOOSE is about to repeat it
  void followMoose();
  /// Continues from a state that `restore` puts in place
  void resume(const std::function<void()> & restore);

  /// Whether a step has begun that is not in POET's files
  bool hasUnwrittenStep() const { return _unwritten; }
  /// Writes the step's row and snapshot, and returns whether the run is to stop
  bool writeStep();
  /// Leaves a checkpoint and a report, if MOOSE cannot shorten the step and so will end the run
  void writeFailedSolve();
  /// Writes the report and the cache file
  void writeEnd();

private:
  /// A step that POET could not solve
  struct Failure
  {
    poet::Error error;
    Real first_dt, end; ///< of the first that failed in this stretch of time
    bool is_pending;    ///< no step has been solved or restored since
  };

  Real startTime() const;
  void makeControl();
  void cutStep(const poet::Error & error);
  void takeBackStep();
  /// Has MOOSE's time stepper end a step on the next time of POET's schedules
  void announceNextStop();
  void printNotices();

  Transient * _executioner = nullptr;
  poet::MeshGrid _cells;
  poet::OutputOptions _output;
  std::unique_ptr<poet::Simulation> _simulation;
  std::unique_ptr<poet::RunControl> _control;
  std::unique_ptr<poet::RunBackup> _backup;

  bool _started = false, _finished = false, _unwritten = false;
  std::optional<Real> _step_start; ///< of the step that can still be taken back
  std::optional<Real> _announced_stop;
  std::optional<Failure> _failure;
};
