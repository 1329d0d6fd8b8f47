#include "transport/Transport.h"

#include "model/Locate.h"
#include "model/WideVectors.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet
{
namespace
{
/// However long a step, backward Euler in so many parts is within 0.5 % of a jump's height
constexpr double most_substeps = 32;
/// The same for species, which may be eight times as slow as the fastest
constexpr double most_of_species = 8 * most_substeps;
constexpr double usual_most_mixings = 1000;

bool
hasFixedCells(const Openings & openings)
{
  return std::any_of(openings.begin(),
                     openings.end(),
                     [](const auto & one) { return one.type == Opening::Type::Fixed; });
}
} // namespace

Transport::Transport(Domain & domain,
                     const Settings & settings,
                     const Openings & openings,
                     const std::vector<int> & zone,
                     const std::vector<Solute> & solutes,
                     const std::vector<Dispersivity> & of_zone,
                     SpeciesModel * species)
  : _domain(domain),
    _openings(openings),
    _solutes(solutes),
    _owned(domain.grid.owned),
    _components(solutes.size()),
    _splitting(settings.coupling.splitting),
    _max_mixings(settings.coupling.max_mixings > 0 ? settings.coupling.max_mixings
                                                   : usual_most_mixings),
    _local(settings.transport.substeps == TransportSettings::Substeps::Local),
    _has_fixed_boundary(
        std::any_of(openings.begin(), openings.end(), [](const auto & one) { return one.fixed; })),
    _kinetic(domain.grid.owned),
    _now(domain.grid, openings.size(), static_cast<int>(solutes.size())),
    _advection(domain, settings.transport, openings, solutes)
{
  domain.halo.choose(settings.transport.halo_exchange, _now.stride());

  std::vector<Dispersivity> of_cell(zone.size());
  std::transform(zone.begin(), zone.end(), of_cell.begin(), [&](int z) { return of_zone[z]; });
  if (species)
    _species.emplace(domain, openings, solutes, of_cell, *species);
  if (species && hasFixedCells(openings))
    _species->setFixed(fixedCells());
  if (std::any_of(of_zone.begin(), of_zone.end(), [](const auto & one) { return one.any(); }))
    setDispersivities(std::move(of_cell));
}

void
Transport::setDispersivities(std::vector<Dispersivity> of_cell)
{
  _dispersion.emplace(_domain, _openings, _solutes, std::move(of_cell));
  if (hasFixedCells(_openings))
    _dispersion->setFixed(fixedCells());
}

void
Transport::setInflow(int opening, const std::vector<double> & solution)
{
  std::copy_n(solution.begin(), _components, _now.row(_now.inflowRow(opening)));
}

void
Transport::describeMedium(const FlowField & flow, const std::vector<double> & water)
{
  // With -multi_d, PHREEQC disperses from a fixed boundary as we do
  if (_dispersion)
    _dispersion->describe(flow, water, _splitting == Splitting::Phreeqc && !_species);
  if (_species)
    _species->describe(flow, water);
  _planned = {};
}

void
Transport::measure(const Movement & movement)
{
  if (!_measured || movement.differs)
    describeMedium(movement.flow, movement.water_after);
  else if (!_species) // whose coefficients follow the temperature
    return;
  const bool as_phreeqc = _splitting == Splitting::Phreeqc;
  auto conductance = _species ? _species->measure() : std::vector<double>();
  if (_dispersion)
  {
    conductance.resize(_dispersion->conductance().size());
    for (std::size_t face = 0; face < conductance.size(); ++face)
      conductance[face] += _dispersion->conductance()[face];
  }
  if (disperses() || as_phreeqc)
    _mixings = Mixings(_domain, movement, conductance);
  _measured = true;
}

bool
Transport::isLong(const Movement & movement)
{
  measure(movement);
  return std::min(_mixings.needed(), _max_mixings) > 1;
}

void
Transport::load(const CellStates & cells, const std::vector<double> & water, Crossings & crossings)
{
  const auto copy = [&](std::size_t first, std::size_t end)
  {
    for (std::size_t cell = first; cell < end; ++cell)
    {
      simd::copy(cells.stateOf(cell), _components, _now.row(cell));
      _now.changes.touch(cell);
    }
  };
  // If the movement fails, the rows are no longer those of the cells
  if (const auto since = std::exchange(_stored, 0); cells.state_changes)
    cells.state_changes->forChanged(since, copy);
  else
    copy(0, _owned);
  _loaded = _now.changes.bookmark();
  for (const auto & entry : fixedCells())
  {
    Additions::hold(entry, water[entry.cell], _now.row(entry.cell), crossings);
    _now.changes.touch(entry.cell);
  }
}

void
Transport::store(CellStates & cells)
{
  _now.changes.forChanged(_loaded,
                          [&](std::size_t first, std::size_t end)
                          {
                            for (std::size_t cell = first; cell < end; ++cell)
                            {
                              simd::copy(_now.row(cell), _components, cells.stateOf(cell));
                              if (cells.state_changes)
                                cells.state_changes->touch(cell);
                            }
                          });
  if (cells.state_changes)
    _stored = cells.state_changes->bookmark();
}

void
Transport::advance(const Movement & movement,
                   CellStates & cells,
                   Crossings & crossings,
                   const React & react)
{
  const auto pause = [&](double from, double to, const std::vector<bool> * only)
  {
    if (!react)
      return;
    store(cells);
    react(from, to, only);
    load(cells, movement.water_after, crossings);
  };

  load(cells, movement.water_before, crossings);
  if ((isLong(movement) && react) || _splitting == Splitting::Phreeqc)
    advanceInMixings(movement, crossings, pause);
  else
    advanceWhole(movement, crossings);
  store(cells);
  _lacks_mixings = react && _max_mixings > 1 && _mixings.needed() > 2 * _max_mixings;
}

void
Transport::disperse(const Movement & movement,
                    double parts,
                    double substeps,
                    bool is_explicit,
                    Crossings & crossings)
{
  const double dt = movement.dt / parts;
  if (_species)
  {
    _species->advance(
        dt, static_cast<int>(std::max(std::ceil(most_of_species / parts), 3.)), _now, crossings);
    _now.changes.touchAll();
  }
  if (!_dispersion)
    return;
  const std::pair plan(dt, static_cast<int>(std::min(std::ceil(substeps), most_substeps)));
  // Where water flows, the splitting's error hides what more substeps of the cross terms would gain
  const double sharing =
      std::max(_mixings.flows && parts > 2 ? parts : 1, std::min(_mixings.courant, 4.));
  if (plan != _planned)
    _dispersion->plan(dt,
                      plan.second,
                      {_mixings.flows ? 1.5 : 2, std::ceil(most_substeps / sharing)},
                      is_explicit);
  _planned = plan;
  _dispersion->advance(_now, crossings);
}

void
Transport::advanceWhole(const Movement & movement, Crossings & crossings)
{
  const double parts = _splitting == Splitting::SecondOrder ? 2 : 1;
  const auto disperseIn = [&](const std::vector<double> & water)
  {
    if (parts == 2 && _mixings.water_changes)
      describeMedium(movement.flow, water);
    disperse(movement, parts, _mixings.needed() / parts, false, crossings);
  };
  if (parts == 2)
    disperseIn(movement.water_before);
  _advection.advance(movement, _now, crossings);
  disperseIn(movement.water_after);
}

void
Transport::advanceInMixings(const Movement & movement, Crossings & crossings, const React & react)
{
  const bool as_phreeqc = _splitting == Splitting::Phreeqc;
  const double wanted = as_phreeqc ? _mixings.ofPhreeqc(_has_fixed_boundary) : _mixings.needed();
  const int count = static_cast<int>(std::min(wanted, _max_mixings));
  // While a cell's water changes, its solutes and solids are per unlike litres until the advection
  const bool may_lead = !_mixings.water_changes;
  const bool is_centred = as_phreeqc ? _has_fixed_boundary : _splitting == Splitting::SecondOrder;
  const int leading = is_centred && may_lead ? count / 2 : 0;
  const bool shift_reacts = as_phreeqc && _mixings.flows;
  const int reactions = std::max(count + (shift_reacts ? 1 : 0), 1);

  int done = 0, mixed = 0;
  _mixed = 0;
  const auto part = [&](double more) { return (done + more) / reactions; };
  const auto reactAll = [&]
  {
    if (done + 1 < reactions)
      react(part(0), part(1), nullptr);
    ++done;
  };
  const auto mix = [&](int times)
  {
    const bool is_explicit = as_phreeqc && count == wanted;
    for (int i = 0; i < times; ++i)
    {
      disperse(movement, count, is_explicit ? 1 : wanted / count, is_explicit, crossings);
      _mixed = static_cast<double>(++mixed) / count;
      reactAll();
    }
  };

  mix(leading);
  // The water that enters in a step has on average been in its cell for half of it
  auto marked = kineticInlets(movement.flow);
  const bool halves =
      shift_reacts && may_lead && _domain.grid.total_cells > 1 &&
      anyOver(_domain.comm, std::find(marked.begin(), marked.end(), true) != marked.end());
  if (halves)
    react(part(0), part(0.5), &marked);
  _advection.advance(movement, _now, crossings);
  if (halves)
  {
    react(part(0.5), part(1), &marked);
    marked.flip();
    react(part(0), part(1), &marked);
    ++done;
  }
  else if (shift_reacts)
    reactAll();
  mix(count - leading);
}

std::vector<bool>
Transport::kineticInlets(const FlowField & flow) const
{
  std::vector<bool> marked(_owned);
  for (int cell = 0; cell < _owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
      if (_kinetic[cell] && link.other < 0 && link.sign * flow.face_flux[link.face] < 0)
        marked[cell] = true;
  return marked;
}

std::string
Transport::advice() const
{
  if (_lacks_mixings)
    return "For their dispersion, the cells should react " + describe(_mixings.needed()) +
           " times in a step, but 'max_mixings' in [Coupling] allows " + describe(_max_mixings) +
           ". Raise it or shorten dt, and see whether the fronts move.";
  const auto & substeps = _advection.substeps();
  const double gain = substeps.global_work / substeps.local_work;
  if (_local || gain < 4 || substeps.global_work < 2e6)
    return "";
  return "A few cells make the whole grid take " + std::to_string(substeps.base) +
         " advection substeps in a step. With 'substeps = local' in [Transport], advection would "
         "do about " +
         describe(std::round(gain)) + " times less work.";
}
} // namespace poet
