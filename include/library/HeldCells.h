#pragma once

#include "library/CellKinds.h"
#include "library/Module.h"

namespace poet
{
/// The cells that are flat states, and what becomes of them in the class's objects
class HeldCells
{
public:
  /// Both must outlast it, and the kinds must have a chemistry
  HeldCells(const Module & module, CellKinds & kinds);

  struct Entry
  {
    CellKind * kind = nullptr;
    CellConstants constants;          ///< of its last step
    cxxSolution * solution = nullptr; ///< the class's; null unless the cell is held
    cxxGasPhase * gas = nullptr;
    bool given = false;  ///< it has got concentrations since its last step
    bool solved = false; ///< in the last step; it may have been released since
    /// What the class's objects have of its last step
    bool measured = true, speciated = true, has_gases = true, analysed = true;
  };
  Entry & operator[](int cell) { return _entries[row(cell)]; }
  bool holds(int cell) const { return row(cell) < _entries.size() && _entries[row(cell)].solution; }
  std::size_t row(int cell) const { return static_cast<std::size_t>(cell - _first); }

  void hold(int cell, Cell & objects, CellKind & kind);
  /// Whether the program has given a held cell's gas phase another pressure
  bool hasChanged(int cell);
  /// Readies its row of `states` for a step
  void begin(int cell);
  /// Takes that step back, and releases it
  void abandon(int cell);
  void finish(int cell);
  /// See Accelerator
  void renew(int cell, bool complete);
  void release(int cell)
  {
    renew(cell, false);
    discard(cell);
  }
  void discard(int cell) { (*this)[cell].solution = nullptr; }

  void take(int cell, const double * moles);
  void give(int cell, std::vector<double> & moles, double & kg_of_water) const;

  void measure(int cell);
  void speciate(int cell);
  void countGases(int cell);
  void measureGases(int cell);
  /// Has PHREEQC find the viscosity and the gases
  void analyse(int cell);

  /// Gives a readout of the cell's kind the values of its last step. False if the equations fail.
  bool read(Readout & readout, int cell);
  /// What was read after the last step will probably be read after this one. Returns the rows for
  /// which the table would then save nothing, as reading its answer takes an equilibrium too.
  std::vector<std::size_t> expectReads();
  /// Keeps those values, which saves solving the cell again
  void observe(std::size_t row, const Equilibrium & equilibrium);
  /// As objects, before or after its last step
  Cell objects(int cell, bool before);

  CellStates states;
  long extra_solves = 0; ///< by PHREEQC, for what the equations do not give

private:
  const double * given(int cell) const { return &_given[row(cell) * _layout.components]; }
  Chemistry::Pattern pattern(int cell) { return _kinds.chemistry->pattern(states.zone[row(cell)]); }
  ReactedCell reacted(int cell);
  Quantities::Clock clockOf(const CellKind & kind) const;
  Readout & properties(int cell);
  /// Writes a state into objects of its kind
  void write(int cell, const double * state, Cell & objects);

  const Module & _module;
  CellKinds & _kinds;
  const StateLayout & _layout;
  const int _first;
  const double _water_mass;         ///< kg/mol
  std::vector<std::size_t> _places; ///< of the module's elements in a state
  std::vector<double> _masses;      ///< of the components, as PHREEQC weighs a solution: kg/mol
  struct Expectation
  {
    const CellKind * kind = nullptr;
    bool is_read = false, is_kept = false; ///< since the last step began, and in that step
    std::vector<double> values;            ///< by row
  };
  std::map<Readout *, Expectation> _expected;
  std::vector<bool> _observed; ///< of each row, in the last step
  std::vector<Entry> _entries;
  std::vector<double> _before;
  std::vector<double> _given; ///< components, with all H and O in place of the excess
};

/// Adds to a worker's cell what release() has left out, if it has left out anything
/// @param all  else only viscosity and gases, so that no amount changes
/// @return whether that took a solve
bool completeReleased(const Module & module, int cell, bool all);
} // namespace poet
