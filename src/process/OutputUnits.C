#include "process/OutputUnits.h"

#include <algorithm>

namespace poet
{
OutputUnits::OutputUnits(ChemistrySettings::Units units,
                         Chemistry & chemistry,
                         const std::vector<int> & zone,
                         const Field & amounts,
                         const Field & temperature)
  : _units(units),
    _chemistry(chemistry),
    _zone(zone),
    _amounts(amounts),
    _temperature(temperature),
    _inputs{&amounts, &temperature}
{
}

void
OutputUnits::apply(OutputField & output)
{
  using Units = ChemistrySettings::Units;
  if (_units == Units::MolPerLitreOfPores)
    return;
  const bool is_molal = _units == Units::MolPerKgw, is_mass = _units == Units::MgPerLitre;
  output.units = is_molal ? "mol/kgw" : is_mass ? "mg/L" : "mol/L";
  const double mass = is_mass ? 1e3 * _chemistry.molarMass(output.columns.front()) : 1;
  output.factor = [this, mass](std::size_t cell)
  { return _amounts.row(cell)[StateLayout::water] > 0 ? mass / size(cell) : 0; };
}

double
OutputUnits::factor(std::size_t component, const Chemistry::Size & size) const
{
  using Units = ChemistrySettings::Units;
  if (_units == Units::MolPerLitreOfPores)
    return 1;
  return (_units == Units::MgPerLitre ? 1e3 * _chemistry.molarMass(component) : 1) /
         (_units == Units::MolPerKgw ? size.water : size.litres);
}

double
OutputUnits::size(std::size_t cell)
{
  if (_inputs.isStale() || _sizes.empty())
    _sizes.assign(_zone.size(), 0);
  _inputs.markCurrent();
  if (_sizes[cell] > 0)
    return _sizes[cell];

  const double * row = _amounts.row(cell);
  const std::size_t components = _chemistry.layout().components;
  if (cell > 0 && _sizes[cell - 1] > 0 && _zone[cell - 1] == _zone[cell] &&
      _temperature[cell - 1] == _temperature[cell] &&
      std::equal(row, row + components, _amounts.row(cell - 1)))
    return _sizes[cell] = _sizes[cell - 1];
  const auto found = _chemistry.solutionSize(_zone[cell], _temperature[cell], row);
  return _sizes[cell] = _units == ChemistrySettings::Units::MolPerKgw ? found.water : found.litres;
}
} // namespace poet
