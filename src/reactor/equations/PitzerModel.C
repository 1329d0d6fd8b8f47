#include "reactor/equations/PitzerModel.h"

#include <map>

namespace poet
{
namespace
{
constexpr double standard_ion_size = 1.2, max_ion_size_change = 0.2; ///< (kg/mol)^0.5
constexpr double standard_margin = 1e-3;                             ///< K
constexpr double max_a_phi_kelvin = 350 + 273.15;

/// g(x) = 2 (1 - (1 + x) exp(-x)) / x^2 for x = alpha sqrt(I)
StrengthFunction
screening(double alpha, double root, double inverse_strength)
{
  if (alpha == 0)
    return {};
  const double x = alpha * root, decay = std::exp(-x);
  const double g = 2 * (1 - (1 + x) * decay) / (x * x), slope = (decay - g) * inverse_strength;
  return {g, slope, -(x * decay * inverse_strength / 2 + 2 * slope) * inverse_strength};
}

/// ln gamma / z^2 by Debye and Hueckel, without its curvature
StrengthFunction
debyeHueckel(double a_phi, double b, double root)
{
  const double shield = 1 / (1 + b * root);
  return {-a_phi * (root * shield + 2 * std::log(1 + b * root) / b),
          -a_phi * shield * (shield + 2) / (2 * root)};
}
} // namespace

PitzerModel::PitzerModel(PitzerParameters parameters)
  : _parameters(std::move(parameters)),
    _count(_parameters.charges.size() -
           (_parameters.mac_innes && _parameters.mac_innes->absent ? 1 : 0)),
    _places(_parameters.charges.size()),
    _column_terms(4 * _count),
    _chloride_row(_count)
{
  const auto & charges = _parameters.charges;
  for (const double z : charges)
  {
    const double size = std::abs(z);
    _solutes.push_back({z, size, z * z, size == 1 || size == 2 ? static_cast<int>(size) : 0});
  }

  std::map<std::pair<int, int>, int> pair_index;
  for (const auto & term : _parameters.terms)
  {
    const int i = term.species.at(0), j = term.species.at(1);
    if (term.kind == PitzerParameters::Kind::triple)
    {
      _term_index.push_back(static_cast<int>(_triples.size()));
      _triples.push_back({i, j, term.species.at(2)});
    }
    else if (term.kind == PitzerParameters::Kind::screened)
    {
      const std::size_t alpha =
          std::find(_alphas.begin(), _alphas.end(), term.alpha) - _alphas.begin();
      if (alpha == _alphas.size())
        _alphas.push_back(term.alpha);
      _term_index.push_back(static_cast<int>(_varying_pairs.size()));
      _varying_pairs.push_back({i, j, static_cast<int>(alpha)});
    }
    else
    {
      const auto [entry, is_new] = pair_index.emplace(std::minmax(i, j), _pairs.size());
      if (is_new)
        _pairs.push_back({i, j});
      _term_index.push_back(entry->second);
    }
  }

  const int count = static_cast<int>(charges.size()), alphas = static_cast<int>(_alphas.size());
  if (_parameters.unsymmetric_mixing)
    for (int i = 0; i < count; ++i)
      for (int j = 0; j < i; ++j)
        if (charges[i] * charges[j] > 0 && charges[i] != charges[j])
          _varying_pairs.push_back({i, j, alphas + _mixing.add(charges[i], charges[j])});
  _functions.resize(_alphas.size() + _mixing.size());
}

std::unique_ptr<IonInteraction>
PitzerModel::restrictedTo(const std::vector<int> & species) const
{
  auto kept = species;
  auto parameters = _parameters;
  if (auto & scale = parameters.mac_innes)
  {
    const std::size_t place = std::find(kept.begin(), kept.end(), scale->chloride) - kept.begin();
    scale->absent = place == kept.size();
    if (scale->absent)
      kept.push_back(scale->chloride);
    scale->chloride = static_cast<int>(place);
  }
  return std::make_unique<PitzerModel>(restrictInteractions(std::move(parameters), kept));
}

void
PitzerModel::setTemperature(double kelvin)
{
  _kelvin = kelvin;
  const TemperatureTerms at(kelvin, standard_margin);
  for (auto & pair : _pairs)
    pair.constant = pair.charge = 0;
  for (std::size_t t = 0; t < _term_index.size(); ++t)
  {
    const auto & term = _parameters.terms[t];
    const double value = at(term.series);
    switch (term.kind)
    {
      case PitzerParameters::Kind::constant:
        _pairs[_term_index[t]].constant += value;
        break;
      case PitzerParameters::Kind::charge:
        _pairs[_term_index[t]].charge += value;
        break;
      case PitzerParameters::Kind::screened:
        _varying_pairs[_term_index[t]].value = value;
        break;
      case PitzerParameters::Kind::triple:
        _triples[_term_index[t]].value = value;
        break;
    }
  }
  if (const auto & scale = _parameters.mac_innes)
  {
    _kcl_beta0 = at(scale->beta0);
    _kcl_beta1 = at(scale->beta1);
    _kcl_c_phi = at(scale->c_phi);
  }
  if (_parameters.a_phi)
    _a_phi =
        TemperatureTerms(std::min(kelvin, max_a_phi_kelvin), standard_margin)(*_parameters.a_phi);
}

void
PitzerModel::setPressure(double pressure)
{
  _pressure = pressure;
  _ion_size.fill(standard_ion_size);
  if (pressure <= 1)
    return;
  const double single = (7e-5 + 1.93e-9 * (_kelvin - 250) * (_kelvin - 250)) * pressure;
  const double twofold = _kelvin > 263
                             ? 9.65e-10 * std::pow(_kelvin - 263, 2.773) * std::pow(pressure, 0.623)
                             : single;
  _ion_size[1] -= std::min(single, max_ion_size_change);
  _ion_size[2] -= std::min(twofold, max_ion_size_change);
}

void
PitzerModel::evaluateFunctions(double a_phi)
{
  const double root = std::sqrt(_strength), inverse = 1 / _strength;
  for (std::size_t a = 0; a < _alphas.size(); ++a)
    _functions[a] = screening(_alphas[a], root, inverse);
  _mixing.evaluate(a_phi, _strength, _functions.data() + _alphas.size());

  for (std::size_t k = 0; k < _ion_size.size(); ++k)
    _debye_hueckel[k] = k > 0 && _ion_size[k] == _ion_size[0]
                            ? _debye_hueckel[0]
                            : debyeHueckel(a_phi, _ion_size[k], root);
  const double shield = 1 / (1 + standard_ion_size * root);
  _osmotic_debye_hueckel = {-a_phi * _strength * root * shield,
                            -a_phi * root * shield * (1 + shield / 2)};

  if (_parameters.mac_innes)
  {
    const auto g = screening(2, root, inverse);
    const double b = 2 * _kcl_beta0 + _kcl_beta1 * (2 * g.value + _strength * g.slope);
    const double b_slope = _kcl_beta1 * (3 * g.slope + _strength * g.curvature);
    _ln_gamma_kcl = {_debye_hueckel[1].value + _strength * (b + 1.5 * _kcl_c_phi * _strength),
                     _debye_hueckel[1].slope + b + _strength * (b_slope + 3 * _kcl_c_phi)};
  }
}

void
PitzerModel::sumInteractions()
{
  for (const auto & pair : _pairs)
  {
    Solute &i = _solutes[pair.i], &j = _solutes[pair.j];
    i.b += pair.constant * j.molality;
    i.c += pair.charge * j.molality;
    j.b += pair.constant * i.molality;
    j.c += pair.charge * i.molality;
  }
  for (const auto & pair : _varying_pairs)
  {
    Solute &i = _solutes[pair.i], &j = _solutes[pair.j];
    const auto & function = _functions[pair.function];
    const double value = pair.value * function.value, slope = pair.value * function.slope;
    i.b += value * j.molality;
    i.b_slope += slope * j.molality;
    j.b += value * i.molality;
    j.b_slope += slope * i.molality;
  }
  for (const auto & triple : _triples)
  {
    Solute &i = _solutes[triple.i], &j = _solutes[triple.j], &k = _solutes[triple.k];
    const double with_i = triple.value * i.molality;
    i.psi += triple.value * j.molality * k.molality;
    j.psi += with_i * k.molality;
    k.psi += with_i * j.molality;
  }
}

double
PitzerModel::evaluate(const Water & water, const double * molality, double * ln_gamma)
{
  const bool new_temperature = water.kelvin != _kelvin;
  if (new_temperature)
    setTemperature(water.kelvin);
  if (new_temperature || water.pressure != _pressure)
    setPressure(water.pressure);

  double total = 0, charge_sum = 0, square_sum = 0;
  for (std::size_t i = 0; i < _solutes.size(); ++i)
  {
    Solute & solute = _solutes[i];
    solute.molality = i < _count ? molality[i] : 0;
    solute.b = solute.b_slope = solute.c = solute.psi = 0;
    total += solute.molality;
    charge_sum += solute.size * solute.molality;
    square_sum += solute.square * solute.molality;
  }
  _charge_sum = charge_sum;
  _strength = std::max(square_sum / 2, min_interaction_strength);
  evaluateFunctions(_parameters.a_phi ? _a_phi : water.a_phi);
  sumInteractions();

  // These count each pair twice and each triple three times
  double b = 0, b_slope = 0, c = 0, psi = 0;
  for (const auto & solute : _solutes)
  {
    b += solute.molality * solute.b;
    b_slope += solute.molality * solute.b_slope;
    c += solute.molality * solute.c;
    psi += solute.molality * solute.psi;
  }
  _b_slope = b_slope / 2;
  _c = c / 2;

  const auto unscaled = [this](const Solute & solute)
  {
    return solute.square * (_debye_hueckel[solute.debye_hueckel].value + _b_slope) + 2 * solute.b +
           _charge_sum * solute.c + solute.size * _c + solute.psi;
  };
  const auto & scale = _parameters.mac_innes;
  const double shift = scale ? unscaled(_solutes[scale->chloride]) - _ln_gamma_kcl.value : 0;
  for (std::size_t i = 0; i < _count; ++i)
    ln_gamma[i] = unscaled(_solutes[i]) + _solutes[i].charge * shift;

  const double osmotic_excess =
      2 * _osmotic_debye_hueckel.value + b + _strength * b_slope + _charge_sum * c + 2 * psi / 3;
  return -(total + osmotic_excess) / osmotic_water_molality;
}

void
PitzerModel::addInteractionSlopes()
{
  const auto add = [this](int first, int second, double slope)
  {
    const Place &i = _places[first], &j = _places[second];
    i.row[j.column] += slope * j.weight;
    j.row[i.column] += slope * i.weight;
  };
  for (const auto & pair : _pairs)
    add(pair.i, pair.j, 2 * pair.constant + _charge_sum * pair.charge);
  for (const auto & pair : _varying_pairs)
    add(pair.i, pair.j, 2 * pair.value * _functions[pair.function].value);
  for (const auto & triple : _triples)
  {
    add(triple.i, triple.j, triple.value * _solutes[triple.k].molality);
    add(triple.i, triple.k, triple.value * _solutes[triple.j].molality);
    add(triple.j, triple.k, triple.value * _solutes[triple.i].molality);
  }
}

void
PitzerModel::differentiate(const int * columns, int count, double * slopes, double * water_slopes)
{
  if (count == 0)
    return;
  double b_curvature = 0;
  for (const auto & pair : _varying_pairs)
    b_curvature += pair.value * _functions[pair.function].curvature * _solutes[pair.i].molality *
                   _solutes[pair.j].molality;
  const double osmotic_by_strength =
      _osmotic_debye_hueckel.slope + 2 * _b_slope + _strength * b_curvature;

  for (std::size_t i = 0; i < _places.size(); ++i)
    _places[i] = {i < _count ? slopes + i * count : _chloride_row.data(), 0, 0};

  // How each column changes I, Z and, at fixed I, _b_slope and _c
  double * const d_strength = _column_terms.data();
  double * const d_charge_sum = d_strength + count;
  double * const d_b_slope = d_charge_sum + count;
  double * const d_c = d_b_slope + count;
  for (int c = 0; c < count; ++c)
  {
    const Solute & solute = _solutes[columns[c]];
    const double m = solute.molality;
    _places[columns[c]].column = c;
    _places[columns[c]].weight = m;
    d_strength[c] = m * solute.square / 2;
    d_charge_sum[c] = m * solute.size;
    d_b_slope[c] = m * solute.b_slope;
    d_c[c] = m * solute.c;
    const double half_excess =
        m * (solute.b + _strength * solute.b_slope + _charge_sum * solute.c + solute.psi) +
        _c * d_charge_sum[c] + osmotic_by_strength * d_strength[c];
    water_slopes[c] = -(m + 2 * half_excess) / osmotic_water_molality;
  }

  for (std::size_t i = 0; i < _solutes.size(); ++i)
  {
    const Solute solute = _solutes[i];
    const double by_strength =
        solute.square * (_debye_hueckel[solute.debye_hueckel].slope + b_curvature) +
        2 * solute.b_slope;
    double * const row = _places[i].row;
    for (int c = 0; c < count; ++c)
      row[c] = by_strength * d_strength[c] + solute.c * d_charge_sum[c] +
               solute.square * d_b_slope[c] + solute.size * d_c[c];
  }
  addInteractionSlopes();

  if (const auto & scale = _parameters.mac_innes)
  {
    const double * const chloride = _places[scale->chloride].row;
    double * const d_shift = _chloride_row.data();
    for (int c = 0; c < count; ++c)
      d_shift[c] = chloride[c] - _ln_gamma_kcl.slope * d_strength[c];
    for (std::size_t i = 0; i < _count; ++i)
      if (const double charge = _solutes[i].charge; charge != 0)
        for (int c = 0; c < count; ++c)
          slopes[i * count + c] += charge * d_shift[c];
  }
}
} // namespace poet
