#pragma once

#include "flow/FluxScheme.h"
#include "flow/MimeticCell.h"
#include "parallel/LinearSystem.h"

#include <optional>

namespace poet
{
/**
 * Fluxes for cells of any shape. A cell's row has a node for its centre and then one for each link.
 * The two cells of an open face share its node. The linear system has the faces' nodes alone.
 */
class MimeticScheme : public FluxScheme
{
public:
  /// It solves for the problem's potentials and fluxes in place. Collective.
  MimeticScheme(Domain & domain, DarcyProblem & problem);

  void reset() override;
  void findImbalance(std::vector<double> & surplus, std::vector<double> & through) override;
  void solve(std::vector<double> & values) override;
  double energy(const std::vector<double> & x, const std::vector<double> & y) const override;
  void add(const std::vector<double> & change) override;

private:
  static constexpr std::size_t width = 1 + MimeticCell::most_faces;
  static std::size_t centreOf(int cell) { return cell * width; }
  static std::size_t placeOf(int cell, int slot) { return cell * width + 1 + slot; }

  /// A face's node that has no given potential, on the rank of its first cell
  struct Unknown
  {
    int face;
    std::size_t place, twin; ///< in the rows of its first cell and of its second, if it has one
  };

  void findTwins();
  void findUnknowns();
  MimeticCell cellOf(int cell) const { return {_domain, cell, _problem.mobility[cell]}; }
  static MimeticCell::Faces dropsOf(const std::vector<double> & potentials, int cell);
  /// The fluxes that 1 Pa at a free cell's centre drives, and their sum
  std::pair<MimeticCell::Faces, double> centreResponse(int cell) const;
  void assemble();
  /// Gives each face's node the value of its unknown, in the rows of both cells
  void spread(const std::vector<double> & values, std::vector<double> & rows);
  void addOutflows(const std::vector<double> & potentials);

  Domain & _domain;
  DarcyProblem & _problem;
  std::vector<int> _cells;         ///< the owned ones that a given pressure reaches
  std::vector<std::size_t> _twins; ///< for each place, the other of the same node, or itself
  std::vector<Unknown> _unknowns;
  std::vector<double> _potentials; ///< Pa
  std::vector<double> _outflows;   ///< m3/s from each cell through each link
  std::optional<LinearSystem> _system;
};
} // namespace poet
