#pragma once

#include "library/Census.h"
#include "library/SharedStep.h"
#include "reactor/EquationZones.h"

namespace poet
{
/// The kinds of all ranks' cells, with their chemistry and equations
class CellKinds
{
public:
  /// Collective. Starts the step, if the equations cover any kind.
  CellKinds(Phreeqc & phreeqc, Census & own, const CacheSettings & settings, SharedStep & step);

  bool hasStep() const { return _zones != nullptr; }
  /// Null if there is none, or if the cell has other elements
  CellKind * find(Cell & cell, const std::string & structure);
  /// Leaves the kinds to PHREEQC of which a zone has failed an audit
  void noteAudits();
  const ChemicalSystem & system(CellKind & kind);

  enum class Solver
  {
    None,
    Equations,
    Phreeqc
  };
  /**
   * Reacts one cell with its own constants, by the equations or else by PHREEQC. Needs a loan.
   * @param declined  the equations have failed on it already
   */
  Solver react(CellKind & kind,
               const CellConstants & constants,
               const Conditions & conditions,
               double * state,
               double * reported,
               bool declined);

  std::map<std::string, CellKind> kinds; ///< by structure
  std::unique_ptr<Chemistry> chemistry;  ///< there is one if hasStep()
  long audits = 0;                       ///< of the cells with constants of their own

private:
  void build(const Census & all, const CacheSettings & settings, SharedStep & step);
  Equations * individual(CellKind & kind);

  Phreeqc & _phreeqc;
  std::unique_ptr<EquationZones> _zones;
  std::set<std::string> _elements;
};
} // namespace poet
