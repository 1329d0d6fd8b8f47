#include "simulation/Totals.h"

#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <cmath>

namespace poet
{
namespace
{
const char * const warning_prefix = "warning:";
const char * const wait_key = "seconds:wait_outside_reactor";
} // namespace

Totals::Totals(ProcessContext & context, const ProcessList & processes)
  : _context(context), _processes(processes), _samples(context, processes.flow)
{
  readState();
}

void
Totals::reduce(bool is_start)
{
  const Stopwatch watch(_seconds);
  const auto & domain = _context.domain;
  auto & notices = _context.notices;
  _samples.update();
  notices.count(_context.chemistry->takeWarnings());
  const Reactor & reactor = _processes.reaction.reactor();
  const auto own = reactor.counts();
  const std::initializer_list<std::pair<std::int64_t *, std::int64_t>> counts = {
      {&_summary.solves, own.solves},
      {&_summary.equation_solves, own.equation_solves},
      {&_summary.audits, own.audits},
      {&_summary.lookups, own.lookups},
      {&_summary.hits, own.hits},
      {&_summary.predictions, own.predictions},
      {&_summary.evictions, own.evictions},
      {&_summary.warnings, notices.localTotal()}};
  const std::initializer_list<std::pair<Spread *, double>> spreads = {
      {&_summary.seconds["flow"], _context.flow_seconds.work},
      {&_summary.seconds["transport"], _context.transport_seconds.work},
      {&_summary.seconds["chemistry"], own.chemistry_seconds},
      {&_summary.seconds["cache"], own.cache_seconds},
      {&_summary.seconds["wait"], own.wait_seconds + waitOutsideReactor()},
      {&_summary.halo_messages, domain.halo.traffic().messages},
      {&_summary.halo_bytes, domain.halo.traffic().bytes}};

  std::vector<double> sums, maxima;
  for (const auto & [total, count] : counts)
    sums.push_back(static_cast<double>(count));
  for (const auto & [spread, value] : spreads)
  {
    sums.push_back(value);
    maxima.insert(maxima.end(), {-value, value});
  }
  _context.balance.contribute(sums);
  const auto not_finite = _context.state.findNotFinite();
  maxima.push_back(not_finite ? 1 : 0);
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
  _context.balance.settle(sum, is_start);
  readState();
  _summary.estimate.reset();
  if (const auto estimate = reactor.estimate())
    _summary.estimate = {estimate->error, estimate->field};
  if (maxima.back() > 0)
    notices.sayWarnings();

  if (*maximum > 0)
    together(domain.comm,
             [&]
             {
               if (not_finite)
                 refuse("'" + not_finite->label + "' is " + describe(not_finite->number) + " in " +
                        describe(domain.grid.cells[not_finite->cell]));
             });
  for (const auto & element : _summary.elements)
    if (!std::isfinite(element.stored + element.came_in + element.went_out + element.error))
      refuse("the mass balance of " + element.name + " is " + describe(element.error));
}

void
Totals::refuse(const std::string & value) const
{
  throw Error("After step " + std::to_string(_summary.step) + ", at " + describe(_summary.time) +
              " s, " + value + ". The run cannot go on with a value that is not finite.");
}

void
Totals::readState()
{
  _summary.time = _context.clock[ProcessContext::Time];
  _summary.dt = _context.clock[ProcessContext::Dt];
  _summary.step = static_cast<std::int64_t>(_context.clock[ProcessContext::Step]);
  _summary.substeps = _processes.transport.substeps();
  _summary.cell_updates = _summary.step * _context.domain.grid.total_cells;
  _context.balance.report(_summary);
  if (_processes.heat)
    _processes.heat->report(_summary);
  _samples.report(_summary);
  if (const auto model = _context.settings.flow.model;
      model == FlowSettings::Model::None || model == FlowSettings::Model::Uniform)
    _summary.water_error.reset();
}

double
Totals::waitOutsideReactor() const
{
  return _context.flow_seconds.wait + _context.transport_seconds.wait + _seconds.wait;
}

void
Totals::save(SavedState & saved) const
{
  const MPI_Comm comm = _context.domain.comm;
  saved.values[wait_key] = sumOver(comm, waitOutsideReactor()) / sizeOf(comm);
  for (const auto & [phase, seconds] : _summary.seconds)
    saved.values["seconds:" + phase] = seconds.mean;
  for (const auto & [text, count] : _context.notices.allCounts())
    saved.values[warning_prefix + text] = static_cast<double>(count);
}

void
Totals::restore(const SavedState & saved)
{
  const auto secondsOf = [&](const char * key)
  {
    const auto found = saved.values.find(key);
    return found == saved.values.end() ? 0 : found->second;
  };
  _context.flow_seconds = {secondsOf("seconds:flow")};
  _context.transport_seconds = {secondsOf("seconds:transport")};
  _seconds = {0, secondsOf(wait_key)};
  Notices::Counts warnings;
  for (const auto & [name, count] : saved.values)
    if (name.rfind(warning_prefix, 0) == 0)
      warnings[name.substr(std::string(warning_prefix).size())] = static_cast<long>(count);
  _context.chemistry->takeWarnings();
  _context.notices.restore(warnings);
}
} // namespace poet
