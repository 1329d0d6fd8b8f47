#include "moose/PoetChemistry.h"

#include "model/Text.h"
#include "moose/CsvLengths.h"
#include "moose/Declarations.h"
#include "moose/PoetCache.h"
#include "moose/PoetMultiphysics.h"
#include "moose/Seals.h"
#include "parallel/Collective.h"
#include "storage/RunFiles.h"

#include "AuxiliarySystem.h"
#include "Checkpoint.h"
#include "FEProblemBase.h"
#include "Factory.h"
#include "Transient.h"

#include <csignal>
#include <utility>

registerMooseObject("PoetApp", PoetChemistry);

namespace
{
constexpr int restart_format = 1;

const char * const unsolved = "MOOSE's solve did not converge.";

const char * const fixed_mesh =
    "POET does not support mesh adaptivity: each element holds a chemical state that cannot be "
    "split or merged. Remove the [Adaptivity] block, and refine the mesh beforehand, in [Mesh].";
} // namespace

template <>
void
dataStore(std::ostream & stream, poet::Restart & restart, void *)
{
  restart.chemistry->store(stream);
}

template <>
void
dataLoad(std::istream & stream, poet::Restart & restart, void *)
{
  restart.chemistry->load(stream);
}

InputParameters
PoetChemistry::validParams()
{
  auto params = PoetBlock::validParams(poet::inputParameters(poet::blockNamed("Chemistry")));
  runOnEveryStep(params, -1000);
  return params;
}

PoetChemistry::PoetChemistry(const InputParameters & parameters)
  : PoetBlock(parameters, &poet::blockNamed("Chemistry"))
{
  declareRestartableData<poet::Restart>("run").chemistry = this;
}

void
PoetChemistry::setUp(unsigned int checkpoints_kept)
{
  TIME_SECTION("setUp", 1);
  _executioner = dynamic_cast<Transient *>(_app.getExecutioner());
  if (!_executioner)
    _app.getExecutioner()->mooseError("POET needs type = Transient.");
  _users_dtmax = _executioner->dtMax();
  _checkpoints_kept = checkpoints_kept;

  for (const auto * task : {"setup_adaptivity", "set_adaptivity_options"})
    if (_app.actionWarehouse().hasActions(task))
      for (const auto * action : _app.actionWarehouse().getActionListByName(task))
      {
        // [Adaptivity] may also just compute indicators and markers
        const auto & given = action->parameters();
        if (action->type() == "AdaptivityAction" || given.isParamValid("marker") ||
            given.isParamValid("initial_marker"))
          ::mooseError(given.blockLocation(), ": (", given.blockFullpath(), "):\n    ", fixed_mesh);
      }

  const auto settings = collectSettings();
  if (!_app.isUltimateMaster() && settings.checkpoints.wall_time_limit > 0)
    report({poet::Error(settings.checkpoints.path + "/wall_time_limit",
                        "A sub-application cannot stop the run; its parent does.")});
  if (!_app.isUltimateMaster() && settings.coupling.tolerance)
    report({poet::Error(settings.coupling.path + "/tolerance",
                        "A sub-application cannot shorten its steps; its parent sets them.")});
  guarded(
      [&]
      {
        _mesh_grid = poet::meshGrid(_fe_problem.mesh());

        poet::Simulation::Options options;
        options.file_base = _app.getOutputFileBase();
        options.sets_permeability = _multiphysics && _multiphysics->setsPermeability();
        options.sets_porosity = _multiphysics && _multiphysics->setsPorosity();
        options.sets_temperature = _multiphysics && _multiphysics->setsTemperature();
        options.warn = [this](const std::string & warning) { _console << warning << std::endl; };
        for (auto * block : _blocks)
          if (auto * cache = dynamic_cast<PoetCache *>(block))
            options.cache_home = &cache->home();
        _simulation =
            std::make_unique<poet::Simulation>(comm().get(), settings, _mesh_grid.grid, options);

        poet::OutputOptions output;
        output.host = "moose";
        output.base = options.file_base;
        output.has_parent = !_app.isUltimateMaster();
        output.host_appends = true;
        // Ours is written first, so one more keeps a partner for each of MOOSE's at all times
        output.checkpoints_kept = checkpoints_kept + 1;
        _control = std::make_unique<poet::RunControl>(*_simulation, output);
      });
  _quantity_names = _control->columnNames();
  _quantities.assign(_quantity_names.size(), 0);

  if (_multiphysics)
    _multiphysics->check(*_simulation);
  // --check-input ends before initialise(). What other physics or a restart gives is not known yet.
  else if (_app.checkInput() && !_app.isRestarting())
    guarded([&] { _simulation->initialise(startTime()); });
  addFieldVariables();
  printNotices();
}

