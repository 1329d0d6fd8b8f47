#include "flow/DarcyFlow.h"

#include "flow/BalanceFluxes.h"
#include "flow/MimeticScheme.h"
#include "flow/TwoPointScheme.h"
#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "model/Revolve.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>

namespace poet
{
DarcyFlow::DarcyFlow(Domain & domain, FlowSettings settings, const Openings & openings)
  : _domain(domain), _settings(std::move(settings)), _openings(openings)
{
  if (std::all_of(openings.begin(),
                  openings.end(),
                  [](const Opening & opening) { return opening.schedule.pressure.empty(); }))
    throw Error(_settings.path + "/model",
                "Darcy flow needs a 'pressure' on at least one boundary or well.");
}

bool
DarcyFlow::update(const Step & step)
{
  const double time = step.time + step.dt / 2;
  std::vector<double> drive;
  for (const auto & opening : _openings)
    for (const auto * values :
         {&opening.schedule.pressure, &opening.schedule.rate, &opening.schedule.flux})
      if (!values->empty())
        drive.push_back(opening.at(*values, time));

  const auto medium_differs = [&]
  {
    return anyOver(_domain.comm,
                   step.medium.permeability != _medium.permeability ||
                       step.medium.porosity != _medium.porosity || step.growth != _growth);
  };
  if (_solved && drive == _drive && !(step.medium_may_differ && medium_differs()))
    return false;

  _solved = false;
  _medium = step.medium;
  _growth = step.growth;
  _drive = drive;
  solve(time);
  _solved = true;
  return true;
}

void
DarcyFlow::solve(double time)
{
  const auto & grid = _domain.grid;
  _field.sources.clear();

  DarcyProblem problem;
  problem.flux.assign(grid.faces.size(), 0);
  problem.level.assign(grid.faces.size(), 0);
  problem.potential.assign(grid.cells.size(), 0);
  problem.supply.assign(grid.owned, 0);
  problem.holder.assign(grid.owned, -1);
  for (const auto & opening : _openings)
    if (!opening.schedule.pressure.empty())
    {
      problem.reference = opening.at(opening.schedule.pressure, time);
      break;
    }
  findConductances(problem);
  for (int index = 0; index < _openings.size(); ++index)
    if (_openings[index].kind == Opening::Kind::Boundary)
      applyBoundary(problem, _openings[index], time);
    else if (_openings[index].kind == Opening::Kind::Well)
      applyWell(problem, index, time);
    else if (_openings[index].kind == Opening::Kind::Recharge)
      applyRecharge(problem, index, time);
  findFreeCells(problem);
  for (std::size_t cell = 0; cell < _growth.size(); ++cell)
    problem.supply[cell] -= _growth[cell];

  balance(problem);

  for (auto & source : _field.sources)
    if (problem.holder[source.cell] == source.opening)
      source.rate = -problem.surplus(_domain.links, source.cell);
  _field.face_flux = std::move(problem.flux);
  _field.pressure.resize(grid.owned);
  for (int cell = 0; cell < grid.owned; ++cell)
    _field.pressure[cell] =
        problem.reference + problem.potential[cell] + hydrostatic(grid.cells[cell].centroid);
}

void
DarcyFlow::findConductances(DarcyProblem & problem)
{
  const auto & grid = _domain.grid;
  std::vector<double> permeability;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    const Point k = _medium.porosity[cell] > 0 ? _medium.permeability[cell] : Point{};
    permeability.insert(permeability.end(), k.begin(), k.end());
    problem.mobility.push_back((1 / _settings.viscosity) * k);
  }
  _domain.halo.extend(permeability, 3);

  // Infinite for a cell that lets nothing through
  const auto resistance = [&](const Grid::Face & face, std::size_t cell)
  {
    const Point k{permeability[3 * cell], permeability[3 * cell + 1], permeability[3 * cell + 2]};
    const double across = dot(face.normal, scaled(k, face.normal));
    const double distance = std::abs(dot(face.centroid - grid.cells[cell].centroid, face.normal));
    return across > 0 ? narrowing(grid, face, grid.cells[cell]) * distance / across
                      : std::numeric_limits<double>::infinity();
  };
  for (int f = 0; f < static_cast<int>(grid.faces.size()); ++f)
  {
    const auto & face = grid.faces[f];
    const int opening = _openings.ofFace(f);
    const bool is_open = face.neighbour >= 0 || (opening < _openings.size() &&
                                                 !_openings[opening].schedule.pressure.empty());
    const double total =
        resistance(face, face.cell) + (face.neighbour >= 0 ? resistance(face, face.neighbour) : 0);
    problem.conductance.push_back(is_open ? face.area / (_settings.viscosity * total) : 0);
  }
}

void
DarcyFlow::applyBoundary(DarcyProblem & problem, const Opening & boundary, double time)
{
  const auto & faces = _domain.grid.faces;
  const auto & schedule = boundary.schedule;
  if (!schedule.pressure.empty())
  {
    const double level = boundary.at(schedule.pressure, time) - problem.reference;
    for (const int f : boundary.faces)
      problem.level[f] = level - (boundary.hydrostatic ? 0 : hydrostatic(faces[f].centroid));
    return;
  }
  if (schedule.flux.empty() && schedule.rate.empty())
    return;

  const auto open_area = [&](int f)
  { return _medium.porosity[faces[f].cell] > 0 ? faces[f].area : 0; };
  double area = 0;
  for (const int f : boundary.faces)
    area += open_area(f);
  area = sumOver(_domain.comm, area);
  if (area == 0)
    throw Error(boundary.path, "All cells along " + boundary.title() + " are inactive.");
  const double flux = schedule.flux.empty() ? boundary.at(schedule.rate, time) / area
                                            : boundary.at(schedule.flux, time);
  for (const int f : boundary.faces)
    problem.flux[f] = -flux * open_area(f);
}

