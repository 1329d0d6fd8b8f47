#include "moose/PoetRun.h"

#include "model/NotConverged.h"
#include "model/Text.h"
#include "moose/InputVariables.h"
#include "moose/Objects.h"
#include "moose/PoetCache.h"
#include "moose/PoetChemistry.h"
#include "moose/PoetMultiphysics.h"
#include "moose/Refusals.h"
#include "parallel/Collective.h"
#include "reactor/phreeqc/InputValues.h"
#include "storage/Files.h"
#include "storage/RunFiles.h"

#include "FEProblemBase.h"
#include "FixedPointSolve.h"
#include "Transient.h"

#include <cmath>

registerMooseObject("PoetApp", PoetRun);

namespace
{
const char * const unsolved = "MOOSE's solve did not converge.";

/// A step that fails even at this part of its length fails for another reason
constexpr double shortest_cut = 1e-3;
} // namespace

InputParameters
PoetRun::validParams()
{
  InputParameters params = GeneralUserObject::validParams();
  params.addClassDescription("Keeps POET in step with MOOSE. POET adds it by itself");
  poet::runOnEveryStep(params, poet::StepPart::Open);
  return params;
}

PoetRun::PoetRun(const InputParameters & parameters) : GeneralUserObject(parameters) {}

void
PoetRun::setUp(unsigned int checkpoints_kept)
{
  TIME_SECTION("setUp", 1);
  _executioner = dynamic_cast<Transient *>(_app.getExecutioner());
  if (!_executioner)
    _app.getExecutioner()->mooseError("POET needs type = Transient.");
  auto settings = poet::collectSettings(_fe_problem);
  auto * multiphysics = poet::findObject<PoetMultiphysics>(_fe_problem);

  poet::Simulation::Options options;
  options.file_base = _app.getOutputFileBase();
  options.warn = [this](const std::string & warning) { _console << warning << std::endl; };
  options.cache_home = &poet::objectOf<PoetCache>(_fe_problem, *this).home();
  if (multiphysics)
    multiphysics->announce(options);

  _output.host = "moose";
  _output.base = options.file_base;
  _output.has_parent = !_app.isUltimateMaster();
  _output.host_appends = true;
  // Ours is written first, so one more keeps a partner for each of MOOSE's at all times
  _output.checkpoints_kept = checkpoints_kept + 1;
  _backup = std::make_unique<poet::RunBackup>(_app, *this, checkpoints_kept);

  guarded(
      [&]
      {
        const auto asker = poet::objectOf<PoetChemistry>(_fe_problem, *this).writtenPath("input");
        const auto value_of = [&](const std::string & expression)
        { return poet::evaluateAt(_app, asker, expression); };
        poet::together(comm().get(), [&] { poet::takeValues(settings.chemistry, value_of); });
        poet::refuseUnsupported(_fe_problem, settings, multiphysics);
        _cells = poet::meshGrid(_fe_problem.mesh());
        _simulation =
            std::make_unique<poet::Simulation>(comm().get(), settings, _cells.grid, options);
        makeControl();
        if (multiphysics)
          multiphysics->check(*_simulation);
        // --check-input ends before start(). What other physics or a restart gives is not known
        // yet.
        else if (_app.checkInput() && !_app.isRestarting())
          _simulation->initialise(startTime());
      });
}

void
PoetRun::makeControl()
{
  _control.reset(); // it holds the lock on the files
  _control = std::make_unique<poet::RunControl>(*_simulation, _output);
}

void
PoetRun::guarded(const std::function<void()> & work)
{
  try
  {
    work();
    printNotices();
  }
  catch (const poet::Error & error)
  {
    if (_started && !_finished)
    {
      if (_unwritten)
        takeBackStep();
      _control->finish(error.what());
      printNotices();
    }
    // The first rank to report ends them all
    comm().barrier();
    poet::reportErrors(_fe_problem, {error});
  }
}

void
PoetRun::printNotices()
{
  if (!_control)
    return;
  for (const auto & notice : _simulation->takeNotices())
    _console << notice << std::endl;
  for (const auto & notice : _control->takeNotices())
    _console << notice << std::endl;
}

// The start

Real
PoetRun::startTime() const
{
  // On a restart, MOOSE applies Executioner/start_time only after start()
  return _app.hasStartTime() ? _app.getStartTime() : _t;
}

void
PoetRun::start()
{
  TIME_SECTION("start", 1);
  if (_app.isRestarting() && _simulation->settings().checkpoints.start_from.empty())
    _console << "The checkpoint of Problem/restart_file_base holds no chemistry, so the cells "
                "start as the zones describe them."
             << std::endl;
  resume(
      [&]
      {
        _control->start(startTime());
        _backup->discardSealsAfter(-1);
      });
}

void
PoetRun::resume(const std::function<void()> & restore)
{
  _step_start.reset();
  _unwritten = _finished = false;
  if (_failure)
    _failure->is_pending = false;
  guarded(
      [&]
      {
        restore();
        _started = true;
        announceNextStop();
      });
}

