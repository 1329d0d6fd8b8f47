#include "simulation/Recorder.h"

#include "output/Recovery.h"
#include "output/Snapshot.h"
#include "output/Store.h"
#include "parallel/Collective.h"
#include "parallel/Stopwatch.h"
#include "simulation/Report.h"
#include "simulation/Selection.h"
#include "simulation/Simulation.h"
#include "simulation/StopRequest.h"
#include "storage/Files.h"

#include <sys/resource.h>

#include <array>
#include <csignal>
#include <utility>

namespace poet
{
namespace
{
// A checkpoint's values of our own, beside the simulation's
const char * const total_seconds_key = "recorder/total_seconds";
const char * const output_seconds_key = "recorder/output_seconds";

Spread
spreadOf(MPI_Comm comm, double value)
{
  std::array<double, 2> extremes{-value, value};
  MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_DOUBLE, MPI_MAX, comm);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
  return {-extremes[0], value / sizeOf(comm), extremes[1]};
}

double
peakMegabytes()
{
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

SimulationState
takeState(Checkpoint & checkpoint)
{
  checkpoint.values.erase(total_seconds_key);
  checkpoint.values.erase(output_seconds_key);
  return {std::move(checkpoint.cells), std::move(checkpoint.values), std::move(checkpoint.parts)};
}

bool
isDue(std::int64_t step, unsigned int interval)
{
  return interval > 0 && step % interval == 0;
}
} // namespace

struct Recorder::Implementation
{
  Implementation(Simulation & simulation, const Settings & settings, OutputOptions options)
    : simulation(simulation),
      comm(simulation.comm()),
      snapshot_settings(settings.snapshots),
      checkpoint_settings(settings.checkpoints),
      options(std::move(options)),
      run{this->options.base, this->options.csv_base},
      fields(snapshotFields(simulation, settings.snapshots)),
      columns(simulation, settings.observations),
      order(cellOrder(comm, simulation.grid())),
      mesh(measureMesh(comm, simulation.grid())),
      format(comm, simulation.grid(), order, simulation.fingerprint()),
      stop(settings.checkpoints.wall_time_limit),
      series(run)
  {
    table.columns = columns.names();
    table.columns.insert(table.columns.begin(), "time");
  }

  std::int64_t step() const { return simulation.summary().step; }

  void openStore();
  Recovered read(const std::string & place, std::optional<std::int64_t> step);
  void beginFiles();
  void writeSnapshot();
  void extendSeries(bool last);
  void writeCheckpoint();
  Report report(const std::string & fault) const;

  Simulation & simulation;
  MPI_Comm comm;
  SnapshotSettings snapshot_settings;
  CheckpointSettings checkpoint_settings;
  OutputOptions options;
  RunFiles run;
  std::vector<SnapshotField> fields;
  CsvColumns columns;
  FileOrder order;
  MeshExtent mesh;
  CheckpointFormat format;
  StopRequest stop;

  /// What has been recorded, on rank 0
  CsvTable table;
  std::vector<std::int64_t> snapshots;

  std::int64_t snapshot_step = -1, checkpoint_step = -1;
  bool begun = false;
  bool foreign_checkpoints = false; ///< any in the folder are an earlier run's
  std::string stop_cause;
  std::vector<std::string> notices;
  double earlier_seconds = 0; ///< of the runs that this one continues
  Seconds output_seconds, drain_seconds;

