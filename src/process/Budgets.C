#include "process/Budgets.h"

#include "process/MassBalance.h"

#include <algorithm>
#include <cmath>

namespace poet
{
Budgets::Budgets(State & state,
                 const Openings & openings,
                 const std::vector<std::string> & passages,
                 const std::vector<std::string> & elements,
                 const Zones & zones,
                 Crossings & crossings)
  : _amounts(1 + elements.size()), _terms(passages)
{
  _terms.insert(_terms.end(), {"other_zones", "dispersion"});
  for (const auto & opening : openings)
    _packages.push_back(opening.package);
  _packages.resize(_terms.size());
  std::vector<std::string> amounts{"water"};
  amounts.insert(amounts.end(), elements.begin(), elements.end());

  const auto addRegion = [&](const std::string & name, std::size_t terms)
  {
    std::vector<std::string> flows, stored;
    for (std::size_t term = 0; term < terms; ++term)
      for (const auto & amount : amounts)
        for (const char * way : {"inflow:", "outflow:"})
          flows.push_back(way + name + ":" + std::to_string(term) + ":" + amount);
    _regions.push_back({name, terms, &state.add(flows, Field::Role::Primary, Field::Extent::Run)});
    if (name.empty())
      return;
    for (const char * when : {"zone_initial:", "zone_stored:"})
      for (const auto & amount : amounts)
        stored.push_back(when + name + ":" + amount);
    _regions.back().stored = &state.add(stored, Field::Role::Primary, Field::Extent::Run);
  };
  addRegion("", passages.size());
  std::vector<double> places;
  for (const auto & zone : zones.settings)
  {
    places.push_back(zone.has_budget ? static_cast<double>(this->zones()) : -1);
    if (zone.has_budget)
      addRegion(zone.name, _terms.size());
  }
  if (this->zones() == 0)
    return;

  std::vector<double> of_cell;
  for (const int zone : zones.of_cell)
    of_cell.push_back(places[zone]);
  zones.domain.halo.extend(of_cell);
  crossings.zone.assign(of_cell.begin(), of_cell.end());
  crossings.zone_entries.assign(this->zones() * (crossings.entries.size() + 1),
                                crossings.entries.front());
}

void
Budgets::contribute(const Crossings & crossings,
                    const std::vector<double> & stored,
                    std::vector<double> & sums) const
{
  for (const auto * entries : {&crossings.entries, &crossings.zone_entries})
    for (const auto & entry : *entries)
    {
      sums.insert(sums.end(), {std::max(entry.water + entry.water_out, 0.), entry.water_out});
      for (std::size_t k = StateLayout::first_element; k < entry.in.size(); ++k)
        sums.insert(sums.end(), {litres_per_m3 * entry.in[k], litres_per_m3 * entry.out[k]});
    }
  sums.insert(sums.end(), stored.begin(), stored.end());
}

void
Budgets::settle(const double * sums, bool is_start)
{
  std::vector<double> gained(_regions.size() * _amounts);
  for (std::size_t r = 0; r < _regions.size(); ++r)
  {
    auto & flows = _regions[r].flows->change();
    const std::size_t booked = _regions[r].terms - (r > 0 ? 1 : 0);
    for (std::size_t i = 0; i < booked * _amounts; ++i, sums += 2)
    {
      flows[2 * i] += sums[0];
      flows[2 * i + 1] += sums[1];
      gained[r * _amounts + i % _amounts] += sums[0] - sums[1];
    }
  }
  for (std::size_t r = 1; r < _regions.size(); ++r)
  {
    auto & stored = _regions[r].stored->change();
    double * dispersed = &_regions[r].flows->change()[2 * (_regions[r].terms - 1) * _amounts];
    for (std::size_t a = 0; a < _amounts; ++a)
    {
      const double now = *sums++, rest = now - stored[_amounts + a] - gained[r * _amounts + a];
      if (is_start)
        stored[a] = now;
      // Water does not disperse, and neither does the rounding of a sum
      else if (a > 0 && std::abs(rest) > 1e-14 * now)
        dispersed[2 * a + (rest > 0 ? 0 : 1)] += std::abs(rest);
      stored[_amounts + a] = now;
    }
  }
}

void
Budgets::bookHost(std::size_t element, double moles)
{
  const std::size_t place = (_regions[0].terms - 1) * _amounts + 1 + element;
  _regions[0].flows->change()[2 * place + (moles > 0 ? 0 : 1)] += std::abs(moles);
}

void
Budgets::adapt(SavedState & saved, const Field & entered) const
{
  const auto & columns = _regions[0].flows->columns;
  for (std::size_t i = 0; i < entered.width(); ++i)
    if (const auto net = saved.values.find(entered.columns[i]); net != saved.values.end())
    {
      saved.values.emplace(columns[2 * i], std::max(net->second, 0.));
      saved.values.emplace(columns[2 * i + 1], std::max(-net->second, 0.));
    }
}

void
Budgets::report(std::vector<Budget> & budgets) const
{
  budgets.resize(_regions.size());
  for (std::size_t r = 0; r < _regions.size(); ++r)
  {
    const auto & region = _regions[r];
    auto & budget = budgets[r];
    budget.zone = region.name;
    if (region.stored)
    {
      const double * stored = region.stored->row(0);
      budget.initial.assign(stored, stored + _amounts);
      budget.stored.assign(stored + _amounts, stored + 2 * _amounts);
    }
    budget.terms.resize(region.terms);
    const double * flows = region.flows->row(0);
    for (std::size_t t = 0; t < region.terms; ++t)
    {
      auto & term = budget.terms[t];
      term.name = _terms[t];
      term.package = _packages[t];
      term.inflow.resize(_amounts);
      term.outflow.resize(_amounts);
      for (std::size_t a = 0; a < _amounts; ++a)
      {
        term.inflow[a] = *flows++;
        term.outflow[a] = *flows++;
      }
    }
  }
}
} // namespace poet
