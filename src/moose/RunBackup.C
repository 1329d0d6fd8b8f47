#include "moose/RunBackup.h"

#include "moose/CsvLengths.h"
#include "moose/Objects.h"
#include "moose/PoetRun.h"
#include "moose/Seals.h"
#include "parallel/Collective.h"
#include "storage/RunFiles.h"

#include "Checkpoint.h"
#include "MooseApp.h"

#include <utility>

template <>
void
dataStore(std::ostream & stream, poet::Restart & restart, void *)
{
  poet::findObject<PoetRun>(*restart.problem)->backup().store(stream);
}

template <>
void
dataLoad(std::istream & stream, poet::Restart & restart, void *)
{
  poet::findObject<PoetRun>(*restart.problem)->backup().load(stream);
}

namespace poet
{
namespace
{
constexpr int restart_format = 1;
} // namespace

void
RunBackup::store(std::ostream & stream)
{
  if (_run.hasUnwrittenStep() && _app.isUltimateMaster())
    ::mooseError("POET can be checkpointed only between steps: give the Checkpoint output "
                 "execute_on = timestep_end.");

  int format = _run.hasStarted() ? restart_format : 0;
  ::dataStore(stream, format, nullptr);
  if (!_run.hasStarted())
    return;
  std::string base = _app.getOutputFileBase();
  std::int64_t step = _run.simulation().summary().step;
  SavedState state;
  CsvLengths csv_lengths;
  _run.guarded(
      [&]
      {
        if (!_app.isUltimateMaster())
        {
          // A parent stores it before each of its own steps
          _run.refuseSkippedStep();
          state = _run.simulation().store();
          return;
        }
        _run.control().checkpoint();
        csv_lengths = csvLengths(_app);
        for (auto * checkpoint : _app.getOutputWarehouse().getOutputs<::Checkpoint>())
          _unsealed.push_back(checkpoint->filename());
        // Only PoetApp seals one this late, and an earlier one must not pass for the newest
        if (_run.hasFinished())
          discardSealsAfter(-1);
      });
  ::dataStore(stream, base, nullptr);
  ::dataStore(stream, step, nullptr);
  ::dataStore(stream, state.cells, nullptr);
  ::dataStore(stream, state.values, nullptr);
  std::string reactor;
  for (const auto & part : state.parts)
    reactor.append(part.begin(), part.end());
  ::dataStore(stream, reactor, nullptr);
  ::dataStore(stream, csv_lengths, nullptr);
}

void
RunBackup::load(std::istream & stream)
{
  int format = 0;
  ::dataLoad(stream, format, nullptr);
  if (format == 0)
    return;
  if (format != restart_format)
    ::mooseError("This checkpoint was written by a newer POET, in format ", format, ".");

  std::string base, reactor;
  std::int64_t step = 0;
  SavedState state;
  CsvLengths csv_lengths;
  ::dataLoad(stream, base, nullptr);
  ::dataLoad(stream, step, nullptr);
  ::dataLoad(stream, state.cells, nullptr);
  ::dataLoad(stream, state.values, nullptr);
  ::dataLoad(stream, reactor, nullptr);
  ::dataLoad(stream, csv_lengths, nullptr);
  state.parts.emplace_back(reactor.begin(), reactor.end());

  auto & simulation = _run.simulation();
  if (_app.isRestarting() && !_run.hasStarted())
  {
    if (simulation.settings().checkpoints.start_from.empty())
      ::mooseError("Problem/restart_file_base restores MOOSE's variables, but not the chemistry. "
                   "Name the same checkpoint in ReactiveTransport/Checkpoints/start_from.");
    return;
  }

  _run.resume(
      [&]
      {
        if (state.values.empty())
          _run.control().recover(checkpointFolder(base, step), step);
        else
        {
          // Where a parent repeats steps, the table stays and the solves so far still count
          if (_run.hasStarted())
            simulation.goBackTo(std::move(state));
          else
            simulation.restore(std::move(state));
          _run.control().resume();
        }
        restoreCsvLengths(_app, csv_lengths);
        discardSealsAfter(base == _app.getOutputFileBase() ? step : -1);
      });
}

void
RunBackup::seal()
{
  if (_unsealed.empty())
    return;
  const auto places = std::exchange(_unsealed, {});
  const auto step = _run.simulation().summary().step;
  if (step == 0) // MOOSE cannot recover from that one
    return;
  _app.comm().barrier();
  onRoot(_app.comm().get(),
         [&]
         {
           for (const auto & place : places)
             if (Seals(_app.getOutputFileBase()).add(step, place, _checkpoints_kept))
               break;
         });
}

void
RunBackup::discardSealsAfter(std::int64_t step)
{
  if (_app.isUltimateMaster())
    onRoot(_app.comm().get(), [&] { Seals(_app.getOutputFileBase()).discardAfter(step); });
}

std::string
RunBackup::checkpointFolder(const std::string & base, std::int64_t step) const
{
  // Beside MOOSE's checkpoint, wherever that has been moved; or else where it was written
  const std::string moose = _app.getRestartRecoverFileBase();
  const auto folder = moose.substr(0, moose.rfind('/'));
  const auto file = MooseUtils::splitFileName(RunFiles{base}.checkpoint(step)).second;
  return MooseUtils::pathExists(folder + "/" + std::string(file)) ? folder : base;
}
} // namespace poet
