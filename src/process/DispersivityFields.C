#include "process/DispersivityFields.h"

#include "site/FieldReader.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Puts a zone's fields in the place of its cells' coefficients
class CellReader
{
public:
  CellReader(const ProcessContext & context, std::vector<Dispersivity> & of_cell)
    : _context(context), _reader(context.domain, context.zone), _of_cell(of_cell)
  {
  }

  /// Does nothing without a name
  void take(int z,
            const std::string & parameter,
            const std::string & name,
            const FieldKind & kind,
            double Dispersivity::*member,
            double factor = 1)
  {
    const auto & zone = _context.settings.zones[z];
    if (!name.empty())
      _reader.take({z, zone.field_file, name, zone.path + "/" + parameter, kind},
                   [&](int cell, double value)
                   {
                     value = _context.porosity[cell] > 0 ? value : 0;
                     _of_cell[cell].*member = factor * value;
                     return value >= 0 && std::isfinite(value);
                   });
  }

  void takeLengths(int z, const std::string & parameter, const std::vector<std::string> & names)
  {
    if (names.empty())
      return;
    if (names.size() != 2 && names.size() != 3 && names.size() != 5)
      throw Error(_context.settings.zones[z].path + "/" + parameter,
                  "There are " + std::to_string(names.size()) + " names. Give 2, 3 or 5.");
    const FieldKind kind{"dispersivity", "in m, and at least 0", {"-", "m"}};
    const std::string & vertical = names[names.size() > 2 ? 2 : 1];
    const bool has_steep = names.size() == 5;
    take(z, parameter, names[0], kind, &Dispersivity::longitudinal);
    take(z, parameter, names[1], kind, &Dispersivity::transverse);
    take(z, parameter, vertical, kind, &Dispersivity::vertical);
    take(z, parameter, names[has_steep ? 3 : 0], kind, &Dispersivity::steep_longitudinal);
    take(z, parameter, has_steep ? names[4] : vertical, kind, &Dispersivity::steep_transverse);
    for (std::size_t cell = 0; cell < _of_cell.size(); ++cell)
      if (auto & own = _of_cell[cell]; _context.zone[cell] == z)
      {
        own.steep_longitudinal -= own.longitudinal;
        own.steep_transverse -= own.vertical;
      }
  }

private:
  const ProcessContext & _context;
  FieldReader _reader;
  std::vector<Dispersivity> & _of_cell;
};

void
requireDirections(const ProcessContext & context,
                  const Dispersivity & of_zone,
                  const std::vector<std::string> & fields,
                  const std::string & path)
{
  if (const auto & layers = context.domain.grid.layers;
      layers && !layers->has_directions &&
      (of_zone.longitudinal + of_zone.transverse + of_zone.vertical > 0 || !fields.empty()))
    throw Error(path,
                "Dispersivities need the direction of the flow, which this grid does not tell. "
                "Give MODFLOW's DISU package ANGLDEGX, and convert the model again.");
}

/// From those of the solutes in the same place
Dispersivity
forHeat(Dispersivity one, const Settings & settings, const ZoneSettings & zone)
{
  const auto &own = zone.thermal, &common = settings.heat.thermal;
  if (const auto & lengths = own.dispersivities ? own.dispersivities : common.dispersivities)
    one = {0, (*lengths)[0], (*lengths)[1], (*lengths)[2]};
  one.diffusion = one.exponent = 0;
  one.conduction = own.conductivity.value_or(common.conductivity.value_or(0)) /
                   settings.heat.water_heat_capacity;
  one.has_cross_terms = settings.transport.cross_dispersion;
  return one;
}
} // namespace

std::optional<std::vector<Dispersivity>>
readDispersivities(const ProcessContext & context)
{
  const auto & zones = context.settings.zones;
  const auto of_zones = dispersivitiesOf(context.settings);
  for (std::size_t z = 0; z < zones.size(); ++z)
    requireDirections(context, of_zones[z], zones[z].dispersivity_fields, zones[z].path);
  const auto has_fields = [](const auto & zone)
  { return !zone.diffusion_field.empty() || !zone.dispersivity_fields.empty(); };
  if (std::none_of(zones.begin(), zones.end(), has_fields))
    return {};

  std::vector<Dispersivity> of_cell;
  of_cell.reserve(context.zone.size());
  for (const int zone : context.zone)
    of_cell.push_back(of_zones[zone]);
  const FieldKind diffusion{"diffusion", "in m^2/s, and at least 0", {"-", "m2/s", "m^2/s"}};
  CellReader reader(context, of_cell);
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    const auto & zone = zones[z];
    if (!zone.diffusion_field.empty() &&
        context.settings.transport.diffusion_model == TransportSettings::Diffusion::BySpecies)
      throw Error(zone.path + "/diffusion_field", "Diffusion by species takes no such field.");
    reader.take(z, "diffusion_field", zone.diffusion_field, diffusion, &Dispersivity::diffusion);
    reader.takeLengths(z, "dispersivity_fields", zone.dispersivity_fields);
  }
  return of_cell;
}

std::vector<Dispersivity>
thermalCoefficientsOf(const Settings & settings)
{
  auto of_zones = dispersivitiesOf(settings);
  for (std::size_t zone = 0; zone < of_zones.size(); ++zone)
    of_zones[zone] = forHeat(of_zones[zone], settings, settings.zones[zone]);
  return of_zones;
}

std::optional<std::vector<Dispersivity>>
readThermalCoefficients(const ProcessContext & context)
{
  const auto & settings = context.settings;
  const auto & zones = settings.zones;
  const auto of_zones = thermalCoefficientsOf(settings);
  for (std::size_t z = 0; z < zones.size(); ++z)
    requireDirections(context, of_zones[z], zones[z].thermal_dispersivity_fields, zones[z].path);
  const auto of_solutes = readDispersivities(context);
  const auto has_fields = [](const auto & zone)
  { return !zone.thermal_conductivity_field.empty() || !zone.thermal_dispersivity_fields.empty(); };
  if (!of_solutes && std::none_of(zones.begin(), zones.end(), has_fields))
    return {};

  std::vector<Dispersivity> of_cell;
  of_cell.reserve(context.zone.size());
  for (const int zone : context.zone)
    of_cell.push_back(of_solutes ? forHeat((*of_solutes)[of_cell.size()], settings, zones[zone])
                                 : of_zones[zone]);
  const FieldKind conductivity{
      "thermal conductivity", "in W/(m K), and at least 0", {"-", "w/m/k", "w/mk"}};
  CellReader reader(context, of_cell);
  for (int z = 0; z < static_cast<int>(zones.size()); ++z)
  {
    reader.take(z,
                "thermal_conductivity_field",
                zones[z].thermal_conductivity_field,
                conductivity,
                &Dispersivity::conduction,
                1 / settings.heat.water_heat_capacity);
    reader.takeLengths(z, "thermal_dispersivity_fields", zones[z].thermal_dispersivity_fields);
  }
  return of_cell;
}
} // namespace poet
