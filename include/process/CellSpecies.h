#pragma once

#include "process/ProcessContext.h"
#include "transport/SpeciesDiffusion.h"

namespace poet
{
class DissolvedSpecies;

/// Gives diffusion the species of each cell's mobile water, at the cell's temperature
class CellSpecies : public SpeciesModel
{
public:
  explicit CellSpecies(ProcessContext & context);
  ~CellSpecies() override;
  CellSpecies(const CellSpecies &) = delete;
  CellSpecies & operator=(const CellSpecies &) = delete;

  std::vector<NernstPlanck::Species> species() const override;
  double fastest() override;
  void speciate(const Concentrations & now,
                const std::vector<Outside> & outside,
                double * of_cells,
                double * of_outside) override;

private:
  void solve(const double * components, int cell, double * guess, double * row);

  ProcessContext & _context;
  const std::unique_ptr<DissolvedSpecies> _species;
  /// Where each cell's last solve ended. It decides the last bits of the next, so it is state.
  Field & _guesses;
  Dependency _temperature;
  double _fastest = 0;
};
} // namespace poet
