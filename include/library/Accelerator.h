#pragma once

#include "library/Module.h"

#include <memory>

class cxxNameDouble;
class IPhreeqc;

namespace poet
{
/**
 * Answers RunCells for PhreeqcRM's own class, which config/library/hooks.patch makes call it. It
 * holds the cells that the equations cover as flat states, and leaves the others to the class. The
 * class's objects of a held cell are out of date, but for temperature and pressure, until one of
 * the calls here renews them. Only step() is collective. Cells are the class's chemistry cells.
 */
class Accelerator
{
public:
  Accelerator();
  ~Accelerator();
  Accelerator(const Accelerator &) = delete;
  Accelerator & operator=(const Accelerator &) = delete;

  /// Both return false for a wrong value
  bool setMode(const std::string & name);
  bool setTolerance(double tolerance);
  double tolerance() const;
  /// As JSON
  std::string report() const;

  // RunCells

  /// Reacts the cells that it can. Throws std::exception.
  void step(Module module);
  void endStep();
  /// Whether any rank holds a cell, so that cells must stay with their thread and rank
  bool isInUse() const;
  bool hasSolved(int cell) const;
  /// Whether a thread has nothing left to do in this step; all threads for -1
  bool spares(int part) const;

  // Concentrations: the moles of H, O, charge and the module's elements

  /// All three return false for a cell that is not held
  bool take(int cell, const double * moles, std::size_t count);
  bool take(int cell, double hydrogen, double oxygen, double charge, const cxxNameDouble & totals);
  bool give(int cell, std::vector<double> & moles, double & kg_of_water) const;

  // These renew a part of the class's objects

  /// The volume and density of one solution, or of all for -1
  void measure(int cell = -1);
  void speciate();
  void countGases();
  /// Their pressures, fugacity coefficients and volume
  void measureGases();
  /// Costs a solve by PHREEQC
  void measureViscosities();
  /// All of them. If `complete`, with what only PHREEQC computes, at the cost of a solve.
  void renew(bool complete);
  /// A thread's rows of a block, column after column
  void tabulate(int part, int block, int & rows, int & columns, std::vector<double> & values);
  /// The only column that tabulate() must get right, or -1
  int wanted_column = -1;
  /// Whether the last such table lacks a column
  bool lacks(int block, int column) const;

  // These hand all cells back

  void release();
  /// Before the class's cells are replaced
  void discard();
  /// Before definitions may change
  void reset();
  /// Before the workers run this input
  void prepareFor(const std::string & input);
  /// Before a program uses an instance through IPhreeqc's calls, which may be a worker
  static void expose(const IPhreeqc * instance);

private:
  struct Implementation;
  std::unique_ptr<Implementation> _implementation;
};
} // namespace poet
