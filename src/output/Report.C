#include "output/Report.h"

#include "model/Locate.h"
#include "model/Text.h"
#include "output/Escaping.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

namespace poet
{
namespace
{
using Json = nlohmann::ordered_json;

constexpr int report_version = 1;
constexpr std::array<const char *, 7> phases{
    "total", "flow", "transport", "chemistry", "cache", "wait", "output"};

Json
toJson(const Spread & spread)
{
  return {{"min", spread.min}, {"mean", spread.mean}, {"max", spread.max}};
}

Spread
secondsOf(const Summary & summary, const std::string & phase)
{
  const auto found = summary.seconds.find(phase);
  return found == summary.seconds.end() ? Spread() : found->second;
}

void
addBalances(Json & report, const Summary & summary)
{
  report["mass_balance"] = report["moles"] = report["entered"] = Json::object();
  for (const auto & element : summary.elements)
  {
    const auto name = printable(element.name);
    report["mass_balance"][name] = element.error;
    report["moles"][name] = {{"initial", element.initial},
                             {"came_in", element.came_in},
                             {"went_out", element.went_out},
                             {"stored", element.stored}};
  }
  if (summary.water_error)
    report["water_balance"] = *summary.water_error;
  if (const auto & heat = summary.heat)
  {
    report["energy_balance"] = heat->error;
    report["heat"] = {{"initial", heat->initial},
                      {"came_in", heat->came_in},
                      {"went_out", heat->went_out},
                      {"stored", heat->stored}};
  }
  for (const auto & passage : summary.passages)
  {
    auto & entered = report["entered"][printable(passage.name)];
    entered["water"] = passage.water;
    if (summary.heat)
      entered["heat"] = passage.heat;
    for (std::size_t e = 0; e < passage.moles.size(); ++e)
      entered[printable(summary.elements[e].name)] = passage.moles[e];
  }
}

void
addBudgets(Json & report, const Summary & summary)
{
  const auto addTo = [&](Json & sums, const std::vector<double> & amounts)
  {
    for (std::size_t a = 0; a < amounts.size(); ++a)
    {
      auto & sum = sums[a == 0 ? "water" : printable(summary.elements[a - 1].name)];
      sum = (sum.is_null() ? 0. : sum.get<double>()) + amounts[a];
    }
  };
  for (const auto & budget : summary.budgets)
  {
    auto & json =
        budget.zone.empty() ? report["budget"] : report["zone_budgets"][printable(budget.zone)];
    addTo(json["initial"], budget.initial);
    addTo(json["stored"], budget.stored);
    for (const auto & term : budget.terms)
    {
      const auto addFlows = [&](Json & flows)
      {
        addTo(flows["in"], term.inflow);
        addTo(flows["out"], term.outflow);
      };
      addFlows(json["sources"][printable(term.name)]);
      addFlows(json["packages"][printable(term.package.empty() ? term.name : term.package)]);
    }
  }
  if (!summary.drained.empty())
    addTo(report["budget"]["drained"], summary.drained);
}

/// Empty unless the estimated error is above the tolerance
std::string
errorWarning(const Summary & summary, double tolerance)
{
  if (!summary.estimate || summary.estimate->error <= tolerance)
    return "";
  return "The estimated error is above Cache/tolerance, which is " + describe(tolerance) +
         ". Check the results against a run with Cache/mode=off.";
}

/// The zones that PHREEQC solves although this mode would use the equations, by their reason
std::string
uncoveredZones(const Report & report)
{
  std::map<std::string, std::vector<std::string>> zones;
  for (const auto & [zone, obstacle] : report.obstacles)
    if (!obstacle.empty() && obstacle != "This mode does not use them.")
      zones[obstacle].push_back(zone);
  constexpr std::size_t most_named = 3;
  std::string text;
  for (auto & [obstacle, names] : zones)
  {
    const auto count = names.size();
    names.resize(std::min(count, most_named));
    text += (text.empty() ? "" : " ") + std::string(count > 1 ? "zones " : "zone ") +
            join(names, ", ") +
            (count > most_named ? " and " + std::to_string(count - most_named) + " more" : "") +
            ": " + obstacle;
  }
  return text;
}

double
percent(std::int64_t part, std::int64_t whole)
{
  return whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}
} // namespace

std::string
Report::json() const
{
  Json report{{"format_version", report_version}, {"host", host}, {"status", status}};
  if (!cause.empty())
    report["cause"] = printable(cause);
  report["ranks"] = ranks;
  report["cells"] = cells;
  report["steps"] = summary.step;
  report["time"] = summary.time;
  report["cell_updates"] = summary.cell_updates;
  report["phreeqc_solves"] = summary.solves;
  report["equation_solves"] = summary.equation_solves;
  report["equations"] = Json::object();
  for (const auto & [zone, obstacle] : obstacles)
    report["equations"][printable(zone)] = {
        {"used", obstacle.empty()},
        {"reason", obstacle.empty() ? Json() : Json(printable(obstacle))}};
  report["database"] = {{"file", printable(database_file)}, {"checksum", database_checksum}};
  report["inputs"] = Json::array();
  for (const auto & file : inputs)
    report["inputs"].push_back(printable(file));
  report["phreeqc_values"] = Json::object();
  for (const auto & [expression, value] : values)
    report["phreeqc_values"][printable(expression)] = printable(value);
  report["cache"] = {{"lookups", summary.lookups},
                     {"hits", summary.hits},
                     {"evictions", summary.evictions},
                     {"predictions", summary.predictions},
                     {"audits", summary.audits}};
  report["estimated_error"] = report["estimated_error_field"] = nullptr;
  if (summary.estimate)
  {
    report["estimated_error"] = summary.estimate->error;
    report["estimated_error_field"] = printable(summary.estimate->field);
  }
  for (const auto * phase : phases)
  {
    const auto seconds = secondsOf(summary, phase);
    report["seconds"][phase] = seconds.mean;
    report["seconds_min"][phase] = seconds.min;
    report["seconds_max"][phase] = seconds.max;
  }
  report["final_drain_seconds"] = final_drain;
  addBalances(report, summary);
  addBudgets(report, summary);
  for (const auto & [element, mass] : molar_masses)
    report["molar_masses"][printable(element)] = mass;
  report["warnings"] = Json::object();
  for (const auto & [warning, count] : warnings)
    report["warnings"][printable(warning)] = count;
  if (const auto warning = errorWarning(summary, tolerance); !warning.empty())
    report["warnings"][warning] = 1;
  report["peak_memory_mb"] = toJson(peak_memory);
  report["halo"] = {{"messages", toJson(summary.halo_messages)},
                    {"bytes", toJson(summary.halo_bytes)}};
  return report.dump(2) + '\n';
}

std::string
Report::text() const
{
  std::ostringstream out;
  out << std::fixed << std::setprecision(2);
  out << (status == "finished"  ? "Finished"
          : status == "stopped" ? "Stopped by " + cause
                                : "Failed")
      << " after " << summary.step << " steps of " << cells << " cells, in "
      << secondsOf(summary, "total").mean << " s on " << ranks << (ranks == 1 ? " rank" : " ranks")
      << "\n  PHREEQC solves   " << summary.solves << ", "
      << percent(summary.solves, summary.cell_updates) << " % of " << summary.cell_updates
      << " cell updates";
  if (summary.equation_solves > 0)
    out << "\n  equation solves  " << summary.equation_solves << ", "
        << percent(summary.equation_solves, summary.cell_updates) << " %";
  if (const auto zones = uncoveredZones(*this); !zones.empty())
    out << "\n  no equations in  " << zones;
  if (summary.lookups > 0)
    out << "\n  cache            " << percent(summary.hits, summary.lookups) << " % hits, "
        << summary.predictions << " predictions, " << summary.audits << " audits, "
        << summary.evictions << " evictions";
  out << "\n  seconds          ";
  for (std::size_t p = 1; p < phases.size(); ++p)
    out << (p > 1 ? ", " : "") << phases[p] << ' ' << secondsOf(summary, phases[p]).mean;
  out << std::setprecision(0) << "\n  peak memory      " << peak_memory.max << " MB a rank"
      << std::scientific << std::setprecision(1);
  if (summary.estimate)
    out << "\n  estimated error  " << summary.estimate->error
        << (summary.estimate->field.empty() ? "" : " (" + summary.estimate->field + ")");
  const auto worst =
      std::max_element(summary.elements.begin(),
                       summary.elements.end(),
                       [](const auto & a, const auto & b) { return a.error < b.error; });
  const char * start = "\n  mass balance     ";
  if (worst != summary.elements.end())
    out << std::exchange(start, ", ") << worst->error << " (" << worst->name << ")";
  if (summary.water_error)
    out << start << *summary.water_error << " (water)";
  if (summary.heat)
    out << "\n  energy balance   " << summary.heat->error;
  if (summary.warnings > 0)
    out << "\n  PHREEQC warnings " << summary.warnings << ", listed in the report";
  if (const auto warning = errorWarning(summary, tolerance); !warning.empty())
    out << "\n  WARNING          " << warning;
  out << '\n';
  return out.str();
}
} // namespace poet
