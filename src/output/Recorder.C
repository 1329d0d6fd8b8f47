#include "output/Recorder.h"

#include "output/EarlierRun.h"
#include "output/Usage.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include <csignal>
#include <limits>

namespace poet
{
namespace
{
// A checkpoint's values of our own, beside the state's
const char * const total_seconds_key = "recorder/total_seconds";
const char * const output_seconds_key = "recorder/output_seconds";

std::string
sizeKey(const std::string & file)
{
  return "recorder/size:" + files::nameOf(file);
}

bool
isDue(std::int64_t step, unsigned int interval)
{
  return interval > 0 && step % interval == 0;
}

std::vector<std::string>
withTime(std::vector<std::string> columns)
{
  columns.insert(columns.begin(), "time");
  return columns;
}

FileRoles
rolesOf(const Settings & settings, const OutputOptions & options)
{
  FileRoles roles{{options.base, options.csv_base}};
  roles.inputs = {settings.flow.file};
  for (const auto & zone : settings.zones)
    roles.inputs.push_back(zone.field_file);
  for (const auto & domain : settings.stagnant)
    roles.inputs.push_back(domain.field_file);
  if (options.csv)
    roles.series.push_back(roles.run.csv());
  roles.saved_cache = {settings.cache.save, settings.cache.path + "/save"};
  roles.saved_flow = {settings.flow.save, settings.flow.path + "/save"};
  roles.loaded_cache = settings.cache.load;
  return roles;
}
} // namespace

Recorder::Recorder(MPI_Comm comm,
                   const Grid & grid,
                   const State & state,
                   const Summary & summary,
                   const Settings & settings,
                   OutputOptions options)
  : _comm(comm),
    _grid(grid),
    _state(state),
    _summary(summary),
    _snapshot_settings(settings.snapshots),
    _checkpoint_settings(settings.checkpoints),
    _options(std::move(options)),
    _roles(rolesOf(settings, _options)),
    _fields(snapshotFields(state, settings.snapshots)),
    _columns(comm, grid, state, summary, settings.observations),
    _order(cellOrder(comm, grid)),
    _checkpoint_order(cellOrder(comm, grid, true)),
    _mesh(measureMesh(comm, grid)),
    _format(comm, grid, _checkpoint_order),
    _series(files())
{
  const auto & start_from = _checkpoint_settings.start_from;
  onRoot(comm,
         [&]
         {
           for (const auto & checkpoint : findCheckpoints(start_from))
           {
             if (files::isWithin(checkpoint, files().checkpoints()))
               throw Error(_checkpoint_settings.path + "/start_from",
                           "This run would replace the one that it starts from, '" + checkpoint +
                               "'. Give it another Outputs/file_base.");
             _roles.inputs.push_back(checkpoint);
           }
         });
  if (_options.csv)
    _history.setColumns(withTime(_columns.names()));
}

void
Recorder::addFiles(const HostFiles & files)
{
  _roles.inputs.insert(_roles.inputs.end(), files.inputs.begin(), files.inputs.end());
  for (auto * series : {&_roles.series, &_host_series})
    series->insert(series->end(), files.series.begin(), files.series.end());
  onRoot(_comm, [this] { _roles.check(); });
}

void
Recorder::tellFromRoot(const std::function<std::string()> & work)
{
  std::string notice;
  onRoot(_comm, [&] { notice = work(); });
  broadcast(_comm, notice, 0);
  if (!notice.empty())
    _notices.push_back(notice);
}

void
Recorder::open()
{
  const Stopwatch watch(seconds);
  // A limit on a file's size is then an error like a full disk, not a crash
  std::signal(SIGXFSZ, SIG_IGN);
  tellFromRoot(
      [this]() -> std::string
      {
        files::prepareFolder(files::folderOf(files().base));
        const auto outcome = _lock.emplace(files().lock()).outcome();
        if (outcome == FileLock::Outcome::Taken)
          throw Error("Outputs/file_base",
                      "Another run is writing to '" + files().base +
                          "'. Wait for it to end, or give this run another Outputs/file_base.");
        if (outcome == FileLock::Outcome::Unsupported)
          return "The file system of '" + files().base +
                 "' has no locks, so a second run on this file base would not be refused.";
        return "";
      });
  _store.emplace(_comm, files(), _snapshot_settings);
  onRoot(_comm,
         [this]
         {
           for (const auto & file : _roles.series)
             files::discardPartsOf(file);
           if (!_roles.saved_flow.file.empty())
             files::discardPartsOf(_roles.saved_flow.file);
           if (_options.csv && !_options.csv_base.empty())
             files::prepareFolder(files::folderOf(files().csv()));
           if (_options.checkpoint_interval > 0 || _checkpoint_settings.wall_time_limit > 0)
             files::prepareFolder(files().checkpoints());
         });
}

Recovered
Recorder::read(const std::string & place, std::optional<std::int64_t> step, bool with_history)
{
  auto recovered = readNewestCheckpoint(_comm, _format, place, step, with_history);
  _notices.insert(_notices.end(), recovered.warnings.begin(), recovered.warnings.end());
  return recovered;
}

void
Recorder::beginRun()
{
  tellFromRoot([this] { return setEarlierRunAside(_roles, false, false); });
  beginFiles();
}

void
Recorder::continueRun(Recovered & recovered)
{
  auto & values = recovered.checkpoint.values;
  _earlier_seconds = values[total_seconds_key];
  seconds.work += values[output_seconds_key];
  const auto step = _summary.step;
  const auto folder = files::folderOf(recovered.path);
  int own = 0;
  tellFromRoot(
      [&]
      {
        const bool is_previous = files::isSame(folder, files().previous());
        if (is_previous)
          exchangeWithEarlierRun(_roles);
        own = is_previous || files::isSame(recovered.path, files().checkpoint(step));
        if (own)
        {
          auto notice = checkResults(recovered);
          // They would be taken for the newest, though the run may now go another way
          pruneCheckpoints(files().checkpoints(), step, std::numeric_limits<unsigned int>::max());
          return notice;
        }
        if (files::isSame(folder, files().checkpoints()))
          throw Error("'" + recovered.path + "' lies among this base's checkpoints under another " +
                      "name. Give it its own again, or move it to another folder.");
        auto notice = setEarlierRunAside(_roles, _options.host_appends, true);
        if (const auto & from = recovered.checkpoint.attachments; files::isFolder(from))
          files::copyTree(from, files().attachments());
        return notice;
      });
  MPI_Bcast(&own, 1, MPI_INT, 0, _comm);

  if (recovered.lacks_history)
    _notices.push_back("'" + historyIn(folder) + "' is missing, so the series begin at step " +
                       std::to_string(step) + ".");
  _history = std::move(recovered.checkpoint.history);
  if (_options.csv)
    _history.setColumns(withTime(_columns.names()));
  _row_step = step;
  if (own)
    _checkpoint_step = step;
  else
    // Under another base, the earlier snapshots stay with the run that wrote them
    _history.branch();
  beginFiles();
  // A run that fails leaves a snapshot, which an unbroken one does not have
  if (own && !hasSnapshot())
    onRoot(_comm, [&] { files::discard(files().snapshot(step)); });
}

std::string
Recorder::checkResults(const Recovered & recovered) const
{
  const auto refuse = [](const std::string & file, const std::string & problem)
  {
    throw Error("'" + file + "' " + problem +
                ". Put a whole copy in its place, or move it away to recover without it.");
  };
  if (recovered.lacks_history && files::isFile(files().xdmf()))
    throw Error("'" + historyIn(files().checkpoints()) +
                "', which holds the series so far, is missing. Recover under another "
                "Outputs/file_base, so that the series of this one are not lost.");
  const auto & values = recovered.checkpoint.values;
  for (const auto & file : _host_series)
    if (const auto size = values.find(sizeKey(file));
        size != values.end() && files::isFile(file) &&
        static_cast<double>(files::size(file)) < size->second)
      refuse(file, "is shorter than it was at the checkpoint");

  std::vector<std::string> gone;
  for (const auto step : recovered.checkpoint.history.snapshots())
    if (const auto file = files().snapshot(step); !files::isFile(file))
      gone.push_back(file);
    else
      try
      {
        describeSnapshot(file);
      }
      catch (const Error & error)
      {
        refuse(file, std::string("is damaged (") + error.what() + ")");
      }
  for (const auto & file : _host_series)
    if (values.count(sizeKey(file)) != 0 && !files::isFile(file))
      gone.push_back(file);
  if (gone.empty())
    return "";
  return "'" + gone.front() + "'" +
         (gone.size() > 1 ? " and " + std::to_string(gone.size() - 1) + " more files are" : " is") +
         " missing. The results go on without those steps.";
}

void
Recorder::rewind()
{
  const auto step = _summary.step;
  if (!_begun)
    for (std::int64_t earlier = 0; earlier <= step && rankOf(_comm) == 0; ++earlier)
      if (earlier == 0 || isSnapshotDue(earlier))
        _history.addSnapshot(earlier);
  if (_checkpoint_step > step)
    _checkpoint_step = -1;
  _row_step = step;
  if (_begun && _snapshot_step <= step && !_options.csv)
    return;
  _history.cut(step, _summary.time);
  _store->wait();
  beginFiles();
}

void
Recorder::beginFiles()
{
  onRoot(_comm,
         [&]
         {
           // A report tells a watcher that the run is over
           files::discard(files().report());
           _series = Series(files());
           _snapshot_step = -1;
           for (const auto step : _history.snapshots())
             // The user may have removed one, and the series then goes on without it
             if (const auto file = files().snapshot(step);
                 step != _snapshot_step && files::isFile(file))
             {
               _series.addGrids(xdmfGrid(files(), _mesh, describeSnapshot(file)));
               _snapshot_step = step;
             }
           if (_snapshot_step < 0)
             files::discard(files().xdmf());
           _series.updateXdmf(true);
           if (_options.csv)
             _series.writeTable(_history.table());
         });
  MPI_Bcast(&_snapshot_step, 1, MPI_INT64_T, 0, _comm);
  if (_begun)
    return;
  _store->write(files().mesh(),
                _mesh.bytes(),
                [&](const std::string & path)
                { writeMesh(_comm, path, _grid, _snapshot_settings.compression); });
  _begun = true;
}

bool
Recorder::isSnapshotDue(std::int64_t step) const
{
  return isDue(step, _snapshot_settings.interval);
}

bool
Recorder::isCheckpointDue(bool last) const
{
  const auto interval = _options.checkpoint_interval;
  return isDue(_summary.step, interval) || (last && interval > 0);
}

void
Recorder::takeRow(bool last)
{
  if (!_options.csv || _row_step == _summary.step ||
      !(last || isDue(_summary.step, _options.csv_interval)))
    return;
  _row_step = _summary.step;
  _fresh_row = _columns.values();
  _fresh_row.insert(_fresh_row.begin(), _summary.time);
  if (rankOf(_comm) == 0)
    _history.addRows(_fresh_row);
}

void
Recorder::writeSnapshot()
{
  const Snapshot snapshot{_summary.step, _summary.time, _fields};
  const auto values = [&](const std::string & name)
  {
    auto all = _state.valuesOf(*_state.output(name));
    all.resize(_grid.ownedInMesh());
    return all;
  };
  _store->write(files().snapshot(snapshot.step),
                _fields.size() * (sizeof(double) * _mesh.cells + 1024),
                [&](const std::string & path) {
                  poet::writeSnapshot(
                      _comm, path, snapshot, _order, values, _snapshot_settings.compression);
                });
  _snapshot_step = snapshot.step;
  if (rankOf(_comm) == 0)
    _history.addSnapshot(snapshot.step);
  _store->afterwards([this, snapshot] { _series.addGrids(xdmfGrid(files(), _mesh, snapshot)); });
}

void
Recorder::extendSeries()
{
  _store->afterwards(
      [this, row = std::exchange(_fresh_row, {})]
      {
        if (!row.empty())
          _series.appendRow(row);
        _series.updateXdmf(false);
      });
}

void
Recorder::writeCheckpoint(SavedState saved, std::map<std::string, std::string> chemistry)
{
  Checkpoint checkpoint{std::move(saved), std::move(chemistry)};
  checkpoint.values[total_seconds_key] = _earlier_seconds + processSeconds();
  checkpoint.values[output_seconds_key] = seconds.work;
  onRoot(_comm,
         [&]
         {
           if (!files::isFolder(files().checkpoints()))
             files::prepareFolder(files().checkpoints());
           checkpoint.mark = _history.save(historyIn(files().checkpoints()));
           for (const auto & file : _host_series)
             if (files::isFile(file))
               checkpoint.values[sizeKey(file)] = static_cast<double>(files::size(file));
         });
  const auto step = _summary.step;
  _store->write(files().checkpoint(step),
                _format.bytes(checkpoint),
                [&](const std::string & path) { _format.write(path, checkpoint); });
  _checkpoint_step = step;
  _store->afterwards([this, step]
                     { pruneCheckpoints(files().checkpoints(), step, _options.checkpoints_kept); });
}

void
Recorder::drain()
{
  _store->afterwards([this] { _series.updateXdmf(true); });
  const Stopwatch watch(_drain_seconds);
  _store->wait();
}

void
Recorder::describeIn(Report & report) const
{
  report.host = _options.host;
  report.ranks = sizeOf(_comm);
  report.cells = _mesh.cells;
  report.inputs = _roles.read();
  auto & phases = report.summary.seconds;
  phases["total"] = spreadOf(_comm, _earlier_seconds + processSeconds());
  phases["output"] = spreadOf(_comm, seconds.work);
  auto & wait = phases["wait"];
  const auto more = spreadOf(_comm, seconds.wait);
  wait = {wait.min + more.min, wait.mean + more.mean, wait.max + more.max};
  report.peak_memory = spreadOf(_comm, peakMegabytes());
  report.final_drain = spreadOf(_comm, _drain_seconds.work).mean;
}

void
Recorder::writeReport(const Report & report)
{
  onRoot(_comm,
         [&]
         {
           if (!_options.has_parent)
             tidyCheckpointFolder(files());
           files::write(files().report(), report.json());
         });
}
} // namespace poet
