#include "reactor/cache/Scales.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
using Kind = StateLayout::Kind;

/// mol/L: the least scale of an amount
constexpr double least_amount = 1e-10;
/// mol/L: that of the totals of H+ and O2, which carry the rounding of 55 mol of water
constexpr double least_difference = 1e-7;
/// They also carry PHREEQC's residual of what is sorbed, so their scale is at least this share of
/// it
constexpr double sorbed_noise = 1e-3;
/// Rates change severalfold over this many kelvin
constexpr double temperature_range = 40;
/// For the logarithm of the step's length. It is wide, since LocalFit expects the effect of that.
constexpr double step_range = 12;
} // namespace

Scales::Scales(const StateSpace & space)
  : _space(space),
    _maxima(space.record().state + space.record().answer),
    _weights(space.dimensions()),
    _sizes(space.record().answer),
    _reaches(space.record().state),
    _rebased(space.record().state)
{
}

void
Scales::seePoint(const double * point)
{
  for (std::size_t v = 0; v < _rebased.size(); ++v)
    _maxima[v] = std::max(_maxima[v], std::abs(point[v]));
}

void
Scales::seeAnswer(const double * answer)
{
  const std::size_t width = _rebased.size();
  _space.rebase(answer, _rebased.data());
  for (std::size_t v = 0; v < _sizes.size(); ++v)
    _maxima[width + v] =
        std::max(_maxima[width + v], std::abs(v < width ? _rebased[v] : answer[v]));
}

void
Scales::agree(MPI_Comm comm)
{
  MPI_Allreduce(
      MPI_IN_PLACE, _maxima.data(), static_cast<int>(_maxima.size()), MPI_DOUBLE, MPI_MAX, comm);

  const StateLayout & layout = _space.layout();
  const std::size_t width = layout.width();
  double sorbed = 0;
  for (std::size_t v = 0; v < _sizes.size(); ++v)
  {
    _sizes[v] = std::max(_maxima[width + v], least_amount);
    if (v < width && layout.variables[v].kind == Kind::Sorbed)
      sorbed = std::max(sorbed, _sizes[v]);
  }
  for (const std::size_t v : {StateSpace::acidity, StateSpace::oxidant})
    _sizes[v] = std::max({_sizes[v], least_difference, sorbed_noise * sorbed});

  for (std::size_t v = 0; v < width; ++v)
  {
    const StateLayout::Variable & variable = layout.variables[v];
    _reaches[v] = std::max(_maxima[v], _sizes[v]);
    _weights[v] = 1 / _reaches[v];
    if (v < layout.components || variable.kind == Kind::Property)
      continue;

    // The amount of it that would empty the water of its scarcest element, or else of its acidity
    double dissolved = infinity;
    for (std::size_t c = StateLayout::first_element; c < variable.content.size(); ++c)
      if (variable.content[c] != 0)
        dissolved = std::min(dissolved, _reaches[c] / std::abs(variable.content[c]));
    if (dissolved == infinity && variable.kind == Kind::Sorbed)
      dissolved = _reaches[StateSpace::acidity];

    if (variable.kind == Kind::Sorbed)
    {
      // A solve pools it with what is dissolved, so a small share hardly matters
      _weights[v] = 1 / std::max(_reaches[v], dissolved);
      _reaches[v] = dissolved;
      continue;
    }
    _reaches[v] = std::min(_reaches[v], dissolved);
    // While a phase in equilibrium lasts, its amount changes nothing; a kinetic one's, only a rate
    if (variable.kind == Kind::EquilibriumPhase)
      _weights[v] *= 0.1;
    if (variable.kind == Kind::Kinetic)
      _weights[v] *= 0.5;
  }
  _weights[StateSpace::temperature] = 1 / temperature_range;
  _reaches[StateSpace::temperature] = temperature_range;
  _weights[_space.stepCoordinate()] = 1 / step_range;
}
} // namespace poet
