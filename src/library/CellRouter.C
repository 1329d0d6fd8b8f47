#include "library/CellRouter.h"

#include <IPhreeqcPhast.h>

#include <algorithm>
#include <numeric>

namespace poet
{
namespace
{
using Mode = CacheSettings::Mode;
using Demand = Module::Demand;

/// Setting up a kind costs about as much as so many of PhreeqcRM's solves
constexpr double solves_for_a_kind = 6;
/// After so many solves of cells with constants of their own, they may deserve zones
constexpr double solves_without_table = 20000;

/// PHREEQC gives a diffuse layer its water in the first reaction
bool
awaitsWater(Phreeqc & phreeqc, int cell)
{
  const auto surface = phreeqc.Rxn_surface_map.find(cell);
  if (surface == phreeqc.Rxn_surface_map.end() ||
      surface->second.Get_dl_type() == cxxSurface::NO_DL)
    return false;
  auto & layers = surface->second.Get_surface_charges();
  return std::any_of(layers.begin(),
                     layers.end(),
                     [](auto & layer) { return layer.Get_diffuse_layer_totals().empty(); });
}
} // namespace

void
CellRouter::release()
{
  doubt();
  for (int cell = cells ? module.first() : 0; cells && cell < module.end(); ++cell)
    if (cells->holds(cell))
      cells->release(cell);
}

void
CellRouter::forget()
{
  if (cells)
  {
    extra_solves += cells->extra_solves;
    _report.output_obstacles.merge(output->obstacles);
  }
  output.reset();
  cells.reset();
  doubt();
  _stale = true;
  _punches_at_once.reset();
}

bool
CellRouter::readsStored() const
{
  return _kinds && std::any_of(_kinds->kinds.begin(),
                               _kinds->kinds.end(),
                               [](const auto & entry) { return entry.second.reads_stored; });
}

std::optional<LibraryReport::Count>
CellRouter::admit(int cell)
{
  Phreeqc & phreeqc = *module.partOf(cell).worker->Get_PhreeqcPtr();
  CellKind *& seen = _kinds_seen[cell - module.first()];
  if (seen && !seen->has_gas)
    return Count::NotCovered;
  if (hasExtras(phreeqc, cell) || !phreeqc.Rxn_solution_map.count(cell))
    return Count::Extras;
  if (awaitsWater(phreeqc, cell))
    return Count::FirstReaction;
  if (!_kinds || _stale)
    return Count::NewKind;
  Cell objects = cellOf(phreeqc, cell);
  std::string structure = structureOf(phreeqc, objects);
  CellKind * kind = _kinds->find(objects, structure);
  if (!kind)
  {
    _new_structures.insert(std::move(structure));
    return Count::NewKind;
  }
  if (!kind->obstacle.empty())
  {
    seen = kind;
    return Count::NotCovered;
  }
  cells->hold(cell, objects, *kind);
  return {};
}

void
CellRouter::route()
{
  std::optional<Count> for_all;
  if (settings.mode == Mode::Off || !(module.dt >= 0) || !std::isfinite(module.time + module.dt))
    for_all = Count::Off;
  else if (module.selected_output)
  {
    Phreeqc & phreeqc = *module.parts[0].worker->Get_PhreeqcPtr();
    // The program may register a callback at any time
    if (!_punches_at_once || phreeqc.basic_callback_ptr || phreeqc.basic_fortran_callback_ptr)
    {
      const std::string why = OutputBlocks::whyNotLater(phreeqc);
      if (_punches_at_once = !why.empty(); *_punches_at_once)
        _report.why_punched = why;
    }
    if (*_punches_at_once)
      for_all = Count::Punched;
  }

  _chosen.clear();
  _left = {};
  _new_structures.clear();
  _kinds_seen.resize(module.demands.size());
  is_done.assign(module.parts.size(), true);
  for (int cell = module.first(); cell < module.end(); ++cell)
  {
    const Demand demand = module.demands[cell - module.first()];
    if (cells)
    {
      (*cells)[cell].solved = false;
      cells->states.reacts[cells->row(cell)] = false;
    }
    if (demand == Demand::Dry)
      continue;
    std::optional<Count> reason = for_all;
    if (!reason && demand != Demand::React)
      reason = demand == Demand::Print ? Count::Printed : Count::Partitioned;
    if (cells && cells->holds(cell) &&
        (reason || !(*cells)[cell].kind->obstacle.empty() || cells->hasChanged(cell)))
      cells->release(cell);
    if (!reason && !(cells && cells->holds(cell)))
      reason = admit(cell);
    if (!reason)
      _chosen.push_back(cell);
    else
    {
      ++_left[*reason];
      is_done[&module.partOf(cell) - module.parts.data()] = false;
    }
  }
}

bool
CellRouter::agree()
{
  const double zones = _kinds ? static_cast<double>(_kinds->kinds.size()) : 1;
  std::vector<double> sums{_left[Count::NewKind], _individual_updates},
      maxima{static_cast<double>(_new_structures.size()) + zones};
  _shared->pool(sums, maxima);
  _unknown_updates += sums[0];
  if (sums[0] > 0 && _unknown_updates >= solves_for_a_kind * maxima[0])
    return true;
  if (settings.mode != Mode::Tolerance || sums[1] < solves_without_table * _patience)
    return false;
  _patience *= 4;
  return true;
}

void
CellRouter::rebuild()
{
  release();
  forget();
  _report.counts = ownCounts();
  _report.error = std::max(_report.error, _shared->error());
  _shared->stop();
  _kinds.reset();

  Phreeqc & first = *module.parts[0].worker->Get_PhreeqcPtr();
  Census census(first);
  census.elements.insert(module.elements.begin(), module.elements.end());
  for (int cell = module.first(); cell < module.end(); ++cell)
  {
    Phreeqc & phreeqc = *module.partOf(cell).worker->Get_PhreeqcPtr();
    if (module.demands[cell - module.first()] == Demand::Dry || hasExtras(phreeqc, cell) ||
        !phreeqc.Rxn_solution_map.count(cell) || awaitsWater(phreeqc, cell))
      continue;
    Cell objects = cellOf(phreeqc, cell);
    census.add(objects);
  }
  _kinds = std::make_unique<CellKinds>(first, census, settings, *_shared);
  _has_step = _kinds->hasStep();
  _stale = false;
  _unknown_updates = _individual_updates = 0;
}

void
CellRouter::react()
{
  bool kinetics = false;
  for (const auto & entry : _kinds->kinds)
    kinetics |= entry.second.has_kinetics;
  // The table does not serve a step of no length
  const double dt = kinetics ? module.dt : 1;

  std::vector<std::size_t> read = cells->expectReads();
  for (const int cell : _chosen)
    cells->begin(cell);
  CellStates & states = cells->states;
  std::vector<bool> is_solved(states.size());
  {
    const Chemistry::Loan loan(*_kinds->chemistry);
    const auto rest = _shared->react(states,
                                     module.time,
                                     dt,
                                     std::move(read),
                                     [this](std::size_t row, const Equilibrium & found)
                                     { cells->observe(row, found); });
    std::vector<bool> declined(states.size());
    for (const std::size_t row : rest.value_or(std::vector<std::size_t>()))
      declined[row] = true;
    for (std::size_t i = 0; rest && i < _chosen.size(); ++i)
    {
      const std::size_t row = cells->row(_chosen[i]);
      is_solved[row] = states.reacts[row] && !declined[row];
      if (is_solved[row])
        continue;
      const HeldCells::Entry & entry = (*cells)[_chosen[i]];
      const auto solver =
          _kinds->react(*entry.kind,
                        entry.constants,
                        {states.zone[row], states.temperature[row], module.time, dt},
                        states.stateOf(row),
                        states.reportedOf(row),
                        declined[row]);
      is_solved[row] = solver != CellKinds::Solver::None;
      if (solver == CellKinds::Solver::Equations)
        cells->observe(row, entry.kind->individual->equilibrium);
      _left[Count::Failed] += solver == CellKinds::Solver::Phreeqc;
      _individual_updates += !declined[row];
    }
    _kinds->chemistry->takeWarnings();
  }
  for (const int cell : _chosen)
    if (is_solved[cells->row(cell)])
      cells->finish(cell);
    else // PhreeqcRM tries, and reports its failure in its own way
    {
      cells->abandon(cell);
      ++_left[Count::Failed];
      is_done[&module.partOf(cell) - module.parts.data()] = false;
    }
  _kinds->noteAudits();
}

void
CellRouter::step(Module next)
{
  if (!_shared)
    _shared = std::make_unique<SharedStep>(next.communicator);
  const bool root = _shared->isRoot();
  std::vector<double> none,
      wishes{root ? static_cast<double>(settings.mode) : 0, root ? settings.tolerance : 0, 0};
  wishes[2] = _stale || (!module.parts.empty() && next.elements != module.elements);
  _shared->pool(none, wishes);
  settings.mode = static_cast<Mode>(wishes[0]);
  settings.tolerance = wishes[1];
  if (wishes[2] > 0 || settings.mode != _report.settings.mode ||
      settings.tolerance != _report.settings.tolerance)
  {
    release();
    forget();
  }
  _report.settings = settings;

  // While no cell is held, PhreeqcRM may move cells to other threads and ranks
  const bool moved = !module.parts.empty() && !is_in_use;
  if (moved && (next.first() != module.first() || next.end() != module.end()))
  {
    const bool stale = _stale;
    forget();
    _stale = stale;
  }
  module = std::move(next);
  const auto prepare = [this]
  {
    if (_has_step && !_stale && !cells)
    {
      cells = std::make_unique<HeldCells>(module, *_kinds);
      output = std::make_unique<OutputBlocks>(module, *_kinds, *cells);
    }
    route();
  };
  prepare();
  if (agree())
  {
    rebuild();
    prepare();
  }
  const double updates =
      std::accumulate(_left.begin(), _left.end(), static_cast<double>(_chosen.size()));
  bool holds = false;
  if (cells)
  {
    output->beginStep();
    react();
    for (int cell = module.first(); cell < module.end() && !holds; ++cell)
      holds = cells->holds(cell);
  }

  _left[Count::Updates] = updates;
  for (std::size_t i = 0; i < _left.size(); ++i)
    _report.counts[i] += _left[i];
  ++_report.steps;
  const LibraryReport::Numbers own = ownCounts();
  std::vector<double> sums(own.begin(), own.end()), maxima{static_cast<double>(holds)};
  _shared->pool(sums, maxima);
  std::transform(sums.begin(), sums.end(), own.begin(), _others.begin(), std::minus<>());
  is_in_use = maxima[0] > 0;
}

LibraryReport::Numbers
CellRouter::ownCounts() const
{
  LibraryReport::Numbers counts = _report.counts;
  if (_kinds)
  {
    counts[Count::Hits] += _shared->counts().hits;
    counts[Count::Audits] += _shared->counts().audits + static_cast<double>(_kinds->audits);
  }
  counts[Count::OutputSolves] =
      static_cast<double>(extra_solves + (cells ? cells->extra_solves : 0));
  return counts;
}

LibraryReport
CellRouter::report() const
{
  LibraryReport report = _report;
  report.settings = settings;
  const LibraryReport::Numbers own = ownCounts();
  std::transform(own.begin(), own.end(), _others.begin(), report.counts.begin(), std::plus<>());
  if (_shared)
    report.error = std::max(report.error, _shared->error());
  if (_kinds)
    for (const auto & entry : _kinds->kinds)
      report.kinds.emplace(entry.second.name, entry.second.obstacle);
  if (output)
    report.output_obstacles.insert(output->obstacles.begin(), output->obstacles.end());
  return report;
}
} // namespace poet
