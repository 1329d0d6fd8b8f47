#include "simulation/Selection.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "model/Text.h"
#include "parallel/Stopwatch.h"
#include "simulation/Simulation.h"

#include <algorithm>

namespace poet
{
namespace
{
bool
contains(const std::vector<std::string> & names, const std::string & name)
{
  return std::find(names.begin(), names.end(), name) != names.end();
}

void
requireField(const Simulation & simulation, const std::string & name, const std::string & path)
{
  std::vector<std::string> known;
  for (const auto & field : simulation.fieldNames())
    known.push_back(field.name);
  if (!contains(known, name))
    throw Error(path,
                "This run has no field '" + name + "'." + nearestHint(name, known) +
                    " Its fields are " + join(known) + ".");
}

/// Null for a field that is not chemistry's, such as pressure
const StateLayout::Field *
chemistryField(const StateLayout & layout, const std::string & name)
{
  for (const auto & field : layout.fields)
    if (field.name == name)
      return &field;
  return nullptr;
}

std::string
kindOf(const StateLayout & layout, const std::string & name)
{
  const auto * field = chemistryField(layout, name);
  if (field && field->variables.empty() && field->reported >= 0)
    return layout.reported[field->reported].kind == StateLayout::Reported::Kind::PH ? "pH"
                                                                                    : "other";
  if (!field || field->variables.empty())
    return "other";
  switch (const auto first = field->variables.front(); layout.variables[first].kind)
  {
    case StateLayout::Kind::Component:
      return first >= StateLayout::first_element ? "dissolved" : "other";
    case StateLayout::Kind::EquilibriumPhase:
    case StateLayout::Kind::Kinetic:
    case StateLayout::Kind::SolidSolution:
      return "solid";
    default:
      return "other";
  }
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
    for (std::size_t e = 0; e < summary.elements.size(); ++e)
      column(prefix + summary.elements[e].name, e < passage.moles.size() ? passage.moles[e] : 0);
  }
}
} // namespace

std::vector<SnapshotField>
snapshotFields(const Simulation & simulation, const SnapshotSettings & settings)
{
  for (const auto & name : settings.fields)
    requireField(simulation, name, settings.path + "/fields");
  std::vector<SnapshotField> fields;
  for (const auto & field : simulation.fieldNames())
    if (settings.fields.empty() || contains(settings.fields, field.name))
      fields.push_back({field.name, field.units, kindOf(simulation.layout(), field.name)});
  return fields;
}

CsvColumns::CsvColumns(const Simulation & simulation,
                       const std::vector<ObservationSettings> & observations)
  : _simulation(simulation)
{
  visitTotals(simulation.summary(), [&](const auto & name, double) { _names.push_back(name); });
  for (const auto & observation : observations)
  {
    const auto fields_path = observation.path + "/fields";
    const int cell = locate(
        simulation.comm(), simulation.grid(), observation.point, observation.path + "/point");
    for (const auto & field : observation.fields)
    {
      requireField(simulation, field, fields_path);
      const auto name = observation.name + "_" + field;
      if (contains(_names, name) || chemistryField(simulation.layout(), name))
        throw Error(fields_path,
                    "Two results would be named '" + name +
                        "'. Name each field once, or give the observation another name.");
      _names.push_back(name);
      _probes.push_back({field, cell});
      const auto * chemical = chemistryField(simulation.layout(), field);
      if (cell >= 0 && chemical && chemical->variables.empty() &&
          std::find(_read_cells.begin(), _read_cells.end(), cell) == _read_cells.end())
        _read_cells.push_back(cell);
    }
  }
}

std::vector<double>
CsvColumns::values() const
{
  std::vector<double> values;
  visitTotals(_simulation.summary(), [&](const auto &, double value) { values.push_back(value); });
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
    values.push_back(probe.cell >= 0 ? _simulation.field(probe.field, probe.cell) : 0);
  const Waiting waiting;
  if (!values.empty())
    MPI_Allreduce(MPI_IN_PLACE,
                  values.data(),
                  static_cast<int>(values.size()),
                  MPI_DOUBLE,
                  MPI_SUM,
                  _simulation.comm());
  return values;
}
} // namespace poet
