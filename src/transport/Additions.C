#include "transport/Additions.h"

#include <algorithm>

namespace poet
{
void
Additions::update(const Openings & openings,
                  const FlowField & flow,
                  double time,
                  const Concentrations & now,
                  const std::vector<Solute> & solutes)
{
  const std::size_t components = solutes.size();
  auto all = flow.additions;
  for (int index = 0; index < openings.size(); ++index)
    if (const auto & opening = openings[index]; !opening.carriesWater())
      for (const auto & reach : opening.cells)
        all.push_back({reach.cell,
                       index,
                       opening.type == Opening::Type::Fixed
                           ? 1
                           : reach.extent * opening.at(opening.schedule.rate, time)});
  std::stable_sort(all.begin(), all.end(), [](auto & a, auto & b) { return a.cell < b.cell; });

  loadings.clear();
  fixed.clear();
  double shares = 0; // of the last fixed cell
  for (const auto & [cell, opening, rate] : all)
  {
    if (!openings[opening].is_given)
      continue; // it is for the solutes alone, or for heat alone
    const double * solution = now.row(now.inflowRow(opening));
    std::vector<double> values(solution, solution + components);
    if (openings[opening].type == Opening::Type::Loading)
    {
      for (std::size_t k = 0; k < components; ++k)
        values[k] *= solutes[k].is_solvent && !solutes[k].is_temperature ? 0 : rate;
      loadings.push_back({cell, opening, std::move(values)});
    }
    else if (!fixed.empty() && fixed.back().cell == cell)
    {
      shares += rate;
      for (std::size_t k = 0; k < components; ++k)
        fixed.back().values[k] += rate / shares * (values[k] - fixed.back().values[k]);
    }
    else if (rate > 0)
    {
      shares = rate;
      fixed.push_back({cell, opening, std::move(values)});
    }
  }
}

void
Additions::load(const Entry & entry, double dt, double water, double * row)
{
  for (std::size_t k = 0; k < entry.values.size(); ++k)
    row[k] += dt * entry.values[k] / water;
}

void
Additions::hold(const Entry & entry, double water, double * row, Crossings & crossings)
{
  for (std::size_t k = 0; water > 0 && k < entry.values.size(); ++k)
  {
    crossings.bookAmount(entry.opening, entry.cell, k, water * (entry.values[k] - row[k]));
    row[k] = entry.values[k];
  }
}
} // namespace poet
