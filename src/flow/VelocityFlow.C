#include "flow/VelocityFlow.h"

#include "flow/Projection.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "model/NotConverged.h"
#include "model/Revolve.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>

namespace poet
{
namespace
{
/// A dry cell keeps this much, to hold its solutes
constexpr double least_saturation = 1e-6;
/// Of the water in the pores: more than a change of density explains
constexpr double most_drift = 0.2;

const char * const name_all = " Name each of MOOSE's wells in [Wells], and each side that lets "
                              "water through in [Boundaries].";
} // namespace

VelocityFlow::VelocityFlow(Domain & domain,
                           const FlowSettings & settings,
                           const Openings & openings,
                           const std::vector<double> & water,
                           Warn warn)
  : _domain(domain),
    _path(settings.path),
    _openings(openings),
    _water(water),
    _warn(std::move(warn)),
    _wells(domain, openings),
    _velocity(domain.grid.owned),
    _saturation(domain.grid.owned, 1)
{
}

void
VelocityFlow::setVelocity(const std::vector<Point> & velocity)
{
  checkCellValues(_domain,
                  "Darcy velocity",
                  velocity.size(),
                  [&](int cell)
                  {
                    return std::isfinite(norm(velocity[cell]))
                               ? ""
                               : describe(velocity[cell]) + "; it must be finite";
                  });
  _velocity = velocity;
}

void
VelocityFlow::setSaturation(const std::vector<double> & saturation)
{
  constexpr double rounding = 1e-6;
  checkCellValues(_domain,
                  "saturation",
                  saturation.size(),
                  [&](int cell)
                  {
                    return saturation[cell] >= -rounding && saturation[cell] <= 1 + rounding
                               ? ""
                               : describe(saturation[cell]) + "; it must lie between 0 and 1";
                  });
  for (std::size_t cell = 0; cell < saturation.size(); ++cell)
    _saturation[cell] = std::clamp(saturation[cell], least_saturation, 1.);
}

bool
VelocityFlow::update(const Step & step)
{
  const auto & grid = _domain.grid;
  const auto & porosity = step.medium.porosity;
  _wanted.resize(grid.owned);
  for (int cell = 0; cell < grid.owned; ++cell)
    _wanted[cell] = porosity[cell] * grid.cells[cell].volume * _saturation[cell];
  const auto inputs = std::tie(step.dt, _velocity, _wanted, _water);
  const bool has_recharge =
      std::any_of(_openings.begin(),
                  _openings.end(),
                  [](const Opening & one) { return one.kind == Opening::Kind::Recharge; });
  if (step.dt > 0 && !has_recharge && !anyOver(_domain.comm, inputs != _made_from))
    return false;

  _made_from = {};
  _field.face_flux.assign(grid.faces.size(), 0);
  _field.sources.clear();
  _field.saturation = _saturation;
  if (step.dt == 0)
    return true;

  const auto velocity = withGhosts(porosity);
  std::vector<double> speed(velocity.size());
  std::transform(velocity.begin(), velocity.end(), speed.begin(), norm);
  interpolate(velocity, speed);
  addRecharge(step);
  addBoundaries(step.dt);
  const auto wells = findWells(velocity, step);
  _field.sources.insert(_field.sources.begin(), wells.begin(), wells.end());
  closeStrayInflows(step.dt);
  checkInflow(_domain, _openings, _field, step.time);
  findUnnamedSources(step.dt);

  // Around a point source the velocities cancel, though much passes
  for (const auto & well : wells)
  {
    double area = 0;
    for (const auto & link : _domain.links.of(well.cell))
      area += grid.faces[link.face].area;
    speed[well.cell] = std::max(speed[well.cell], std::abs(well.rate) / area);
  }
  _domain.halo.extend(speed);

  auto water = _water;
  project(_domain, speed, _wanted, step.dt, _field, water);
  setSaturations(water, porosity);
  _made_from = inputs;
  return true;
}

std::vector<Point>
VelocityFlow::withGhosts(const std::vector<double> & porosity)
{
  std::vector<double> rows;
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    for (const double part : _velocity[cell])
      rows.push_back(porosity[cell] > 0 ? part : 0);
  _domain.halo.extend(rows, 3);
  std::vector<Point> velocity(_domain.grid.cells.size());
  for (std::size_t cell = 0; cell < velocity.size(); ++cell)
    std::copy_n(&rows[3 * cell], 3, velocity[cell].begin());
  return velocity;
}

void
VelocityFlow::interpolate(const std::vector<Point> & velocity, const std::vector<double> & speed)
{
  const auto & grid = _domain.grid;
  // A harmonic mean. It is exact for radial flow, and beside a seal it follows the seal.
  for (std::size_t f = 0; f < grid.faces.size(); ++f)
    if (const auto & face = grid.faces[f]; face.neighbour >= 0)
    {
      const auto weightAgainst = [&](int cell) {
        return speed[cell] * std::abs(dot(face.centroid - grid.cells[cell].centroid, face.normal));
      };
      const double own = weightAgainst(face.neighbour), other = weightAgainst(face.cell);
      const Point sum = own * velocity[face.cell] + other * velocity[face.neighbour];
      if (own + other > 0)
        _field.face_flux[f] = face.area * dot(sum, face.normal) / (own + other);
    }
}

std::vector<FlowField::Source>
VelocityFlow::findWells(const std::vector<Point> & velocity, const Step & step) const
{
  // With plain means, the sum around a well is the weak form that finite elements satisfy
  const auto & grid = _domain.grid;
  const auto perWidth = [&](int cell)
  { return thicknessAt(grid, grid.cells[cell].centroid) * velocity[cell]; };
  FlowField plain = _field;
  for (std::size_t f = 0; f < grid.faces.size(); ++f)
    if (const auto & face = grid.faces[f]; face.neighbour >= 0)
      plain.face_flux[f] = face.area / thicknessAt(grid, face.centroid) *
                           dot(perWidth(face.cell) + perWidth(face.neighbour), face.normal) / 2;
  return _wells.sources(plain.face_flux, surpluses(plain, step.dt), step.medium.porosity);
}

void
VelocityFlow::addRecharge(const Step & step)
{
  for (int index = 0; index < _openings.size(); ++index)
    if (const auto & opening = _openings[index]; opening.kind == Opening::Kind::Recharge)
      for (const auto & [cell, area] : opening.cells)
        if (_wanted[cell] > 0)
          _field.sources.push_back(
              {cell, index, area * opening.at(opening.schedule.flux, step.time + step.dt / 2)});
}

std::vector<double>
VelocityFlow::surpluses(const FlowField & field, double dt) const
{
  auto surplus = netInflows(_domain, field);
  for (std::size_t cell = 0; cell < surplus.size(); ++cell)
    surplus[cell] -= (_wanted[cell] - _water[cell]) / dt;
  return surplus;
}

double
VelocityFlow::outflowOf(int f) const
{
  const auto & face = _domain.grid.faces[f];
  return _wanted[face.cell] > 0 ? face.area * dot(_velocity[face.cell], face.normal) : 0;
}

std::vector<bool>
VelocityFlow::findOpenFaces(const std::vector<double> & surplus) const
{
  // Beside a wall too, a cell's velocity may point at it. But then the cell balances without that
  // outflow. So a side that no boundary names is open if both say that water passes.
  constexpr double least_agreement = 0.7, least_sine = 0.1;
  const auto & grid = _domain.grid;
  const auto isUnnamed = [&](int f)
  { return grid.faces[f].neighbour < 0 && _openings.ofFace(f) == _openings.size(); };
  std::vector<double> sums, none;
  for (const auto & [name, faces] : grid.sides)
  {
    double product = 0, across = 0, whole = 0;
    for (const int f : faces)
      if (const auto & face = grid.faces[f]; isUnnamed(f) && _wells.weight(face.cell) < 1)
      {
        double left_over = surplus[face.cell];
        for (const auto & link : _domain.links.of(face.cell))
          left_over -= link.other < 0 && link.face != f ? outflowOf(link.face) : 0;
        product += outflowOf(f) * left_over / face.area;
        across += outflowOf(f) * outflowOf(f) / face.area;
        whole += dot(_velocity[face.cell], _velocity[face.cell]) * face.area;
      }
    sums.insert(sums.end(), {product, across, whole});
  }
  sumAndMaxOver(_domain.comm, sums, none);

  std::vector<bool> open(grid.faces.size());
  for (std::size_t f = 0; f < open.size(); ++f)
    open[f] = _openings.ofFace(static_cast<int>(f)) < _openings.size();
  const double * sum = sums.data();
  for (const auto & [name, faces] : grid.sides)
  {
    if (sum[0] > least_agreement * sum[1] && sum[1] > least_sine * least_sine * sum[2])
      for (const int f : faces)
        open[f] = grid.faces[f].neighbour < 0;
    sum += 3;
  }
  return open;
}

void
VelocityFlow::addBoundaries(double dt)
{
  // A cell's own velocity is a poor measure of the flux at its side, above all at a well's bore.
  // The side gets what balances the cell, unless a well may be the cause of that.
  const auto surplus = surpluses(_field, dt);
  const auto open = findOpenFaces(surplus);
  const auto shareOf = [&](int f)
  { return std::abs(outflowOf(f)) + 1e-100 * _domain.grid.faces[f].area; };
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    double left_over = surplus[cell], shares = 0;
    for (const auto & link : _domain.links.of(cell))
      if (open[link.face])
      {
        left_over -= outflowOf(link.face);
        shares += shareOf(link.face);
      }
    if (_wells.weight(cell) == 1)
      left_over = 0;
    for (const auto & link : _domain.links.of(cell))
      if (open[link.face])
        _field.face_flux[link.face] =
            outflowOf(link.face) + left_over * (shareOf(link.face) / shares);
  }
}

