#pragma once

#include "parallel/Stopwatch.h"
#include "simulation/Feedback.h"
#include "simulation/Ledger.h"
#include "simulation/Notices.h"
#include "site/FlowRecord.h"
#include "transport/Transport.h"

#include <memory>

namespace poet
{
class Chemistry;

/// Multiplies the amounts of all that stays in a cell
void scaleReactants(const StateLayout & layout, double factor, double * state);

/**
 * The half of a step that is not chemistry: the medium follows its minerals, the water flows, and
 * the solutes move with it. Every call that is not const is collective.
 */
class Hydrology
{
public:
  /// The medium before any feedback: the zones', unless the host has replaced it
  struct Given
  {
    Medium medium;
    bool porosity_replaced = false, permeability_replaced = false;
  };

  /// Its arguments must outlive it, but for `zone`, which is that of each owned cell
  Hydrology(Domain & domain,
            const Settings & settings,
            const Openings & openings,
            const std::vector<int> & zone,
            const Chemistry & chemistry,
            Notices & notices);

  /// Solves the flow through the given medium, to find its faults
  void checkFlow(double time);

  const Given & given() const { return _given; }
  /// @param state  of a run that has begun, whose inactive cells must stay so; or none
  void setPorosity(const std::vector<double> & porosity, const RunState * state);
  void setPermeability(const std::vector<Point> & permeability);

  /// Gives the state the pressure and water of its porosity, and takes its amounts as they are
  void fill(RunState & state, double time);
  /// Lets feedback start from the state's minerals and porosity
  void anchor(RunState & state) const;
  /// Says which cells hold enough water to react
  void markReacting(RunState & state) const;
  /// Call it after the state has been replaced by another
  void forget() { _may_differ = true; }

  /// Flow and transport over a time in which no boundary, well or flow field changes
  void move(RunState & state, double time, double dt, Crossings & crossings);
  /// In place of move(), where the host transports: the medium changes, the concentrations stay
  void stand(RunState & state, Ledger & ledger);

  double nextStop(double time) const;
  const Flow & flow() const { return *_flow; }
  const Feedback & feedback() const { return _feedback; }
  Point permeability(const RunState & state, int cell) const;

  Seconds flow_seconds, transport_seconds;
  std::optional<FlowRecord> record; ///< for Flow/save; move() notes the flow in it

private:
  /// What the porosity should be, given the state's minerals
  std::vector<double> porosityFor(const RunState & state) const;
  /// Brings the flow up to date for the state's porosity. Returns whether it changed.
  bool solveFlow(RunState & state, double time, double dt, const std::vector<double> & growth);
  std::vector<double> waterFor(const std::vector<double> & porosity) const;
  /// Gives the cells other water; they keep their moles of solids
  void changeWater(RunState & state, std::vector<double> water) const;

  Domain & _domain;
  const Settings & _settings;
  const Openings & _openings;
  const Chemistry & _chemistry;
  Notices & _notices;
  Given _given;
  const Feedback _feedback;
  std::unique_ptr<Flow> _flow;
  Transport _transport;

  Medium _medium;          ///< that the flow last saw
  bool _may_differ = true; ///< the medium or the water, from what the last move() saw
  bool _unchecked = false; ///< checkInflow() has not passed the flow field
  double _last_dt = 0;
};
} // namespace poet
