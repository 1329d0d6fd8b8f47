#include "flow/Flow.h"

#include "flow/DarcyFlow.h"
#include "flow/UniformFlow.h"
#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
std::unique_ptr<Flow>
makeFlow(Domain & domain, const Settings & settings, const Openings & openings)
{
  if (domain.grid.layers && settings.flow.model != FlowSettings::Model::None)
    throw Error(settings.flow.path + "/model",
                "A MODFLOW grid has no sides, and takes its flow from 'model = snapshots'.");
  const bool is_uniform = settings.flow.model == FlowSettings::Model::Uniform;
  const Point & drive = is_uniform ? settings.flow.darcy_velocity : settings.flow.gravity;
  if (const int radius = domain.grid.radial_axis; radius >= 0 && drive[radius] != 0)
    throw Error(settings.flow.path + (is_uniform ? "/darcy_velocity" : "/gravity"),
                std::string("In an RZ mesh this must point along the axis.") +
                    (is_uniform ? " For radial flow, use 'model = darcy'." : ""));

  switch (settings.flow.model)
  {
    case FlowSettings::Model::Darcy:
      return std::make_unique<DarcyFlow>(domain, settings.flow, openings);
    case FlowSettings::Model::Uniform:
      return std::make_unique<UniformFlow>(domain, settings.flow);
    default:
      break;
  }
  FlowSettings still = settings.flow;
  still.darcy_velocity = {};
  return std::make_unique<UniformFlow>(domain, still);
}

void
checkInflow(const Domain & domain, const Openings & openings, const FlowField & field, double time)
{
  const auto & grid = domain.grid;
  double largest = 0;
  for (const double flux : field.face_flux)
    largest = std::max(largest, std::abs(flux));
  largest = maxOver(domain.comm, largest);

  const auto check = [&](int opening, int cell, double rate, const Point & place)
  {
    // Less than this is the solver's rounding, and enters as the cell's own water
    if (rate <= 1e-10 * largest || rate <= 1e-22 * grid.cells[cell].volume)
      return;
    const std::string what = "Water flows in at " + describe(place) +
                             (time != 0 ? " from time " + describe(time) + " on" : "");
    if (opening == openings.size())
      throw Error("ReactiveTransport/Flow",
                  what + ", where no boundary names a 'solution'. Add one to [Boundaries].");
    if (!openings[opening].hasInflow() && openings[opening].type != Opening::Type::Storage)
      throw Error(openings[opening].path,
                  what + " through " + openings[opening].title() +
                      ", which has no 'solution'. Give the number of the solution that flows in.");
  };
  together(domain.comm,
           [&]
           {
             for (int f = 0; f < static_cast<int>(grid.faces.size()); ++f)
               if (const auto & face = grid.faces[f]; face.neighbour < 0)
                 check(openings.ofFace(f), face.cell, -field.face_flux[f], face.centroid);
             for (const auto & source : field.sources)
               check(source.opening, source.cell, source.rate, grid.cells[source.cell].centroid);
           });
}
} // namespace poet
