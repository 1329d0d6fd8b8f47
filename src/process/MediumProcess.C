#include "process/MediumProcess.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Reduce.h"
#include "site/CellFields.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet
{
namespace
{
std::vector<double>
flattened(const std::vector<Point> & points)
{
  std::vector<double> values;
  values.reserve(3 * points.size());
  for (const Point & point : points)
    values.insert(values.end(), point.begin(), point.end());
  return values;
}
} // namespace

MediumProcess::MediumProcess(ProcessContext & context)
  : _context(context),
    _feedback(context.settings.feedback, context.layout()),
    _given_porosity(context.state.add({"given:porosity"}, Field::Role::Given)),
    _given_permeability(
        context.state.add({"given:permeability_x", "given:permeability_y", "given:permeability_z"},
                          Field::Role::Given)),
    _permeability(context.state.add({"permeability_x", "permeability_y", "permeability_z"},
                                    Field::Role::Derived)),
    _growth(context.state.add({"pore_growth"}, Field::Role::Derived)),
    _porosity_inputs{&_given_porosity, &context.porosity},
    _permeability_inputs{&_given_porosity, &_given_permeability, &context.porosity}
{
  if (_feedback.isOn())
  {
    _first_minerals = &context.state.add({"first_minerals"});
    _factor = &context.state.add({"permeability_factor"}, Field::Role::Derived);
    _factor->checkpointed = true;
  }
  const auto medium = readMedium(context.domain, context.settings.zones, context.zone);
  context.porosity.change() = _given_porosity.change() = medium.porosity;
  _given_permeability.change() = flattened(medium.permeability);
  MediumProcess::derive();
}

void
MediumProcess::advance(const Interval & interval)
{
  if (_feedback.isOn() || _porosity_inputs.isStale())
  {
    const Stopwatch watch(_context.flow_seconds);
    const auto & before = _context.porosity.values();
    auto porosity = nextPorosity();
    const auto & grown = _growth.values();
    const bool grew = std::any_of(grown.begin(), grown.end(), [](double g) { return g != 0; });
    std::vector<double> none, flags{double(porosity != before), double(grew)};
    sumAndMaxOver(_context.domain.comm, none, flags);
    const bool differs = flags[0] > 0;

    if (differs && interval.host_transports)
      keepConcentrations(porosity);
    else if (differs || flags[1] > 0)
    {
      auto & growth = _growth.change();
      for (std::size_t cell = 0; cell < growth.size(); ++cell)
      {
        const double volume = _context.domain.grid.cells[cell].volume;
        growth[cell] = (porosity[cell] * volume - before[cell] * volume) / interval.dt;
      }
    }
    // After a change, the next interval must at least end the growth
    if (differs)
      _context.porosity.change() = std::move(porosity);
    else
      _porosity_inputs.markCurrent();
  }
  derive();
}

double
MediumProcess::minerals(std::size_t cell) const
{
  return _feedback.minerals(_context.amounts.row(cell),
                            _context.water[cell] / _context.domain.grid.cells[cell].volume);
}

std::vector<double>
MediumProcess::nextPorosity() const
{
  auto porosity = _given_porosity.values();
  for (std::size_t cell = 0; _feedback.isOn() && cell < porosity.size(); ++cell)
  {
    const double share = minerals(cell), now = _context.porosity[cell];
    const double next = _feedback.porosity(porosity[cell], share - (*_first_minerals)[cell]);
    // The rounding of the minerals' amounts is no change
    porosity[cell] = std::abs(next - now) > 1e-12 * now + 1e-15 * share ? next : now;
  }
  return porosity;
}

void
MediumProcess::keepConcentrations(const std::vector<double> & porosity)
{
  auto water = _context.water.values();
  for (std::size_t cell = 0; cell < water.size(); ++cell)
    if (porosity[cell] != _context.porosity[cell])
    {
      water[cell] *= porosity[cell] / _context.porosity[cell];
      for (std::size_t k = 0; k < _context.layout().components; ++k)
        _context.balance.bookHost(
            k, (water[cell] - _context.water[cell]) * _context.amounts.row(cell)[k]);
    }
  _context.changeWater(std::move(water));
}

void
MediumProcess::derive()
{
  if (!_permeability_inputs.isStale())
    return;
  auto & permeability = _permeability.change() = _given_permeability.values();
  if (_factor)
  {
    auto & factor = _factor->change();
    for (std::size_t cell = 0; cell < factor.size(); ++cell)
    {
      factor[cell] = _feedback.permeabilityFactor(_given_porosity[cell], _context.porosity[cell]);
      for (std::size_t axis = 0; axis < 3; ++axis)
        permeability[3 * cell + axis] *= factor[cell];
    }
  }
  _permeability_inputs.markCurrent();
}

void
MediumProcess::start(double)
{
  _context.porosity.change() =
      std::exchange(_inherited_porosity, {}).value_or(_given_porosity.values());
  _growth.change().assign(_context.state.cells(), 0);
  derive();
}

void
MediumProcess::completeStart()
{
  if (!_first_minerals)
    return;
  auto & first = _first_minerals->change();
  for (std::size_t cell = 0; cell < first.size(); ++cell)
    first[cell] = minerals(cell) + (_context.porosity[cell] - _given_porosity[cell]);
}

void
MediumProcess::adapt(SavedState & saved, bool starts_new_run)
{
  if (const auto given = saved.cells.find(_given_porosity.columns[0]);
      !starts_new_run && given != saved.cells.end())
    setPorosity(given->second, false);
  const auto found = saved.cells.find(_context.porosity.columns[0]);
  if (found == saved.cells.end())
    throw Error("The checkpoint has no porosity.");
  const auto & porosity = found->second;
  checkCellValues(_context.domain,
                  "porosity",
                  porosity.size(),
                  [&](int cell)
                  {
                    return (porosity[cell] == 0) == (_given_porosity[cell] == 0)
                               ? ""
                               : "0 in only one of this run and the checkpoint; the same cells "
                                 "must be inactive in both";
                  });

  // What feedback has done to the medium stays, also in a new run that has none
  const auto factor = saved.cells.find("permeability_factor");
  if (!starts_new_run || factor == saved.cells.end())
    return;
  _inherited_porosity = porosity;
  if (_feedback.isOn())
    return;
  auto permeability = _given_permeability.values();
  for (std::size_t place = 0; place < permeability.size(); ++place)
    permeability[place] *= factor->second[place / 3];
  give(_given_permeability, std::move(permeability));
  setPorosity(porosity, false);
}

void
MediumProcess::setPorosity(const std::vector<double> & porosity, bool has_begun)
{
  const Field & before = has_begun ? _context.porosity : _given_porosity;
  checkCellValues(_context.domain,
                  "porosity",
                  porosity.size(),
                  [&](int cell) -> std::string
                  {
                    const double value = porosity[cell];
                    if (!(value >= 0 && value <= 1))
                      return describe(value) + "; it must lie between 0 and 1";
                    if (has_begun && value == 0 && before[cell] > 0)
                      return "0; a cell that was active at the start must keep some";
                    return "";
                  });
  // A cell that is inactive stays so
  auto masked = porosity;
  for (std::size_t cell = 0; cell < masked.size(); ++cell)
    if (before[cell] == 0)
      masked[cell] = 0;
  give(_given_porosity, std::move(masked));
}

void
MediumProcess::setPermeability(const std::vector<Point> & permeability)
{
  checkCellValues(_context.domain,
                  "permeability",
                  permeability.size(),
                  [&](int cell) -> std::string
                  {
                    for (const double value : permeability[cell])
                      if (!isPermeability(value))
                        return describe(value) + "; it must be " + permeability_range;
                    return "";
                  });
  give(_given_permeability, flattened(permeability));
}

void
MediumProcess::give(Field & field, std::vector<double> values) const
{
  if (anyOver(_context.domain.comm, values != field.values()))
    field.change() = std::move(values);
  field.checkpointed = true;
}
} // namespace poet
