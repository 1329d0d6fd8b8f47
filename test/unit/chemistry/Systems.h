#pragma once

#include "reactor/phreeqc/Chemistry.h"

#include <optional>
#include <string>
#include <vector>

namespace poet::test
{
/// A zone for each kind of reactant in systems.pqi, and for each way to tie sites to a mineral
inline ReactorSettings
allSystems()
{
  constexpr std::optional<int> none;
  ReactorSettings settings;
  settings.chemistry.database = "phreeqc.dat";
  settings.chemistry.input = "test/unit/chemistry/systems.pqi";
  const auto add = [&](const std::string & name, const Reactants & reactants)
  {
    auto & zone = settings.zones.emplace_back();
    zone.name = name;
    zone.path = "Zones/" + name;
    zone.reactants = reactants;
  };
  add("water", {1, none, none, none, none, none, none});
  add("phases", {1, 1, none, none, none, none, none});
  add("kinetics", {1, 2, none, none, none, none, 1});
  add("redox", {3, 3, none, none, none, none, none});
  add("other_formula", {1, 5, none, none, none, none, none});
  add("cvode", {1, none, none, none, none, none, 2});
  add("exchange", {1, none, 1, none, none, none, none});
  add("explicit_exchange", {1, 1, 2, none, none, none, none});
  add("tied_exchange", {1, 4, 4, none, none, none, none});
  add("surface", {1, none, none, 1, none, none, none});
  add("donnan", {1, none, none, 2, none, none, none});
  add("debye_lengths", {1, none, none, 7, none, none, none});
  add("diffuse_layer", {1, none, none, 4, none, none, none});
  add("no_edl", {1, none, none, 5, none, none, none});
  add("surface_on_kinetics", {1, none, none, 3, none, none, 3});
  add("surface_on_phase", {1, 6, none, 6, none, none, none});
  add("gas_pressure", {1, none, none, none, 1, none, 2});
  add("gas_volume", {1, 4, none, none, 2, none, none});
  add("ideal_solid", {1, none, none, none, none, 1, none});
  add("nonideal_solid", {1, none, none, none, none, 2, none});
  add("everything", {1, 4, 1, 2, 2, 1, 1});
  return settings;
}

struct Solve
{
  Conditions conditions;
  std::vector<double> state, next, reported;
  bool solved = false;

  void run(Chemistry & chemistry)
  {
    next.assign(state.size(), -1);
    reported.assign(chemistry.layout().reported.size(), -1);
    solved = chemistry.react(conditions, state.data(), next.data(), reported.data());
  }
};

/// The solves of one cell in which solution 2 replaces a part of the water at each step
inline std::vector<Solve>
flush(Chemistry & chemistry, int zone, int steps)
{
  constexpr double dt = 86400, part = 0.3;
  std::vector<Solve> solves;
  Solve solve{{zone, chemistry.temperature(zone), 0, 0}, chemistry.initialState(zone), {}, {}};
  for (int step = 0; step <= steps; ++step)
  {
    solve.run(chemistry);
    solves.push_back(solve);
    if (!solve.solved)
      break;
    solve.state = solve.next;
    for (std::size_t c = 0; c < chemistry.layout().components; ++c)
      solve.state[c] += part * (chemistry.solution(2)[c] - solve.state[c]);
    solve.conditions.time = step * dt;
    solve.conditions.dt = dt;
  }
  return solves;
}
} // namespace poet::test
