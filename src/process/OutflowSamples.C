#include "process/OutflowSamples.h"

#include "model/Error.h"
#include "model/Locator.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// The places among a sample's sums
enum Sum
{
  Rate,
  Temperature,
  Components
};
} // namespace

OutflowSamples::OutflowSamples(ProcessContext & context, const FlowProcess & flow)
  : _context(context), _flow(flow)
{
  Locator locator(context.domain.comm, context.domain.grid);
  Places places;
  for (int opening = 0; opening < context.openings.size(); ++opening)
    places.emplace(context.openings[opening].name, opening);
  for (const auto & observation : context.settings.observations)
    if (!observation.source.empty())
      for (const auto & field :
           _samples.emplace_back(sampleOf(observation, places, locator)).fields)
        _values.emplace_back(observation.name + "_" + field, NAN);
}

OutflowSamples::Sample
OutflowSamples::sampleOf(const ObservationSettings & observation,
                         const Places & places,
                         Locator & locator) const
{
  const auto & openings = _context.openings;
  const auto & layout = _context.layout();
  const std::string path = observation.path + "/source";
  if (places.count(observation.source) != 1)
  {
    std::vector<std::string> names;
    for (const auto & opening : openings)
      names.push_back(opening.name);
    throw Error(path,
                "Exactly one well, source or boundary must bear the name '" + observation.source +
                    "'. There are: " + join(names) + ".");
  }
  Sample sample{places.find(observation.source)->second, {}, observation.fields, {}};
  if (openings[sample.opening].type != Opening::Type::Water)
    throw Error(path, "No water with solutes leaves through '" + observation.source + "'.");
  if (observation.point || (observation.cell.empty() && !observation.block.empty()))
    throw Error(path, "Only 'cell' can choose a part of a source, not 'point' or 'block' alone.");
  if (!observation.cell.empty())
    sample.cells = locator.labelled(observation);

  if (sample.fields.empty())
  {
    for (std::size_t k = StateLayout::first_element; k < layout.components; ++k)
      sample.fields.push_back(layout.variables[k].name);
    sample.fields.emplace_back("pH");
  }
  for (const auto & field : sample.fields)
  {
    if (field == "pH" || field == "pe" || componentOf(field) < layout.components)
      continue;
    const auto element = field.substr(0, field.find('('));
    const bool is_present =
        componentOf(element) < layout.components || field == "O(0)" || field == "H(0)";
    if (field != "Alkalinity" && !(is_present && _context.chemistry->hasTotal(field)))
      throw Error(observation.path + "/fields",
                  "Mixed water has no '" + field +
                      "'. It has this run's elements, their valence states such as N(5), "
                      "Alkalinity, pH and pe.");
    sample.totals.push_back(field);
  }
  return sample;
}

std::size_t
OutflowSamples::componentOf(const std::string & name) const
{
  const auto & layout = _context.layout();
  std::size_t k = StateLayout::first_element;
  while (k < layout.components && layout.variables[k].name != name)
    ++k;
  return k;
}

void
OutflowSamples::update()
{
  if (_samples.empty())
    return;
  const MPI_Comm comm = _context.domain.comm;
  const std::size_t width = Components + _context.layout().components;
  std::vector<double> sums(_samples.size() * width), values(_values.size()), none;
  std::vector<Sources> of_opening(_context.openings.size() + 1);
  for (const auto & source : _flow.fluxes().sources)
    of_opening[source.opening].push_back(source);
  for (std::size_t s = 0; s < _samples.size(); ++s)
    gather(_samples[s], of_opening[_samples[s].opening], &sums[s * width]);
  sumAndMaxOver(comm, sums, none);
  // The ranks take turns
  for (std::size_t s = 0, first = 0; s < _samples.size(); first += _samples[s++].fields.size())
    if (static_cast<int>(s) % sizeOf(comm) == rankOf(comm))
      analyse(_samples[s], &sums[s * width], &values[first]);
  sumAndMaxOver(comm, values, none);
  for (std::size_t i = 0; i < values.size(); ++i)
    _values[i].second = values[i];
}

void
OutflowSamples::gather(const Sample & sample, const Sources & sources, double * sums) const
{
  const auto add = [&](int cell, double rate)
  {
    if (rate <= 0 ||
        (sample.cells && !std::binary_search(sample.cells->begin(), sample.cells->end(), cell)))
      return;
    sums[Rate] += rate;
    sums[Temperature] += rate * _context.temperature[cell];
    for (std::size_t k = 0; k < _context.layout().components; ++k)
      sums[Components + k] += rate * _context.amounts.row(cell)[k];
  };
  const FlowField & flow = _flow.fluxes();
  for (const auto & source : sources)
    add(source.cell, -source.rate);
  for (const int face : _context.openings[sample.opening].faces)
    if (!flow.face_flux.empty())
      add(_context.domain.grid.faces[face].cell, flow.face_flux[face]);
}

void
OutflowSamples::analyse(const Sample & sample, double * sums, double * values) const
{
  std::fill_n(values, sample.fields.size(), NAN);
  if (sums[Rate] == 0)
    return;
  auto & chemistry = *_context.chemistry;
  const double litres = chemistry.cellVolume();
  double * moles = sums + Components;
  for (std::size_t k = 0; k < _context.layout().components; ++k)
    moles[k] *= litres / sums[Rate];
  const auto found = chemistry.analyse(0, sums[Temperature] / sums[Rate], moles, sample.totals);
  const Chemistry::Size size{found.size.litres / litres, found.size.water / litres};
  auto total = found.totals.begin();
  for (const auto & field : sample.fields)
  {
    if (const auto k = componentOf(field); k < _context.layout().components)
      *values = moles[k] / litres * _context.units().factor(k, size);
    else if (field == "pH" || field == "pe")
      *values = field == "pH" ? found.ph : found.pe;
    else if (total != found.totals.end())
      *values = *total++;
    ++values;
  }
}
} // namespace poet
