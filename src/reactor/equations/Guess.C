#include "reactor/equations/Guess.h"

#include <algorithm>

namespace poet
{
namespace
{
/// A number's whole part names the species, and its fraction holds a logarithm in this range
constexpr double range = 1024;
} // namespace

void
Guess::write(const Speciation & speciation, double calm, double * numbers) const
{
  const Basis & basis = *speciation.basis;
  double * const end = numbers + length(speciation.system);
  numbers = std::copy_n(&speciation.x[basis.free], speciation.system.solved, numbers);
  bool unchanged = species.size() + 1 == basis.species.size();
  for (int row = 0; row < basis.waterRow(); ++row)
  {
    const int local = basis.species[row];
    double column = row < basis.free ? speciation.x[row] : 0;
    if (row < basis.free && speciation.non_ideal.any())
      column -= speciation.non_ideal.excess[local];
    unchanged = unchanged && species[row] == basis.subsystem.species[local] &&
                std::abs(column - columns[row]) < calm;
    *numbers++ = basis.subsystem.species[local] + 1.5 + std::clamp(column / range, -0.49, 0.49);
  }
  std::fill(numbers, end, 0.);
  end[Calm - Notes] = unchanged;
}

Basis *
Guess::read(const double * numbers, Inventory & inventory, Bases & bases)
{
  species.clear();
  columns.clear();
  const auto known = static_cast<double>(_system.species.size());
  const double * const end = notes(numbers);
  for (numbers += _system.solved; numbers != end && *numbers > 1 && *numbers < known + 1; ++numbers)
  {
    species.push_back(static_cast<int>(*numbers) - 1);
    columns.push_back((*numbers - species.back() - 1.5) * range);
  }
  Subsystem & subsystem = bases.subsystem(inventory.presence);
  if (species.size() + 1 != subsystem.rows.size() ||
      !std::is_sorted(species.begin(), species.end()))
    return nullptr;
  Basis * basis = bases.find(subsystem, species);
  for (int p = 0; basis && p < static_cast<int>(_system.phases.size()); ++p)
    if (basis->row_of_phase[p] < 0 && inventory.leastChange(p) < 0 &&
        subsystem.local[_system.phases[p].species] >= 0)
    {
      if (inventory.mostChange(p) > 0)
        return nullptr;
      inventory.withheld[p] = true;
    }
  return basis;
}
} // namespace poet
