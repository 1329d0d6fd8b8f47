// How Advection sorts the cells and their faces into sweeps, whenever the movement differs

#include "transport/Advection.h"

#include <algorithm>
#include <cmath>

namespace poet
{
void
Advection::plan(const Movement & movement, Concentrations & now, const Crossings & crossings)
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
  std::vector<ImplicitCells::Cell> implicit;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    for (own_sources.clear(); source != sources.end() && source->cell == cell; ++source)
      own_sources.push_back(*source);
    if (auto thin = planCell(movement, now, cell, own_sources, crossings.zone))
      implicit.push_back(std::move(*thin));
  }
  planAdditions(movement, implicit);
  _implicit.reset();
  if (_substeps->has_implicit)
    _implicit.emplace(_domain, std::move(implicit), _substeps->is_implicit);

  const auto changing = _limiter || _water_changes ? Sweep::Changing::Fluxes
                        : _reinjection.any()       ? Sweep::Changing::Inflows
                                                   : Sweep::Changing::Nothing;
  for (auto & level : _levels)
    for (Sweep * sweep : {&level.inner.sweep, &level.rim.sweep})
    {
      if (auto & excess = sweep->excess;
          std::all_of(excess.begin(), excess.end(), [](double value) { return value == 0; }))
        excess = std::vector<double>();
      sweep->cut(grid.owned, now, changing);
    }
  now.reserveScratch(_scratch_rows);
}

void
Advection::planAdditions(const Movement & movement, std::vector<ImplicitCells::Cell> & implicit)
{
  const auto implicitOf = [&](int cell) -> ImplicitCells::Cell &
  {
    return *std::partition_point(
        implicit.begin(), implicit.end(), [&](const auto & one) { return one.cell < cell; });
  };
  for (std::size_t i = 0; i < _additions.loadings.size(); ++i)
    if (const int cell = _additions.loadings[i].cell; _substeps->isImplicit(cell))
      implicitOf(cell).loadings.push_back(i);
    else if (movement.water_after[cell] > 0)
      _levels[_substeps->level[cell]].loadings.push_back(i);
  for (std::size_t i = 0; i < _additions.fixed.size(); ++i)
    if (const int cell = _additions.fixed[i].cell; _substeps->isImplicit(cell))
      implicitOf(cell).fixed = static_cast<int>(i);
    else
      _levels[_substeps->level[cell]].fixed.push_back(i);
}

std::optional<ImplicitCells::Cell>
Advection::planCell(const Movement & movement,
                    const Concentrations & now,
                    int cell,
                    const std::vector<FlowField::Source> & sources,
                    const std::vector<int> & zone)
{
  const auto links = _domain.links.of(cell);
  const int own_level = _substeps->level[cell];
  const bool is_implicit = _substeps->isImplicit(cell);
  auto & level = _levels[own_level];
  const bool reads_ghost = std::any_of(
      links.begin(), links.end(), [&](auto & link) { return link.other >= _domain.grid.owned; });
  auto & group = reads_ghost ? level.rim : level.inner;
  auto & sweep = group.sweep;
  ImplicitCells::Cell implicit{cell};

  const auto addEntry = [&](int row, double entering, int share)
  {
    if (is_implicit)
      return implicit.inflows.push_back({row, entering});
    sweep.row.push_back(row);
    sweep.flux.push_back(entering);
    if (!_limiter)
      return;
    group.share.push_back(share);
    group.entering.push_back(entering);
  };
  const std::size_t first_outlet = level.outlets.size();
  double evaporating = 0, own_water = 0;
  const auto addPassage = [&](int opening, double entering)
  {
    const bool is_named = opening < _openings.size();
    if (entering > 0 && is_named && _openings[opening].hasInflow())
    {
      addEntry(now.inflowRow(opening), entering, -1);
      if (_openings[opening].reinjects.empty())
        _inlets.push_back({cell, opening, entering, entering});
    }
    else if (entering < 0 && is_named && _openings[opening].type == Opening::Type::Evaporation)
    {
      evaporating -= entering;
      level.outlets.push_back({cell, opening, -entering, 0});
    }
    else if (entering != 0)
    {
      own_water += std::max(entering, 0.);
      level.outlets.push_back({cell, opening, -entering, -entering});
    }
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
    if (link.other < 0)
      addPassage(_openings.ofFace(link.face), entering);
    if (link.other < 0 || entering == 0)
      continue;
    const int finer = _substeps->level[link.other] - own_level;
    Border border{cell, link.other, entering};
    implicit.outflow -= std::min(entering, 0.);
    if (_limiter && finer == 0 && !is_implicit && !_substeps->isImplicit(link.other) &&
        _domain.grid.faces[link.face].area > 0)
    {
      border.group = &group;
      border.entry = sweep.flux.size();
      addEntry(link.other, entering, _limiter->place(cell, slot, entering < 0));
    }
    else if (entering > 0 && finer <= 0)
      addEntry(link.other, entering, -1);
    else if (entering > 0)
    {
      const Feed feed{link.other, cell, now.scratchRow(_scratch_rows++), std::ldexp(1., -finer)};
      level.takes.push_back(feed);
      _levels[own_level + finer].gives.push_back(feed);
      addEntry(border.row = feed.row, entering, -1);
    }
    if (!zone.empty() && zone[cell] >= 0 && zone[cell] != zone[link.other])
      level.borders.push_back(border);
  }
  for (const auto & source : sources)
    addPassage(source.opening, count(source.rate));
  // Dropping what is mere rounding keeps a uniform state exactly uniform
  excess = (std::abs(excess) > 1e-13 * through ? excess : 0) + evaporating;

  if (is_implicit)
  {
    // Own water that evaporates at once would multiply a dry cell's solutes without end
    const double pure = std::min(own_water, evaporating);
    implicit.excess = excess - pure;
    for (std::size_t i = first_outlet; i < level.outlets.size(); ++i)
    {
      double & carried = level.outlets[i].carried;
      implicit.outflow += carried *= carried < 0 ? 1 - pure / own_water : 1;
    }
    return implicit;
  }
  const double water = movement.water_after[cell];
  const double substep = movement.dt / static_cast<double>(_substeps->count(own_level));
  sweep.cell.push_back(cell);
  sweep.end.push_back(static_cast<int>(sweep.row.size()));
  sweep.factor.push_back(water > 0 ? substep / water : 0);
  sweep.excess.push_back(excess);
  return {};
}
} // namespace poet
