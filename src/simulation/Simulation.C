// The step. Set-up, the choice of its length, the summary, fields and checkpoints are in the other
// Simulation*.C files.

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "simulation/SimulationParts.h"

#include <cmath>
#include <fstream>

namespace poet
{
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
  auto & self = *_implementation;
  if (!self.has_begun)
    throw Error("A step was asked for before the simulation was initialised.");
  if (!(dt > 0 && std::isfinite(dt)))
    throw Error("A step must last a positive time, not " + describe(dt) + " s.");
  if (self.hydrology.record)
    self.hydrology.record->settle(time());
  self.saved = self.state;
  self.can_roll_back = true;
  self.dt = dt;
  self.reacted = 0;
  self.transported = false;
  self.ledger.clear();
}

void
Simulation::transport()
{
  auto & self = *_implementation;
  if (self.settings.coupling.splitting == CouplingSettings::Splitting::SecondOrder)
    self.reactUntil(0.5, {});
  self.move(self.state, time(), self.dt, self.ledger.crossings());
  self.transported = true;
}

void
Simulation::react(const ReadCells & read)
{
  auto & self = *_implementation;
  if (!self.transported)
    self.hydrology.stand(self.state, self.ledger);
  self.reactUntil(1, read);
  self.state.all_reported = read.all;
}

void
Simulation::endStep()
{
  auto & self = *_implementation;
  auto & summary = self.state.summary;
  const double stop = nextStop();
  ++summary.step;
  summary.dt = self.dt;
  summary.time += self.dt;
  if (Implementation::coincide(summary.time, stop, self.dt))
    summary.time = stop;
  if (summary.time >= stop)
    self.state.next_trial = summary.step;
  self.summarise(false);
}

void
Simulation::rollback()
{
  auto & self = *_implementation;
  if (!self.can_roll_back)
    return;
  self.state = self.saved;
  if (self.temperature)
    self.state.cells.temperature = *self.temperature;
  self.hydrology.forget();
  self.ledger.clear();
}

void
Simulation::completeReported()
{
  auto & self = *_implementation;
  if (self.state.all_reported)
    return;
  CellStates solved = self.state.cells;
  if (const auto outcome = self.reactor->equilibrate(solved); !outcome.solved)
    self.fail(outcome, summary().step);
  self.state.cells.reported = std::move(solved.reported);
  self.state.all_reported = true;
}

void
Simulation::finish()
{
  if (auto & record = _implementation->hydrology.record)
    record->finish(time());
  _implementation->reactor->finish();
}

void
Simulation::Implementation::move(RunState & run, double time, double length, Crossings & crossings)
{
  const double end = time + length;
  for (double stop = hydrology.nextStop(time); stop < end && !coincide(end, stop, length);
       stop = hydrology.nextStop(time))
  {
    if (!coincide(time, stop, length))
      hydrology.move(run, time, stop - time, crossings);
    time = stop;
    length = end - stop;
  }
  hydrology.move(run, time, length, crossings);
}

void
Simulation::Implementation::reactUntil(double part, const ReadCells & read)
{
  const auto outcome =
      reactor->react(state.cells, state.summary.time + reacted * dt, (part - reacted) * dt, read);
  if (!outcome.solved)
    fail(outcome, state.summary.step + 1);
  reacted = part;
}

void
Simulation::Implementation::fail(const Reactor::Outcome & outcome, std::int64_t step)
{
  const auto & failure = outcome.failure;
  const auto * cell = failure ? &domain.grid.cells[failure->cell] : nullptr;
  const double priority = cell ? static_cast<double>(domain.grid.total_cells - cell->id) : 0;
  const bool is_first = maxOver(domain.comm, priority) == priority;
  together(domain.comm,
           [&]
           {
             if (!failure || !is_first)
               return;
             const std::string path = options.file_base + "_failure.pqi";
             std::ofstream file(path);
             file << failure->reproduction << std::flush;
             throw Error("PHREEQC did not converge in " + describe(*cell) + ", of zone '" +
                         settings.zones[zone[failure->cell]].name + "', in step " +
                         std::to_string(step) + ", which starts at " +
                         describe(state.summary.time) +
                         " s, even with safer settings and shorter substeps. " +
                         (file ? "The PHREEQC file " + path + " reproduces the failure."
                               : "The file " + path + ", to reproduce it, could not be written.") +
                         "\n" + failure->message);
           });
  throw Error("PHREEQC did not converge in step " + std::to_string(step) + ".");
}
} // namespace poet
