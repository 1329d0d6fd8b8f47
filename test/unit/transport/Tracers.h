#pragma once

#include "transport/Transport.h"

#include "flow/Box.h"
#include "parallel/Reduce.h"

#include <cmath>

namespace poet::test
{
using Scheme = TransportSettings::Scheme;
using Stepping = TransportSettings::Substeps;
using Profile = std::function<std::vector<double>(const Grid::Cell &)>;

/// Solutes in an aquifer, without chemistry
struct Tracers : Aquifer
{
  Tracers(const Box & box,
          const Settings & chosen,
          const std::vector<double> & inflow,
          const Profile & initial,
          MPI_Comm comm = MPI_COMM_WORLD,
          const std::vector<Solute> & solutes = {})
    : Aquifer(box, chosen, comm),
      field(flow->field()),
      transport(domain,
                settings,
                openings,
                zone,
                solutes.empty() ? std::vector<Solute>(inflow.size()) : solutes,
                dispersivitiesOf(settings)),
      crossings(openings.size(), inflow.size())
  {
    for (int opening = 0; opening < openings.size(); ++opening)
      transport.setInflow(opening, inflow);
    cells.width = inflow.size();
    for (int cell = 0; cell < grid.owned; ++cell)
    {
      water.push_back(medium.porosity[cell] * grid.cells[cell].volume);
      for (const double value : initial(grid.cells[cell]))
        cells.state.push_back(value);
    }
    for (std::size_t k = 0; k < cells.width; ++k)
      at_first.push_back(stored(k));
  }

  void run(int steps, double dt)
  {
    for (int step = 0; step < steps; ++step)
      transport.advance({field, dt, water, water, step == 0}, cells, crossings);
  }

  std::vector<double> all(std::size_t k) const
  {
    std::vector<double> own(grid.owned);
    for (int cell = 0; cell < grid.owned; ++cell)
      own[cell] = cells.stateOf(cell)[k];
    return gather(grid, own, domain.comm);
  }

  double stored(std::size_t k) const
  {
    double sum = 0;
    for (int cell = 0; cell < grid.owned; ++cell)
      sum += water[cell] * cells.stateOf(cell)[k];
    return sumOver(domain.comm, sum);
  }

  double imbalance(std::size_t k) const
  {
    double in = 0, out = 0;
    for (const auto & entry : crossings.entries)
    {
      in += entry.in[k];
      out += entry.out[k];
    }
    const double had = at_first[k] + sumOver(domain.comm, in);
    return std::abs(stored(k) + sumOver(domain.comm, out) - had) / had;
  }

  FlowField field;
  Transport transport;
  Crossings crossings;
  CellStates cells;
  std::vector<double> water, at_first;
};

inline Profile
everywhere(const std::vector<double> & values)
{
  return [values](const Grid::Cell &) { return values; };
}

/// With a porosity of 1/4, at this velocity in the pores
inline Settings
uniform(const Point & velocity, const std::vector<std::string> & inlets = {"left"})
{
  Settings settings;
  settings.zones = {zoneOf(0.25, 1e-12)};
  settings.flow.model = FlowSettings::Model::Uniform;
  settings.flow.darcy_velocity = 0.25 * velocity;
  addBoundary(settings, inlets);
  return settings;
}

inline const Box field_box{
    {18, 14, 1}, {1, 0.7, 1}, [](auto & p) {
      return std::sin(p[0]) > std::cos(p[1]) ? 1 : p[0] < 1 && p[1] < 2 ? 2 : 0;
    }};

/// Two wells in a patchy medium with some inactive cells, on field_box
inline Settings
wellField(Scheme scheme, Stepping substeps)
{
  Settings settings;
  settings.zones = {zoneOf(0.3, 1e-12, {"0"}), zoneOf(0.1, 1e-13, {"1"}), zoneOf(0.1, 1, {"2"})};
  settings.zones[2].active = false;
  settings.flow.model = FlowSettings::Model::Darcy;
  settings.transport.scheme = scheme;
  settings.transport.substeps = substeps;
  addBoundary(settings, {"right", "top"}, {1e5});
  addWell(settings, {6.5, 3.3, 0}, {3e-5});
  addWell(settings, {13.5, 7.3, 0}, {-1e-5});
  return settings;
}

template <typename Check>
void
forEachScheme(const Check & check)
{
  for (const auto scheme : {Scheme::Upwind, Scheme::Tvd})
    for (const auto substeps : {Stepping::Global, Stepping::Local})
    {
      SCOPED_TRACE(std::string(scheme == Scheme::Tvd ? "tvd" : "upwind") +
                   (substeps == Stepping::Local ? ", local" : ", global"));
      check(wellField(scheme, substeps));
    }
}
} // namespace poet::test