void
PoetChemistry::addFiles(const poet::HostFiles & files)
{
  guarded([&] { _control->addFiles(files); });
}

poet::Settings
PoetChemistry::collectSettings()
{
  _blocks = poet::blocksOf(_fe_problem);
  poet::Settings settings;
  std::vector<poet::Error> faults;
  std::map<std::string, const PoetBlock *> seen;
  for (auto * block : _blocks)
  {
    if (const auto [first, is_new] = seen.emplace(block->path(), block); !is_new)
      block->refuse("",
                    "There can be only one " + block->type() + " for " + block->path() + ", and '" +
                        first->second->name() + "' is one already.");
    if (auto * multiphysics = dynamic_cast<PoetMultiphysics *>(block))
      _multiphysics = multiphysics;
    const auto found = block->fill(settings);
    faults.insert(faults.end(), found.begin(), found.end());
  }
  if (!faults.empty())
    report(faults);
  return settings;
}

void
PoetChemistry::addFieldVariables()
{
  for (const auto & field : _simulation->state().outputs())
  {
    // `pressure`, `porosity` or `Ca` may be the user's own
    const bool taken = _fe_problem.hasVariable(field.name) ||
                       _fe_problem.hasScalarVariable(field.name) ||
                       _fe_problem.hasFunction(field.name);
    _variable_names.push_back((taken ? "poet_" : "") + field.name);

    auto params = _app.getFactory().getValidParams("MooseVariableConstMonomial");
    _fe_problem.addAuxVariable("MooseVariableConstMonomial", _variable_names.back(), params);
  }
}

void
PoetChemistry::guarded(const std::function<void()> & work)
{
  try
  {
    work();
  }
  catch (const poet::Error & error)
  {
    if (_started && !_finished)
    {
      takeBackOpenStep();
      _control->finish(error.what());
      printNotices();
    }
    // The first rank to report ends them all
    comm().barrier();
    report({error});
  }
}

void
PoetChemistry::report(const std::vector<poet::Error> & faults) const
{
  const auto blame = [this](const std::string & path) -> std::pair<const PoetBlock *, std::string>
  {
    for (const auto * block : _blocks)
      if (path == block->path())
        return {block, ""};
      else if (path.rfind(block->path() + "/", 0) == 0)
        return {block, path.substr(block->path().size() + 1)};
    return {nullptr, path};
  };

  std::string message = faults.front().what();
  for (auto fault = faults.begin() + 1; fault != faults.end(); ++fault)
  {
    const auto [block, parameter] = blame(fault->path());
    message += "\n" + (block ? block->place(parameter) : parameter) + "\n    " + fault->what();
  }
  const auto [block, parameter] = blame(faults.front().path());
  if (block)
    block->refuse(parameter, message);
  ::mooseError(parameter.empty() ? "" : "(" + parameter + "):\n    ", message);
}

bool
PoetChemistry::transportedByMoose() const
{
  return _multiphysics && _multiphysics->transports();
}

void
PoetChemistry::initialSetup()
{
  TIME_SECTION("initialSetup", 1);
  for (const auto & name : _variable_names)
    _variables.emplace_back(_fe_problem.getVariable(0, name), _mesh_grid);
  if (_multiphysics)
    _multiphysics->connect(_mesh_grid);
}

void
PoetChemistry::meshChanged()
{
  if (!_variables.empty())
    ::mooseError("The mesh has changed during the run. ", fixed_mesh);
}

void
PoetChemistry::execute()
{
  if (_fe_problem.getCurrentExecuteOnFlag() == EXEC_TIMESTEP_END)
    react();
  else if (!_started)
    initialise();
}

Real
PoetChemistry::startTime() const
{
  // On a restart, MOOSE applies Executioner/start_time only after initialise()
  return _app.hasStartTime() ? _app.getStartTime() : _t;
}

void
PoetChemistry::initialise()
{
  TIME_SECTION("initialise", 1);
  guarded(
      [&]
      {
        if (_multiphysics)
          _multiphysics->giveProperties(*_simulation);
        _control->start(startTime());
        _started = true;
        discardSealsAfter(-1);
        publish();
        limitNextStep();
      });
  printNotices();
}

