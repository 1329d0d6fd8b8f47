#include "transport/Advection.h"

#include <algorithm>
#include <cmath>

namespace poet
{
Advection::Advection(Domain & domain,
                     TransportSettings settings,
                     const Openings & openings,
                     const std::vector<Solute> & solutes)
  : _domain(domain),
    _settings(std::move(settings)),
    _openings(openings),
    _components(solutes.size()),
    _next(domain.grid, openings.size(), static_cast<int>(solutes.size())),
    _lanes(solutes, _next.stride()),
    _reinjection(domain.comm, openings, solutes.size())
{
  for (std::size_t k = 0; k < solutes.size(); ++k)
    if (solutes[k].books_excess)
      _booking_excess.push_back(k);
  if (_settings.scheme == TransportSettings::Scheme::Tvd)
    _limiter.emplace(domain, openings, solutes);
}

void
Advection::advance(const Movement & movement, Concentrations & now, Crossings & crossings)
{
  if (movement.differs || !_substeps)
    plan(movement, now);
  if (_limiter)
    _limiter->setScales(movement.water_after, now);

  for (const auto & inlet : _inlets)
  {
    auto & entry = crossings.entries[inlet.opening];
    const double volume = inlet.rate * movement.dt;
    entry.water += volume;
    for (std::size_t k = 0; k < _components; ++k)
      entry.in[k] += volume * now.row(now.inflowRow(inlet.opening))[k];
  }
  _reinjection.begin(now);
  if (_levels.size() == 1)
    sweepOneLevel(movement, now, crossings);
  else
    sweepLevels(movement, now, crossings);
  _reinjection.end(now);
}

void
Advection::plan(const Movement & movement, Concentrations & now)
{
  const auto & grid = _domain.grid;
  _substeps.emplace(_domain, _settings, movement, _reinjection.receivers(movement.flow));
  _reinjection.plan(movement.flow, _substeps->flux_scale);
  if (movement.announce)
    movement.announce(*_substeps);
  _water_changes = movement.water_before != movement.water_after;
  _inlets.clear();
  _scratch_rows = 0;
  _levels.clear();
  _levels.resize(_substeps->finest + 1);
  for (int level = 1; level <= _substeps->finest; ++level)
  {
    std::vector<int> ghosts;
    for (int ghost = grid.owned; ghost < static_cast<int>(grid.cells.size()); ++ghost)
      if (_substeps->level[ghost] >= level)
        ghosts.push_back(ghost);
    _levels[level].halo = std::make_unique<Halo>(_domain.halo, ghosts);
  }

  auto sources = movement.flow.sources;
  std::stable_sort(
      sources.begin(), sources.end(), [](auto & a, auto & b) { return a.cell < b.cell; });
  auto source = sources.begin();
  std::vector<FlowField::Source> own_sources;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    for (own_sources.clear(); source != sources.end() && source->cell == cell; ++source)
      own_sources.push_back(*source);
    planCell(movement, now, cell, own_sources);
  }

  for (auto & level : _levels)
    for (auto * excess : {&level.inner.sweep.excess, &level.rim.sweep.excess})
      if (std::all_of(excess->begin(), excess->end(), [](double value) { return value == 0; }))
        *excess = std::vector<double>();
  now.reserveScratch(_scratch_rows);
}

