#pragma once

#include "transport/Gradients.h"
#include "transport/Influence.h"

namespace poet
{
/**
 * The part of dispersion that two-point fluxes miss: that of a tensor oblique to the faces, or of a
 * skewed mesh. It is explicit, and scaled down at each face, by one factor for all components, as
 * far as their Influence asks, to keep every cell within the extremes of the whole domain.
 */
class CrossDispersion
{
public:
  /// The tensor and the solutes must outlive it
  CrossDispersion(Domain & domain,
                  const DispersionTensor & tensor,
                  const std::vector<Solute> & solutes);

  /// Over all ranks, the mean share of a cell's water that the fluxes move in a second. Collective.
  double meanRate(const std::vector<double> & water) const;

  /**
   * Adds its change over `dt` to what the explicit two-point fluxes have changed. Collective.
   * @param now  with its ghosts
   */
  void add(double dt,
           const std::vector<double> & water,
           const Extremes & extremes,
           const Concentrations & now,
           Concentrations & change);

private:
  /// What enters a cell through a link, of each component, in m3/s times mol/L
  void findFlux(const Links::Link & link, double * flux) const;
  /// Fills a cell's row of _allowed. `volume_rate` is its water over the step, in m3/s.
  void findAllowed(int cell,
                   double volume_rate,
                   const Extremes & extremes,
                   const double * now,
                   const double * change);
  /// The factor for all components at a face, through which `_flux` enters `cell`
  double weightOf(int cell, const Links::Link & link, const Concentrations & now);

  Domain & _domain;
  const DispersionTensor & _tensor;
  const std::vector<Solute> & _solutes;
  Gradients _gradients;
  /**
   * For each cell and ghost, by component: the part of its gains that it can bear; the part of its
   * losses; and the most that it can lose through one face without turning negative. Then its
   * water over the step.
   */
  std::vector<double> _allowed;
  const WaterFolding _folding;
  Influence _influence;
  std::vector<double> _flux, _variation, _folded, _losses; ///< scratch
};
} // namespace poet
