#include "model/Settings.h"

namespace poet
{
ReactorSettings
Settings::reactor() const
{
  ReactorSettings part{chemistry, cache, {}, {}};
  part.chemistry.rescaled |= !feedback.minerals.empty() ||
                             flow.model == FlowSettings::Model::Snapshots ||
                             flow.model == FlowSettings::Model::Moose;
  for (const auto & zone : zones)
  {
    part.zones.push_back({zone.name, zone.path, zone.reactants, zone.reactantFactor()});
    part.chemistry.rescaled |=
        !zone.amount_fields.empty() ||
        (zone.amounts == ZoneSettings::Amounts::PerLitreOfRock && !zone.porosity_field.empty());
  }
  for (const auto & domain : stagnant)
  {
    part.zones.push_back(
        {"stagnant " + domain.name, domain.path, domain.reactants, domain.reactantFactor()});
    part.chemistry.rescaled |=
        domain.amounts == ZoneSettings::Amounts::PerLitreOfRock && !domain.porosity_field.empty();
  }
  const auto addInflows = [&part](const auto & openings)
  {
    for (const auto & opening : openings)
      for (const int number : opening.schedule.solution)
        part.inflows.push_back({number, opening.path + "/solution"});
  };
  addInflows(boundaries);
  addInflows(wells);
  addInflows(recharge);
  addInflows(sources);
  return part;
}
} // namespace poet
