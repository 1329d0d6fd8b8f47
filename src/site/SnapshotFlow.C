#include "site/SnapshotFlow.h"

#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// An elastic aquifer stores a little more than its pores hold; more than this is a percentage
constexpr double highest_saturation = 1.5;
/// A cell's flow counts as at least this part of the largest, for solvers judge by the largest
constexpr double stagnant = 1e-3;
/// Of a saturation in single precision
constexpr double rounding = 2e-7;
/// 1/s: a flow of this part of a cell's pores, 3e-11 in a year, is a solver's rounding at rest
constexpr double at_rest = 1e-18;
/// Below this saturation a cell does not set the number of substeps
constexpr double thin = 0.1;
} // namespace

SnapshotFlow::SnapshotFlow(const Domain & domain,
                           const Settings & settings,
                           const Openings & openings)
  : _domain(domain),
    _openings(openings),
    _file(domain, settings.flow, openings),
    _tolerance(settings.flow.imbalance_tolerance),
    _has_water_table(settings.flow.water_table)
{
  if (!settings.feedback.minerals.empty())
    throw Error(
        settings.feedback.path,
        "Flow snapshots cannot follow a changing porosity. Feedback needs 'model = darcy'.");
}

void
SnapshotFlow::checkStart(double time) const
{
  if (time < _file.times()[0])
    throw _file.fault("The first snapshot, at " + describe(_file.times()[0]) +
                      " s, lies after the run's start at " + describe(time) + " s.");
}

double
SnapshotFlow::nextChange(double time) const
{
  const auto later = std::upper_bound(_file.times().begin(), _file.times().end(), time);
  return later == _file.times().end() ? Flow::nextChange(time) : *later;
}

bool
SnapshotFlow::update(const Step & step)
{
  const auto & times = _file.times();
  if (step.medium_may_differ && anyOver(_domain.comm, !step.growth.empty()))
    throw _file.fault("Flow snapshots cannot follow a porosity that changes during the run.");
  if (!_porosity ||
      (step.medium_may_differ && anyOver(_domain.comm, *_porosity != step.medium.porosity)))
  {
    _porosity = step.medium.porosity;
    for (std::size_t snapshot = 0; snapshot < count(); ++snapshot)
    {
      load(snapshot);
      together(_domain.comm, [this] { checkValues(); });
      checkBalance();
      checkInflow(_domain, _openings, _field, times[snapshot]);
    }
    _loaded.reset();
  }

  const double middle = step.time + step.dt / 2;
  if (_file.ends() && step.dt > 0 && middle > times.back())
    throw _file.fault("The flow is known only until " + describe(times.back()) +
                      " s, for the last snapshot has no fluxes. End the run there.");
  const std::size_t begun = std::upper_bound(times.begin(), times.end(), middle) - times.begin();
  const std::size_t snapshot = std::clamp<std::size_t>(begun, 1, count()) - 1;
  const bool is_new = _loaded != snapshot;
  if (is_new)
    load(snapshot);
  if (is_new && _has_water_table)
    followWaterTable();
  if (!is_new && !_changes)
    return false;

  const auto interpolate = [&](double time, std::vector<double> & saturation)
  {
    const double part =
        _changes ? (time - times[snapshot]) / (times[snapshot + 1] - times[snapshot]) : 0;
    saturation = part > 1 - 1e-12 ? _last : _first;
    for (std::size_t cell = 0; part > 1e-12 && part <= 1 - 1e-12 && cell < _first.size(); ++cell)
      saturation[cell] += part * (_last[cell] - _first[cell]);
  };
  interpolate(step.time + step.dt, _field.saturation);
  if (_has_water_table)
  {
    interpolate(step.time, _field.saturation_before);
    markThinCells();
  }
  return true;
}

void
SnapshotFlow::markThinCells()
{
  _field.is_thin.resize(_first.size());
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    _field.is_thin[cell] = cell >= _domain.grid.ownedInMesh() ||
                           std::min(_field.saturation_before[cell], _field.saturation[cell]) < thin;
}

void
SnapshotFlow::followWaterTable()
{
  const auto [in, out] = throughFlow();
  const double length = _changes ? _file.times()[*_loaded + 1] - _file.times()[*_loaded] : 1;
  _field.moisture.resize(_first.size());
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
  {
    const double gain = (*_porosity)[cell] * _domain.grid.cells[cell].volume *
                        (_last[cell] - _first[cell]) / length;
    const double lacking = gain - (in[cell] - out[cell]);
    _field.moisture[cell] = std::clamp(lacking, std::min(gain, 0.), std::max(gain, 0.));
    // As where the specific yield is above the porosity
    if (const double rest = lacking - _field.moisture[cell];
        std::abs(rest) > 1e-13 * (in[cell] + out[cell]))
      _field.sources.push_back({cell, _openings.size() - 1, rest});
  }
}

