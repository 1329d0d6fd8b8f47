#include "reactor/equations/SitModel.h"

namespace poet
{
namespace
{
constexpr double ion_size = 1.5;    ///< (kg/mol)^0.5
constexpr double sit_margin = 1e-2; ///< K
constexpr double ln_10 = 2.302585092994046;
} // namespace

SitModel::SitModel(SitParameters parameters)
  : _parameters(std::move(parameters)),
    _molality(_parameters.charges.size()),
    _column(_molality.size()),
    _by_strength(_molality.size()),
    _d_strength(_molality.size())
{
  for (const auto & term : _parameters.terms)
  {
    const int i = term.species.at(0), j = term.species.at(1);
    const bool neutral = _parameters.charges.at(i) == 0 && _parameters.charges.at(j) == 0;
    _pairs.push_back({i, j, static_cast<int>(term.kind), neutral ? 0.5 : 1});
  }
}

std::unique_ptr<IonInteraction>
SitModel::restrictedTo(const std::vector<int> & species) const
{
  return std::make_unique<SitModel>(restrictInteractions(_parameters, species));
}

double
SitModel::evaluate(const Water & water, const double * molality, double * ln_gamma)
{
  if (water.kelvin != _kelvin)
  {
    _kelvin = water.kelvin;
    const TemperatureTerms at(_kelvin, sit_margin);
    for (std::size_t p = 0; p < _pairs.size(); ++p)
      _pairs[p].value = ln_10 * at(_parameters.terms[p].series);
  }

  const auto & charges = _parameters.charges;
  double total = 0, square_sum = 0;
  for (std::size_t i = 0; i < charges.size(); ++i)
  {
    _molality[i] = molality[i];
    total += molality[i];
    square_sum += charges[i] * charges[i] * molality[i];
  }
  _strength = std::max(square_sum / 2, min_interaction_strength);
  _factors = {{{1, 0}, {_strength, 1}, {std::log10(_strength), 1 / (ln_10 * _strength)}}};

  const double a = 3 * water.a_phi, root = std::sqrt(_strength), t = 1 + ion_size * root;
  const double debye_hueckel = -a * root / t;
  _debye_hueckel_slope = -a / (2 * root * t * t);
  for (std::size_t i = 0; i < charges.size(); ++i)
    ln_gamma[i] = charges[i] * charges[i] * debye_hueckel;
  double osmotic_excess = -2 * a / (ion_size * ion_size * ion_size) * (t - 2 * std::log(t) - 1 / t);

  for (const auto & pair : _pairs)
  {
    const double epsilon = pair.value * _factors[pair.kind].value;
    ln_gamma[pair.i] += epsilon * _molality[pair.j];
    ln_gamma[pair.j] += epsilon * _molality[pair.i];
    osmotic_excess += pair.osmotic_weight * epsilon * _molality[pair.i] * _molality[pair.j];
  }
  return -(total + osmotic_excess) / osmotic_water_molality;
}

void
SitModel::differentiate(const int * columns, int count, double * slopes, double * water_slopes)
{
  const auto & charges = _parameters.charges;
  for (std::size_t i = 0; i < charges.size(); ++i)
  {
    _by_strength[i] = charges[i] * charges[i] * _debye_hueckel_slope;
    _column[i] = -1;
  }
  double osmotic_by_strength = 2 * _strength * _debye_hueckel_slope;
  for (const auto & pair : _pairs)
    if (const double slope = pair.value * _factors[pair.kind].slope; slope != 0)
    {
      _by_strength[pair.i] += slope * _molality[pair.j];
      _by_strength[pair.j] += slope * _molality[pair.i];
      osmotic_by_strength += pair.osmotic_weight * slope * _molality[pair.i] * _molality[pair.j];
    }

  for (int c = 0; c < count; ++c)
  {
    const int k = columns[c];
    _column[k] = c;
    _d_strength[c] = charges[k] * charges[k] * _molality[k] / 2;
    water_slopes[c] = _molality[k] + osmotic_by_strength * _d_strength[c];
  }
  for (std::size_t i = 0; i < charges.size(); ++i)
  {
    const double by_strength = _by_strength[i];
    for (int c = 0; c < count; ++c)
      slopes[i * count + c] = by_strength * _d_strength[c];
  }

  const auto add = [&](const Pair & pair, std::size_t row, int partner)
  {
    if (const int c = _column[partner]; c >= 0)
    {
      const double slope = pair.value * _factors[pair.kind].value * _molality[partner];
      slopes[row * count + c] += slope;
      water_slopes[c] += pair.osmotic_weight * slope * _molality[row];
    }
  };
  for (const auto & pair : _pairs)
  {
    add(pair, pair.i, pair.j);
    add(pair, pair.j, pair.i);
  }
  for (int c = 0; c < count; ++c)
    water_slopes[c] /= -osmotic_water_molality;
}
} // namespace poet
