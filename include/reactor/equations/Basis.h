#pragma once

#include "reactor/equations/ChemicalSystem.h"

#include <cmath>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace poet
{
/// Rows of a sparse matrix, one after the other
class SparseRows
{
public:
  struct Row
  {
    const Term *first, *last;
    const Term * begin() const { return first; }
    const Term * end() const { return last; }
    bool empty() const { return first == last; }
  };

  /// Adds to the row that is being built
  void add(int index, double coefficient) { _terms.push_back({index, coefficient}); }
  void endRow() { _starts.push_back(static_cast<int>(_terms.size())); }

  int size() const { return static_cast<int>(_starts.size()) - 1; }
  Row operator[](int i) const
  {
    return {_terms.data() + _starts[i], _terms.data() + _starts[i + 1]};
  }
  double dot(int i, const double * values) const
  {
    const auto [first, last] = (*this)[i];
    const auto product = [values](const Term * term)
    { return term->coefficient * values[term->index]; };
    double sum = 0;
    const Term * term = first;
    for (; last - term >= 4; term += 4) // a short chain of additions
      sum += (product(term) + product(term + 1)) + (product(term + 2) + product(term + 3));
    for (; term != last; ++term)
      sum += product(term);
    return sum;
  }
  double entry(int i, int index) const;
  /// Of the first `rows`
  SparseRows transposed(int columns, int rows) const;

private:
  Terms _terms;
  std::vector<int> _starts{0};
};

/// For each conserved quantity, whether a cell has any
using Presence = std::vector<char>;

/// The species that can form from what a cell holds. Their places here are called local.
struct Subsystem
{
  Subsystem(const ChemicalSystem & system, const Presence & presence);

  Presence presence;
  std::vector<int> rows;    ///< the conserved quantities that have a balance
  std::vector<int> species; ///< solutes, then all others that have an amount, then the rest
  std::vector<int> local;   ///< of each of the system's species, or -1
  int solutes = 0, counted = 0;
  int height = 0; ///< `counted`, padded
  bool redox = false;

  /// The system's, with local species
  std::vector<ChemicalSystem::Relation> relations;
  std::vector<std::array<Terms, 3>> charges;
  std::vector<std::pair<int, Terms>> borrowers;
  std::vector<int> carbon_dioxide; ///< species with that activity law
  std::unique_ptr<IonInteraction> interaction;
  std::vector<int> outputs; ///< the state's variables that count species
  SparseRows holdings;      ///< for each of those, its species

  /// For dense::subtractDebyeHueckel, and the B-dot for which it holds
  std::vector<double> law;
  double b_dot = NAN;
};

/**
 * Mass action and mass balance, rewritten in a set of independent species: water, the pure phases
 * that are present, and the free species, whose activities are the unknowns. Where each free
 * species is among the most abundant in its balance, no digit is lost, however small the amounts.
 *
 * The rows are the free species, the phases and water. The columns are the free species, the
 * auxiliary unknowns (the first of which is water's activity) and the phases.
 */
struct Basis
{
  /// `chosen` holds the system's species in ascending order, without water
  Basis(const ChemicalSystem & system, Subsystem & subsystem, const std::vector<int> & chosen);

  /// Renews `constants`. `ln_k` is that of the system's species.
  void setTemperature(double kelvin, const std::vector<double> & ln_k);

  /**
   * From the conserved quantities to the rows' totals, such that only the row `redox` reads H - 2
   * O. Each other total is its value here plus redoxShare() times that row's total, so the rounding
   * of the electron balance, a small difference of large numbers, cannot change an element's total.
   */
  const SparseRows & totalsApartFrom(int redox);
  double redoxShare(int row, int redox) const { return hydrogen[row] / hydrogen[redox]; }

  int rows() const { return static_cast<int>(species.size()); }
  int waterRow() const { return rows() - 1; }
  int auxiliary(int unknown) const { return free + unknown; }
  int columnOf(int row) const
  {
    return row < free ? row : row == waterRow() ? free : columns - (waterRow() - row);
  }

  Subsystem & subsystem;
  bool singular = false;
  std::uint64_t digest = 0;
  std::vector<int> species;      ///< local, of each row
  std::vector<int> phases;       ///< places in the system's list, of the rows from `free` on
  std::vector<int> row_of_phase; ///< for each of the system's phases, or -1
  int free = 0, unknowns = 0, columns = 0;
  int width = 0; ///< of a row of derivatives: the unknowns, one more, and padding

  SparseRows reactions;         ///< of each local species, in columns
  SparseRows contents;          ///< of each local species, in rows
  SparseRows totals;            ///< of each row, in the conserved quantities
  std::vector<double> hydrogen; ///< in each row, of one mole of H
  /// For each row and then each relation, the species with a positive coefficient, and those with a
  /// negative one, whose sign is dropped
  SparseRows gains, losses;

  std::vector<double> linear; ///< ln moles by columns, a column after the other
  std::vector<double> slopes; ///< the same for the unknowns, by rows; a solve updates them
  double kelvin = 0;
  std::vector<double> constants;  ///< ln K of each local species in this basis
  std::vector<double> intercepts; ///< the same plus ln_factor, padded

private:
  std::vector<double> _factors;
  std::vector<std::unique_ptr<SparseRows>> _apart;
};

/// Finds bases, and keeps those that it has built. What it keeps never changes a result.
class Bases
{
public:
  explicit Bases(const ChemicalSystem & system) : _system(system) {}

  Subsystem & subsystem(const Presence & presence);
  /// Null if the species, given as for Basis, are no basis of the subsystem
  Basis * find(Subsystem & subsystem, const std::vector<int> & chosen);
  /// Takes each of the candidates that is independent of those before, and completes the basis
  Basis * select(Subsystem & subsystem, const std::vector<int> & candidates);

  /// Forgets all if they take much memory, and says so. No pointer to one may be in use.
  bool trim();

private:
  const ChemicalSystem & _system;
  std::vector<std::unique_ptr<Subsystem>> _subsystems;
  Subsystem * _last = nullptr;
  Basis * _last_found = nullptr;
  std::vector<int> _last_chosen;
  std::unordered_map<std::uint64_t, std::unique_ptr<Basis>> _bases;
  std::unordered_map<std::uint64_t, Basis *> _selections;
  std::size_t _numbers = 0;
};
} // namespace poet
