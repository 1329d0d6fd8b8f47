// The equations for the potentials of surfaces, and for the water in their Donnan layers
#include "reactor/equations/Balances.h"

#include "reactor/equations/Constants.h"

#include <algorithm>

namespace poet
{
using namespace constants;
using System = ChemicalSystem;

/// m2. Adds `weight` times the gradient of its logarithm.
double
Balances::area(const System::Surface & surface, double weight, double * by_unknowns) const
{
  const System::Site & site = _system.sites[surface.site];
  if (!site.tied())
    return std::max(surface.specific_area * grams[&surface - _system.surfaces.data()], ghost);
  if (by_unknowns)
    by_unknowns[_speciation.basis->auxiliary(site.unknown)] += weight;
  return surface.specific_area * std::exp(_speciation.auxiliary(site.unknown)) / site.per_mole;
}

void
Balances::chargeRow(int unknown, const Terms & charges, double demand, double unit, bool with_row)
{
  // The demand is written as the difference of two positive parts, whose product is unit squared
  const double root = std::sqrt(demand * demand + 4 * unit * unit);
  const double larger = (root + std::abs(demand)) / 2, smaller = unit * unit / larger;
  const double wanted = demand > 0 ? larger : smaller, offered = demand > 0 ? smaller : larger;
  const double * moles = _speciation.moles.data();
  double positive = offered, negative = wanted;
  for (const auto & [i, charge] : charges)
    (charge > 0 ? positive : negative) += std::abs(charge) * moles[i];
  residuals[unknown] = std::log(positive / negative);
  if (!with_row)
    return;

  Term * next = _terms.data();
  for (const auto & [i, charge] : charges)
    *next++ = {i, charge * moles[i] / (charge > 0 ? positive : negative)};
  const int width = _speciation.basis->width;
  double * row = _factors.row(unknown);
  dense::sumRows(_terms.data(), static_cast<int>(charges.size()), _speciation.slopes(), width, row);
  const double by_demand = (offered / positive + wanted / negative) / root;
  for (int j = 0; j < width; ++j)
    row[j] -= by_demand * _row[j];
}

/// The charge that a diffuse layer balances, in mol. Adds its gradient at constant area to `_row`.
double
Balances::diffuseCharge(const System::Surface & surface, int unknown, double unit)
{
  const Basis & basis = *_speciation.basis;
  const double psi = _speciation.x[unknown];
  const int strength = basis.auxiliary(System::ionic_strength);
  const double scale = unit * std::exp(_speciation.x[strength] / 2);
  constexpr double nearly_zero = 1e-7;
  if (surface.model != System::Surface::Model::ThreePlanes || surface.layer_potential >= 0 ||
      std::abs(psi) < nearly_zero)
  {
    // Gouy and Chapman's, of a symmetric electrolyte
    const double grown = std::exp(psi / 2), charge = scale * (grown - 1 / grown);
    _row[unknown] += scale * (grown + 1 / grown) / 2;
    _row[strength] += charge / 2;
    return charge;
  }

  // Grahame's, in which a singly charged ion makes up for any imbalance
  constexpr int most_charge = 8;
  const auto bend = [psi](double z) { return std::expm1(-z * psi) + z * psi; };
  std::array<double, 2 * most_charge + 1> known{};
  const double per_kg = std::exp(-_speciation.auxiliary(System::water_mass));
  const int solutes = basis.subsystem.solutes;
  double imbalance = 0, sum = 0, by_psi = 0;
  for (int i = 0; i < solutes; ++i)
    imbalance += _speciation.species(i).charge * _speciation.moles[i];
  const double filler = imbalance > 0 ? -1 : 1, filled = bend(filler);
  for (int i = 0; i < solutes; ++i)
  {
    const double z = _speciation.species(i).charge, molality = _speciation.moles[i] * per_kg;
    const bool whole = z == std::rint(z) && std::abs(z) <= most_charge;
    double other = 0;
    double & bent = whole ? known[static_cast<int>(z) + most_charge] : other;
    if (bent == 0 && z != 0)
      bent = bend(z);
    _terms[i] = {i, molality * (bent - z * filler * filled)};
    sum += _terms[i].coefficient;
    by_psi += molality * z * (filled - filler * psi - bent + z * psi);
  }
  const double charge = std::copysign(unit * std::sqrt(std::abs(sum)), psi);
  if (const double * slopes = _speciation.slopes())
  {
    dense::sumRows(_terms.data(), solutes, slopes, basis.width, _other_row.data());
    _other_row[unknown] += by_psi;
    _other_row[basis.auxiliary(System::water_mass)] -= sum;
    for (int j = 0; j < basis.width; ++j)
      _row[j] += charge / (2 * sum) * _other_row[j];
  }
  return charge;
}

void
Balances::surface(std::size_t which, bool with_rows)
{
  using Model = System::Surface::Model;
  const Basis & basis = *_speciation.basis;
  const System::Surface & surface = _system.surfaces[which];
  const int first = basis.auxiliary(surface.potential);
  const double * psi = &_speciation.x[first];
  const double rt = gas_constant * _speciation.kelvin, square_metres = area(surface, 0, nullptr);
  const double diffuse =
      square_metres / faraday *
      std::sqrt(2000 * _speciation.water.permittivity * vacuum_permittivity * rt);
  const double per_farad = square_metres * rt / (faraday * faraday);

  const int planes = surface.model == Model::ThreePlanes ? 3 : 1;
  for (int plane = 0; plane < planes; ++plane)
  {
    std::fill_n(_row.begin(), basis.width, 0.);
    double demand = 0, unit = 0;
    const auto capacitor = [&](double capacitance, int other)
    {
      const double capacity = capacitance * per_farad;
      demand += capacity * (psi[plane] - (other < planes ? psi[other] : 0));
      unit += capacity;
      _row[first + plane] += capacity;
      if (other < planes)
        _row[first + other] -= capacity;
    };
    if (plane == 1 || (plane == 2 && surface.layer_potential < 0))
      capacitor(surface.capacitance[plane - 1], plane - 1);
    if (plane + 1 < planes || surface.model == Model::ConstantCapacitance)
      capacitor(surface.capacitance[plane], plane + 1);
    else
    {
      demand += diffuseCharge(surface, first + plane, diffuse);
      unit += diffuse * std::exp(_speciation.auxiliary(System::ionic_strength) / 2);
    }
    area(surface, demand, _row.data());
    // Between planes the equations are nearly linear as they stand, and a wide unit keeps them so
    constexpr double wide = 10;
    chargeRow(first + plane,
              basis.subsystem.charges[which][plane],
              demand,
              planes > 1 ? wide * unit : unit,
              with_rows);
  }
  if (surface.layer_water >= 0)
    layerWater(surface, with_rows);
}

void
Balances::layerWater(const System::Surface & surface, bool with_row)
{
  const Basis & basis = *_speciation.basis;
  const auto & layers = _system.donnan;
  const int unknown = basis.auxiliary(surface.layer_water);
  std::fill_n(_row.begin(), basis.width, 0.);
  double kg = area(surface, 1, _row.data());
  if (layers.debye_lengths == 0)
    kg *= 1000 * layers.thickness;
  else
  {
    // The layers line a cylindrical pore, which holds all the water
    double all_area = 0, all_water = std::exp(_speciation.auxiliary(System::water_mass));
    for (const auto & one : _system.surfaces)
    {
      all_area += area(one, 0, nullptr);
      all_water += std::exp(_speciation.auxiliary(one.layer_water));
    }
    const int strength = basis.auxiliary(System::ionic_strength);
    const double rt = gas_constant * _speciation.kelvin;
    const double debye = std::sqrt(_speciation.water.permittivity * vacuum_permittivity * rt /
                                   (2000 * std::exp(_speciation.x[strength]))) /
                         faraday;
    const double depth = layers.debye_lengths * debye * all_area / (0.002 * all_water);
    const bool limited = depth >= 1 || depth * (2 - depth) > layers.limit;
    const double by_depth = limited ? 0 : 1 - depth / (2 - depth);
    kg *= all_water / all_area * (limited ? layers.limit : depth * (2 - depth));

    _row[strength] -= by_depth / 2;
    const auto addWater = [&](int water)
    {
      _row[basis.auxiliary(water)] +=
          (1 - by_depth) * std::exp(_speciation.auxiliary(water)) / all_water;
    };
    addWater(System::water_mass);
    for (const auto & one : _system.surfaces)
    {
      addWater(one.layer_water);
      area(one, (by_depth - 1) * area(one, 0, nullptr) / all_area, _row.data());
    }
  }
  residuals[unknown] = _speciation.x[unknown] - std::log(kg);
  if (!with_row)
    return;
  double * row = _factors.row(unknown);
  std::transform(_row.begin(), _row.begin() + basis.width, row, std::negate<>());
  row[unknown] += 1;
}
} // namespace poet
