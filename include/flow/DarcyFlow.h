#pragma once

#include "flow/Flow.h"
#include "flow/FluxScheme.h"

namespace poet
{
/**
 * Steady flow of water of one density. The field is solved again whenever the
 * medium or a scheduled value changes, and depends on those alone.
 */
class DarcyFlow : public Flow
{
public:
  DarcyFlow(Domain & domain, FlowSettings settings, const Openings & openings);

  bool update(const Step & step) override;
  bool hasPressure() const override { return true; }

private:
  void solve(double time);
  void findConductances(DarcyProblem & problem);
  void applyBoundary(DarcyProblem & problem, const Opening & boundary, double time);
  void applyWell(DarcyProblem & problem, int index, double time);
  void applyRecharge(DarcyProblem & problem, int index, double time);
  void findFreeCells(DarcyProblem & problem);
  void balance(DarcyProblem & problem);
  double hydrostatic(const Point & point) const;

  Domain & _domain;
  const FlowSettings _settings;
  const Openings & _openings;

  // What the field was solved for
  bool _solved = false;
  Medium _medium;
  std::vector<double> _growth, _drive;
};
} // namespace poet
