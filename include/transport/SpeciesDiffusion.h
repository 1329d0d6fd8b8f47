#pragma once

#include "parallel/LinearSystem.h"
#include "transport/Additions.h"
#include "transport/Gradients.h"
#include "transport/NernstPlanck.h"

#include <optional>

namespace poet
{
/// What diffusion by species needs of the chemistry. Every call that is not const is collective.
class SpeciesModel
{
public:
  /// The water that a fixed boundary holds at one face
  struct Outside
  {
    int face = 0, cell = 0, opening = 0;
  };

  SpeciesModel() = default;
  virtual ~SpeciesModel() = default;
  SpeciesModel(const SpeciesModel &) = delete;
  SpeciesModel & operator=(const SpeciesModel &) = delete;

  virtual std::vector<NernstPlanck::Species> species() const = 0;
  /// m2/s: the greatest coefficient in free water, of any species in any cell
  virtual double fastest() = 0;
  /**
   * Fills a row for each owned cell, and one for each outside water: the activities, then the
   * mobilities, as NernstPlanck::Side has them, and then the temperature
   */
  virtual void speciate(const Concentrations & now,
                        const std::vector<Outside> & outside,
                        double * of_cells,
                        double * of_outside) = 0;
};

/**
 * Each species diffuses with its own coefficient, and no current flows. Substeps are explicit, from
 * the species at their start. Where they would be too many, longer ones are made stable by
 * smoothing their change with one implicit operator for all components, which keeps mass and
 * charge. Collective.
 */
class SpeciesDiffusion
{
public:
  /// @param coefficients  of each owned cell, of which it takes the porosity exponent
  SpeciesDiffusion(Domain & domain,
                   const Openings & openings,
                   std::vector<Solute> solutes,
                   const std::vector<Dispersivity> & coefficients,
                   SpeciesModel & model);

  /// The cells that keep their values. They must outlive advance(), and change before describe().
  void setFixed(const std::vector<Additions::Entry> & fixed) { _fixed = &fixed; }
  /// Takes this water (m3) in each owned cell
  void describe(const FlowField & flow, const std::vector<double> & water);
  /// Takes the present temperatures, and returns the faces' conductances for the fastest species
  std::vector<double> measure();
  void advance(double dt, int most_substeps, Concentrations & now, Crossings & crossings);

private:
  /// Sets up for substeps of this length
  void plan(double length);
  void takeSubstep(double length, int halvings, Concentrations & now, Crossings & crossings);
  void findFluxes(Concentrations & now);
  /// The activities beside a face, on the line along its normal
  const double * leaning(int cell, const Point & lean, std::vector<double> & to) const;
  void findChanges(double length);
  void countCrossings(double length, Crossings & crossings);
  /// Makes the changes. Takes what would be negative from all cells, and so keeps the mass.
  void change(Concentrations & now, bool overshoots) const;

  Domain & _domain;
  const Openings & _openings;
  const std::vector<Solute> _solutes;
  std::vector<Dispersivity> _shapes; ///< a diffusion coefficient of 1, and the porosity exponent
  SpeciesModel & _model;
  NernstPlanck _law;
  const std::size_t _width; ///< of a row of species

  const std::vector<Additions::Entry> * _fixed = nullptr; ///< null on all ranks or on none
  std::vector<double> _water;
  std::optional<DispersionTensor> _tensor;
  std::optional<Gradients> _gradients; ///< on a skewed mesh
  std::vector<SpeciesModel::Outside> _outside;
  /// 1/m2 of each cell and ghost: its faces' conductances over its water; and the greatest
  std::vector<double> _openness;
  double _most_open = 0;
  double _fastest = 0; ///< m2/s

  double _planned = 0;           ///< the substep, in s; 0 for none
  std::vector<double> _implicit; ///< m3/s of each face
  std::optional<LinearSystem> _system;
  std::vector<double> _of_cells, _of_outside; ///< rows of species
  std::vector<double> _flux;                  ///< m3/s times mol/L, along each face's normal
  std::vector<double> _change;                ///< of each owned cell
};
} // namespace poet