void
Advection::planCell(const Movement & movement,
                    const Concentrations & now,
                    int cell,
                    const std::vector<FlowField::Source> & sources)
{
  const auto links = _domain.links.of(cell);
  const int own_level = _substeps->level[cell];
  auto & level = _levels[own_level];
  const bool reads_ghost = std::any_of(
      links.begin(), links.end(), [&](auto & link) { return link.other >= _domain.grid.owned; });
  auto & group = reads_ghost ? level.rim : level.inner;
  auto & sweep = group.sweep;

  const auto addEntry = [&](int row, double entering, int share)
  {
    sweep.row.push_back(row);
    sweep.flux.push_back(entering);
    if (!_limiter)
      return;
    group.share.push_back(share);
    group.entering.push_back(entering);
  };
  const auto addPassage = [&](int opening, double entering)
  {
    if (entering > 0 && opening < _openings.size() && _openings[opening].hasInflow())
    {
      addEntry(now.inflowRow(opening), entering, -1);
      if (_openings[opening].reinjects.empty())
        _inlets.push_back({cell, opening, entering});
    }
    else if (entering != 0)
      level.outlets.push_back({cell, opening, -entering});
  };

  double excess = (movement.water_before[cell] - movement.water_after[cell]) / movement.dt;
  double through = std::abs(excess);
  const auto count = [&](double flux)
  {
    const double entering = _substeps->flux_scale * flux;
    excess += entering;
    through += std::abs(entering);
    return entering;
  };
  for (int slot = 0; slot < links.size(); ++slot)
  {
    const auto & link = links[slot];
    const double entering = count(-link.sign * movement.flow.face_flux[link.face]);
    const int finer = link.other < 0 ? 0 : _substeps->level[link.other] - own_level;
    if (link.other < 0)
      addPassage(_openings.ofFace(link.face), entering);
    else if (_limiter && finer == 0 && entering != 0)
      addEntry(link.other, entering, _limiter->place(cell, slot, entering < 0));
    else if (entering > 0 && finer <= 0)
      addEntry(link.other, entering, -1);
    else if (entering > 0)
    {
      const Feed feed{link.other, cell, now.scratchRow(_scratch_rows++), std::ldexp(1., -finer)};
      level.takes.push_back(feed);
      _levels[own_level + finer].gives.push_back(feed);
      addEntry(feed.row, entering, -1);
    }
  }
  for (const auto & source : sources)
    addPassage(source.opening, count(source.rate));

  const double water = movement.water_after[cell];
  const double substep = movement.dt / static_cast<double>(_substeps->count(own_level));
  sweep.cell.push_back(cell);
  sweep.end.push_back(static_cast<int>(sweep.row.size()));
  sweep.factor.push_back(water > 0 ? substep / water : 0);
  // Dropping what is mere rounding keeps a uniform state exactly uniform
  sweep.excess.push_back(std::abs(excess) > 1e-13 * through ? excess : 0);
}

void
Advection::sweepOneLevel(const Movement & movement, Concentrations & now, Crossings & crossings)
{
  const int stride = now.stride();
  std::copy(now.row(now.inflowRow(0)), now.row(now.scratchRow(0)), _next.row(now.inflowRow(0)));
  for (std::int64_t substep = 1; substep <= _substeps->base; ++substep)
  {
    _reinjection.supply(movement.dt / static_cast<double>(_substeps->base), now, crossings);
    _domain.halo.begin(now.data(), stride);
    prepare(movement, 0, substep, now, crossings);
    if (!_limiter)
      _levels[0].inner.sweep.run(_lanes, now, _next);
    _domain.halo.end(now.data(), stride);
    if (_limiter)
    {
      limit(movement, 0, now);
      _levels[0].inner.sweep.run(_lanes, now, _next);
    }
    _levels[0].rim.sweep.run(_lanes, now, _next);
    std::swap(now, _next);
  }
}

