#pragma once

#include "flow/FluxScheme.h"
#include "parallel/LinearSystem.h"

#include <optional>

namespace poet
{
/// A face's flux follows from the potentials of its two cells. A cell has one node.
class TwoPointScheme : public FluxScheme
{
public:
  /// It solves for the problem's potentials and fluxes in place
  TwoPointScheme(Domain & domain, DarcyProblem & problem) : _domain(domain), _problem(problem) {}

  /// Whether it is exact for linear potentials: k n points from each cell's centre to each face's
  static bool suits(const Domain & domain, const DarcyProblem & problem);

  void reset() override;
  void findImbalance(std::vector<double> & surplus, std::vector<double> & through) override;
  void solve(std::vector<double> & values) override;
  double energy(const std::vector<double> & x, const std::vector<double> & y) const override;
  void add(const std::vector<double> & change) override;

private:
  void assemble();

  Domain & _domain;
  DarcyProblem & _problem;
  std::optional<LinearSystem> _system;
};
} // namespace poet
