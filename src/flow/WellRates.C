#include "flow/WellRates.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// A smaller weight counts as none
constexpr double least_weight = 0.01;
/// A rate below this part of the largest flux nearby is the error of a well that is shut
constexpr double least_rate = 0.05;
} // namespace

WellRates::WellRates(Domain & domain, const Openings & openings)
  : _domain(domain), _openings(openings), _nearest(numberScreens()), _weight(domain.grid.owned, 0)
{
  const auto & grid = domain.grid;
  bool has_simplices = false;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    has_simplices = has_simplices || domain.links.of(cell).size() < 2 * grid.dimension;
    _weight[cell] = _nearest[cell] >= 0;
  }
  // The core reaches one cell beyond those that share a corner with the well's
  const int stride = anyOver(domain.comm, has_simplices) ? 2 : 1;
  const int core = stride * (grid.dimension + 1), rounds = 2 * stride * core;

  // A weight that has diffused from the well is round and smooth, so the errors of the faces cancel
  const double exchange = 1. / (stride == 2 ? grid.dimension + 3 : 2 * grid.dimension + 2);
  std::vector<int> in_core;
  for (int round = 0; round < rounds; ++round)
  {
    for (int cell = 0; cell < grid.owned && round == core; ++cell)
      if (_nearest[cell] >= 0)
        in_core.push_back(cell);
    domain.halo.extend(_nearest);
    domain.halo.extend(_weight);
    const auto reached = _nearest, before = _weight;
    for (int cell = 0; cell < grid.owned; ++cell)
      for (const auto & link : domain.links.of(cell))
        if (link.other >= 0)
        {
          _weight[cell] += exchange * (before[link.other] - before[cell]);
          _nearest[cell] = _nearest[cell] < 0 ? reached[link.other] : _nearest[cell];
        }
  }

  std::vector<double> none, scale(openings.size(), 0);
  for (const int cell : in_core)
    scale[wellOf(placeOf(cell))] = std::max(scale[wellOf(placeOf(cell))], 1 / _weight[cell]);
  sumAndMaxOver(domain.comm, none, scale);
  for (int cell = 0; cell < grid.owned; ++cell)
    if (_nearest[cell] >= 0)
    {
      const double weight = _weight[cell] * scale[wellOf(placeOf(cell))];
      _weight[cell] = std::clamp((weight - least_weight) / (1 - 2 * least_weight), 0., 1.);
    }
}

std::vector<double>
WellRates::numberScreens()
{
  for (int index = 0; index < _openings.size(); ++index)
    if (_openings[index].kind == Opening::Kind::Well)
      for (const auto & reach : _openings[index].cells)
        _screens.push_back({reach.cell, index, 0});
  const auto count = static_cast<double>(_screens.size());
  double end = count;
  MPI_Scan(MPI_IN_PLACE, &end, 1, MPI_DOUBLE, MPI_SUM, _domain.comm);
  _well_of.assign(static_cast<std::size_t>(sumOver(_domain.comm, count)), 0);

  std::vector<double> numbers(_domain.grid.owned, -1), none;
  const auto number = [&]
  {
    auto place = static_cast<std::size_t>(end - count);
    for (const auto & screen : _screens)
    {
      if (numbers[screen.cell] >= 0)
        throw Error(_openings[screen.opening].path + "/point",
                    "Another well lies in " + describe(_domain.grid.cells[screen.cell]) +
                        " too, so MOOSE's velocity cannot tell their rates apart.");
      numbers[screen.cell] = static_cast<double>(place);
      _well_of[place++] = screen.opening;
    }
  };
  together(_domain.comm, number);
  sumAndMaxOver(_domain.comm, _well_of, none);
  return numbers;
}

std::vector<FlowField::Source>
WellRates::sources(const std::vector<double> & face_flux,
                   const std::vector<double> & surplus,
                   const std::vector<double> & porosity) const
{
  // A rate for each place, and then whether the place is active
  const std::size_t places = _well_of.size();
  std::vector<double> sums(2 * places, 0), largest(_openings.size(), 0);
  for (int cell = 0; cell < _domain.grid.owned; ++cell)
    if (_weight[cell] > 0)
    {
      sums[placeOf(cell)] -= _weight[cell] * surplus[cell];
      double & flux = largest[wellOf(placeOf(cell))];
      for (const auto & link : _domain.links.of(cell))
        flux = std::max(flux, std::abs(face_flux[link.face]));
    }
  for (const auto & screen : _screens)
    sums[places + placeOf(screen.cell)] = porosity[screen.cell] > 0;
  sumAndMaxOver(_domain.comm, sums, largest);

  std::vector<double> total(largest.size(), 0), along(largest.size(), 0);
  for (std::size_t place = 0; place < places; ++place)
    total[wellOf(place)] += sums[place];
  const auto counts = [&](std::size_t place)
  { return sums[places + place] > 0 && (sums[place] > 0) == (total[wellOf(place)] > 0); };
  for (std::size_t place = 0; place < places; ++place)
    along[wellOf(place)] += counts(place) ? sums[place] : 0;

  std::vector<FlowField::Source> found;
  for (const auto & [cell, well, unset] : _screens)
    if (const std::size_t place = placeOf(cell);
        counts(place) && std::abs(total[well]) > least_rate * largest[well] && along[well] != 0)
      found.push_back({cell, well, sums[place] * (total[well] / along[well])});
  return found;
}
} // namespace poet
