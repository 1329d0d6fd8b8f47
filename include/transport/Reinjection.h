#pragma once

#include "transport/Movement.h"

namespace poet
{
/**
 * Gives the wells that reinject the water that others pump in the same substep, so that a closed
 * loop keeps its mass. A well's own solution makes up for what they pump too little. Collective.
 */
class Reinjection
{
public:
  Reinjection(MPI_Comm comm, const Openings & openings, std::size_t components);

  /// Takes the wells' rates, times `scale`. Refuses a well that has nothing to inject.
  void plan(const FlowField & flow, double scale);
  bool any() const { return !_wells.empty(); }
  /// The owned cells into which water is reinjected
  std::vector<int> receivers(const FlowField & flow) const;

  /// Before the first substep, while the wells' rows hold their own solutions
  void begin(const Concentrations & now);
  /// Sets those rows for a substep of this length, and books what enters
  void supply(double length, Concentrations & now, Crossings & crossings);
  /// Puts the solutions back
  void end(Concentrations & now) const;

private:
  struct Well
  {
    int opening = 0;
    double own_part = 0; ///< of its water that is its own solution
    /// The owned cells that are pumped for it, each with its part of the well's water
    std::vector<std::pair<int, double>> intakes = {};
    /// The owned cells into which it injects, each with its m3/s
    std::vector<std::pair<int, double>> outlets = {};
    std::vector<double> solution = {};
  };

  const MPI_Comm _comm;
  const Openings & _openings;
  const std::size_t _components;
  std::vector<Well> _wells;
  std::vector<double> _sums;
};
} // namespace poet