void
PoetChemistry::takeBackOpenStep()
{
  if (_step_is_open)
    _simulation->rollback();
  _step_is_open = false;
}

void
PoetChemistry::beginStep()
{
  guarded(
      [&]
      {
        takeBackOpenStep();
        const Real start = _fe_problem.timeOld();
        const Real slack = 1e-9 * _dt + 1e-12 * std::abs(start);
        if (std::abs(_simulation->time() - start) > slack)
          throw poet::Error("MOOSE's step starts at " + poet::numberText(start) +
                            " s, but POET stands at " + poet::numberText(_simulation->time()) +
                            " s. POET must take every step, once the last is accepted.");

        _simulation->beginStep(_dt);
        _step_is_open = true;
        if (_multiphysics)
          _multiphysics->giveProperties(*_simulation);
      });
}

bool
PoetChemistry::isLastStep() const
{
  // A sub-application's end is its parent's to decide
  if (!_app.isUltimateMaster())
    return false;
  return static_cast<unsigned int>(_t_step) >= _executioner->getParam<unsigned int>("num_steps") ||
         _t + _executioner->timestepTol() >= _executioner->endTime();
}

void
PoetChemistry::react()
{
  TIME_SECTION("react", 1);
  const bool last = isLastStep();
  guarded(
      [&]
      {
        if (_multiphysics)
          _multiphysics->giveConcentrations(*_simulation);
        auto read = _control->readCells(last);
        read.all = read.all || _reads(_t_step, last);
        _simulation->react(read);
        _simulation->endStep();
        publish();
      });
  printNotices();
}

void
PoetChemistry::publish()
{
  const auto & fields = _simulation->state().outputs();
  for (std::size_t i = 0; i < fields.size(); ++i)
    _variables[i].write(_simulation->state().valuesOf(fields[i]));
  poet::CellVariable::commit(_fe_problem.getAuxiliarySystem());
  if (_multiphysics)
    _multiphysics->takeConcentrations(*_simulation);
  _quantities = _control->columns();
}

void
PoetChemistry::limitNextStep()
{
  _executioner->dtMax() = std::min(_users_dtmax, _simulation->nextStop() - _simulation->time());
}

void
PoetChemistry::timestepSetup()
{
  guarded([&] { sealCheckpoint(); });
  if (!_simulation->settings().coupling.tolerance)
    return;
  // The splitting error is known only for a given step, so MOOSE's choice is shortened afterwards
  TIME_SECTION("limitStep", 1);
  guarded(
      [&]
      {
        takeBackOpenStep();
        _fe_problem.dt() = _simulation->limitStep(_dt);
        _fe_problem.time() = _fe_problem.timeOld() + _fe_problem.dt();
      });
}

void
PoetChemistry::printNotices()
{
  for (const auto & notice : _simulation->takeNotices())
    _console << notice << std::endl;
  for (const auto & notice : _control->takeNotices())
    _console << notice << std::endl;
}

void
PoetChemistry::acceptStep()
{
  if (!_step_is_open)
    return;
  TIME_SECTION("record", 1);
  _step_is_open = false;
  guarded(
      [&]
      {
        _control->record(isLastStep());
        limitNextStep();
      });

  if (_control->stopped())
  {
    // MOOSE's checkpoint comes after all other outputs, and answers this as it does the signal
    Moose::interrupt_signal_number = SIGUSR1;
    _fe_problem.terminateSolve();
  }
}

void
PoetChemistry::noteFailedSolve()
{
  if (!_started || !_app.isUltimateMaster() || _dt > _executioner->dtMin())
    return;
  takeBackOpenStep();
  guarded([&] { sealCheckpoint(); });
  _control->finish(unsolved);
  printNotices();
}

void
PoetChemistry::finish()
{
  if (!_started || _finished)
    return;
  TIME_SECTION("finish", 1);
  guarded(
      [&]
      {
        takeBackOpenStep();
        sealCheckpoint();
        _simulation->finish();
        _finished = true;
        const bool gave_up = _app.isUltimateMaster() && !_executioner->lastSolveConverged();
        _console << '\n' << _control->finish(gave_up ? unsolved : "") << std::endl;
      });
  printNotices();
}