std::array<std::vector<double>, 2>
SnapshotFlow::throughFlow() const
{
  std::vector<double> in(_domain.grid.owned), out(in.size());
  const auto add = [&](int cell, double entering)
  { (entering > 0 ? in : out)[cell] += std::abs(entering); };
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    for (const auto & link : _domain.links.of(cell))
      add(cell, -link.sign * _field.face_flux[link.face]);
  for (const auto & source : _field.sources)
    add(source.cell, source.rate);
  return {in, out};
}

void
SnapshotFlow::load(std::size_t snapshot)
{
  _loaded = snapshot;
  _field = _file.flow(snapshot);
  _first = _file.saturation(snapshot);
  _last = _file.endSaturation(snapshot);
  // Files mark inactive cells in many ways
  for (std::size_t cell = 0; cell < _first.size(); ++cell)
    if ((*_porosity)[cell] == 0)
      _first[cell] = _last[cell] = 1;
  _field.saturation = _first;
  _changes = anyOver(_domain.comm, _first != _last);
}

void
SnapshotFlow::checkValues() const
{
  const auto & grid = _domain.grid;
  const std::size_t snapshot = *_loaded;
  const auto checkFlow = [&](int cell, double rate, const char * what)
  {
    if (!std::isfinite(rate) || (rate != 0 && (*_porosity)[cell] == 0))
      throw _file.fault(snapshot,
                        what + (std::isfinite(rate) ? " of the inactive " : std::string(" of ")) +
                            describe(grid.cells[cell]) + " is " + describe(rate) + ".");
  };
  const auto checkSaturation = [&](int cell, std::size_t of, double value)
  {
    if (!(value > 0 && value <= highest_saturation))
      throw _file.fault(of,
                        "the saturation of " + describe(grid.cells[cell]) + " is " +
                            describe(value) +
                            ". It must be a fraction above 0; give a dry cell its residual one.");
  };
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    for (const auto & link : _domain.links.of(cell))
      checkFlow(cell, _field.face_flux[link.face], "the flux through a face");
    if (_first.empty())
      continue;
    checkSaturation(cell, snapshot, _first[cell]);
    checkSaturation(cell, snapshot + 1, _last[cell]);
  }
  for (const auto & source : _field.sources)
    checkFlow(source.cell, source.rate, "the rate of a source");
}

void
SnapshotFlow::checkBalance() const
{
  const auto & grid = _domain.grid;
  const std::size_t snapshot = *_loaded;
  const auto flows = throughFlow();
  const auto &in = flows[0], &out = flows[1];
  double largest = 0;
  for (int cell = 0; cell < grid.owned; ++cell)
    largest = std::max({largest, in[cell], out[cell]});
  largest = maxOver(_domain.comm, largest);

  const auto & times = _file.times();
  const bool is_reused = snapshot + 1 == times.size();
  const auto check = [&](int cell)
  {
    const double pores = (*_porosity)[cell] * grid.cells[cell].volume;
    const double capacity = _changes ? pores / (times[snapshot + 1] - times[snapshot]) : 0;
    double stored = _changes ? capacity * (_last[cell] - _first[cell]) : 0;
    if (_has_water_table && pores > 0)
    {
      // The specific yield may be anything from 0 to 1
      const double swept = stored / (*_porosity)[cell];
      stored = std::clamp(in[cell] - out[cell], std::min(swept, 0.), std::max(swept, 0.));
    }
    const double flow = std::max({in[cell], out[cell], stagnant * largest});
    const double imbalance = std::abs(in[cell] - out[cell] - stored);
    if (imbalance > _tolerance * flow + rounding * capacity + at_rest * pores)
      throw _file.fault(
          snapshot,
          "water is not conserved in " + describe(grid.cells[cell]) + ": " + describe(in[cell]) +
              " m^3/s flow in, " + describe(out[cell]) + " flow out and " + describe(stored) +
              " are stored. That is off by " + describe(imbalance / flow) +
              " of its flow, and 'imbalance_tolerance' is " + describe(_tolerance) + "." +
              (is_reused ? " The last snapshot is reused, so it must be steady." : ""));
  };
  together(_domain.comm,
           [&]
           {
             for (int cell = 0; cell < grid.owned; ++cell)
               check(cell);
           });
}
} // namespace poet
