#include "flow/Openings.h"

#include "flow/Medium.h"
#include "model/Error.h"
#include "model/Geometry.h"
#include "model/Locate.h"
#include "model/Locator.h"
#include "model/Revolve.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace poet
{
namespace
{
bool
withinBox(const BoundarySettings & boundary, const Point & point, int dimension, double margin)
{
  for (int axis = 0; axis < dimension; ++axis)
    if ((boundary.bottom_left && point[axis] < (*boundary.bottom_left)[axis] - margin) ||
        (boundary.top_right && point[axis] > (*boundary.top_right)[axis] + margin))
      return false;
  return true;
}

const std::vector<int> &
facesOfSide(const Grid & grid, const std::string & side, const std::string & path)
{
  if (const auto found = grid.sides.find(side); found != grid.sides.end())
    return found->second;
  std::string known;
  for (const auto & [name, faces] : grid.sides)
    known += (known.empty() ? "" : ", ") + name;
  throw Error(path,
              "The mesh has no side set '" + side + "'. " +
                  (known.empty() ? "It has none at all." : "Its side sets are " + known + "."));
}

void
checkSchedule(const Opening & opening)
{
  const auto & schedule = opening.schedule;
  const auto & times = schedule.times;
  for (std::size_t i = 1; i < times.size(); ++i)
    if (!(times[i] > times[i - 1]))
      throw Error(opening.path + "/times",
                  "The times must increase, but " + describe(times[i]) + " follows " +
                      describe(times[i - 1]) + ".");

  if (const auto & cycle = schedule.repeat_every; cycle && times.size() < 2)
    throw Error(opening.path + "/repeat_every", "A schedule that repeats needs several 'times'.");
  else if (cycle && !(times.back() - times.front() < *cycle))
    throw Error(opening.path + "/repeat_every",
                "The times span " + describe(times.back() - times.front()) +
                    " s, so the cycle must be longer than that. Leave out the time at which the "
                    "second cycle begins.");

  std::vector<std::string> drives;
  for (const auto & [name, count] : {std::pair{"solution", schedule.solution.size()},
                                     {"temperature", schedule.temperature.size()},
                                     {"pressure", schedule.pressure.size()},
                                     {"rate", schedule.rate.size()},
                                     {"flux", schedule.flux.size()}})
  {
    if (count > 1 && count != times.size())
      throw Error(opening.path + "/" + name,
                  "There are " + std::to_string(count) + " values for " +
                      std::to_string(times.size()) +
                      " 'times'. Give one value, or one for each time.");
    if (count > 0 && name != std::string("solution") && name != std::string("temperature"))
      drives.emplace_back(name);
  }
  if (drives.size() > 1)
    throw Error(opening.path + "/" + drives[1],
                "Give either '" + drives[0] + "' or '" + drives[1] + "', not both.");
  if (opening.fixed && schedule.solution.empty())
    throw Error(opening.path + "/fixed", "A fixed boundary needs the 'solution' that it holds.");
  if (opening.fixed_temperature && schedule.solution.empty() && schedule.temperature.empty())
    throw Error(opening.path + "/fixed_temperature",
                "Give the 'temperature' that is held, or a 'solution' that has it.");
  if (!schedule.temperature.empty() && !opening.hasInflow() && !opening.fixed_temperature &&
      opening.carriesWater())
    throw Error(opening.path + "/temperature",
                opening.kind == Opening::Kind::Boundary
                    ? "Give the 'solution' that flows in, or hold the temperature with "
                      "'fixed_temperature = true'."
                    : "Give the 'solution' that flows in with this temperature.");
  if (opening.hydrostatic && schedule.pressure.empty())
    throw Error(opening.path + "/hydrostatic", "A hydrostatic boundary needs a 'pressure'.");
}

void
checkDrive(const Opening & opening, FlowSettings::Model model)
{
  const auto & schedule = opening.schedule;
  const auto check = [&](const std::string & name, const std::vector<double> & values, bool is_flow)
  {
    const std::string path = opening.path + "/" + name;
    if (!values.empty() &&
        (model == FlowSettings::Model::None || model == FlowSettings::Model::Uniform))
      throw Error(path, "A " + name + " needs 'model = darcy' in [Flow].");
    if (is_flow && !opening.hasInflow() &&
        std::any_of(values.begin(), values.end(), [](double value) { return value > 0; }))
      throw Error(path,
                  "Water flows in through " + opening.title() +
                      ", which has no 'solution'. Give the number of the solution that flows in.");
  };
  if (model == FlowSettings::Model::Snapshots)
    return; // they take the place of all pressures and rates
  if (opening.kind == Opening::Kind::WaterTable)
    throw Error(opening.path, "A water table needs 'model = snapshots'.");
  if (opening.is_in_file)
    throw Error(opening.path,
                opening.carriesWater()
                    ? "A source needs 'model = snapshots' in [Flow]. Use [Wells]."
                    : "Give the cells in 'point' or 'block'. Only flow snapshots list their own.");
  if (!opening.carriesWater())
    return;
  if (model == FlowSettings::Model::Moose && opening.kind != Opening::Kind::Recharge)
    return; // so does MOOSE's velocity
  if (opening.kind == Opening::Kind::Well && schedule.pressure.empty() && schedule.rate.empty())
    throw Error(opening.path, "A well needs either a 'rate' or a 'pressure'.");
  check("pressure", schedule.pressure, false);
  check("rate", schedule.rate, true);
  check("flux", schedule.flux, true);
}

/// The place of the first of a schedule's times that comes after `time`, and when it comes
std::pair<std::size_t, double>
nextTime(const Schedule & schedule, double time)
{
  const auto & times = schedule.times;
  const double length = schedule.repeat_every.value_or(0);
  // A step that ends on a time of a later cycle must find the same bits, however the division
  // rounds
  double cycle = length > 0 ? std::max(std::floor((time - times.front()) / length) - 1, 0.) : 0;
  for (int tries = length > 0 ? 4 : 1; tries > 0; --tries, ++cycle)
  {
    const double shift = cycle * length;
    const auto later = std::partition_point(
        times.begin(), times.end(), [&](double one) { return one + shift <= time; });
    if (later != times.end())
      return {later == times.begin() && cycle > 0 ? times.size() : later - times.begin(),
              *later + shift};
  }
  return {times.size(), std::numeric_limits<double>::infinity()};
}
} // namespace

std::size_t
Opening::period(double time) const
{
  const std::size_t begun = nextTime(schedule, time).first;
  return begun > 0 ? begun - 1 : 0;
}

std::string
Opening::title() const
{
  const char * noun = kind == Kind::Boundary ? "boundary"
                      : kind == Kind::Well   ? "well"
                      : kind == Kind::Source ? "source"
                                             : "recharge";
  return noun + (" '" + name + "'");
}

Openings::Openings(const Domain & domain, const Settings & settings)
{
  const auto count = static_cast<int>(settings.boundaries.size() + settings.wells.size() +
                                      settings.recharge.size() + settings.sources.size() +
                                      (settings.flow.water_table ? 1 : 0));
  _of_face.assign(domain.grid.faces.size(), count);
  for (const auto & boundary : settings.boundaries)
    addBoundary(domain, boundary);
  Locator locator(domain.comm, domain.grid);
  for (const auto & well : settings.wells)
    addWell(domain, locator, well);
  for (const auto & recharge : settings.recharge)
    addRecharge(domain.grid, recharge);
  for (const auto & source : settings.sources)
    addSource(domain, locator, source);
  if (settings.flow.water_table)
    add(Opening::Kind::WaterTable, "water_table", settings.flow.path + "/water_table", {}).type =
        Opening::Type::Storage;
  for (std::size_t well = 0; well < settings.wells.size(); ++well)
    connect(_all[settings.boundaries.size() + well], settings.wells[well].reinjects);
  for (const auto & opening : _all)
  {
    checkSchedule(opening);
    checkDrive(opening, settings.flow.model);
  }
}

Opening &
Openings::add(Opening::Kind kind, std::string name, std::string path, Schedule schedule)
{
  auto & opening = _all.emplace_back();
  opening.kind = kind;
  opening.name = std::move(name);
  opening.path = std::move(path);
  opening.schedule = std::move(schedule);
  opening.is_given = !opening.schedule.solution.empty();
  return opening;
}

void
Openings::connect(Opening & well, const std::vector<std::string> & names)
{
  const std::string path = well.path + "/reinjects";
  for (const auto & name : names)
  {
    const auto is_named = [&](const Opening & other)
    { return other.kind == Opening::Kind::Well && other.name == name; };
    const auto found = std::find_if(_all.begin(), _all.end(), is_named);
    if (found == _all.end())
      throw Error(path, "There is no well '" + name + "' in [Wells].");
    if (name == well.name || std::count(names.begin(), names.end(), name) > 1)
      throw Error(path, "Name other wells than this one, and each only once.");
    well.reinjects.push_back(static_cast<int>(found - _all.begin()));
  }
}

Openings
Openings::forHeat() const
{
  Openings copy = *this;
  for (auto & opening : copy._all)
  {
    opening.fixed = opening.fixed_temperature;
    opening.is_given = opening.is_given && opening.carriesWater();
    if (opening.schedule.temperature.empty())
      continue;
    opening.is_given = true;
    opening.reinjects.clear();
  }
  return copy;
}

void
Openings::addBoundary(const Domain & domain, const BoundarySettings & boundary)
{
  const auto & grid = domain.grid;
  const int index = size();
  auto & opening = add(Opening::Kind::Boundary, boundary.name, boundary.path, boundary.schedule);
  opening.fixed = boundary.fixed;
  opening.fixed_temperature = boundary.fixed_temperature.value_or(boundary.fixed);
  opening.hydrostatic = boundary.hydrostatic;

  const std::string path = boundary.path + "/boundary";
  const auto claim = [&](const std::string & side, int f)
  {
    const auto & face = grid.faces[f];
    const double margin = 1e-9 * norm(face.centroid - grid.cells[face.cell].centroid);
    if (_of_face[f] == index || !withinBox(boundary, face.centroid, grid.dimension, margin))
      return;
    const std::string subject = "The face at " + describe(face.centroid) + " of side set '" + side;
    if (face.neighbour >= 0)
      throw Error(path, subject + "' lies inside the mesh. A boundary must lie on its outside.");
    if (_of_face[f] < index)
      throw Error(path,
                  subject + "' already belongs to " + _all[_of_face[f]].title() +
                      ". A face may have only one boundary.");
    if (const auto & given = boundary.schedule;
        isOnAxis(grid, face) && (opening.fixed || opening.fixed_temperature ||
                                 !given.pressure.empty() || !given.flux.empty()))
      throw Error(path,
                  subject + "' lies on the axis of the RZ mesh, where it has no area. Give it a "
                            "'rate', or begin the mesh at the well's radius.");
    _of_face[f] = index;
    opening.faces.push_back(f);
  };
  together(domain.comm,
           [&]
           {
             for (const auto & side : boundary.sides)
               for (const int face : facesOfSide(grid, side, path))
                 claim(side, face);
           });
  if (!anyOver(domain.comm, !opening.faces.empty()))
    throw Error(path,
                boundary.bottom_left || boundary.top_right
                    ? "No face of these side sets has its centre between 'bottom_left' and "
                      "'top_right'."
                    : "These side sets have no faces.");
}

void
Openings::addWell(const Domain & domain, Locator & locator, const WellSettings & well)
{
  const auto & grid = domain.grid;
  auto & opening = add(Opening::Kind::Well, well.name, well.path, well.schedule);
  const int first = locator.cellAt(well.point, well.path + "/point");
  if (first >= 0)
    opening.datum = grid.cells[first].centroid;
  MPI_Allreduce(MPI_IN_PLACE, opening.datum.data(), 3, MPI_DOUBLE, MPI_SUM, domain.comm);

  if (!well.end_point || *well.end_point == well.point)
  {
    if (first >= 0)
      opening.cells.push_back({first, 1});
    return;
  }
  locator.cellAt(*well.end_point, well.path + "/end_point");
  const Point screen = *well.end_point - well.point;
  opening.axis = (1 / norm(screen)) * screen;
  for (const auto & [cell, length] : locator.lengthsWithin(well.point, *well.end_point))
    opening.cells.push_back({cell, length});
}

void
Openings::addRecharge(const Grid & grid, const RechargeSettings & recharge)
{
  if (grid.dimension == 3)
    throw Error(recharge.path,
                "[Recharge] is for a mesh that is seen from above, in one or two dimensions. In "
                "three, give the top side a 'flux' in [Boundaries].");
  if (grid.dimension == 2 && grid.radial_axis >= 0)
    throw Error(recharge.path, "A 2D RZ mesh is a section. Give its top a 'flux' in [Boundaries].");
  auto & opening = add(Opening::Kind::Recharge, recharge.name, recharge.path, recharge.schedule);
  opening.type = recharge.evaporates ? Opening::Type::Evaporation : Opening::Type::Water;
  const auto blocks = findBlocks(grid, recharge.blocks, recharge.path + "/block");
  for (int cell = 0; cell < grid.owned; ++cell)
    if (blocks.count(grid.cells[cell].block) != 0)
      opening.cells.push_back({cell, grid.cells[cell].volume}); // the mesh is 1 m thick
}

void
Openings::addSource(const Domain & domain, Locator & locator, const SourceSettings & source)
{
  const auto & grid = domain.grid;
  auto & opening = add(Opening::Kind::Source, source.name, source.path, source.schedule);
  opening.type = source.type;
  opening.package = source.package;
  opening.is_in_file = !source.point && source.blocks.empty();
  const bool has_solution = !source.schedule.solution.empty();
  if (source.type == Opening::Type::Storage && has_solution)
    throw Error(source.path + "/solution", "Storage gives the cell's own water, and no solution.");
  if (!opening.carriesWater() && !has_solution && source.schedule.temperature.empty())
    throw Error(source.path, "A loading or a fixed cell needs its 'solution', or a 'temperature'.");
  if (!opening.is_in_file && opening.carriesWater())
    throw Error(source.path + (source.point ? "/point" : "/block"),
                "This needs 'type = loading' or 'type = fixed'. For water, use [Wells].");
  if (source.point && !source.blocks.empty())
    throw Error(source.path + "/block", "Give either 'point' or 'block', not both.");
  if ((source.type == Opening::Type::Loading && !opening.is_in_file) ==
      source.schedule.rate.empty())
    throw Error(source.path,
                "A loading at a 'point' or in a 'block' needs a 'rate', and no other source "
                "takes one.");

  if (source.point)
  {
    if (const int cell = locator.cellAt(*source.point, source.path + "/point"); cell >= 0)
      opening.cells.push_back({cell, 1});
  }
  else if (!source.blocks.empty())
  {
    const auto blocks = findBlocks(grid, source.blocks, source.path + "/block");
    double volume = 0;
    for (int cell = 0; cell < grid.owned; ++cell)
      if (blocks.count(grid.cells[cell].block) != 0)
        volume += opening.cells.emplace_back(Opening::Reach{cell, grid.cells[cell].volume}).extent;
    volume = sumOver(domain.comm, volume);
    for (auto & reach : opening.cells)
      reach.extent /= volume;
  }
}

double
Openings::nextChange(double time) const
{
  double next = std::numeric_limits<double>::infinity();
  for (const auto & opening : _all)
    next = std::min(next, nextTime(opening.schedule, time).second);
  return next;
}

void
Openings::checkStart(double time) const
{
  for (const auto & opening : _all)
    if (const auto & times = opening.schedule.times; !times.empty() && times[0] > time)
      throw Error(opening.path + "/times",
                  "The first time, " + describe(times[0]) + ", lies after the run's start at " +
                      describe(time) + ". Say what holds from the start.");
}
} // namespace poet
