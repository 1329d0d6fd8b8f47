#pragma once

#include "reactor/ReactorSettings.h"

#include <Phreeqc.h>

#include <Exchange.h>
#include <GasPhase.h>
#include <PPassemblage.h>
#include <SSassemblage.h>
#include <Solution.h>
#include <Surface.h>
#include <cxxKinetics.h>

#include <optional>

namespace poet
{
/// Pore water, by default one litre, and its reactants, as PHREEQC's objects
struct Cell
{
  /// The number under which PHREEQC keeps what it is reacting
  static constexpr int slot = -2;
  /// Moles of an element; PHREEQC takes less for none
  static constexpr double least_amount = 1e-25;

  cxxSolution solution;
  std::optional<cxxPPassemblage> phases;
  std::optional<cxxExchange> exchange;
  std::optional<cxxSurface> surface;
  std::optional<cxxGasPhase> gas;
  std::optional<cxxSSassemblage> solid_solutions;
  std::optional<cxxKinetics> kinetics;
};

/// A numbered solution, as it is or scaled to one litre. Throws Error for `parameter` if it is not
/// defined.
cxxSolution solutionOf(Phreeqc & phreeqc, int number, bool litre, const std::string & parameter);

/// A zone's cell as the PHREEQC file defines it. Throws Error if a number is not defined.
Cell defineCell(Phreeqc & phreeqc, const ReactorSettings::Zone & zone, bool litre);

/// Calls `visit(reactant of the cell, PHREEQC's map of that kind)` for all but the solution
template <typename Visit>
void
forEachKind(Cell & cell, Phreeqc & phreeqc, Visit visit)
{
  visit(cell.phases, phreeqc.Rxn_pp_assemblage_map);
  visit(cell.exchange, phreeqc.Rxn_exchange_map);
  visit(cell.surface, phreeqc.Rxn_surface_map);
  visit(cell.gas, phreeqc.Rxn_gas_phase_map);
  visit(cell.solid_solutions, phreeqc.Rxn_ss_assemblage_map);
  visit(cell.kinetics, phreeqc.Rxn_kinetics_map);
}

/// Gives each empty diffuse layer the pure water that PHREEQC has added in the first reaction
void fillDiffuseLayers(Cell & cell, Cell & reacted, double kg_per_mole);

/// Forgets all numbered reactants, which could otherwise leak into a cell
void clearReactants(Phreeqc & phreeqc);

/// Gives a cell to PHREEQC, in place of whatever its slot held
void putCell(Cell && cell, Phreeqc & phreeqc, int slot = Cell::slot);
/// Takes the cell out of PHREEQC's slot
Cell takeCell(Phreeqc & phreeqc);

/// The cell as PHREEQC input, under the number 1
std::string dumpCell(const Cell & cell);
} // namespace poet