// The main application is stored only for a checkpoint, and writes POET's own beside MOOSE's. A
// sub-application is also stored in memory, on every step, so its state goes into the stream.
void
PoetChemistry::store(std::ostream & stream)
{
  if (_step_is_open && _app.isUltimateMaster())
    ::mooseError("POET can be checkpointed only between steps: give the Checkpoint output "
                 "execute_on = timestep_end.");

  int format = _started ? restart_format : 0;
  dataStore(stream, format, nullptr);
  if (!_started)
    return;
  std::string base = _app.getOutputFileBase();
  std::int64_t step = _simulation->summary().step;
  poet::SavedState state;
  poet::CsvLengths csv_lengths;
  guarded(
      [&]
      {
        if (!_app.isUltimateMaster())
        {
          state = _simulation->store();
          return;
        }
        _control->checkpoint();
        csv_lengths = poet::csvLengths(_app);
        for (auto * checkpoint : _app.getOutputWarehouse().getOutputs<Checkpoint>())
          _unsealed.push_back(checkpoint->filename());
        // Only PoetApp seals one this late, and an earlier one must not pass for the newest
        if (_finished)
          discardSealsAfter(-1);
      });
  dataStore(stream, base, nullptr);
  dataStore(stream, step, nullptr);
  dataStore(stream, state.cells, nullptr);
  dataStore(stream, state.values, nullptr);
  std::string reactor;
  for (const auto & part : state.parts)
    reactor.append(part.begin(), part.end());
  dataStore(stream, reactor, nullptr);
  dataStore(stream, csv_lengths, nullptr);
}

void
PoetChemistry::sealCheckpoint()
{
  if (_unsealed.empty())
    return;
  const auto places = std::exchange(_unsealed, {});
  const auto step = _simulation->summary().step;
  if (step == 0) // MOOSE cannot recover from that one
    return;
  comm().barrier();
  poet::onRoot(comm().get(),
               [&]
               {
                 for (const auto & place : places)
                   if (poet::Seals(_app.getOutputFileBase()).add(step, place, _checkpoints_kept))
                     break;
               });
}

void
PoetChemistry::discardSealsAfter(std::int64_t step)
{
  if (_app.isUltimateMaster())
    poet::onRoot(comm().get(), [&] { poet::Seals(_app.getOutputFileBase()).discardAfter(step); });
}

std::string
PoetChemistry::checkpointFolder(const std::string & base, std::int64_t step) const
{
  // Beside MOOSE's checkpoint, wherever that has been moved; or else where it was written
  const std::string moose = _app.getRestartRecoverFileBase();
  const auto folder = moose.substr(0, moose.rfind('/'));
  const auto file = MooseUtils::splitFileName(poet::RunFiles{base}.checkpoint(step)).second;
  return MooseUtils::pathExists(folder + "/" + std::string(file)) ? folder : base;
}

void
PoetChemistry::load(std::istream & stream)
{
  int format = 0;
  dataLoad(stream, format, nullptr);
  if (format == 0)
    return;
  if (format != restart_format)
    ::mooseError("This checkpoint was written by a newer POET, in format ", format, ".");

  std::string base, reactor;
  std::int64_t step = 0;
  poet::SavedState state;
  dataLoad(stream, base, nullptr);
  dataLoad(stream, step, nullptr);
  dataLoad(stream, state.cells, nullptr);
  dataLoad(stream, state.values, nullptr);
  dataLoad(stream, reactor, nullptr);
  poet::CsvLengths csv_lengths;
  dataLoad(stream, csv_lengths, nullptr);
  state.parts.emplace_back(reactor.begin(), reactor.end());

  if (_app.isRestarting() && !_started)
  {
    if (_simulation->settings().checkpoints.start_from.empty())
      ::mooseError("Problem/restart_file_base restores MOOSE's variables, but not the chemistry. "
                   "Name the same checkpoint in ReactiveTransport/Checkpoints/start_from.");
    return;
  }

  _step_is_open = false;
  guarded(
      [&]
      {
        if (state.values.empty())
          _control->recover(checkpointFolder(base, step), step);
        else
        {
          _simulation->restore(std::move(state));
          _control->resume();
        }
        _started = true;
        poet::restoreCsvLengths(_app, csv_lengths);
        discardSealsAfter(base == _app.getOutputFileBase() ? step : -1);
        limitNextStep();
      });
  printNotices();
}