void
Advection::sweepLevels(const Movement & movement, Concentrations & now, Crossings & crossings)
{
  // A cell keeps its value through each of its substeps and is updated at the substep's end
  const int stride = now.stride(), finest = _substeps->finest;
  int updated = 0; // the coarsest level that the last tick updated
  for (std::int64_t tick = 1; tick <= _substeps->count(finest); ++tick)
  {
    haloFrom(updated).update(now.data(), stride);
    _reinjection.supply(
        movement.dt / static_cast<double>(_substeps->count(finest)), now, crossings);
    for (int level = updated; level <= finest; ++level)
      for (const auto & feed : _levels[level].takes)
        std::copy_n(now.row(feed.to), stride, now.row(feed.row));

    for (updated = finest; updated > 0 && tick % (std::int64_t{2} << (finest - updated)) == 0;)
      --updated;
    for (int level = updated; level <= finest; ++level)
    {
      prepare(movement, level, tick >> (finest - level), now, crossings);
      for (const auto & feed : _levels[level].gives)
        for (int k = 0; k < stride; ++k)
          now.row(feed.row)[k] += feed.part * (now.row(feed.from)[k] - now.row(feed.to)[k]);
    }
    if (_limiter)
      limit(movement, updated, now);
    for (int level = updated; level <= finest; ++level)
      for (const auto * group : {&_levels[level].inner, &_levels[level].rim})
        group->sweep.run(_lanes, now, _next);
    for (int level = updated; level <= finest; ++level)
      for (const auto * group : {&_levels[level].inner, &_levels[level].rim})
        for (const int cell : group->sweep.cell)
          std::copy_n(_next.row(cell), stride, now.row(cell));
  }
}

void
Advection::prepare(const Movement & movement,
                   int level,
                   std::int64_t substep,
                   const Concentrations & now,
                   Crossings & crossings)
{
  const auto count = static_cast<double>(_substeps->count(level));
  const double length = movement.dt / count;
  for (const auto & outlet : _levels[level].outlets)
  {
    auto & entry = crossings.entries[outlet.opening];
    const double volume = outlet.rate * length, *own = now.row(outlet.cell);
    entry.water -= volume;
    for (std::size_t k = 0; k < _components; ++k)
      entry.out[k] += volume * own[k];
  }
  for (const std::size_t k : _booking_excess)
    for (const auto * sweep : {&_levels[level].inner.sweep, &_levels[level].rim.sweep})
      for (std::size_t i = 0; i < sweep->excess.size(); ++i)
        crossings.entries.back().out[k] += length * sweep->excess[i] * now.row(sweep->cell[i])[k];
  if (!_water_changes)
    return;
  const double left = 1 - static_cast<double>(substep) / count;
  for (auto * sweep : {&_levels[level].inner.sweep, &_levels[level].rim.sweep})
    for (std::size_t i = 0; i < sweep->cell.size(); ++i)
      if (const double after = movement.water_after[sweep->cell[i]]; after > 0)
        sweep->factor[i] =
            length / (after + left * (movement.water_before[sweep->cell[i]] - after));
}

void
Advection::limit(const Movement & movement, int coarsest, const Concentrations & now)
{
  for (int level = coarsest; level <= _substeps->finest; ++level)
    for (const auto * group : {&_levels[level].inner, &_levels[level].rim})
      for (const int cell : group->sweep.cell)
        _limiter->findShares(cell, *_substeps, movement.flow, now);
  _limiter->exchange(haloFrom(coarsest));

  // A face that carries c + share * (c downwind - c) weakens the downwind cell's pull towards the
  // upwind one, and pushes the upwind cell away from the downwind one
  for (int level = coarsest; level <= _substeps->finest; ++level)
    for (auto * group : {&_levels[level].inner, &_levels[level].rim})
    {
      Sweep & sweep = group->sweep;
      sweep.source.clear();
      for (std::size_t i = 0, entry = 0; i < sweep.cell.size(); ++i)
        for (; entry < static_cast<std::size_t>(sweep.end[i]); ++entry)
        {
          const int place = group->share[entry];
          if (place < 0)
            continue;
          const double entering = group->entering[entry], share = _limiter->share(place);
          sweep.flux[entry] = entering * (entering > 0 ? 1 - share : share);
          const int upwind = entering > 0 ? sweep.row[entry] : sweep.cell[i];
          if (!_limiter->overdraws(upwind))
            continue;
          const int downwind = entering > 0 ? sweep.cell[i] : sweep.row[entry];
          sweep.source.resize(sweep.cell.size() * now.stride());
          _limiter->addOverdraft(
              share, upwind, downwind, now, -entering, &sweep.source[i * now.stride()]);
        }
    }
}
} // namespace poet
