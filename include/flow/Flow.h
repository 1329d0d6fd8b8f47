#pragma once

#include "flow/Medium.h"
#include "flow/Openings.h"

#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace poet
{
/// How water moves during a step
struct FlowField
{
  struct Source
  {
    int cell = 0;    ///< owned
    int opening = 0; ///< place in Openings; their number for none
    double rate = 0; ///< m3/s, into the cell
  };

  /// m3/s along each face's normal. Both ranks of a face must agree; 0 beside an inactive cell.
  std::vector<double> face_flux;
  /// Those of one cell stand in the order of their openings
  std::vector<Source> sources;
  /// Of each owned cell at the step's end, above 0; empty for a saturated medium
  std::vector<double> saturation;
  /// Pa, of each owned cell, if Flow::hasPressure()
  std::vector<double> pressure;

  /// Of openings that carry no water. The rate is a loading's, or a share of a fixed cell's water.
  std::vector<Source> additions;
  /// With a water table, of each owned cell: the saturation at the step's start, and the m3/s of
  /// moisture that the rising table takes up, or, below 0, that the falling one leaves behind
  std::vector<double> saturation_before, moisture;
  /// Marks the owned cells whose water may be next to nothing; may be empty
  std::vector<bool> is_thin;
};

/// A model that gives each step its flow field. Transport keeps the mass of solutes even where
/// the field does not keep the water's: they are then concentrated or diluted.
class Flow
{
public:
  struct Step
  {
    double time, dt; ///< s; dt is 0 for the field at a run's start. No stop lies within.
    const Medium & medium;
    /// m3/s by which each owned cell's pores grow during the step; empty for none
    const std::vector<double> & growth;
    /// False if the medium and its growth are as at the last call. The same on every rank.
    bool medium_may_differ;
  };

  Flow() = default;
  virtual ~Flow() = default;
  Flow(const Flow &) = delete;
  Flow & operator=(const Flow &) = delete;

  /// Collective. Returns whether field() changed on any rank.
  virtual bool update(const Step & step) = 0;
  virtual bool hasPressure() const { return false; }
  virtual bool hasSaturation() const { return false; }
  /// Refuses a run that starts at a time of which the model knows nothing
  virtual void checkStart(double) const {}
  /// The first time after this one at which a step must end, beside those of the schedules
  virtual double nextChange(double) const { return std::numeric_limits<double>::infinity(); }

  const FlowField & field() const { return _field; }

protected:
  FlowField _field;
};

/// The model that the settings ask for. Collective; its arguments must outlive it.
std::unique_ptr<Flow>
makeFlow(Domain & domain, const Settings & settings, const Openings & openings);

/// Refuses a field in which water flows in where no solution is named. Collective.
void
checkInflow(const Domain & domain, const Openings & openings, const FlowField & field, double time);
} // namespace poet
