#include "process/StagnantProcess.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Reduce.h"
#include "site/FieldReader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poet
{
namespace
{
/// The part of a water that may be exchanged while nothing moves, and while nothing reacts
constexpr double longest_round = 0.1, longest_cycle = 0.2;
/// Unless Coupling/max_mixings is given
constexpr double most_rounds = 1000, most_cycles = 100;

std::vector<std::size_t>
partnersOf(const std::vector<StagnantSettings> & domains)
{
  std::vector<std::size_t> partners{0};
  for (auto domain = domains.begin(); domain != domains.end(); ++domain)
  {
    const auto & name = domain->exchanges_with;
    const auto found = std::find_if(
        domains.begin(), domain, [&](const auto & other) { return other.name == name; });
    if (!name.empty() && found == domain)
      throw Error(domain->path + "/exchanges_with",
                  "No stagnant domain '" + name + "' stands before this one.");
    partners.push_back(name.empty() ? 0 : found - domains.begin() + 1);
  }
  return partners;
}

/// For each zone
std::vector<bool>
zonesOf(const StagnantSettings & domain, const std::vector<ZoneSettings> & zones)
{
  std::vector<bool> has(zones.size(), domain.zones.empty());
  for (const auto & name : domain.zones)
  {
    const auto found = std::find_if(
        zones.begin(), zones.end(), [&](const auto & zone) { return zone.name == name; });
    if (found == zones.end())
      throw Error(domain.path + "/zones", "There is no zone '" + name + "' in [Zones].");
    has[found - zones.begin()] = true;
  }
  return has;
}

bool
reacts(const Reactants & r)
{
  return r.equilibrium_phases || r.exchange || r.surface || r.gas_phase || r.solid_solutions ||
         r.kinetics;
}

double
countOf(double number)
{
  // Round parameters must keep their count when they are nudged, for a derivative
  constexpr double nudge = 2e-3;
  return std::max(std::ceil(number * (1 - nudge)), 1.);
}
} // namespace

StagnantProcess::StagnantProcess(ProcessContext & context, const FlowProcess & flow)
  : _context(context),
    _flow(flow),
    _partners(partnersOf(context.settings.stagnant)),
    _exchange(_partners),
    _porosity(context.state.cells() * _partners.size()),
    _rates(_porosity.size()),
    _swap_inputs{&context.water}
{
  const auto & settings = context.settings;
  const std::size_t count = _partners.size();
  for (std::size_t cell = 0; cell < context.state.cells(); ++cell)
    _porosity[cell * count] = context.porosity[cell];
  std::vector<bool> mobile{true};
  std::vector<bool> reacting{std::any_of(settings.zones.begin(),
                                         settings.zones.end(),
                                         [](const auto & zone) { return reacts(zone.reactants); })};
  for (std::size_t water = 1; water < count; ++water)
  {
    context.addStagnantWater();
    readDomain(water);
    mobile.push_back(_partners[water] == 0);
    reacting.push_back(reacts(settings.stagnant[water - 1].reactants));
  }
  _fastest_mobile = fastestOf(mobile);
  _fastest_reacting = fastestOf(reacting);

  checkCellValues(context.domain,
                  "porosity",
                  context.state.cells(),
                  [&](int cell)
                  {
                    const double * row = &_porosity[cell * count];
                    const double sum = std::accumulate(row, row + count, 0.);
                    return sum > 1 + 1e-12
                               ? describe(sum) + " with its [Stagnant] water; it must be at most 1"
                               : "";
                  });
}

void
StagnantProcess::readDomain(std::size_t water)
{
  const auto & domain = _context.settings.stagnant[water - 1];
  const std::size_t count = _partners.size();
  const auto has = zonesOf(domain, _context.settings.zones);
  std::vector<int> lacks(_context.state.cells());
  bool is_cut_off = false;
  for (std::size_t cell = 0; cell < lacks.size(); ++cell)
  {
    lacks[cell] = !has[_context.zone[cell]] || _context.porosity[cell] == 0;
    _porosity[cell * count + water] = lacks[cell] ? 0 : domain.porosity;
    _rates[cell * count + water] = lacks[cell] ? 0 : domain.exchange_rate;
  }

  if (!domain.field_file.empty() && domain.porosity_field.empty() &&
      domain.exchange_rate_field.empty())
    throw Error(domain.path + "/field_file",
                "Name what to take from this file in 'porosity_field' or 'exchange_rate_field'.");
  FieldReader reader(_context.domain, lacks);
  const auto read = [&](const std::string & parameter,
                        const std::string & name,
                        const FieldKind & kind,
                        double most,
                        std::vector<double> & values)
  {
    if (!name.empty())
      reader.take({0, domain.field_file, name, domain.path + "/" + parameter, kind},
                  [&](int cell, double value)
                  {
                    values[cell * count + water] = value;
                    return value >= 0 && value <= most;
                  });
  };
  read("porosity_field",
       domain.porosity_field,
       {"porosity", "from 0 to 1", {"-", "1"}},
       1,
       _porosity);
  read("exchange_rate_field",
       domain.exchange_rate_field,
       {"exchange rate", "in 1/s, and at least 0", {"-", "1/s"}},
       std::numeric_limits<double>::max(),
       _rates);

  const double celsius = _context.chemistry->temperature(static_cast<int>(has.size() + water - 1));
  bool differs = false;
  for (std::size_t cell = 0; cell < lacks.size(); ++cell)
    if (const double * row = &_porosity[cell * count]; row[water] > 0)
    {
      is_cut_off = is_cut_off || row[_partners[water]] == 0;
      differs = differs || std::abs(_context.given_temperature[cell] - celsius) > 1;
    }
  if (anyOver(_context.domain.comm, is_cut_off))
    throw Error(domain.path + "/exchanges_with",
                "Some cells have this domain, but not '" + domain.exchanges_with + "'.");
  if (anyOver(_context.domain.comm, differs))
    _context.notices.say("temperature of " + domain.path,
                         "The solution of stagnant domain '" + domain.name + "' has " +
                             describe(celsius) + " C, but takes the temperature of each cell.");
}

double
StagnantProcess::fastestOf(const std::vector<bool> & marked) const
{
  const std::size_t count = _partners.size();
  double fastest = 0;
  std::vector<double> exchanged;
  for (std::size_t first = 0; first < _rates.size(); first += count)
  {
    exchanged.assign(count, 0);
    for (std::size_t w = 1; w < count; ++w)
      if (_porosity[first + w] > 0)
        for (const std::size_t side : {w, _partners[w]})
          exchanged[side] += _rates[first + w];
    for (std::size_t w = 0; w < count; ++w)
      if (marked[w] && exchanged[w] > 0)
        fastest = std::max(fastest, exchanged[w] / _porosity[first + w]);
  }
  return maxOver(_context.domain.comm, fastest);
}

void
StagnantProcess::checkDomains(const SavedState & saved, const PoreWaters & waters)
{
  for (const auto & entry : saved.cells)
  {
    const auto begins = [&](const std::string & text) { return entry.first.rfind(text, 0) == 0; };
    if (begins("stagnant:") && std::none_of(std::next(waters.begin()),
                                            waters.end(),
                                            [&](const auto & one) { return begins(one.prefix); }))
      throw Error("The checkpoint holds '" + entry.first +
                  "', of a stagnant domain that this run lacks.");
  }
}

void
StagnantProcess::start(double)
{
  const std::size_t count = _partners.size();
  for (std::size_t w = 1; w < count; ++w)
  {
    const auto & domain = _context.settings.stagnant[w - 1];
    const PoreWater & own = _context.waters[w];
    auto &water = own.water->change(), &amounts = own.amounts->change();
    for (std::size_t cell = 0; cell < water.size(); ++cell)
    {
      const double porosity = _context.water[cell] > 0 ? _porosity[cell * count + w] : 0;
      water[cell] = porosity * _context.domain.grid.cells[cell].volume / own.litres;
      if (porosity == 0)
        continue;
      const auto initial = _context.perLitre(_context.chemistry->initialState(own.zone[cell]));
      double * row = &amounts[cell * initial.size()];
      std::copy(initial.begin(), initial.end(), row);
      if (domain.amounts == ZoneSettings::Amounts::PerLitreOfRock)
        _context.scaleReactants(own.litres / (porosity * domain.reactantFactor()), row);
    }
  }
}

int
StagnantProcess::roundsOf(double dt) const
{
  // The cells' Courant numbers, weighted by the flow through them
  std::vector<double> sums(2), none;
  const auto & flux = _flow.fluxes().face_flux;
  for (int cell = 0; cell < _context.domain.grid.owned; ++cell)
  {
    double in = 0, out = 0;
    for (const auto & link : _context.domain.links.of(cell))
      (link.sign * flux[link.face] > 0 ? out : in) += std::abs(flux[link.face]);
    if (const double through = std::max(in, out); _context.water[cell] > 0)
    {
      sums[0] += through * through * dt / _context.water[cell];
      sums[1] += through;
    }
  }
  sumAndMaxOver(_context.domain.comm, sums, none);
  const double given = _context.settings.coupling.max_mixings,
               most = given > 0 ? given : most_rounds;
  const double cells = countOf(sums[1] > 0 ? sums[0] / sums[1] : 0);
  const double wanted = std::min({cells, countOf(_fastest_mobile * dt / longest_round), most});
  // A divisor leaves the substeps of advection as they are, and with them its smearing
  for (int rounds = static_cast<int>(wanted); rounds <= std::min(2 * wanted, most); ++rounds)
    if (std::fmod(cells, rounds) == 0)
      return rounds;
  return static_cast<int>(wanted);
}

int
StagnantProcess::cyclesOf(double length, double dt) const
{
  const double given = _context.settings.coupling.max_mixings,
               most = given > 0 ? given : most_cycles;
  const double wanted = countOf(_fastest_reacting * length / longest_cycle);
  const double allowed = countOf(most * length / dt);
  if (most > 1 && wanted > 5 * allowed)
    _context.notices.say("stagnant",
                         "For their stagnant water, the cells should react " +
                             describe(countOf(_fastest_reacting * dt / longest_cycle)) +
                             " times in a step, but 'max_mixings' in [Coupling] allows " +
                             describe(most) +
                             ". Raise it or shorten dt, and see whether the fronts move.");
  return static_cast<int>(std::min(wanted, allowed));
}

void
StagnantProcess::volumesOf(std::size_t cell, std::vector<double> & volumes) const
{
  volumes.clear();
  for (const auto & water : _context.waters)
    volumes.push_back(water.litres * (*water.water)[cell] /
                      _context.domain.grid.cells[cell].volume);
}

std::vector<double>
StagnantProcess::findSwaps(double dt)
{
  const std::size_t count = _partners.size(), pairs = _exchange.pairs();
  std::vector<double> swaps(_context.state.cells() * pairs), volumes, last;
  for (std::size_t cell = 0; cell < _context.state.cells(); ++cell, volumes.swap(last))
  {
    volumesOf(cell, volumes);
    const double * rates = &_rates[cell * count];
    double * own = &swaps[cell * pairs];
    if (volumes == last && std::equal(rates - count, rates, rates))
      std::copy_n(own - pairs, pairs, own);
    else
      _exchange.findSwaps(volumes.data(), rates, dt, own);
  }
  return swaps;
}

void
StagnantProcess::advance(const Interval & interval)
{
  if (interval.waters == Interval::Waters::Mobile)
    return;
  const Stopwatch watch(_context.transport_seconds);
  if (constexpr std::size_t most_kept = 3; _swap_inputs.isStale() || _swaps.size() > most_kept)
    _swaps.clear();
  _swap_inputs.markCurrent();
  auto & swaps = _swaps[interval.dt];
  if (swaps.empty())
    swaps = findSwaps(interval.dt);

  const auto & layout = _context.layout();
  std::vector<double *> rows;
  std::vector<double> litres;
  for (const auto & water : _context.waters)
  {
    rows.push_back(water.amounts->change().data());
    litres.push_back(water.litres);
  }
  std::vector<double> volumes;
  for (std::size_t cell = 0; cell < _context.state.cells(); ++cell)
  {
    volumesOf(cell, volumes);
    _exchange.apply(volumes.data(),
                    &swaps[cell * _exchange.pairs()],
                    litres.data(),
                    rows.data(),
                    layout.components);
    for (double *& row : rows)
    {
      for (std::size_t k = StateLayout::first_element; k < layout.components; ++k)
        row[k] = row[k] < negligible_concentration ? 0 : row[k];
      row += layout.width();
    }
  }
}
} // namespace poet
