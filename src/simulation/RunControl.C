#include "simulation/RunControl.h"

#include "output/Recorder.h"
#include "simulation/Simulation.h"
#include "simulation/StopRequest.h"

namespace poet
{
namespace
{
bool
lacksElements(const SavedState & saved, const StateLayout & layout)
{
  for (std::size_t k = StateLayout::first_element; k < layout.components; ++k)
    if (saved.cells.count("state:" + layout.variables[k].name) == 0)
      return true;
  return false;
}
} // namespace

RunControl::RunControl(Simulation & simulation, const OutputOptions & options)
  : _simulation(simulation),
    _recorder(std::make_unique<Recorder>(simulation.comm(),
                                         simulation.grid(),
                                         simulation.state(),
                                         simulation.summary(),
                                         simulation.settings(),
                                         options)),
    _stop(options.has_parent
              ? nullptr
              : std::make_unique<StopRequest>(simulation.settings().checkpoints.wall_time_limit))
{
  addFiles({simulation.chemistryFiles(), {}});
}

RunControl::~RunControl() = default;

void
RunControl::addFiles(const HostFiles & files)
{
  _recorder->addFiles(files);
}

void
RunControl::start(double start_time)
{
  _recorder->open();
  if (const auto & settings = _simulation.settings().checkpoints; settings.start_from.empty())
    _simulation.initialise(start_time);
  else
  {
    Recovered earlier;
    try
    {
      earlier = _recorder->read(settings.start_from, {}, false);
      auto ours = _simulation.fingerprint(), theirs = earlier.checkpoint.chemistry;
      // New elements may come with species, phases and rates of their own
      if (lacksElements(earlier.checkpoint, _simulation.layout()))
      {
        ours = {{"database", ours["database"]}};
        theirs = {{"database", theirs["database"]}};
      }
      requireSameChemistry(earlier.path, ours, theirs);
    }
    catch (const Error & error)
    {
      throw Error(settings.path + "/start_from", error.what());
    }
    _simulation.startFrom(std::move(earlier.checkpoint), start_time);
  }
  recordStart();
}

void
RunControl::startAgain(double start_time)
{
  _recorder->open();
  _simulation.startFrom(_simulation.store(), start_time);
  recordStart();
}

void
RunControl::recordStart()
{
  const Stopwatch watch(_recorder->seconds);
  _recorder->beginRun();
  _recorder->takeRow(true);
  snapshot();
  _recorder->extendSeries();
  if (_stop)
    _stop->begin();
}

void
RunControl::recover(const std::string & base, std::optional<std::int64_t> step)
{
  _recorder->open();
  auto recovered =
      _recorder->read(base.empty() ? _recorder->files().checkpoints() : base, step, true);
  auto & saved = recovered.checkpoint;
  requireSameChemistry(recovered.path, _simulation.fingerprint(), saved.chemistry);
  _simulation.restore(
      {std::move(saved.cells), saved.values, std::move(saved.parts), saved.attachments});

  const Stopwatch watch(_recorder->seconds);
  _recorder->continueRun(recovered);
  // The run may have failed in writing it
  if (const auto now = _simulation.summary().step;
      _recorder->hasCheckpoint() && (now == 0 || _recorder->isSnapshotDue(now)))
    snapshot();
  if (_stop)
    _stop->begin();
}

void
RunControl::resume()
{
  if (!_recorder->hasBegun())
  {
    _recorder->open();
    if (_stop)
      _stop->begin();
  }
  const Stopwatch watch(_recorder->seconds);
  _recorder->rewind();
}

ReadCells
RunControl::readCells(bool last) const
{
  return {last || _recorder->isSnapshotDue(_simulation.summary().step + 1),
          _recorder->columns().readCells()};
}

void
RunControl::record(bool last)
{
  {
    const Stopwatch watch(_recorder->seconds);
    _recorder->takeRow(last);
    if (last || _recorder->isSnapshotDue(_simulation.summary().step))
      snapshot();
    _recorder->extendSeries();
    if (!last && _stop)
      _stop_cause = _stop->poll(_simulation.comm());
  }
  if (stopped() || _recorder->isCheckpointDue(last))
    checkpoint();
}

void
RunControl::snapshot()
{
  if (_recorder->hasSnapshot())
    return;
  _simulation.completeReported();
  _recorder->writeSnapshot();
}

void
RunControl::checkpoint()
{
  const Stopwatch watch(_recorder->seconds);
  if (!_recorder->hasCheckpoint())
    _recorder->writeCheckpoint(_simulation.store(), _simulation.fingerprint());
}

std::vector<std::string>
RunControl::takeNotices()
{
  auto notices = _recorder->takeNotices();
  notices.insert(notices.end(), _notices.begin(), _notices.end());
  _notices.clear();
  return notices;
}

const std::vector<std::string> &
RunControl::columnNames() const
{
  return _recorder->columns().names();
}

std::vector<double>
RunControl::columns()
{
  return _recorder->columns().values();
}

std::string
RunControl::finish(const std::string & error)
{
  if (!_recorder->hasBegun())
    return "";
  // Each part is tried even if the one before fails, and the first error is the one to tell
  auto first_error = error;
  const auto attempt = [&](const auto & work)
  {
    try
    {
      work();
    }
    catch (const Error & another)
    {
      if (first_error.empty())
        first_error = another.what();
    }
  };
  const auto & files = _recorder->files();
  const auto keepLastGoodStep = [&]
  {
    if (_simulation.isInStep())
      _simulation.rollback();
    _recorder->takeRow(false);
    checkpoint();
    const auto step = _simulation.summary().step;
    _notices.push_back("The last good step, " + std::to_string(step) + ", is in the checkpoint '" +
                       files.checkpoint(step) + "'.");
  };

  if (!error.empty())
    attempt(keepLastGoodStep);
  {
    const Stopwatch watch(_recorder->seconds);
    if (!stopped())
      attempt([&] { snapshot(); });
    attempt([&] { _recorder->extendSeries(); });
    attempt([&] { _recorder->drain(); });
  }
  if (error.empty() && !first_error.empty())
    attempt(keepLastGoodStep);

  Report report;
  report.status = !first_error.empty() ? "failed" : stopped() ? "stopped" : "finished";
  report.cause = first_error.empty() ? _stop_cause : first_error;
  _simulation.describeIn(report);
  _recorder->describeIn(report);
  attempt([&] { _recorder->writeReport(report); });
  if (first_error != error)
    throw Error(first_error);
  return report.text() + "  results          " + files.xdmf() + ", " + files.report() + "\n" +
         (stopped() ? "To continue, run the same command with --recover.\n" : "");
}
} // namespace poet