void
VelocityFlow::closeStrayInflows(double dt)
{
  // Where no solution is named, a little inflow is the error of the estimate
  constexpr double of_all_passing = 0.05, of_cell_water = 1e-6;
  const auto & grid = _domain.grid;
  std::vector<double> sums{0, 0}, none;
  std::vector<double *> strays;
  const auto note = [&](int opening, int cell, double inflow, double & flux)
  {
    sums[0] += std::abs(inflow);
    if (inflow <= 0 || (opening < _openings.size() && _openings[opening].hasInflow()))
      return;
    if (inflow * dt <= of_cell_water * _wanted[cell])
      flux = 0;
    else
    {
      sums[1] += inflow;
      strays.push_back(&flux);
    }
  };
  for (int f = 0; f < static_cast<int>(grid.faces.size()); ++f)
    if (grid.faces[f].neighbour < 0)
      note(_openings.ofFace(f), grid.faces[f].cell, -_field.face_flux[f], _field.face_flux[f]);
  for (auto & source : _field.sources)
    note(source.opening, source.cell, source.rate, source.rate);
  sumAndMaxOver(_domain.comm, sums, none);
  if (sums[1] <= of_all_passing * sums[0])
    for (double * flux : strays)
      *flux = 0;
}

void
VelocityFlow::findUnnamedSources(double dt) const
{
  // A cell is suspect if its imbalance exceeds these parts of its flow, its pores, the largest flux
  constexpr double of_own_flow = 0.6, of_pores = 0.1, of_largest_flux = 0.2;
  // That is an error if the whole misses this part of what passes the openings
  constexpr double of_all_passing = 0.3;
  const auto & grid = _domain.grid;
  const auto surplus = surpluses(_field, dt);
  std::vector<double> sums{0, 0}, maxima{0, 0};
  int worst = -1;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    double through = std::abs(_wanted[cell] - _water[cell]) / dt;
    for (const auto & link : _domain.links.of(cell))
    {
      const double flux = std::abs(_field.face_flux[link.face]);
      through += flux;
      sums[1] += link.other < 0 ? flux : 0;
      maxima[1] = std::max(maxima[1], flux);
    }
    sums[0] += surplus[cell];
    if (const double off = std::abs(surplus[cell]);
        _wells.weight(cell) == 0 && off > maxima[0] && off > of_own_flow * through &&
        off * dt > of_pores * _wanted[cell] / _saturation[cell])
    {
      maxima[0] = off;
      worst = cell;
    }
  }
  for (const auto & source : _field.sources)
    sums[1] += std::abs(source.rate);
  const double own_worst = maxima[0];
  sumAndMaxOver(_domain.comm, sums, maxima);
  if (maxima[0] <= of_largest_flux * maxima[1])
    return;

  const auto explain = [&]
  {
    if (own_worst == maxima[0])
      throw Error(_path,
                  std::string("In MOOSE's flow, water ") +
                      (surplus[worst] > 0 ? "vanishes" : "appears") + " near " +
                      describe(grid.cells[worst]) + "." + name_all);
  };
  try
  {
    together(_domain.comm, explain);
  }
  catch (const Error & error)
  {
    if (std::abs(sums[0]) > of_all_passing * sums[1])
      throw;
    _warn(error.what() + std::string(" If all are named, the mesh is too coarse there."));
  }
}

void
VelocityFlow::setSaturations(const std::vector<double> & water,
                             const std::vector<double> & porosity)
{
  const auto & grid = _domain.grid;
  std::vector<double> sums{0, 0}, emptied{0};
  for (int cell = 0; cell < grid.owned; ++cell)
    if (const double pores = porosity[cell] * grid.cells[cell].volume; pores > 0)
    {
      _field.saturation[cell] = water[cell] / pores;
      sums[0] += std::abs(water[cell] - _wanted[cell]);
      sums[1] += pores;
      emptied[0] = water[cell] > 0 ? emptied[0] : 1;
    }
  sumAndMaxOver(_domain.comm, sums, emptied);
  if (sums[0] > most_drift * sums[1])
    throw Error(_path,
                "MOOSE's velocity does not fit its porosity and saturation: the water in the pores "
                "is off by " +
                    describe(std::round(100 * sums[0] / sums[1])) + " %." + name_all +
                    " For unsaturated flow, give Multiphysics/saturation.");
  if (emptied[0] > 0)
    throw NotConverged(_path, "MOOSE's velocity takes more water from a cell than it holds.");
}
} // namespace poet
