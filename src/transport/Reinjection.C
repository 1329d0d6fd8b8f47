#include "transport/Reinjection.h"

#include "model/Error.h"
#include "parallel/Reduce.h"

#include <algorithm>

namespace poet
{
namespace
{
bool
contains(const std::vector<int> & list, int value)
{
  return std::find(list.begin(), list.end(), value) != list.end();
}
} // namespace

Reinjection::Reinjection(MPI_Comm comm, const Openings & openings, std::size_t components)
  : _comm(comm), _openings(openings), _components(components)
{
  for (int opening = 0; opening < openings.size(); ++opening)
    if (!openings[opening].reinjects.empty())
      _wells.push_back({opening});
}

std::vector<int>
Reinjection::receivers(const FlowField & flow) const
{
  std::vector<int> cells;
  for (const auto & well : _wells)
    for (const auto & source : flow.sources)
      if (source.opening == well.opening && source.rate > 0)
        cells.push_back(source.cell);
  return cells;
}

void
Reinjection::plan(const FlowField & flow, double scale)
{
  if (_wells.empty())
    return;
  const std::size_t count = _openings.size() + 1;
  std::vector<double> rates(2 * count, 0), none;
  for (const auto & source : flow.sources)
    rates[(source.rate > 0 ? 0 : count) + source.opening] += scale * std::abs(source.rate);
  sumAndMaxOver(_comm, rates, none);
  const double *injected = rates.data(), *pumped = injected + count;

  for (auto & well : _wells)
  {
    const Opening & opening = _openings[well.opening];
    const auto & pumps = opening.reinjects;
    double supply = 0, demand = 0;
    for (const int pump : pumps)
      supply += pumped[pump];
    for (const auto & other : _wells)
      if (const auto & theirs = _openings[other.opening].reinjects;
          std::find_first_of(theirs.begin(), theirs.end(), pumps.begin(), pumps.end()) !=
          theirs.end())
        demand += injected[other.opening];
    if (supply == 0 && injected[well.opening] > 0 && !opening.is_given)
      throw Error(opening.path + "/reinjects",
                  "Water flows in through " + opening.title() +
                      " while the wells that it reinjects pump nothing. Match their schedules, or "
                      "give it a 'solution' for such times.");

    constexpr double rounding = 1e-12;
    const bool lacks = opening.is_given && supply < (1 - rounding) * demand;
    well.own_part = lacks ? 1 - supply / demand : 0;
    well.outlets.clear();
    for (const auto & source : flow.sources)
      if (source.rate > 0 && source.opening == well.opening)
        well.outlets.emplace_back(source.cell, scale * source.rate);
    well.intakes.clear();
    for (const auto & source : flow.sources)
      if (source.rate < 0 && contains(pumps, source.opening))
        well.intakes.emplace_back(source.cell, (well.own_part - 1) * scale * source.rate / supply);
  }
}

void
Reinjection::begin(const Concentrations & now)
{
  for (auto & well : _wells)
  {
    const double * row = now.row(now.inflowRow(well.opening));
    well.solution.assign(row, row + _components);
  }
}

void
Reinjection::supply(double length, Concentrations & now, Crossings & crossings)
{
  if (_wells.empty())
    return;
  _sums.assign(_wells.size() * _components, 0);
  for (std::size_t w = 0; w < _wells.size(); ++w)
    for (const auto & [cell, part] : _wells[w].intakes)
      for (std::size_t k = 0; k < _components; ++k)
        _sums[w * _components + k] += part * now.row(cell)[k];
  std::vector<double> none;
  sumAndMaxOver(_comm, _sums, none);

  const double * pumped = _sums.data();
  for (const auto & well : _wells)
  {
    double * row = now.row(now.inflowRow(well.opening));
    for (std::size_t k = 0; k < _components; ++k)
      row[k] = *pumped++ + well.own_part * well.solution[k];
    for (const auto & [cell, rate] : well.outlets)
      crossings.book(well.opening, cell, rate * length, rate * length, row);
  }
}

void
Reinjection::end(Concentrations & now) const
{
  for (const auto & well : _wells)
    std::copy(well.solution.begin(), well.solution.end(), now.row(now.inflowRow(well.opening)));
}
} // namespace poet
