#include "output/Selection.h"

#include "model/Error.h"
#include "model/Locator.h"
#include "model/Text.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <set>

namespace poet
{
namespace
{
bool
contains(const std::vector<std::string> & names, const std::string & name)
{
  return std::find(names.begin(), names.end(), name) != names.end();
}

const OutputField &
requireField(const State & state, const std::string & name, const std::string & path)
{
  if (const auto * output = state.output(name))
    return *output;
  std::vector<std::string> known;
  for (const auto & output : state.outputs())
    known.push_back(output.name);
  throw Error(path,
              "This run has no field '" + name + "'." + nearestHint(name, known) +
                  " Its fields are " + join(known) + ".");
}

/// -1 where it is another rank's
int
observedCell(Locator & locator, const ObservationSettings & observation)
{
  if (observation.point.has_value() == !observation.cell.empty())
    throw Error(observation.path, "Give one of 'point', 'cell' and 'source'.");
  if (observation.point && !observation.block.empty())
    throw Error(observation.path + "/block", "It needs the number in 'cell', and no 'point'.");
  if (observation.point)
    return locator.cellAt(*observation.point, observation.path + "/point");
  const auto found = locator.labelled(observation);
  return found.empty() ? -1 : found[0];
}

/// Calls `column(name, value)` for each column that comes from the summary
template <typename Column>
void
visitTotals(const Summary & summary, const Column & column)
{
  double imbalance = 0;
  for (const auto & element : summary.elements)
  {
    column("stored_" + element.name, element.stored);
    imbalance = std::max(imbalance, element.error);
  }
  column("mass_balance", imbalance);
  if (summary.heat)
  {
    column("stored_heat", summary.heat->stored);
    column("energy_balance", summary.heat->error);
  }
  column("phreeqc_solves", static_cast<double>(summary.solves));
  column("cache_lookups", static_cast<double>(summary.lookups));
  column("cache_hits", static_cast<double>(summary.hits));
  column("cache_hit_rate",
         static_cast<double>(summary.hits) / std::max(1.0, static_cast<double>(summary.lookups)));
  column("cache_evictions", static_cast<double>(summary.evictions));
  for (const auto & passage : summary.passages)
  {
    const auto prefix = "entered_" + passage.name + "_";
    column(prefix + "water", passage.water);
    if (summary.heat)
      column(prefix + "heat", passage.heat);
    for (std::size_t e = 0; e < summary.elements.size(); ++e)
      column(prefix + summary.elements[e].name, e < passage.moles.size() ? passage.moles[e] : 0);
  }

  const auto amounts = [&](const std::string & prefix, const std::vector<double> & values)
  {
    for (std::size_t a = 0; a < values.size(); ++a)
      column(prefix + "_" + (a == 0 ? "water" : summary.elements[a - 1].name), values[a]);
  };
  amounts("drained", summary.drained);
  for (const auto & budget : summary.budgets)
  {
    const auto prefix = "budget_" + (budget.zone.empty() ? "" : budget.zone + "_");
    if (!budget.zone.empty())
      amounts(prefix + "stored", budget.stored);
    for (const auto & term : budget.terms)
    {
      amounts(prefix + "in_" + term.name, term.inflow);
      amounts(prefix + "out_" + term.name, term.outflow);
    }
  }
  for (const auto & [name, value] : summary.samples)
    column(name, value);
}
} // namespace

std::vector<SnapshotField>
snapshotFields(const State & state, const SnapshotSettings & settings)
{
  for (const auto & name : settings.fields)
    requireField(state, name, settings.path + "/fields");
  std::vector<SnapshotField> fields;
  for (const auto & field : state.outputs())
    if (settings.fields.empty() || contains(settings.fields, field.name))
      fields.push_back({field.name, field.units, field.kind});
  return fields;
}

CsvColumns::CsvColumns(MPI_Comm comm,
                       const Grid & grid,
                       const State & state,
                       const Summary & summary,
                       const std::vector<ObservationSettings> & observations)
  : _comm(comm), _summary(summary)
{
  visitTotals(summary, [&](const auto & name, double) { _names.push_back(name); });
  std::set<std::string> taken;
  for (const auto & name : _names)
    if (!taken.insert(name).second)
      throw Error("ReactiveTransport",
                  "Two results would be named '" + name +
                      "'. Give a zone, a source or an observation another name.");
  Locator locator(comm, grid);
  std::set<int> read;
  for (const auto & observation : observations)
  {
    if (!observation.source.empty())
      continue; // among the summary's samples
    const auto fields_path = observation.path + "/fields";
    const int cell = observedCell(locator, observation);
    auto fields = observation.fields;
    for (const auto & output : state.outputs())
      if (observation.fields.empty() && (output.kind == "dissolved" || output.kind == "pH" ||
                                         (summary.heat && output.name == "temperature")))
        fields.push_back(output.name);
    for (const auto & field : fields)
    {
      const auto & output = requireField(state, field, fields_path);
      const auto name = observation.name + "_" + field;
      if (!taken.insert(name).second || state.output(name))
        throw Error(fields_path,
                    "Two results would be named '" + name +
                        "'. Name each field once, or give the observation another name.");
      _names.push_back(name);
      _probes.push_back({&output, cell});
      if (cell >= 0 && output.is_reported && read.insert(cell).second)
        _read_cells.push_back(cell);
    }
  }
}

std::vector<double>
CsvColumns::values() const
{
  std::vector<double> values;
  visitTotals(_summary, [&](const auto &, double value) { values.push_back(value); });
  const auto observed = observe();
  values.insert(values.end(), observed.begin(), observed.end());
  return values;
}

std::vector<double>
CsvColumns::observe() const
{
  std::vector<double> values;
  values.reserve(_probes.size());
  for (const auto & probe : _probes)
    values.push_back(probe.cell >= 0 ? probe.output->at(probe.cell) : 0);
  sumOver(_comm, values);
  return values;
}
} // namespace poet
