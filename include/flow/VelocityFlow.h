#pragma once

#include "flow/Flow.h"
#include "flow/WellRates.h"

#include <functional>
#include <tuple>

namespace poet
{
/**
 * A flow that the host has solved, and gives as a Darcy velocity in each cell. The fluxes through
 * faces, boundaries and wells are estimated from it, and then made to conserve every cell's water.
 */
class VelocityFlow : public Flow
{
public:
  using Warn = std::function<void(const std::string &)>;

  /**
   * Collective. Its arguments must outlive it.
   * @param water  m3 in each owned cell, as the run goes on
   */
  VelocityFlow(Domain & domain,
               const FlowSettings & settings,
               const Openings & openings,
               const std::vector<double> & water,
               Warn warn);

  /// @name For each owned cell, at the end of the coming step. Collective.
  ///@{
  void setVelocity(const std::vector<Point> & velocity);
  void setSaturation(const std::vector<double> & saturation);
  ///@}

  bool update(const Step & step) override;
  bool hasSaturation() const override { return true; }

private:
  /// The velocity of each cell and ghost; 0 in an inactive one
  std::vector<Point> withGhosts(const std::vector<double> & porosity);
  /// Sets the inner faces' fluxes
  void interpolate(const std::vector<Point> & velocity, const std::vector<double> & speed);
  std::vector<FlowField::Source> findWells(const std::vector<Point> & velocity,
                                           const Step & step) const;
  void addRecharge(const Step & step);
  /// m3/s that each owned cell gets and should not keep
  std::vector<double> surpluses(const FlowField & field, double dt) const;
  /// m3/s that its cell's velocity would drive through an outer face
  double outflowOf(int face) const;
  std::vector<bool> findOpenFaces(const std::vector<double> & surplus) const;
  void addBoundaries(double dt);
  void closeStrayInflows(double dt);
  void findUnnamedSources(double dt) const;
  void setSaturations(const std::vector<double> & water, const std::vector<double> & porosity);

  Domain & _domain;
  const std::string _path;
  const Openings & _openings;
  const std::vector<double> & _water;
  const Warn _warn;
  const WellRates _wells;

  std::vector<Point> _velocity;
  std::vector<double> _saturation;
  std::vector<double> _wanted; ///< m3 of water that the host gives each owned cell
  /// What the field was made from: the length of the step, velocities, `_wanted` and `_water`
  std::tuple<double, std::vector<Point>, std::vector<double>, std::vector<double>> _made_from;
};
} // namespace poet
