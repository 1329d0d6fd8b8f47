#include "transport/Limiter.h"

#include "model/Geometry.h"
#include "parallel/Reduce.h"

#include <algorithm>

namespace poet
{
namespace
{
/// So water always carries a part of the upwind cell's value, on which the downwind cell can count
constexpr double largest_share = 0.75;
} // namespace

Limiter::Limiter(Domain & domain, const Openings & openings, std::vector<Solute> solutes)
  : _domain(domain), _openings(openings), _solutes(std::move(solutes)), _folding(_solutes)
{
  const auto & grid = domain.grid;
  // Routing cells, which may have thousands of faces, are upwind
  const int limited = grid.ownedInMesh();
  for (int cell = 0; cell < limited; ++cell)
    _slots = std::max(_slots, domain.links.of(cell).size());
  _slots = static_cast<int>(maxOver(domain.comm, _slots));
  _width = _slots + 1 + static_cast<int>(_solutes.size());
  _rows.resize(grid.cells.size() * _width);
  _shapes.resize(static_cast<std::size_t>(grid.owned) * _slots);
  _folded.resize((_slots + 1) * _solutes.size());
  _beyond.resize(_slots);
  _entering.resize(_slots);
  for (auto * values : {&_low, &_high, &_drift, &_variation})
    values->resize(_solutes.size());

  std::vector<double> neighbours(_shapes.size(), -1);
  for (int cell = 0; cell < limited; ++cell)
    for (int slot = 0; slot < domain.links.of(cell).size(); ++slot)
      if (const int other = domain.links.of(cell)[slot].other; other >= 0)
        neighbours[cell * _slots + slot] = static_cast<double>(grid.cells[other].id);
  domain.halo.extend(neighbours, _slots);

  for (int cell = 0; cell < limited; ++cell)
  {
    const auto links = domain.links.of(cell);
    const Point & centre = grid.cells[cell].centroid;
    // What flows in across the boundary counts as the cell's mirror image
    const auto line = [&](const Links::Link & link)
    {
      return link.other >= 0 ? grid.cells[link.other].centroid - centre
                             : 2 * (grid.faces[link.face].centroid - centre);
    };
    for (int slot = 0; slot < links.size(); ++slot)
    {
      const auto & link = links[slot];
      if (link.other < 0 || grid.faces[link.face].area == 0)
        continue;
      auto & shape = _shapes[cell * _slots + slot];
      const double * theirs = neighbours.data() + static_cast<std::size_t>(link.other) * _slots;
      shape.back = static_cast<int>(
          std::find(theirs, theirs + _slots, static_cast<double>(grid.cells[cell].id)) - theirs);
      const auto & face = grid.faces[link.face];
      const Point ahead = line(link);
      shape.reach = dot(face.centroid - centre, face.normal) / dot(ahead, face.normal);
      for (int other = 0; other < links.size(); ++other)
        if (const Point behind = line(links[other]);
            grid.faces[links[other].face].area > 0 &&
            dot(ahead, behind) < -0.9 * norm(ahead) * norm(behind))
        {
          shape.opposite = other;
          shape.stretch = -dot(ahead, ahead) / dot(ahead, behind);
        }
    }
  }
}

void
Limiter::setScales(const std::vector<double> & water, const Concentrations & now)
{
  const Extremes extremes(_domain, _openings, water, _solutes, now);
  _influence.setScales(_solutes, extremes);
  _least = extremes.low;
  _most = extremes.high;
}

int
Limiter::place(int cell, int slot, bool leaves) const
{
  return leaves ? cell * _width + slot
                : _domain.links.of(cell)[slot].other * _width + _shapes[cell * _slots + slot].back;
}

void
Limiter::findShares(int cell,
                    const Substeps & substeps,
                    const FlowField & flow,
                    const Concentrations & now)
{
  const double courant = substeps.courant[cell];
  if (courant == 0 || cell >= _domain.grid.ownedInMesh())
    return;
  survey(cell, substeps, flow, now);
  const double * own = _folded.data();

  double * row = &_rows[static_cast<std::size_t>(cell) * _width];
  bool overdraws = false;
  const auto links = _domain.links.of(cell);
  for (int slot = 0; slot < links.size(); ++slot)
    if (links[slot].other >= 0 && _entering[slot] < 0)
    {
      const double mean = meanShare(shapeOf(cell, slot), courant, own, _beyond[slot]);
      row[slot] = mean > 0 ? lowerShare(mean, own, _beyond[slot], overdraws) : 0;
    }
  row[_slots] = overdraws;
  for (std::size_t k = 0; overdraws && k < _solutes.size(); ++k)
    row[_slots + 1 + k] = std::max(room(k, own[k], 0), 0.);
}

Limiter::Shape
Limiter::shapeOf(int cell, int slot) const
{
  Shape shape = _shapes[cell * _slots + slot];
  const auto & layers = _domain.grid.layers;
  if (!layers)
    return shape;
  const auto links = _domain.links.of(cell);
  const auto length = [&](int of)
  {
    const auto & halves = layers->connections[links[of].face].lengths;
    return halves[0] + halves[1];
  };
  shape.opposite = -1;
  double most = 0;
  for (int other = 0; other < links.size(); ++other)
    if (_entering[other] > most && length(other) > 0)
    {
      most = _entering[other];
      shape.opposite = other;
      shape.stretch = length(slot) / length(other);
    }
  return shape;
}

double
Limiter::meanShare(const Shape & shape, double courant, const double * own, const double * ahead)
{
  const bool has_opposite = shape.opposite >= 0;
  const double * behind = has_opposite ? _beyond[shape.opposite] : own;
  const double straight = has_opposite ? std::max(_entering[shape.opposite], 0.) : 0;
  const double curving = has_opposite ? shape.reach * (1 + straight * (3 - straight)) / 3 : 0;
  // Sweby's bounds. Wider ones steepen fronts, and errors with them.
  const double staying = std::max(1 - courant, 0.), most = std::min(staying, largest_share);

  double sum = 0, weights = 0;
  for (std::size_t k = 0; k < _solutes.size(); ++k)
  {
    const double rise = ahead[k] - own[k];
    _variation[k] = 0;
    if (rise == 0)
      continue;
    _variation[k] = _influence.variation(k, rise, own[k], ahead[k]);
    // The value at the face, half a substep on: third order along a line of even cells
    const double before = shape.stretch * (own[k] - behind[k]), bend = rise - before;
    double wanted = shape.reach * rise - curving * bend + _drift[k] / 2;
    if (_domain.grid.layers) // van Leer's, as in MODFLOW 6
      wanted = before / rise > 0 ? staying * rise * (before / (before + rise)) : 0;
    const double bounded = rise > 0 ? std::min(wanted, staying * (own[k] - _low[k]))
                                    : std::max(wanted, staying * (own[k] - _high[k]));
    sum += _variation[k] * std::clamp(bounded / rise, 0., most);
    weights += _variation[k];
  }
  return weights > 0 ? sum / weights : 0;
}

double
Limiter::lowerShare(double mean, const double * own, const double * ahead, bool & overdraws) const
{
  const double largest = *std::max_element(_variation.begin(), _variation.end());
  double share = mean, safe = mean;
  for (std::size_t k = 0; k < _solutes.size(); ++k)
  {
    const double rise = ahead[k] - own[k];
    const double local = room(k, own[k], rise > 0 ? _low[k] : _high[k]);
    if (mean * std::abs(rise) <= std::abs(local))
      continue;
    const auto limit = [&](double bound) { return std::max(room(k, own[k], bound) / rise, 0.); };
    share = std::min(share,
                     Influence::byVariation(mean, std::abs(local / rise), _variation[k], largest));
    if (!_solutes[k].reacts)
      share = std::min(share,
                       _influence.aboveNoise(k,
                                             mean,
                                             limit(rise > 0 ? std::min(_least[k], _low[k])
                                                            : std::max(_most[k], _high[k])),
                                             rise));
    if (rise > 0 && !_solutes[k].is_signed)
    {
      share = std::min(share, _influence.aboveNoise(k, mean, limit(0), rise));
      safe = std::min(safe, limit(0));
    }
  }
  overdraws = overdraws || share > safe;
  return share;
}

void
Limiter::addOverdraft(double share,
                      int upwind,
                      int downwind,
                      const Concentrations & now,
                      double factor,
                      double * sum) const
{
  const double *own = now.row(upwind), *ahead = now.row(downwind), *budget = budgetOf(upwind);
  for (std::size_t k = 0; k < _solutes.size(); ++k)
    if (!_solutes[k].is_signed)
      sum[k] += factor * std::max(share * (ahead[k] - own[k]) - budget[k], 0.);
}

void
Limiter::survey(int cell,
                const Substeps & substeps,
                const FlowField & flow,
                const Concentrations & now)
{
  const std::size_t components = _solutes.size();
  const auto links = _domain.links.of(cell);
  const double courant = substeps.courant[cell];
  double in = 0, out = 0;
  for (const auto & link : links)
    (link.sign * flow.face_flux[link.face] > 0 ? out : in) += std::abs(flow.face_flux[link.face]);
  const double to_courant = in + out > 0 ? courant / std::max(in, out) : 0;

  const auto fold = [&](int index, std::size_t place)
  {
    double * row = &_folded[place * components];
    std::copy_n(now.row(index), components, row);
    _folding.apply(row);
    return row;
  };
  const double * own = fold(cell, 0);
  std::copy_n(own, components, _low.begin());
  std::copy_n(own, components, _high.begin());
  std::fill(_drift.begin(), _drift.end(), 0);
  double all_entering = 0;
  bool has_finer_source = false;
  for (int slot = 0; slot < links.size(); ++slot)
  {
    const auto & link = links[slot];
    const double entering = -link.sign * flow.face_flux[link.face] * to_courant;
    const int opening = link.other < 0 ? _openings.ofFace(link.face) : _openings.size();
    const double * beyond = own;
    if (link.other >= 0 && entering != 0)
      beyond = fold(link.other, slot + 1);
    else if (entering > 0 && opening < _openings.size() && _openings[opening].hasInflow())
      beyond = fold(now.inflowRow(opening), slot + 1);
    _beyond[slot] = beyond;
    _entering[slot] = entering;
    if (beyond == own)
      continue;
    all_entering += std::max(entering, 0.);
    has_finer_source = has_finer_source || (entering > 0 && link.other >= 0 &&
                                            substeps.level[link.other] > substeps.level[cell]);
    for (std::size_t k = 0; k < components; ++k)
    {
      _low[k] = std::min(_low[k], beyond[k]);
      _high[k] = std::max(_high[k], beyond[k]);
      _drift[k] += std::max(entering, 0.) * (beyond[k] - own[k]);
    }
  }

  // All that leaves may draw on the water that stays, and on what is sure to enter. What a cell
  // with shorter substeps will give is not known.
  _credit = has_finer_source ? 0 : (1 - largest_share) / courant;
  _allowance = std::max(1 - courant, 0.) + _credit * all_entering;
}
} // namespace poet
