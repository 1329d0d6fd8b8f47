#include "transport/Movement.h"

#include "model/WideVectors.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
WaterFolding::WaterFolding(const std::vector<Solute> & solutes)
  : _factors(simd::padded(solutes.size()))
{
  const auto lead = std::find_if(
      solutes.begin(), solutes.end(), [](const Solute & one) { return one.atoms_in_water > 0; });
  if (lead == solutes.end())
    return;
  _lead = lead - solutes.begin();
  for (std::size_t k = 0; k < solutes.size(); ++k)
    if (solutes[k].is_solvent || solutes[k].atoms_in_water > 0)
    {
      _factors[k] = (solutes[k].is_solvent ? -1 : solutes[k].atoms_in_water) / lead->atoms_in_water;
      _end = k + 1;
    }
}

namespace
{
/// `maxima` holds those of the folded values, and then those of their negatives
POET_WIDEST_VECTORS void
include(const double * row, const WaterFolding & folding, std::size_t stride, double * maxima)
{
  using namespace simd;
  for (std::size_t k = 0; k < stride; k += lanes)
  {
    const Vector value = at(row + k) - row[folding.lead()] * at(folding.factors() + k);
    at(maxima + k) = value > at(maxima + k) ? value : at(maxima + k);
    at(maxima + stride + k) = -value > at(maxima + stride + k) ? -value : at(maxima + stride + k);
  }
}
} // namespace

void
Crossings::Entry::add(double volume, double carried, const double * row)
{
  water += volume;
  water_out -= std::min(volume, 0.);
  auto & sums = carried > 0 ? in : out;
  for (std::size_t k = 0; k < sums.size(); ++k)
    sums[k] += std::abs(carried) * row[k];
}

void
Crossings::book(int opening, int cell, double volume, double carried, const double * row)
{
  entries[opening].add(volume, carried, row);
  if (!zone.empty() && zone[cell] >= 0)
    ofZone(cell, opening).add(volume, carried, row);
}

void
Crossings::bookAmount(int opening, int cell, std::size_t component, double amount)
{
  const auto add = [&](Entry & entry)
  { (amount > 0 ? entry.in : entry.out)[component] += std::abs(amount); };
  add(entries[opening]);
  if (!zone.empty() && zone[cell] >= 0)
    add(ofZone(cell, opening));
}

void
Crossings::clear()
{
  for (auto * list : {&entries, &zone_entries})
    for (auto & entry : *list)
    {
      entry.water = entry.water_out = 0;
      std::fill(entry.in.begin(), entry.in.end(), 0);
      std::fill(entry.out.begin(), entry.out.end(), 0);
    }
}

Extremes::Extremes(const Domain & domain,
                   const Openings & openings,
                   const std::vector<double> & water,
                   const std::vector<Solute> & solutes,
                   const Concentrations & concentrations)
{
  const std::size_t stride = concentrations.stride();
  std::vector<double> none, maxima(2 * stride, std::numeric_limits<double>::lowest());
  const WaterFolding folding(solutes);
  for (int cell = 0; cell < domain.grid.owned; ++cell)
    if (water[cell] > 0)
      include(concentrations.row(cell), folding, stride, maxima.data());
  for (int opening = 0; opening < openings.size(); ++opening)
    if (openings[opening].is_given)
      include(
          concentrations.row(concentrations.inflowRow(opening)), folding, stride, maxima.data());
  sumAndMaxOver(domain.comm, none, maxima);

  for (std::size_t k = 0; k < stride; ++k)
  {
    high.push_back(maxima[k]);
    low.push_back(-maxima[stride + k]);
    magnitude.push_back(std::max(maxima[k], maxima[stride + k]));
  }
}
} // namespace poet
