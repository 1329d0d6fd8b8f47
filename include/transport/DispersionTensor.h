#pragma once

#include "transport/Movement.h"

#include <vector>

namespace poet
{
/// Of one cell
struct Dispersivity
{
  double diffusion = 0;                    ///< m2/s, in pore water
  double longitudinal = 0, transverse = 0; ///< m
  double vertical = 0;                     ///< m, across the flow along z
  double exponent = 0;   ///< `diffusion` is multiplied by the water's share to this power
  double conduction = 0; ///< m2/s, through the whole cross-section
  /// m, added to the longitudinal and to both transverse ones where the flow is vertical
  double steep_longitudinal = 0, steep_transverse = 0;
  bool has_cross_terms = true; ///< the same in all cells

  bool any() const
  {
    return diffusion + longitudinal + transverse + vertical + conduction > 0 ||
           steep_longitudinal > 0 || steep_transverse > 0;
  }
};

/// Those that all solutes share, in each zone
std::vector<Dispersivity> dispersivitiesOf(const Settings & settings);

/**
 * Diffusion and the dispersion tensor at the faces. What crosses a face along its normal is
 *
 *     -conductance * (c[neighbour] - c[cell] + lean[0] . gradient[cell] + lean[1] .
 * gradient[neighbour])
 *
 * The leans vanish where the flow lies along the axes of an orthogonal grid.
 */
struct DispersionTensor
{
  /// Collective. `coefficients` are those of each owned cell.
  DispersionTensor(Domain & domain,
                   const Openings & openings,
                   const std::vector<Dispersivity> & coefficients,
                   const FlowField & flow,
                   const std::vector<double> & water);

  /// m3/s of each face; on the boundary, 0 unless it is fixed
  std::vector<double> conductance;
  /// m, of each face; empty if all are negligible on all ranks
  std::vector<std::array<Point, 2>> lean;
  /// On MODFLOW's grid, the middle of the wet part of each cell and ghost; else empty
  std::vector<Point> centres;
};
} // namespace poet
