#include "transport/Movement.h"

#include "parallel/Reduce.h"

#include <algorithm>

namespace poet
{
WaterFolding::WaterFolding(const std::vector<Solute> & solutes)
{
  for (std::size_t k = 0; k < solutes.size(); ++k)
    if (solutes[k].atoms_in_water > 0)
      _terms.emplace_back(k, solutes[k].atoms_in_water);
  for (std::size_t k = 0; k < solutes.size(); ++k)
    if (solutes[k].is_solvent && !_terms.empty())
      _terms.emplace_back(k, -1);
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
  std::vector<double> row(stride);
  const auto include = [&](int index)
  {
    std::copy_n(concentrations.row(index), stride, row.begin());
    folding.apply(row.data());
    for (std::size_t k = 0; k < stride; ++k)
    {
      maxima[k] = std::max(maxima[k], row[k]);
      maxima[stride + k] = std::max(maxima[stride + k], -row[k]);
    }
  };
  for (int cell = 0; cell < domain.grid.owned; ++cell)
    if (water[cell] > 0)
      include(cell);
  for (int opening = 0; opening < openings.size(); ++opening)
    if (openings[opening].is_given)
      include(concentrations.inflowRow(opening));
  sumAndMaxOver(domain.comm, none, maxima);

  for (std::size_t k = 0; k < stride; ++k)
  {
    high.push_back(maxima[k]);
    low.push_back(-maxima[stride + k]);
    magnitude.push_back(std::max(maxima[k], maxima[stride + k]));
  }
}
} // namespace poet
