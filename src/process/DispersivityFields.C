#include "process/DispersivityFields.h"

#include "site/FieldReader.h"

#include <algorithm>
#include <cmath>

namespace poet
{
std::optional<std::vector<Dispersivity>>
readDispersivities(const ProcessContext & context)
{
  const auto & zones = context.settings.zones;
  const auto of_zones = dispersivitiesOf(context.settings);
  const auto & layers = context.domain.grid.layers;
  for (std::size_t z = 0; layers && !layers->has_directions && z < zones.size(); ++z)
    if (const auto & own = of_zones[z]; own.longitudinal + own.transverse + own.vertical > 0 ||
                                        !zones[z].dispersivity_fields.empty())
      throw Error(zones[z].path,
                  "Dispersivities need the direction of the flow, which this grid does not tell. "
                  "Give MODFLOW's DISU package ANGLDEGX, and convert the model again.");
  const auto has_fields = [](const auto & zone)
  { return !zone.diffusion_field.empty() || !zone.dispersivity_fields.empty(); };
  if (std::none_of(zones.begin(), zones.end(), has_fields))
    return {};

  std::vector<Dispersivity> of_cell;
  of_cell.reserve(context.zone.size());
  for (const int zone : context.zone)
    of_cell.push_back(of_zones[zone]);
  const FieldKind diffusion{"diffusion", "in m^2/s, and at least 0", {"-", "m2/s", "m^2/s"}};
  const FieldKind dispersivity{"dispersivity", "in m, and at least 0", {"-", "m"}};
  FieldReader reader(context.domain, context.zone);
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    const auto & zone = zones[z];
    const auto & names = zone.dispersivity_fields;
    const auto take = [&](const std::string & name, double Dispersivity::*member)
    {
      const bool is_length = member != &Dispersivity::diffusion;
      reader.take({z,
                   zone.field_file,
                   name,
                   zone.path + (is_length ? "/dispersivity_fields" : "/diffusion_field"),
                   is_length ? dispersivity : diffusion},
                  [&](int cell, double value)
                  {
                    value = context.porosity[cell] > 0 ? value : 0;
                    of_cell[cell].*member = value;
                    return value >= 0 && std::isfinite(value);
                  });
    };
    if (!zone.diffusion_field.empty() &&
        context.settings.transport.diffusion_model == TransportSettings::Diffusion::BySpecies)
      throw Error(zone.path + "/diffusion_field", "Diffusion by species takes no such field.");
    if (!zone.diffusion_field.empty())
      take(zone.diffusion_field, &Dispersivity::diffusion);
    if (names.empty())
      continue;
    if (names.size() != 2 && names.size() != 3 && names.size() != 5)
      throw Error(zone.path + "/dispersivity_fields",
                  "There are " + std::to_string(names.size()) + " names. Give 2, 3 or 5.");
    take(names[0], &Dispersivity::longitudinal);
    take(names[1], &Dispersivity::transverse);
    take(names[names.size() > 2 ? 2 : 1], &Dispersivity::vertical);
    if (names.size() < 5)
      continue;
    take(names[3], &Dispersivity::steep_longitudinal);
    take(names[4], &Dispersivity::steep_transverse);
    for (std::size_t cell = 0; cell < of_cell.size(); ++cell)
      if (auto & own = of_cell[cell]; context.zone[cell] == z)
      {
        own.steep_longitudinal -= own.longitudinal;
        own.steep_transverse -= own.vertical;
      }
  }
  return of_cell;
}
} // namespace poet
