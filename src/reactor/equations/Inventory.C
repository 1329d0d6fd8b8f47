#include "reactor/equations/Inventory.h"

#include "reactor/equations/Constants.h"

namespace poet
{
using System = ChemicalSystem;

Inventory::Inventory(const ChemicalSystem & system)
  : conserved(system.conserved),
    reachable(system.conserved),
    presence(system.conserved),
    extents(system.reactants.size()),
    withheld(system.phases.size()),
    _system(system),
    _always(system.conserved)
{
  for (int q = 0; q < system.conserved; ++q)
  {
    for (const auto & [variable, content] : system.sources)
      for (const Term & term : content)
        if (term.index == q)
          _sources.add(variable, term.coefficient);
    _sources.endRow();
  }
  std::fill_n(_always.begin(), System::first_element, true);
  for (const auto & reactant : system.reactants)
    for (const Term & term : system.species[reactant.species].content)
      _always[term.index] = true;
  for (const auto & site : system.sites)
    _always[site.conserved] = site.tied();
}

void
Inventory::load(const double * of)
{
  state = of;
  for (int q = 0; q < _system.conserved; ++q)
    reachable[q] = conserved[q] = _sources.dot(q, state);
  for (int p = 0; p < static_cast<int>(withheld.size()); ++p)
  {
    withheld[p] = false;
    if (const double moles = -leastChange(p); moles > 0)
      for (const Term & term : _system.species[_system.phases[p].species].content)
        reachable[term.index] += moles * term.coefficient;
  }
  for (int q = 0; q < _system.conserved; ++q)
  {
    presence[q] = _always[q] || reachable[q] > constants::least_element;
    if (q >= System::first_element)
      conserved[q] = presence[q] ? std::max(conserved[q], constants::ghost) : 0;
  }
  std::fill(extents.begin(), extents.end(), 0.);
}

void
Inventory::rowTotals(Basis & basis, const double * x, double * totals) const
{
  const int rows = basis.rows();
  int redox = -1;
  for (int row = 0; row < basis.free; ++row)
    if (basis.hydrogen[row] != 0 && (redox < 0 || x[row] < x[redox]))
      redox = row;
  const SparseRows & parts = redox < 0 ? basis.totals : basis.totalsApartFrom(redox);
  for (int row = 0; row < rows; ++row)
    totals[row] = parts.dot(row, conserved.data());
  if (redox >= 0)
  {
    // Below this, an oxidant or a reductant is the rounding of the water's H and O
    constexpr double unresolved = 1e-13;
    const double total = basis.totals.dot(redox, conserved.data());
    if (std::abs(total) > unresolved * std::abs(basis.hydrogen[redox]))
      for (int row = 0; row < rows; ++row)
        totals[row] += basis.redoxShare(row, redox) * total;
  }

  const auto release = [&](int species, double moles)
  {
    if (const int local = basis.subsystem.local[species]; moles != 0 && local >= 0)
      for (const Term & term : basis.contents[local])
        totals[term.index] += moles * term.coefficient;
  };
  for (int p = 0; p < static_cast<int>(withheld.size()); ++p)
    if (basis.row_of_phase[p] < 0)
      release(_system.phases[p].species, -changeOutside(p));
  for (std::size_t k = 0; k < extents.size(); ++k)
    release(_system.reactants[k].species, extents[k]);
  for (int row = 0; row < basis.free; ++row)
    if (totals[row] < constants::ghost && basis.losses[row].empty())
      totals[row] = constants::ghost;
}
} // namespace poet
