#pragma once

#include "reactor/phreeqc/Cell.h"

#include <functional>
#include <set>

class IPhreeqcPhast;

// The cells of PhreeqcRM's workers, as its objects
namespace poet
{
/// A copy. The solution must exist.
Cell cellOf(Phreeqc & phreeqc, int number);
/// Whether a REACTION, or the like for temperature or pressure, acts on the cell, or MIX on any
bool hasExtras(const Phreeqc & phreeqc, int number);
/// Those of its water and its sorbents
std::set<std::string> elementsOf(Phreeqc & phreeqc, Cell & cell);

/// What tells cells of one kind apart: the pressure, then M0 and -parms of each kinetic reactant
using CellConstants = std::vector<double>;
CellConstants cellConstants(Cell & cell);
void setConstants(const CellConstants & constants, Cell & cell);
/// Text that is equal for cells that react alike, but for their CellConstants
std::string structureOf(Phreeqc & phreeqc, const Cell & cell);

/// For other ranks
std::vector<char> pack(Cell & cell);
Cell unpack(std::string_view bytes);

/**
 * Runs a cell as RunCells would under that number, and leaves the worker's own cell as it was.
 * @param punch  leaves the cell's selected output in the worker
 * @return empty if PHREEQC fails
 */
std::optional<Cell>
runAside(IPhreeqcPhast & worker, int number, Cell cell, double time, double dt, bool punch);
} // namespace poet
