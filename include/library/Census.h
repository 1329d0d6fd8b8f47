#pragma once

#include "library/Readout.h"
#include "library/WorkerCells.h"
#include "reactor/equations/Equations.h"
#include "reactor/phreeqc/BasicPrograms.h"

namespace poet
{
/**
 * The cells that have one structure. Those with the most common CellConstants make up zones, which
 * use the table. Each of the others is solved with its own constants.
 */
struct CellKind
{
  std::string name;     ///< its reactants
  std::string obstacle; ///< why PHREEQC solves it; empty if the equations do
  bool has_gas = false, has_kinetics = false;
  bool reads_stored = false;       ///< a rate uses GET
  std::vector<std::size_t> matter; ///< places of the constants that the results depend on
  std::vector<std::pair<int, CellConstants>> zones;

  // Made when they are first needed
  std::optional<ChemicalSystem> system;
  std::unique_ptr<Equations> individual;
  std::unique_ptr<Readout> properties, species, gases;
  std::vector<int> species_numbers; ///< PHREEQC's
  long individual_solves = 0;

  int firstZone() const { return zones.front().first; }
  /// Or -1
  int zoneWith(const CellConstants & constants) const;
};

/// Counts a rank's cells by their structures and constants
class Census
{
public:
  explicit Census(Phreeqc & phreeqc) : _phreeqc(phreeqc) {}

  void add(Cell & cell, long count = 1);
  /// The most common cells, for another census
  std::string summary();
  void merge(const std::string & summary);

  struct Variant
  {
    Cell cell;
    long count = 0;
  };
  struct Group
  {
    CellKind kind;
    long count = 0;
    std::map<CellConstants, long> counts; ///< by the constants that matter
    std::map<CellConstants, Cell> cells;  ///< one for each of those that came early or are common
    /// That deserve a zone, the most common first
    std::vector<Variant> variants() const;
  };
  std::map<std::string, Group> groups; ///< by structure
  std::set<std::string> elements;

private:
  Phreeqc & _phreeqc;
};

/// The texts of CALCULATE_VALUES, by name
std::map<std::string, std::string> callableOf(const Phreeqc & phreeqc);
/// The USER_PUNCH blocks, and what they call
std::vector<BasicProgram> punchesOf(Phreeqc & phreeqc);
} // namespace poet
