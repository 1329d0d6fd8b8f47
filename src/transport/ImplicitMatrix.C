#include "transport/ImplicitMatrix.h"

namespace poet
{
ImplicitMatrix::ImplicitMatrix(Domain & domain,
                               const std::vector<double> & water,
                               double substep,
                               const std::vector<double> & conductance,
                               const std::vector<Additions::Entry> * fixed)
  : diagonal(domain.grid.owned), coupling(conductance)
{
  const auto & grid = domain.grid;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    diagonal[cell] = water[cell] > 0 ? water[cell] / substep : 1;
    for (const auto & link : domain.links.of(cell))
      diagonal[cell] += conductance[link.face];
  }
  if (!fixed)
    return;
  std::vector<double> is_fixed(grid.owned);
  for (const auto & entry : *fixed)
    is_fixed[entry.cell] = 1;
  domain.halo.extend(is_fixed);
  for (std::size_t f = 0; f < grid.faces.size(); ++f)
    if (const auto & face = grid.faces[f];
        face.neighbour >= 0 && is_fixed[face.cell] + is_fixed[face.neighbour] > 0)
      coupling[f] = 0;
}
} // namespace poet
