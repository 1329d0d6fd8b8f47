#include "reactor/cache/StateSpace.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace poet
{
StateSpace::StateSpace(const StateLayout & layout) : _layout(layout), _record(layout)
{
  for (std::size_t c = StateLayout::first_element; c < layout.components; ++c)
    if (const auto & master = layout.masters[c];
        master.hydrogen > 0 || master.oxygen > 0 || std::abs(master.charge) > 2)
      _acids_and_bases.push_back(c);

  using Kind = StateLayout::Kind;
  for (std::size_t v = layout.components; v < layout.width(); ++v)
  {
    const StateLayout::Variable & variable = layout.variables[v];
    if (variable.kind != Kind::Sorbed && variable.kind != Kind::Property)
      _phases.push_back(v);
    for (std::size_t c = 0; c < variable.content.size(); ++c)
      if (variable.content[c] != 0)
        _shares.push_back({v, c, variable.content[c]});
  }
}

void
StateSpace::rebase(const double * state, double * coordinates) const
{
  double hydrogen = state[StateLayout::hydrogen], oxygen = state[StateLayout::oxygen],
         protons = state[StateLayout::charge];
  for (std::size_t c = StateLayout::first_element; c < _layout.components; ++c)
  {
    const StateLayout::MasterSpecies & master = _layout.masters[c];
    const double moles = state[c] / master.atoms;
    hydrogen -= moles * master.hydrogen;
    oxygen -= moles * master.oxygen;
    protons -= moles * master.charge;
  }
  const double water = (hydrogen - protons) / 2;
  std::copy_n(state, _record.state, coordinates);
  coordinates[StateLayout::water] += water;
  coordinates[acidity] = protons;
  coordinates[oxidant] = (oxygen - water) / 2;
  coordinates[temperature] = 0;
}

void
StateSpace::locate(const double * question, double * point) const
{
  rebase(question + Record::State, point);
  point[temperature] = question[Record::Temperature];
  point[stepCoordinate()] = question[Record::Step] > 0 ? std::log(question[Record::Step]) : 0;
}

Key
StateSpace::family(const double * question) const
{
  const std::array<double, 3> conditions{
      question[Record::Zone], question[Record::Time], question[Record::Step] > 0 ? 1.0 : 0.0};
  return keyOf(conditions.data(), conditions.size(), assemblage(question + Record::State));
}

std::uint64_t
StateSpace::assemblage(const double * state) const
{
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const std::size_t phase : _phases)
    if (state[phase] > 0)
      digest = joined(digest, phase);
  return digest;
}

void
StateSpace::balance(double * change) const
{
  std::fill_n(change, _layout.components, 0.0);
  for (const Share & share : _shares)
    change[share.component] -= share.moles * change[share.variable];
}
} // namespace poet