  /// Used only in the store's tasks, so it must outlive the store
  Series series;
  std::optional<Store> store;
};

void
Recorder::Implementation::openStore()
{
  const Stopwatch watch(output_seconds);
  // A limit on a file's size is then an error like a full disk, not a crash
  std::signal(SIGXFSZ, SIG_IGN);
  store.emplace(comm, run, snapshot_settings);
  if (options.csv && !run.csv_base.empty())
    onRoot(comm, [&] { files::prepareFolder(files::folderOf(run.csv())); });
  if (options.checkpoint_interval > 0 || checkpoint_settings.wall_time_limit > 0)
    onRoot(comm, [&] { files::prepareFolder(run.checkpoints()); });
}

Recovered
Recorder::Implementation::read(const std::string & place, std::optional<std::int64_t> step)
{
  auto recovered = readNewestCheckpoint(comm, format, place, step);
  notices.insert(notices.end(), recovered.warnings.begin(), recovered.warnings.end());
  return recovered;
}

/// Writes the mesh, and the two series as far as `table` and `snapshots` go
void
Recorder::Implementation::beginFiles()
{
  std::string grids;
  onRoot(comm,
         [&]
         {
           // A report tells a watcher that the run is over
           files::discard(run.report());
           for (const auto earlier : std::exchange(snapshots, {}))
             try
             {
               grids += xdmfGrid(run, mesh, describeSnapshot(run.snapshot(earlier)));
               snapshots.push_back(earlier);
             }
             catch (const Error &)
             {
               // The user has removed it, so the series goes on without it
               continue;
             }
           series = Series(run);
           if (snapshots.empty())
             files::discard(run.xdmf());
           else
             series.addGrids(grids);
           series.updateXdmf(true);
           if (options.csv)
             series.writeTable(table);
           snapshot_step = snapshots.empty() ? -1 : snapshots.back();
         });
  MPI_Bcast(&snapshot_step, 1, MPI_INT64_T, 0, comm);
  if (begun)
    return;
  store->write(run.mesh(),
               mesh.bytes(),
               [&](const std::string & path)
               { writeMesh(comm, path, simulation.grid(), snapshot_settings.compression); });
  begun = true;
}

void
Recorder::Implementation::writeSnapshot()
{
  if (snapshot_step == step())
    return;
  simulation.completeReported();
  const Snapshot snapshot{step(), simulation.time(), fields};
  const auto values = [&](const std::string & name) { return simulation.field(name); };
  store->write(
      run.snapshot(step()),
      fields.size() * (sizeof(double) * mesh.cells + 1024),
      [&](const std::string & path)
      { poet::writeSnapshot(comm, path, snapshot, order, values, snapshot_settings.compression); });
  snapshot_step = step();
  if (rankOf(comm) == 0)
    snapshots.push_back(step());
  store->afterwards([this, snapshot] { series.addGrids(xdmfGrid(run, mesh, snapshot)); });
}

void
Recorder::Implementation::extendSeries(bool last)
{
  std::vector<double> row;
  if (options.csv && (last || isDue(step(), options.csv_interval)))
  {
    row = columns.values();
    row.insert(row.begin(), simulation.time());
  }
  if (rankOf(comm) == 0)
    table.values.insert(table.values.end(), row.begin(), row.end());
  store->afterwards(
      [this, row]
      {
        if (!row.empty())
          series.appendRow(row);
        series.updateXdmf(false);
      });
}

void
Recorder::Implementation::writeCheckpoint()
{
  if (checkpoint_step == step())
    return;
  if (checkpoint_step < 0)
    onRoot(comm, [&] { files::prepareFolder(run.checkpoints()); });
  auto state = simulation.store();
  state.values[total_seconds_key] = earlier_seconds + processSeconds();
  state.values[output_seconds_key] = output_seconds.work;
  const Checkpoint checkpoint{
      std::move(state.cells), std::move(state.values), std::move(state.reactor), table, snapshots};
  store->write(run.checkpoint(step()),
               format.bytes(checkpoint),
               [&](const std::string & path) { format.write(path, checkpoint); });
  checkpoint_step = step();
  const unsigned int kept =
      std::exchange(foreign_checkpoints, false) ? 1 : options.checkpoints_kept;
  store->afterwards([this, kept, newest = step()]
                    { pruneCheckpoints(run.checkpoints(), newest, kept); });
}

Report
Recorder::Implementation::report(const std::string & fault) const
{
  Report report;
  report.host = options.host;
  report.status = !fault.empty() ? "failed" : !stop_cause.empty() ? "stopped" : "finished";
  report.cause = fault.empty() ? stop_cause : fault;
  report.ranks = sizeOf(comm);
  report.cells = mesh.cells;
  report.summary = simulation.summary();
  report.summary.seconds["total"] = spreadOf(comm, earlier_seconds + processSeconds());
  report.summary.seconds["output"] = spreadOf(comm, output_seconds.work);
  auto & wait = report.summary.seconds["wait"];
  const auto more = spreadOf(comm, output_seconds.wait);
  wait = {wait.min + more.min, wait.mean + more.mean, wait.max + more.max};
  report.tolerance = simulation.settings().cache.tolerance;
  report.warnings = simulation.warningCounts();
  report.peak_memory = spreadOf(comm, peakMegabytes());
  report.final_drain = spreadOf(comm, drain_seconds.work).mean;
  return report;
}

Recorder::Recorder(Simulation & simulation, const Settings & settings, OutputOptions options)
  : _implementation(std::make_unique<Implementation>(simulation, settings, std::move(options)))
{
}

Recorder::~Recorder() = default;

void
Recorder::start(double start_time)
{
  auto & self = *_implementation;
  self.openStore();
  self.foreign_checkpoints = true;
  if (const auto & settings = self.checkpoint_settings; settings.start_from.empty())
    self.simulation.initialise(start_time);
  else
  {
    Checkpoint checkpoint;
    try
    {
      checkpoint = self.read(settings.start_from, {}).checkpoint;
    }
    catch (const Error & error)
    {
      throw Error(settings.path + "/start_from", error.what());
    }
    self.simulation.startFrom(takeState(checkpoint), start_time);
  }

  const Stopwatch watch(self.output_seconds);
  self.beginFiles();
  self.writeSnapshot();
  self.extendSeries(true);
  self.stop.begin();
}

void
Recorder::recover(const std::string & base, std::optional<std::int64_t> step)
{
  auto & self = *_implementation;
  self.openStore();
  auto recovered = self.read(base.empty() ? self.run.checkpoints() : base, step);
  auto & checkpoint = recovered.checkpoint;
  self.earlier_seconds = checkpoint.values[total_seconds_key];
  self.output_seconds.work += checkpoint.values[output_seconds_key];
  self.simulation.restore(takeState(checkpoint));

  const Stopwatch watch(self.output_seconds);
  if (self.options.csv)
    self.table = checkpoint.table.withColumns(self.table.columns);
  // Under another base, the earlier snapshots stay with the run that wrote them
  int own = files::absolute(recovered.path) == files::absolute(self.run.checkpoint(self.step()));
  MPI_Bcast(&own, 1, MPI_INT, 0, self.comm);
  self.foreign_checkpoints = !own;
  if (own)
  {
    self.snapshots = checkpoint.snapshots;
    self.checkpoint_step = self.step();
  }
  self.beginFiles();
  self.stop.begin();
}

void
Recorder::resume()
{
  auto & self = *_implementation;
  const auto step = self.step();
  if (!self.begun)
  {
    self.openStore();
    for (std::int64_t earlier = 0; earlier <= step && rankOf(self.comm) == 0; ++earlier)
      if (earlier == 0 || isDue(earlier, self.snapshot_settings.interval))
        self.snapshots.push_back(earlier);
    self.stop.begin();
  }

  const Stopwatch watch(self.output_seconds);
  if (self.checkpoint_step > step)
    self.checkpoint_step = -1;
  if (self.begun && self.snapshot_step <= step && !self.options.csv)
    return;
  while (!self.snapshots.empty() && self.snapshots.back() > step)
    self.snapshots.pop_back();
  auto & rows = self.table.values;
  const auto width = self.table.columns.size();
  while (!rows.empty() && rows[rows.size() - width] > self.simulation.time())
    rows.resize(rows.size() - width);
  self.store->wait();
  self.beginFiles();
}

ReadCells
Recorder::readCells(bool last) const
{
  const auto & self = *_implementation;
  return {last || isDue(self.step() + 1, self.snapshot_settings.interval),
          self.columns.readCells()};
}

void
Recorder::record(bool last)
{
  auto & self = *_implementation;
  const Stopwatch watch(self.output_seconds);
  if (last || isDue(self.step(), self.snapshot_settings.interval))
    self.writeSnapshot();
  self.extendSeries(last);
  if (!last)
    self.stop_cause = self.stop.poll(self.comm);
  const auto interval = self.options.checkpoint_interval;
  if (stopped() || isDue(self.step(), interval) || (last && interval > 0))
    self.writeCheckpoint();
}

bool
Recorder::stopped() const
{
  return !_implementation->stop_cause.empty();
}

void
Recorder::checkpoint()
{
  const Stopwatch watch(_implementation->output_seconds);
  _implementation->writeCheckpoint();
}

std::vector<std::string>
Recorder::takeNotices()
{
  return std::exchange(_implementation->notices, {});
}

const std::vector<std::string> &
Recorder::columnNames() const
{
  return _implementation->columns.names();
}

std::vector<double>
Recorder::columns()
{
  return _implementation->columns.values();
}

std::string
Recorder::finish(const std::string & fault)
{
  auto & self = *_implementation;
  if (!self.begun)
    return "";
  // Each part is tried even if the one before fails, and the first fault is the one to tell
  auto first_fault = fault;
  const auto attempt = [&](const auto & work)
  {
    try
    {
      work();
    }
    catch (const Error & error)
    {
      if (first_fault.empty())
        first_fault = error.what();
    }
  };
  attempt(
      [&]
      {
        const Stopwatch watch(self.output_seconds);
        if (fault.empty() && !stopped())
          self.writeSnapshot();
        self.store->afterwards([&self] { self.series.updateXdmf(true); });
        const Stopwatch drain(self.drain_seconds);
        self.store->wait();
      });
  const auto report = self.report(first_fault);
  attempt([&] { onRoot(self.comm, [&] { files::write(self.run.report(), report.json()); }); });
  if (first_fault != fault)
    throw Error(first_fault);
  return report.text() + "  results          " + self.run.xdmf() + ", " + self.run.report() + "\n" +
         (stopped() ? "To continue, run the same command with --recover.\n" : "");
}
} // namespace poet
