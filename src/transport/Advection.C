#include "transport/Advection.h"

#include "model/WideVectors.h"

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
    if (solutes[k].is_temperature)
      _temperatures.push_back(k);
  if (_settings.scheme == TransportSettings::Scheme::Tvd)
    _limiter.emplace(domain, openings, solutes);
}

void
Advection::advance(const Movement & movement, Concentrations & now, Crossings & crossings)
{
  if (movement.differs || !_substeps)
  {
    plan(movement, now, crossings);
    _overhang = _substeps->overhang;
  }
  if (_overhang == 0)
    return sweep(movement, now, crossings);

  // One more equal substep would make the numerical dispersion jump, right at a round Courant
  // number, where a calibration is likely to start. So the overhang is a substep of its own.
  std::vector<double> water = movement.water_before;
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    water[cell] += _overhang * (movement.water_after[cell] - water[cell]);
  const double first = _overhang * movement.dt;
  for (const Movement & part :
       {Movement{movement.flow, first, movement.water_before, water, true},
        Movement{movement.flow, movement.dt - first, water, movement.water_after, true}})
  {
    plan(part, now, crossings);
    sweep(part, now, crossings);
  }
}

void
Advection::sweep(const Movement & movement, Concentrations & now, Crossings & crossings)
{
  if (_limiter)
    _limiter->setScales(movement.water_after, now);

  for (const auto & inlet : _inlets)
  {
    const double volume = inlet.rate * movement.dt;
    crossings.book(
        inlet.opening, inlet.cell, volume, volume, now.row(now.inflowRow(inlet.opening)));
  }
  for (const auto & loading : _additions.loadings)
    if (movement.water_after[loading.cell] > 0)
      crossings.book(loading.opening, loading.cell, 0, movement.dt, loading.values.data());
  for (auto & level : _levels)
    for (auto * group : {&level.inner, &level.rim})
      group->sweep.wakeInlets();
  _reinjection.begin(now);
  if (_levels.size() == 1)
    sweepOneLevel(movement, now, crossings);
  else
    sweepLevels(movement, now, crossings);
  _reinjection.end(now);
}

void
Advection::sweepOneLevel(const Movement & movement, Concentrations & now, Crossings & crossings)
{
  const int stride = now.stride();
  std::copy(now.row(now.inflowRow(0)), now.row(now.scratchRow(0)), _next.row(now.inflowRow(0)));
  for (std::int64_t substep = 1; substep <= _substeps->base; ++substep)
  {
    _reinjection.supply(movement.dt / static_cast<double>(_substeps->base), now, crossings);
    if (_implicit)
    {
      _domain.halo.update(now.data(), stride);
      sweepImplicit(movement, substep, now, crossings);
      for (const auto & own : _implicit->cells())
        std::copy_n(now.row(own.cell), stride, _next.row(own.cell));
    }
    const auto start = now.changes.bookmark();
    _domain.halo.begin(now.data(), stride);
    prepare(movement, 0, substep, now, crossings);
    if (!_limiter)
      _levels[0].inner.sweep.run(_lanes, start, now, _next);
    _domain.halo.end(now.data(), stride);
    if (_limiter)
    {
      limit(movement, 0, now);
      _levels[0].inner.sweep.run(_lanes, start, now, _next);
    }
    _levels[0].rim.sweep.run(_lanes, start, now, _next);
    bookBorders(movement, 0, now, crossings);
    now.swapRows(_next);
    complete(movement, 0, substep, now, crossings);
  }
}

