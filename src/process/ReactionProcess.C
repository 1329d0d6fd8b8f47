#include "process/ReactionProcess.h"

#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "process/SavedChemistry.h"
#include "process/StagnantProcess.h"
#include "storage/RunFiles.h"

#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <utility>

namespace poet
{
namespace
{
/// A cell whose water fills less of it than this does not react
constexpr double driest = 1e-7;

/// Also of a zone's place in the input, by which the cache knows it. Each fits a double.
std::vector<double>
digestsOfZones(const Chemistry & chemistry, std::size_t zones, std::size_t stagnant)
{
  std::string of_stagnant;
  for (std::size_t zone = zones; zone < zones + stagnant; ++zone)
    of_stagnant += chemistry.zoneSignature(static_cast<int>(zone));
  std::map<std::string, std::size_t> first_place;
  std::vector<double> digests;
  for (std::size_t zone = 0; zone < zones; ++zone)
  {
    const auto & [text, place] =
        *first_place.emplace(chemistry.zoneSignature(static_cast<int>(zone)) + of_stagnant, zone)
             .first;
    digests.push_back(static_cast<double>(XXH64(text.data(), text.size(), place) >> 12U));
  }
  return digests;
}
} // namespace

ReactionProcess::ReactionProcess(ProcessContext & context)
  : _context(context),
    _initial_fields(context),
    _all_reported(context.state.add({"all_reported"}, Field::Role::Primary, Field::Extent::Run)),
    _constants(context.state.add({"zone_constants"}, Field::Role::Derived)),
    _reactor(context.domain.comm,
             context.settings.reactor(),
             *context.chemistry,
             context.options.cache_home),
    _cell_inputs{&context.water, &context.temperature}
{
  _all_reported.inherited = _constants.checkpointed = true;
  const auto digests = digestsOfZones(
      *context.chemistry, context.settings.zones.size(), context.settings.stagnant.size());
  std::transform(context.zone.begin(),
                 context.zone.end(),
                 _constants.change().begin(),
                 [&](int zone) { return digests[zone]; });
  _cells.width = context.amounts.width();
  _cells.reported_width = context.reported.width();
  for (const auto & water : context.waters)
    _cells.zone.insert(_cells.zone.end(), water.zone.begin(), water.zone.end());

  // No error, because one assignment on the command line may turn the cache off
  const auto & cache = context.settings.cache;
  if (cache.mode == CacheSettings::Mode::Equations && !cache.save.empty())
    context.notices.say("save", "With 'mode = equations' in [Cache], there is no cache to save.");
  if (cache.mode == CacheSettings::Mode::Off && !cache.save.empty())
    context.notices.say("save", "With 'mode = off' in [Cache], there is no cache to save.");
}

void
ReactionProcess::advance(const Interval & interval)
{
  const auto & waters = _context.waters;
  ReadCells read = interval.read ? *interval.read : ReadCells();
  if (waters.size() > 1 && !interval.read && !_context.hasReactants())
    return; // the many exchanges of a step need no speciation between them
  const std::size_t read_cells = read.some.size();
  for (std::size_t i = 0; i < read_cells * (waters.size() - 1); ++i)
    read.some.push_back(read.some[i] + _context.state.cells());
  prepareCells();
  mask(interval);
  const JointLoan amounts(waters, &PoreWater::amounts, _cells.state, _cells.state_changes);
  const JointLoan reported(waters, &PoreWater::reported, _cells.reported, _cells.reported_changes);
  if (const auto outcome =
          solve(_cells, [&] { return _reactor.react(_cells, interval.time, interval.dt, read); });
      !outcome.solved)
    fail(outcome, _context.clock[ProcessContext::Step] + 1, !interval.is_trial);
  _all_reported.change()[0] = read.all;
}

void
ReactionProcess::mask(const Interval & interval)
{
  using Waters = Interval::Waters;
  _is_masked = interval.only || interval.waters != Waters::All;
  if (_is_masked)
    _context.reported.change();
  const std::size_t cells = _context.state.cells();
  for (std::size_t row = 0; _is_masked && row < _cells.size(); ++row)
    if ((interval.only && !(*interval.only)[row % cells]) ||
        interval.waters == (row < cells ? Waters::Stagnant : Waters::Mobile))
      _cells.reacts[row] = false;
}

Reactor::Outcome
ReactionProcess::solve(CellStates & cells, const std::function<Reactor::Outcome()> & work) const
{
  const double volume = _context.chemistry->cellVolume();
  if (volume == 1)
    return work();
  const auto scale = [&](const auto & change)
  {
    for (ChangeLog * changes : {cells.state_changes, cells.reported_changes})
      if (changes)
        changes->touchAll();
    std::for_each(cells.state.begin(), cells.state.end(), change);
    const auto & kinds = _context.layout().reported;
    for (std::size_t place = 0; place < cells.reported.size(); ++place)
      if (kinds[place % kinds.size()].kind == StateLayout::Reported::Kind::Amount)
        change(cells.reported[place]);
  };
  scale([volume](double & amount) { amount *= volume; });
  auto outcome = work();
  scale([volume](double & amount) { amount /= volume; });
  return outcome;
}

void
ReactionProcess::prepareCells()
{
  if (!std::exchange(_is_masked, false) && !_cell_inputs.isStale())
    return;
  const auto & celsius = _context.temperature.values();
  _context.reported.change(); // which tells the reactor to look at all cells
  _cells.temperature.clear();
  _cells.reacts.clear();
  for (const auto & water : _context.waters)
  {
    _cells.temperature.insert(_cells.temperature.end(), celsius.begin(), celsius.end());
    for (std::size_t cell = 0; cell < celsius.size(); ++cell)
      _cells.reacts.push_back((*water.water)[cell] >=
                              driest * _context.domain.grid.cells[cell].volume);
  }
  _cell_inputs.markCurrent();
}

void
ReactionProcess::start(double)
{
  double * row = _context.amounts.change().data();
  for (std::size_t cell = 0; cell < _context.state.cells(); ++cell, row += _cells.width)
  {
    const double water = _context.water[cell];
    if (water == 0)
      continue;
    const auto initial = _context.perLitre(_context.chemistry->initialState(_context.zone[cell]));
    std::copy(initial.begin(), initial.end(), row);
    const auto & zone = _context.settings.zones[_context.zone[cell]];
    if (zone.amounts == ZoneSettings::Amounts::PerLitreOfRock)
      _context.scaleReactants(_context.wetRock(cell) / (water * zone.reactantFactor()), row);
  }
  _initial_fields.apply();
}

void
ReactionProcess::completeStart()
{
  if (!_context.settings.chemistry.equilibrate_at_start)
    completeReported();
  if (_all_reported[0] != 0)
    return;
  prepareCells();
  if (_context.settings.flow.water_table)
  {
    // Dry rock too is in equilibrium with its moisture when the table reaches it
    for (std::size_t cell = 0; cell < _context.state.cells(); ++cell)
      _cells.reacts[cell] = _context.water[cell] > 0;
    _is_masked = true;
  }
  const JointLoan amounts(_context.waters, &PoreWater::amounts, _cells.state, _cells.state_changes);
  const JointLoan reported(
      _context.waters, &PoreWater::reported, _cells.reported, _cells.reported_changes);
  if (const auto outcome = solve(_cells, [&] { return _reactor.equilibrate(_cells); });
      !outcome.solved)
    fail(outcome, 0, true);
  _all_reported.change()[0] = 1;
}

void
ReactionProcess::completeReported()
{
  if (_all_reported[0] != 0)
    return;
  prepareCells();
  CellStates solved = _cells;
  solved.state_changes = solved.reported_changes = nullptr;
  solved.state = joined(_context.waters, &PoreWater::amounts);
  auto reported = solved.reported = joined(_context.waters, &PoreWater::reported);
  if (const auto outcome = solve(solved, [&] { return _reactor.equilibrate(solved); });
      !outcome.solved)
    fail(outcome, _context.clock[ProcessContext::Step], false);
  for (std::size_t place = 0; place < reported.size(); ++place)
    if (!_context.layout().reported[place % solved.reported_width].isHint())
      reported[place] = solved.reported[place];
  distribute(reported, _context.waters, &PoreWater::reported);
  _all_reported.change()[0] = 1;
}

void
ReactionProcess::adapt(SavedState & saved, bool starts_new_run)
{
  StagnantProcess::checkDomains(saved, _context.waters);
  _saved_reported = reportedNames(saved);
  // Checkpoints of format 1 may lack the flag; their values were all reported
  double & flag = saved.values.emplace(_all_reported.columns[0], 1).first->second;
  for (const auto & water : _context.waters)
  {
    const bool is_same = matchAmounts(saved, _context, water, starts_new_run);
    if (!matchReported(saved, _context, water, is_same) || !is_same)
      flag = 0;
  }
  if (!starts_new_run)
    requireSameConstants(saved);
}

void
ReactionProcess::requireSameConstants(const SavedState & saved) const
{
  const auto found = saved.cells.find(_constants.columns[0]);
  if (found == saved.cells.end())
    return;
  const auto compare = [&]
  {
    for (std::size_t cell = 0; cell < _context.state.cells(); ++cell)
      if (found->second[cell] != _constants[cell])
        throw Error(
            "The checkpoint is from another chemistry: zone '" +
            _context.settings.zones[_context.zone[cell]].name +
            "' has other constants, such as a rate's -parms or -m0 or a phase's saturation index, "
            "or another place among the zones. To go on with them, begin a new run with "
            "Checkpoints/start_from.");
  };
  together(_context.domain.comm, compare);
}

void
ReactionProcess::save(SavedState & saved) const
{
  saved.parts.push_back(_reactor.store());
}

void
ReactionProcess::restore(const SavedState & saved)
{
  _reactor.restore(saved.parts, _saved_reported);
}

void
ReactionProcess::fail(const Reactor::Outcome & outcome, double step, bool leave_file) const
{
  const auto & domain = _context.domain;
  const auto & failure = outcome.failure;
  const auto * cell =
      failure ? &domain.grid.cells[failure->cell % _context.state.cells()] : nullptr;
  const double priority = cell ? static_cast<double>(domain.grid.total_cells - cell->id) : 0;
  const bool is_first = maxOver(domain.comm, priority) == priority;
  const std::string in_step = "in step " + std::to_string(static_cast<std::int64_t>(step));
  const auto explain = [&]
  {
    if (!failure || !is_first)
      return;
    std::string message = "PHREEQC did not converge in " + describe(*cell) + ", of zone '" +
                          _context.settings.reactor().zones[_cells.zone[failure->cell]].name +
                          "', " + in_step + ", which starts at " +
                          describe(_context.clock[ProcessContext::Time]) +
                          " s, even with safer settings and shorter substeps.";
    if (leave_file)
    {
      const std::string path = RunFiles{_context.options.file_base}.failure();
      std::ofstream file(path);
      file << failure->reproduction << std::flush;
      message += file ? " The PHREEQC file " + path + " reproduces the failure."
                      : " The file " + path + ", to reproduce it, could not be written.";
    }
    throw Error(message + "\n" + failure->message);
  };
  try
  {
    together(domain.comm, explain);
  }
  catch (const Error & error)
  {
    throw NotConverged(error.what());
  }
  throw NotConverged("PHREEQC did not converge " + in_step + ".");
}
} // namespace poet