// A step

void
PoetRun::timestepSetup()
{
  guarded([&] { _backup->seal(); });
}

void
PoetRun::followMoose()
{
  if (_step_start && _fe_problem.timeOld() == *_step_start)
    takeBackStep();
  _step_start.reset();

  // A FullSolveMultiApp that runs again starts its clock anew, and keeps its state
  if (_t_step == 1 && _simulation->summary().step > 0 && !_app.isUltimateMaster())
    resume(
        [&]
        {
          _failure.reset();
          makeControl();
          _control->startAgain(_fe_problem.timeOld());
        });
}

void
PoetRun::takeBackStep()
{
  if (_step_start)
    _simulation->rollback();
  _step_start.reset();
  _unwritten = false;
}

void
PoetRun::execute()
{
  if (_fe_problem.getCurrentExecuteOnFlag() != EXEC_TIMESTEP_END)
    return;
  guarded(
      [&]
      {
        followMoose();
        const Real start = _fe_problem.timeOld();
        const Real slack = 1e-9 * _dt + 1e-12 * std::abs(start);
        if (std::abs(_simulation->time() - start) > slack)
          throw poet::Error("MOOSE's step starts at " + poet::numberText(start) +
                            " s, but POET stands at " + poet::numberText(_simulation->time()) +
                            " s. POET must take every step, once the last is accepted.");
        _simulation->beginStep(_dt);
        _step_start = start;
        _unwritten = true;
      });
}

void
PoetRun::inStep(const std::function<void()> & work)
{
  if (!_step_start)
    return;
  guarded(
      [&]
      {
        try
        {
          work();
        }
        catch (const poet::NotConverged & error)
        {
          cutStep(error);
        }
      });
}

void
PoetRun::cutStep(const poet::Error & error)
{
  _failure = {error, _failure ? _failure->first_dt : _dt, _failure ? _failure->end : _t, true};
  if (_dt <= _executioner->dtMin() || _dt <= shortest_cut * _failure->first_dt ||
      _executioner->getParam<bool>("abort_on_solve_fail"))
    throw error;

  takeBackStep();
  const std::string reason = error.what();
  _console << "POET asks for a shorter step. " << reason.substr(0, reason.find('\n')) << std::endl;
  _executioner->fixedPointSolve().failStep();
}

void
PoetRun::refuseSkippedStep() const
{
  if (!_failure || !_failure->is_pending)
    return;
  throw poet::Error(_failure->error.path(),
                    _failure->error.what() +
                        std::string(_app.isUltimateMaster()
                                        ? ""
                                        : "\nThe parent went on without this step. For shorter "
                                          "ones, give its MultiApp sub_cycling or catch_up."));
}

void
PoetRun::endStep()
{
  _simulation->endStep();
  announceNextStop();
  if (!_failure)
    return;
  _failure->is_pending = false;
  if (processor_id() == 0)
    poet::files::discard(poet::RunFiles{_output.base}.failure());
  if (_t >= _failure->end)
    _failure.reset();
}

void
PoetRun::announceNextStop()
{
  // POET may count a stop as reached that MOOSE misses by a rounding error
  auto & sync_times = _app.getOutputWarehouse().getSyncTimes();
  if (_announced_stop)
    sync_times.erase(*std::exchange(_announced_stop, {}));
  if (const Real stop = _simulation->nextStop();
      std::isfinite(stop) && sync_times.insert(stop).second)
    _announced_stop = stop;
}

bool
PoetRun::isLastStep() const
{
  // A sub-application's end is its parent's to decide
  if (!_app.isUltimateMaster())
    return false;
  return static_cast<unsigned int>(_t_step) >= _executioner->getParam<unsigned int>("num_steps") ||
         _t + _executioner->timestepTol() >= _executioner->endTime();
}

// Files

bool
PoetRun::writeStep()
{
  TIME_SECTION("record", 1);
  _unwritten = false;
  guarded([&] { _control->record(isLastStep()); });
  return _control->stopped();
}

void
PoetRun::writeFailedSolve()
{
  if (!_started || !_app.isUltimateMaster() || _dt > _executioner->dtMin())
    return;
  guarded(
      [&]
      {
        followMoose();
        _backup->seal();
        _control->finish(unsolved);
      });
}

void
PoetRun::writeEnd()
{
  if (!_started || _finished)
    return;
  TIME_SECTION("finish", 1);
  guarded(
      [&]
      {
        refuseSkippedStep();
        if (_unwritten)
          takeBackStep();
        _step_start.reset();
        _backup->seal();
        _simulation->finish();
        _finished = true;
        const bool gave_up = _app.isUltimateMaster() && !_executioner->lastSolveConverged();
        _console << '\n' << _control->finish(gave_up ? unsolved : "") << std::endl;
      });
}
