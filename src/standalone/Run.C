#include "standalone/Run.h"

#include "model/Revolve.h"
#include "model/Version.h"
#include "parallel/Collective.h"
#include "simulation/RunControl.h"
#include "simulation/Simulation.h"
#include "standalone/Console.h"
#include "standalone/Paths.h"
#include "standalone/Problem.h"
#include "standalone/mesh/BuildGrid.h"
#include "standalone/mesh/ExodusWriter.h"
#include "storage/Files.h"

#include <list>
#include <utility>

namespace poet
{
namespace
{
/// For MOOSE's TestHarness. It names no application, so the specs that need one are skipped.
const char * const capabilities = R"(**START JSON DATA**
{
  "installation_type": {"doc": "Where the program lies", "value": "in_tree"},
  "method": {"doc": "How the program is built", "value": "opt"}
}
**END JSON DATA**)";

std::string
banner()
{
  return std::string("POET ") + version + " (standalone)";
}

Simulation::Options
optionsFor(const Problem & problem, const Console & console)
{
  Simulation::Options options;
  options.file_base = problem.outputs.recorder.base;
  options.warn = [&console](const std::string & warning) { console.warn({warning}); };
  return options;
}

/// Takes the mesh, which would add to the run's peak of memory: the first solve of the flow
Grid
takeGrid(MPI_Comm comm, Problem & problem)
{
  Grid grid = buildGrid(std::exchange(problem.mesh, {}));
  if (problem.radial_axis >= 0)
    together(comm, [&] { revolve(grid, problem.radial_axis); });
  return grid;
}

/// A simulation with its outputs
class Transient
{
public:
  Transient(MPI_Comm comm, Problem & problem, const Input & input, Console & console)
    : _steps(problem.executioner),
      _console(console),
      _exodus(exodusOf(comm, problem)),
      _grid(takeGrid(comm, problem)),
      _simulation(comm, problem.settings, _grid, optionsFor(problem, console)),
      _control(_simulation, problem.outputs.recorder)
  {
    HostFiles files{input.files(), {}};
    for (const auto & output : problem.outputs.exodus)
      files.series.push_back(output.file);
    _control.addFiles(files);
    showNotices();
  }

  /// Finds the faults and warnings of the start, such as a schedule that begins too late
  void check()
  {
    _simulation.initialise(_steps.startTime());
    showNotices();
    _console.say("Syntax OK");
  }

  /// @param recover  the base of the run to continue, if any
  void run(const std::optional<std::string> & recover)
  {
    try
    {
      begin(recover);
      dropCorners();
      while (!isOver() && !_control.stopped())
        step();
      _simulation.finish();
    }
    catch (const Error & error)
    {
      _control.finish(error.what());
      showNotices();
      throw;
    }
    const auto summary = _control.finish();
    showNotices();
    _console.say("\n" + summary);
  }

private:
  struct Exodus
  {
    Exodus(MPI_Comm comm, const Mesh & mesh, const ExodusOutput & settings)
      : output(settings), writer(comm, mesh, settings.file, settings.nodal)
    {
    }

    ExodusOutput output;
    ExodusWriter writer;
  };

  static std::list<Exodus> exodusOf(MPI_Comm comm, const Problem & problem)
  {
    std::list<Exodus> all;
    for (const auto & output : problem.outputs.exodus)
      all.emplace_back(comm, problem.mesh, output);
    return all;
  }

  bool isOver() const { return _steps.isOver(_simulation.summary().step, _simulation.time()); }

  void begin(const std::optional<std::string> & recover)
  {
    if (recover)
      _control.recover(*recover);
    else
      _control.start(_steps.startTime());
    showNotices();

    std::vector<std::string> names;
    for (const auto & field : _simulation.state().outputs())
      names.push_back(field.name);
    for (auto & exodus : _exodus)
      if (recover)
        exodus.writer.resume(names, _simulation.time());
      else
        exodus.writer.create(names);
    if (recover)
      _console.say("Recovered at step " + std::to_string(_simulation.summary().step) + ".");
    // After a recovery too, for the run may have failed in writing this step
    writeExodus(isOver());
    _console.begin(_simulation.summary());
  }

  /// Only the set-up and the mesh's file need them, and they are a twentieth of a run's memory
  void dropCorners()
  {
    _grid.corners = std::vector<int>();
    _grid.vertices = std::vector<Point>();
    _grid.vertex_ids = std::vector<std::int64_t>();
  }

  void step()
  {
    const auto number = _simulation.summary().step + 1;
    const double dt = _simulation.limitStep(_steps.stepFrom(_simulation.time()));
    const bool last = _steps.isOver(number, _simulation.time() + dt);
    auto read = _control.readCells(last);
    for (const auto & exodus : _exodus)
      read.all = read.all || exodus.output.isDue(number, last);

    _simulation.step(dt, read);
    // First, so that no checkpoint is ahead of the Exodus file
    writeExodus(last);
    _control.record(last);
    showNotices();
    _console.progress(_simulation.summary(), _steps.stepsLeft(number, _simulation.time()));
  }

  void writeExodus(bool last)
  {
    for (auto & exodus : _exodus)
      if (exodus.output.isDue(_simulation.summary().step, last))
      {
        _simulation.completeReported();
        exodus.writer.write(_simulation.time(),
                            [&](const std::string & name)
                            {
                              auto values = _simulation.field(name);
                              values.resize(_grid.ownedInMesh());
                              return values;
                            });
      }
  }

  void showNotices()
  {
    _console.warn(_simulation.takeNotices());
    _console.warn(_control.takeNotices());
  }

  ExecutionerBlock _steps;
  Console & _console;
  std::list<Exodus> _exodus;
  Grid _grid;
  Simulation _simulation;
  RunControl _control;
};

void
runInput(MPI_Comm comm, const CommandLine & command, Input & input)
{
  Problem problem(comm, command, input);
  Console console(comm, problem.outputs.console || command.check_input);
  console.warn(problem.warnings);
  if (command.mesh_only)
  {
    const auto file = command.mesh_only->empty() ? withoutExtension(command.inputs.back()) + "_in.e"
                                                 : *command.mesh_only;
    for (const auto & source : input.files())
      onRoot(comm,
             [&]
             {
               if (files::isSame(file, source))
                 throw Error("The mesh would replace '" + source +
                             "', which is an input. Give --mesh-only another name.");
             });
    ExodusWriter(comm, problem.mesh, file, false).create({});
    return console.say("The mesh is in " + file + ".");
  }
  if (command.half_transient)
  {
    problem.executioner.halve();
    problem.outputs.recorder.checkpoint_interval = 1;
  }

  const int ranks = sizeOf(comm);
  console.say(banner() + ": " + std::to_string(problem.mesh.total_cells) + " cells on " +
              std::to_string(ranks) + (ranks == 1 ? " rank" : " ranks"));
  Transient transient(comm, problem, input, console);
  if (command.check_input)
    transient.check();
  else
    transient.run(command.recover);
}
} // namespace

void
run(MPI_Comm comm, const CommandLine & command)
{
  const Console console(comm, true);
  if (command.help)
    return console.say(CommandLine::usage());
  if (command.version)
    return console.say(banner());
  if (command.capabilities)
    return console.say(capabilities);
  if (command.json)
    return console.say(toJson(Problem::syntax()));

  Input input(comm, command.inputs, command.assignments);
  if (command.show_input)
    console.say(input.text());
  try
  {
    runInput(comm, command, input);
  }
  catch (const Error & fault)
  {
    throw Error(input.describe(fault));
  }
}
} // namespace poet
