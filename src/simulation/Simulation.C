#include "simulation/Simulation.h"

#include "model/Locate.h"
#include "output/Report.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "process/HostTransport.h"
#include "simulation/Splitting.h"
#include "simulation/StepLength.h"
#include "simulation/Totals.h"

#include <algorithm>
#include <cmath>

namespace poet
{
// The step

void
Simulation::step(double dt, const ReadCells & read)
{
  beginStep(dt);
  transport();
  react(read);
  endStep();
}

void
Simulation::beginStep(double dt)
{
  if (!_has_begun)
    throw Error("A step was asked for before the simulation was initialised.");
  if (!(dt > 0 && std::isfinite(dt)))
    throw Error("A step must last a positive time, not " + describe(dt) + " s.");
  _context->state.backUp(_before_step);
  _context->balance.clear();
  _step = std::make_unique<SplitStep>(*_processes, settings().coupling, Interval{time(), dt});
}

void
Simulation::transport()
{
  openStep().move();
}

void
Simulation::react(const ReadCells & read)
{
  openStep().react(&read);
}

void
Simulation::endStep()
{
  const double dt = openStep().dt(), stop = nextStop();
  const double end = coincide(time() + dt, stop, dt) ? stop : time() + dt;
  _context->clock.change() = {end, dt, static_cast<double>(summary().step + 1)};
  if (end >= stop)
    _step_length->forgetTrials();
  _totals->reduce(false);
  _step.reset();
}

void
Simulation::rollback()
{
  _step.reset();
  _context->state.rollBack(_before_step);
  _context->balance.clear();
  _processes->derive();
  _totals->readState();
}

SplitStep &
Simulation::openStep()
{
  if (!_step)
    throw Error("A part of a step was asked for before the step had begun.");
  return *_step;
}

double
Simulation::limitStep(double dt)
{
  return _step_length->limit(dt);
}

double
Simulation::nextStop() const
{
  return _processes->nextStop(time());
}

// The start and the end

Simulation::Simulation(MPI_Comm comm,
                       const Settings & settings,
                       const Grid & grid,
                       const Options & options)
  : _context(std::make_unique<ProcessContext>(comm, settings, grid, options)),
    _processes(std::make_unique<ProcessList>(*_context)),
    _step_length(std::make_unique<StepLength>(*_context, *_processes)),
    _totals(std::make_unique<Totals>(*_context, *_processes))
{
  for (const auto & make : options.more_processes)
    _processes->all.push_back(make(*_context));
  const auto & outputs = state().outputs();
  for (std::size_t own = layout().fields.size(); own < outputs.size(); ++own)
    if (const auto & name = outputs[own].name; state().output(name) != &outputs[own])
      throw Error(settings.chemistry.path + "/input",
                  "The PHREEQC file defines a column or solid '" + name +
                      "', which is the name of one of POET's own fields. Rename it.");
}

Simulation::~Simulation() = default;

void
Simulation::initialise(double start_time)
{
  start(start_time, {});
}

void
Simulation::startFrom(SavedState saved, double start_time)
{
  adapt(saved, true);
  start(start_time, saved);
}

void
Simulation::start(double time, const SavedState & inherited)
{
  const auto & processes = _processes->all;
  _step.reset();
  _before_step = {};
  _context->state.clear();
  _context->balance.clear();
  _context->clock.change()[ProcessContext::Time] = time;
  _step_length->start();
  for (const auto & process : processes)
    process->start(time);
  _context->state.inherit(inherited);
  for (auto process = processes.rbegin(); process != processes.rend(); ++process)
    (*process)->completeStart();
  _processes->derive();

  const auto & water = _context->water.values();
  if (!anyOver(comm(), std::any_of(water.begin(), water.end(), [](double w) { return w > 0; })))
    throw Error("ReactiveTransport/Zones", "All cells are inactive.");
  _totals->reduce(true);
  _has_begun = true;
}

void
Simulation::completeReported()
{
  _processes->reaction.completeReported();
}

void
Simulation::finish()
{
  for (const auto & process : _processes->all)
    process->finish();
}

// Checkpoints

SavedState
Simulation::store() const
{
  SavedState saved = state().save();
  for (const auto & process : _processes->all)
    process->save(saved);
  _totals->save(saved);
  return saved;
}

void
Simulation::restore(SavedState saved)
{
  takeState(std::move(saved), false);
}

void
Simulation::goBackTo(SavedState saved)
{
  takeState(std::move(saved), true);
}

void
Simulation::takeState(SavedState saved, bool keeps_work)
{
  adapt(saved, false);
  if (const auto missing = state().findMissing(saved))
    throw Error("The checkpoint has no '" + *missing +
                "', which this run needs. Its input differs. To go on with this input, begin a "
                "new run with Checkpoints/start_from.");
  _step.reset();
  _before_step = {};
  _context->state.restore(saved);
  _context->balance.clear();
  for (const auto & process : _processes->all)
    if (!keeps_work || process.get() != &_processes->reaction)
      process->restore(saved);
  _processes->derive();
  if (!keeps_work)
    _totals->restore(saved);
  _totals->reduce(false);
  _has_begun = true;
}

void
Simulation::adapt(SavedState & saved, bool starts_new_run)
{
  _has_begun = false;
  together(comm(),
           [&]
           {
             for (const auto & [name, values] : saved.cells)
               if (values.size() != state().cells())
                 throw Error("The checkpoint's '" + name + "' is of another number of cells.");
           });
  for (const auto & process : _processes->all)
    process->adapt(saved, starts_new_run);
}

// What a host sets and reads

void
Simulation::setPorosity(const std::vector<double> & porosity)
{
  _processes->medium.setPorosity(porosity, _has_begun);
}

void
Simulation::setPermeability(const std::vector<Point> & permeability)
{
  _processes->medium.setPermeability(permeability);
}

void
Simulation::setTemperature(const std::vector<double> & temperature)
{
  checkCellValues(_context->domain,
                  "temperature",
                  temperature.size(),
                  [&](int cell) -> std::string
                  {
                    const double value = temperature[cell];
                    if (value > -273.15 && std::isfinite(value))
                      return "";
                    return describe(value) + "; it must be finite and in degrees Celsius";
                  });
  _context->given_temperature.change() = temperature;
  _context->given_temperature.checkpointed = true;
}

void
Simulation::setVelocity(const std::vector<Point> & velocity)
{
  _processes->flow.hostFlow().setVelocity(velocity);
}

void
Simulation::setSaturation(const std::vector<double> & saturation)
{
  _processes->flow.hostFlow().setSaturation(saturation);
}

void
Simulation::setComponents(const std::map<std::size_t, std::vector<double>> & concentrations)
{
  takeTransported(*_context, concentrations);
}

std::vector<double>
Simulation::component(std::size_t component) const
{
  std::vector<double> values(state().cells());
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    values[cell] = _context->amounts.row(cell)[component];
  return values;
}

std::vector<double>
Simulation::field(const std::string & name) const
{
  const OutputField * output = state().output(name);
  if (!output)
    throw Error("There is no field '" + name + "'.");
  if (!_has_begun)
    throw Error("The field '" + name + "' was asked for before the simulation was initialised.");
  return state().valuesOf(*output);
}

void
Simulation::describeIn(Report & report) const
{
  report.summary = summary();
  report.tolerance = settings().cache.tolerance;
  report.warnings = _context->notices.allCounts();
  for (std::size_t k = StateLayout::first_element; k < layout().components; ++k)
    report.molar_masses[layout().variables[k].name] = _context->chemistry->molarMass(k);
  report.values = settings().chemistry.values;
  report.database_file = _context->chemistry->database().file;
  report.database_checksum = _context->chemistry->database().checksum;
  for (const auto & [zone, obstacle] : _processes->reaction.reactor().coverage())
    report.obstacles.emplace_back(zone, obstacle);
}

std::vector<double>
Simulation::solution(int number) const
{
  return _context->perLitre(_context->chemistry->solution(number));
}

MPI_Comm
Simulation::comm() const
{
  return _context->domain.comm;
}

const Settings &
Simulation::settings() const
{
  return _context->settings;
}

const Grid &
Simulation::grid() const
{
  return _context->domain.grid;
}

const StateLayout &
Simulation::layout() const
{
  return _context->layout();
}

const State &
Simulation::state() const
{
  return _context->state;
}

const std::vector<double> &
Simulation::temperature() const
{
  return _context->given_temperature.values();
}

const std::vector<std::string> &
Simulation::chemistryFiles() const
{
  return _context->chemistry->files();
}

std::map<std::string, std::string>
Simulation::fingerprint() const
{
  return _context->chemistry->fingerprint();
}

const Summary &
Simulation::summary() const
{
  return _totals->summary();
}

std::vector<std::string>
Simulation::takeNotices()
{
  return _context->notices.take();
}
} // namespace poet
