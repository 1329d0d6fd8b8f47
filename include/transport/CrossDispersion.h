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

  bool isSkewed() const { return _gradients.isSkewed(); }
  /// Over all ranks, the mean share of a cell's water that the fluxes move in a second. Collective.
  double meanRate(const std::vector<double> & water) const;

  /**
   * Adds its change over `dt` to what the explicit two-point fluxes have changed. Collective.
   * @param now   with its ghosts
   * @param runs  outside of which there has been no flux yet
   */
  void add(double dt,
           const std::vector<double> & water,
           const Extremes & extremes,
           const Concentrations & now,
           const CellRuns & runs,
           Concentrations & change);

private:
  using Run = CellRuns::value_type;
  struct Face
  {
    int cell = 0, neighbour = 0;
    std::array<std::array<float, 3>, 2> lean{}; ///< times the conductance
  };
  /// A place in `_faces`, as a cell sees it
  struct Side
  {
    std::uint32_t face = 0;
    float sign = 1;
  };
  /// The parts of a cell's row in `_allowed`
  enum Allowed : std::size_t
  {
    Gains,  ///< the part of its gains that it can bear
    Losses, ///< the same of its losses
    Cap,    ///< the most that it can lose through one face without turning negative
    Tail    ///< not by component: its water over the step, and whether anything above limits
  };

  /// At the faces that the cells of the run are the first to have
  void findFluxes(Run run);
  /// Zalesak's limiter
  void findAllowed(Run run,
                   double dt,
                   const std::vector<double> & water,
                   const Extremes & extremes,
                   const Concentrations & now,
                   const Concentrations & change);
  /// Scales each face's fluxes by one factor, and caps them
  void limit(Run run, const Concentrations & now);
  void
  addFluxes(Run run, double dt, const std::vector<double> & water, Concentrations & change) const;

  Domain & _domain;
  const DispersionTensor & _tensor;
  const std::vector<Solute> & _solutes;
  const std::size_t _stride, _width; ///< of the components, and of a row in `_allowed`
  Gradients _gradients;
  std::vector<Face> _faces;
  std::vector<Side> _sides;
  std::vector<std::size_t> _first_side{0}, _first_face{0}; ///< of each cell

  /// What enters each face's first cell, in m3/s times mol/L
  std::vector<double> _fluxes;
  std::vector<double> _allowed; ///< of the cells and the ghosts
  const WaterFolding _folding;
  Influence _influence;
  std::vector<double> _signed, _inert;     ///< 1 or 0
  std::vector<double> _variation, _losses; ///< scratch
};
} // namespace poet