void
DarcyFlow::applyWell(DarcyProblem & problem, int index, double time)
{
  const auto & well = _openings[index];
  // A cell's share goes with the screen's length in it and the permeability across the screen
  const auto yield = [&](const Opening::Reach & reach)
  {
    const Point & k = _medium.permeability[reach.cell];
    const double across = k[0] + k[1] + k[2] - dot(well.axis, scaled(k, well.axis));
    return _medium.porosity[reach.cell] > 0 ? reach.extent * across : 0;
  };
  double total = 0;
  for (const auto & reach : well.cells)
    total += yield(reach);
  total = sumOver(_domain.comm, total);
  if (!(total > 0))
    throw Error(well.path + "/point",
                "The " + well.title() + " lies in inactive or impermeable cells only.");

  together(_domain.comm,
           [&]
           {
             for (const auto & reach : well.cells)
             {
               if (!(yield(reach) > 0))
                 continue;
               double rate = 0;
               if (well.schedule.pressure.empty())
                 rate = well.at(well.schedule.rate, time) * (yield(reach) / total);
               else if (const int other = problem.holder[reach.cell]; other >= 0)
                 throw Error(well.path + "/point",
                             "Both " + _openings[other].title() + " and " + well.title() +
                                 " set the pressure of " +
                                 describe(_domain.grid.cells[reach.cell]) + ".");
               else
               {
                 problem.holder[reach.cell] = index;
                 problem.potential[reach.cell] = well.at(well.schedule.pressure, time) -
                                                 problem.reference - hydrostatic(well.datum);
               }
               problem.supply[reach.cell] += rate;
               _field.sources.push_back({reach.cell, index, rate});
             }
           });
}

void
DarcyFlow::applyRecharge(DarcyProblem & problem, int index, double time)
{
  const auto & recharge = _openings[index];
  const double flux = recharge.at(recharge.schedule.flux, time);
  for (const auto & reach : recharge.cells)
    if (_medium.porosity[reach.cell] > 0)
    {
      problem.supply[reach.cell] += flux * reach.extent;
      _field.sources.push_back({reach.cell, index, flux * reach.extent});
    }
}

void
DarcyFlow::findFreeCells(DarcyProblem & problem)
{
  // Cells that no path joins to a given pressure would make the matrix singular, so flood the rest
  const auto & grid = _domain.grid;
  auto & reached = problem.is_free;
  reached.assign(grid.cells.size(), 0);
  const auto touches = [&](int cell)
  {
    const auto links = _domain.links.of(cell);
    return std::any_of(links.begin(),
                       links.end(),
                       [&](const Links::Link & link) {
                         return problem.conductance[link.face] > 0 &&
                                (link.other < 0 || reached[link.other] > 0);
                       });
  };
  for (bool grew = true; anyOver(_domain.comm, grew);)
  {
    grew = false;
    _domain.halo.extend(reached);
    for (int seed = 0; seed < grid.owned; ++seed)
    {
      if (reached[seed] > 0 || (problem.holder[seed] < 0 && !touches(seed)))
        continue;
      grew = true;
      reached[seed] = 1;
      for (std::vector<int> front{seed}; !front.empty();)
      {
        const int cell = front.back();
        front.pop_back();
        for (const auto & link : _domain.links.of(cell))
          if (link.other >= 0 && link.other < grid.owned && reached[link.other] == 0 &&
              problem.conductance[link.face] > 0)
          {
            reached[link.other] = 1;
            front.push_back(link.other);
          }
      }
    }
  }

  together(_domain.comm,
           [&]
           {
             for (int cell = 0; cell < grid.owned; ++cell)
               if (reached[cell] == 0 && problem.surplus(_domain.links, cell) != 0)
                 throw Error(_settings.path,
                             "Water is put into or taken from " + describe(grid.cells[cell]) +
                                 ", but inactive or impermeable cells cut it off from every "
                                 "boundary and well that has a 'pressure'.");
           });
  for (int cell = 0; cell < grid.owned; ++cell)
    if (problem.holder[cell] >= 0)
      problem.is_free[cell] = 0;
  _domain.halo.extend(problem.is_free);
}

void
DarcyFlow::balance(DarcyProblem & problem)
{
  // Beyond this contrast, a small conductance may be lost in the rounding of a row's large ones
  constexpr double safe_contrast = 1e10, shift = 1e-14;
  std::vector<double> none, extremes{0, 0};
  for (const double conductance : problem.conductance)
    if (conductance > 0)
    {
      extremes[0] = std::max(extremes[0], conductance);
      extremes[1] = std::max(extremes[1], 1 / conductance);
    }
  sumAndMaxOver(_domain.comm, none, extremes);
  problem.shift = extremes[0] * extremes[1] > safe_contrast ? shift : 0;

  std::unique_ptr<FluxScheme> scheme;
  if (TwoPointScheme::suits(_domain, problem))
    scheme = std::make_unique<TwoPointScheme>(_domain, problem);
  else
    scheme = std::make_unique<MimeticScheme>(_domain, problem);
  balanceFluxes(_domain, *scheme, _settings.path);
}

double
DarcyFlow::hydrostatic(const Point & point) const
{
  return _settings.density * dot(_settings.gravity, point);
}
} // namespace poet
