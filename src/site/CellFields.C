#include "site/CellFields.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "site/FieldReader.h"

#include <algorithm>

namespace poet
{
namespace
{
void
checkNames(const ZoneSettings & zone, int dimension)
{
  const auto axes = zone.permeability_field.size();
  if (!zone.field_file.empty() && zone.porosity_field.empty() && axes == 0 &&
      zone.solution_field.empty() && zone.amount_fields.empty() && zone.temperature_field.empty() &&
      zone.diffusion_field.empty() && zone.dispersivity_fields.empty() &&
      zone.solid_heat_capacity_field.empty() && zone.thermal_conductivity_field.empty() &&
      zone.thermal_dispersivity_fields.empty())
    throw Error(zone.path + "/field_file",
                "Name what to take from this file in 'porosity_field', 'permeability_field', "
                "'solution_field' or another of the zone's fields.");
  if (axes > 1 && axes != 3 && axes != static_cast<std::size_t>(dimension))
    throw Error(zone.path + "/permeability_field",
                "There are " + std::to_string(axes) + " names. Give one, or one for each axis.");
}

void
checkPermeability(const ZoneSettings & zone)
{
  if (!zone.permeability || !zone.permeability_field.empty())
    return;
  for (const double factor : zone.anisotropy)
    if (!isPermeability(*zone.permeability * factor))
      throw Error(zone.path + "/permeability",
                  "It is " + describe(*zone.permeability * factor) +
                      (factor == 1 ? "" : " with its 'anisotropy'") +
                      ". The permeability must be " + permeability_range + ".");
}
} // namespace

Medium
readMedium(const Domain & domain,
           const std::vector<ZoneSettings> & zones,
           const std::vector<int> & zone_of_cell)
{
  const FieldKind porosity{"porosity",
                           "from 0, for an inactive cell, to 1",
                           {"-", "1", "fraction", "m3/m3", "m^3/m^3", "m\xC2\xB3/m\xC2\xB3"}};
  const FieldKind permeability{
      "permeability", permeability_range, {"-", "m2", "m^2", "m**2", "m\xB2", "m\xC2\xB2"}};
  Medium medium = mediumOf(zones, zone_of_cell);
  FieldReader reader(domain, zone_of_cell);
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    const auto & zone = zones[z];
    checkNames(zone, domain.grid.dimension);
    checkPermeability(zone);
    if (!zone.porosity_field.empty())
      reader.take(
          {z, zone.field_file, zone.porosity_field, zone.path + "/porosity_field", porosity},
          [&](int cell, double value)
          {
            medium.porosity[cell] = zone.active ? value : 0;
            return medium.porosity[cell] >= 0 && medium.porosity[cell] <= 1;
          });
    const auto & names = zone.permeability_field;
    for (std::size_t axis = 0; !names.empty() && axis < 3; ++axis)
      reader.take({z,
                   zone.field_file,
                   names[std::min(axis, names.size() - 1)],
                   zone.path + "/permeability_field",
                   permeability},
                  [&](int cell, double value)
                  {
                    const double given = medium.porosity[cell] > 0 ? value : 0;
                    medium.permeability[cell][axis] = given * zone.anisotropy[axis];
                    return isPermeability(given) && isPermeability(medium.permeability[cell][axis]);
                  });
  }
  return medium;
}
} // namespace poet
