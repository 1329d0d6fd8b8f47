#pragma once

#include "reactor/equations/Inventory.h"
#include "reactor/equations/Speciation.h"

namespace poet
{
/**
 * Where a solve ended, as a few numbers that stay with the cell, from which its next solve starts:
 * the auxiliary unknowns, each basis species with its column, and notes for the table. All 0 stands
 * for no guess.
 */
class Guess
{
public:
  enum Note
  {
    Calm,      ///< 1 if the cell had hardly changed since the solve before
    Settled,   ///< Settling's digest, negative if the reported values are old; or 0
    LastEntry, ///< two numbers for the key of the entry that gave this guess
    Notes = LastEntry + 2
  };

  explicit Guess(const ChemicalSystem & system) : _system(system) {}

  static std::size_t length(const ChemicalSystem & system)
  {
    return static_cast<std::size_t>(system.solved) + system.conserved - 1 + Notes;
  }
  /// @param calm  the most by which a column may have moved since read() in a cell that hardly
  /// changed
  void write(const Speciation & speciation, double calm, double * numbers) const;
  template <typename Number>
  Number * notes(Number * numbers) const
  {
    return numbers + length(_system) - Notes;
  }

  /// Returns the guess's basis if that suits the inventory, of which it sets `withheld`; else null
  Basis * read(const double * numbers, Inventory & inventory, Bases & bases);

  /// After read(): the system's species and their columns
  std::vector<int> species;
  std::vector<double> columns;

private:
  const ChemicalSystem & _system;
};
} // namespace poet
