#include "process/InitialFields.h"

#include "site/FieldReader.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace poet
{
namespace
{
/// PHREEQC cannot take sites that are tied to a phase in a cell that lacks their elements
double
leastAmount(const StateLayout & layout, const std::map<std::size_t, double> & shares)
{
  const auto is_phase = [&](const auto & share)
  { return layout.variables[share.first].kind == StateLayout::Kind::EquilibriumPhase; };
  return shares.size() > 1 && std::any_of(shares.begin(), shares.end(), is_phase) ? 1e-20 : 0;
}
} // namespace

InitialFields::InitialFields(ProcessContext & context) : _context(context)
{
  FieldReader reader(context.domain, context.zone);
  for (int zone = 0; zone < static_cast<int>(context.settings.zones.size()); ++zone)
  {
    readSolutions(reader, zone);
    readTemperatures(reader, zone);
    readAmounts(reader, zone);
  }
}

void
InitialFields::readSolutions(FieldReader & reader, int zone)
{
  const auto & settings = _context.settings.zones[zone];
  if (settings.solution_field.empty())
    return;
  const FieldKind kind{"solution", "the number of a SOLUTION in the PHREEQC file", {"-"}};
  const auto & known = _context.chemistry->solutionTemperatures();
  auto & temperature = _context.given_temperature.change();
  const auto accept = [&](int cell, double value)
  {
    if (_context.porosity[cell] == 0)
      return true;
    if (!(value >= 0 && value <= std::numeric_limits<int>::max()) || value != std::floor(value))
      return false;
    const auto found = known.find(static_cast<int>(value));
    if (found == known.end())
      return false;
    _solutions.emplace_back(cell, found->first);
    temperature[cell] = found->second;
    return true;
  };
  reader.take(
      {zone, settings.field_file, settings.solution_field, settings.path + "/solution_field", kind},
      accept);
}

void
InitialFields::readTemperatures(FieldReader & reader, int zone)
{
  const auto & settings = _context.settings.zones[zone];
  if (settings.temperature_field.empty())
    return;
  const FieldKind kind{"temperature", "in degrees Celsius, from -50 to 350", {"-", "c", "degc"}};
  auto & temperature = _context.given_temperature.change();
  const auto accept = [&](int cell, double value)
  {
    if (_context.porosity[cell] == 0)
      return true;
    temperature[cell] = value;
    return value >= -50 && value <= 350;
  };
  const std::string path = settings.path + "/temperature_field";
  reader.take({zone, settings.field_file, settings.temperature_field, path, kind}, accept);
}

void
InitialFields::readAmounts(FieldReader & reader, int zone)
{
  const auto & settings = _context.settings.zones[zone];
  const auto & names = settings.field_reactants;
  const std::string path = settings.path + "/amount_fields";
  if (names.size() != settings.amount_fields.size())
    throw Error(names.empty() ? path : settings.path + "/reactants",
                "There are " + std::to_string(settings.amount_fields.size()) +
                    " 'amount_fields' for " + std::to_string(names.size()) +
                    " 'reactants'. Give one for each.");

  const FieldKind kind{
      "amount", "in mol/L, and at least 0", {"-", "mol", "mol/l", "mol/dm3", "mol/dm^3"}};
  std::map<std::size_t, std::string> setters;
  for (std::size_t i = 0; i < names.size(); ++i)
  {
    auto & amounts = _amounts.emplace_back();
    amounts.are_per_rock = settings.amounts == ZoneSettings::Amounts::PerLitreOfRock;
    amounts.shares = _context.chemistry->shares(zone, names[i], settings.path + "/reactants");
    for (const auto & share : amounts.shares)
      if (const auto [setter, is_new] = setters.emplace(share.first, names[i]); !is_new)
        throw Error(settings.path + "/reactants",
                    setter->second + " and " + names[i] +
                        " keep their proportion. Name only one of them.");
    const double least = leastAmount(_context.layout(), amounts.shares);
    const auto accept = [&](int cell, double value)
    {
      if (_context.porosity[cell] == 0)
        return true;
      amounts.of_cells.emplace_back(cell, std::max(value, least));
      return value >= 0 && std::isfinite(value);
    };
    reader.take({zone, settings.field_file, settings.amount_fields[i], path, kind}, accept);
  }
}

void
InitialFields::apply() const
{
  double * rows = _context.amounts.change().data();
  const std::size_t width = _context.amounts.width();
  for (const auto & [cell, number] : _solutions)
    if (_context.water[cell] > 0)
    {
      const auto solution = _context.perLitre(_context.chemistry->solution(number));
      std::copy(solution.begin(), solution.end(), rows + cell * width);
    }
  for (const auto & amounts : _amounts)
    for (const auto & [cell, value] : amounts.of_cells)
      if (const double water = _context.water[cell]; water > 0)
      {
        const double factor = amounts.are_per_rock ? _context.wetRock(cell) / water : 1;
        for (const auto & [variable, share] : amounts.shares)
          rows[cell * width + variable] = share * value * factor;
      }
}
} // namespace poet
