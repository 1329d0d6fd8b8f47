// A simulation's totals, counts and warnings

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "simulation/SimulationParts.h"

#include <algorithm>
#include <cmath>

namespace poet
{
void
Simulation::Implementation::summarise(bool is_start)
{
  const Stopwatch watch(summary_seconds);
  auto & summary = state.summary;
  notices.count(chemistry->takeWarnings());
  const auto own = reactor->counts();
  const std::vector<std::pair<std::int64_t *, std::int64_t>> counts = {
      {&summary.solves, own.solves},
      {&summary.equation_solves, own.equation_solves},
      {&summary.audits, own.audits},
      {&summary.lookups, own.lookups},
      {&summary.hits, own.hits},
      {&summary.predictions, own.predictions},
      {&summary.evictions, own.evictions},
      {&summary.warnings, notices.localTotal()}};
  const std::vector<std::pair<Spread *, double>> spreads = {
      {&summary.seconds["flow"], hydrology.flow_seconds.work},
      {&summary.seconds["transport"], hydrology.transport_seconds.work},
      {&summary.seconds["chemistry"], own.chemistry_seconds},
      {&summary.seconds["cache"], own.cache_seconds},
      {&summary.seconds["wait"],
       own.wait_seconds + hydrology.flow_seconds.wait + hydrology.transport_seconds.wait +
           summary_seconds.wait},
      {&summary.halo_messages, domain.halo.traffic().messages},
      {&summary.halo_bytes, domain.halo.traffic().bytes}};

  std::vector<double> sums, maxima;
  sums.reserve(counts.size() + spreads.size());
  for (const auto & [total, count] : counts)
    sums.push_back(static_cast<double>(count));
  for (const auto & [spread, value] : spreads)
  {
    sums.push_back(value);
    maxima.insert(maxima.end(), {-value, value});
  }
  ledger.contribute(state, sums);
  const auto not_finite = findNotFinite();
  maxima.push_back(not_finite.empty() ? 0 : 1);
  maxima.push_back(notices.hasUnsaid() ? 1 : 0);

  sumAndMaxOver(domain.comm, sums, maxima);

  const double *sum = sums.data(), *maximum = maxima.data();
  for (const auto & [total, count] : counts)
    *total = std::llround(*sum++);
  for (const auto & [spread, value] : spreads)
  {
    *spread = {-maximum[0], *sum++ / sizeOf(domain.comm), maximum[1]};
    maximum += 2;
  }
  ledger.settle(sum, is_start, summary);
  summary.cell_updates = summary.step * domain.grid.total_cells;
  summary.estimate = reactor->estimate();
  if (maxima.back() > 0)
    notices.sayWarnings();
  summary.coverage = reactor->coverage();

  const auto refuse = [&](const std::string & what)
  {
    throw Error("After step " + std::to_string(summary.step) + ", at " + describe(summary.time) +
                " s, " + what + ". The run cannot go on with a value that is not finite.");
  };
  if (*maximum > 0)
    together(domain.comm,
             [&]
             {
               if (!not_finite.empty())
                 refuse(not_finite);
             });
  for (const auto & element : summary.elements)
    if (!std::isfinite(element.stored + element.came_in + element.went_out + element.error))
      refuse("the mass balance of " + element.name + " is " + describe(element.error));
}

std::string
Simulation::Implementation::findNotFinite() const
{
  const auto & layout = chemistry->layout();
  std::string found;
  const auto search = [&](const std::vector<double> & rows, std::size_t width, const auto & nameOf)
  {
    for (std::size_t i = 0; i < rows.size() && found.empty(); ++i)
      if (!std::isfinite(rows[i]))
        if (const std::string name = nameOf(i % width); !name.empty())
          found = "'" + name + "' is " + describe(rows[i]) + " in " +
                  describe(domain.grid.cells[i / width]);
  };
  search(state.cells.state, layout.width(), [&](auto v) { return layout.variables[v].name; });
  search(state.cells.reported,
         layout.reported.size(),
         [&](auto r) { return layout.reported[r].isHint() ? "" : layout.reported[r].name; });
  search(state.porosity, 1, [](auto) { return "porosity"; });
  search(state.water, 1, [](auto) { return "water"; });
  return found;
}

const Summary &
Simulation::summary() const
{
  return _implementation->state.summary;
}

std::vector<std::string>
Simulation::takeNotices()
{
  return _implementation->notices.take();
}

std::map<std::string, long>
Simulation::warningCounts() const
{
  return _implementation->notices.allCounts();
}
} // namespace poet