POET_WIDEST_VECTORS void
Advection::give(const std::vector<Feed> & feeds, Concentrations & now)
{
  using simd::at;
  const std::size_t stride = now.stride();
  for (const Feed & feed : feeds)
  {
    const double *from = now.row(feed.from), *to = now.row(feed.to), part = feed.part;
    double * mean = now.row(feed.row);
    for (std::size_t k = 0; k < stride; k += simd::lanes)
      at(mean + k) += part * (at(from + k) - at(to + k));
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
        simd::copy(now.row(feed.to), stride, now.row(feed.row));
    if (_implicit)
      sweepImplicit(movement, tick, now, crossings);

    for (updated = finest; updated > 0 && tick % (std::int64_t{2} << (finest - updated)) == 0;)
      --updated;
    for (int level = updated; level <= finest; ++level)
    {
      prepare(movement, level, tick >> (finest - level), now, crossings);
      give(_levels[level].gives, now);
    }
    if (_limiter)
      limit(movement, updated, now);
    const auto start = now.changes.bookmark();
    for (int level = updated; level <= finest; ++level)
    {
      for (auto * group : {&_levels[level].inner, &_levels[level].rim})
        group->sweep.run(_lanes, start, now, _next);
      bookBorders(movement, level, now, crossings);
    }
    for (int level = updated; level <= finest; ++level)
    {
      for (const auto * group : {&_levels[level].inner, &_levels[level].rim})
        group->sweep.commit(_next, now);
      complete(movement, level, tick >> (finest - level), now, crossings);
    }
  }
}

void
Advection::sweepImplicit(const Movement & movement,
                         std::int64_t substep,
                         Concentrations & now,
                         Crossings & crossings)
{
  const auto count = static_cast<double>(_substeps->count(_substeps->finest));
  const auto done = static_cast<double>(substep);
  for (const std::size_t k : _temperatures)
    for (const auto & own : _implicit->cells())
      crossings.entries.back().out[k] += movement.dt / count * own.excess * now.row(own.cell)[k];
  for (const auto & own : _implicit->cells())
    now.changes.touch(own.cell);
  _implicit->advance(
      {movement, _additions, _lanes, movement.dt / count, 1 - (done - 1) / count, 1 - done / count},
      haloFrom(_substeps->finest),
      now,
      crossings);
}

void
Advection::bookBorders(const Movement & movement,
                       int level,
                       const Concentrations & now,
                       Crossings & crossings) const
{
  const double length = movement.dt / static_cast<double>(_substeps->count(level));
  std::vector<double> face(_levels[level].borders.empty() ? 0 : _components);
  for (const auto & border : _levels[level].borders)
  {
    const double weight = border.group ? border.group->sweep.flux[border.entry] / border.entering
                          : border.entering > 0 ? 1
                                                : 0;
    const double *own = now.row(border.cell), *other = now.row(border.row);
    for (std::size_t k = 0; k < _components; ++k)
      face[k] = own[k] + weight * (other[k] - own[k]);
    const double volume = border.entering * length;
    crossings.ofZone(border.cell, crossings.entries.size()).add(volume, volume, face.data());
  }
}

void
Advection::complete(const Movement & movement,
                    int level,
                    std::int64_t substep,
                    Concentrations & now,
                    Crossings & crossings) const
{
  const auto count = static_cast<double>(_substeps->count(level));
  const double left = 1 - static_cast<double>(substep) / count;
  const auto waterOf = [&](int cell)
  {
    const double after = movement.water_after[cell];
    return after + left * (movement.water_before[cell] - after);
  };
  for (const auto place : _levels[level].loadings)
  {
    const auto & entry = _additions.loadings[place];
    Additions::load(entry, movement.dt / count, waterOf(entry.cell), now.row(entry.cell));
    now.changes.touch(entry.cell);
  }
  for (const auto place : _levels[level].fixed)
  {
    const auto & entry = _additions.fixed[place];
    Additions::hold(entry, waterOf(entry.cell), now.row(entry.cell), crossings);
    now.changes.touch(entry.cell);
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
    crossings.book(outlet.opening,
                   outlet.cell,
                   -outlet.rate * length,
                   -outlet.carried * length,
                   now.row(outlet.cell));
  for (const std::size_t k : _temperatures)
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
