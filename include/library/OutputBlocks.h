#pragma once

#include "library/HeldCells.h"

namespace poet
{
/**
 * The selected output of the cells that were solved as flat states. It is computed when it is read:
 * from the equations, or else by PHREEQC, which repeats the cell's step for that.
 */
class OutputBlocks
{
public:
  /// All three must outlast it
  OutputBlocks(const Module & module, CellKinds & kinds, HeldCells & cells);
  ~OutputBlocks();

  /// Why the columns must be computed in the step itself; empty if they need not
  static std::string whyNotLater(Phreeqc & phreeqc);

  void beginStep() { _tables.clear(); }
  /**
   * Fills in those cells' rows.
   * @param values  a part's rows, column after column
   * @param wanted  the only column that must be right, or -1
   */
  void fill(int part, int block, int wanted, std::vector<double> & values);
  /// Whether a column was passed over as not wanted
  bool lacks(int block, int column) const;

  std::set<std::string> obstacles; ///< why PHREEQC has repeated steps

private:
  struct Plan;
  struct Table
  {
    std::vector<double> values;
    std::set<int> lacking;
  };

  Plan & plan(CellKind & kind, int part, int block);
  /// False if the equations cannot give it. What only PHREEQC computes reads NaN.
  bool evaluate(Plan & plan, int cell, std::vector<double> & row);
  void repeat(const Plan & plan, int cell, int block, std::vector<double> & row);

  const Module & _module;
  CellKinds & _kinds;
  HeldCells & _cells;
  /// By kind, block and headings
  std::map<std::tuple<const CellKind *, int, std::vector<std::string>>, std::unique_ptr<Plan>>
      _plans;
  std::map<std::pair<int, int>, Table> _tables; ///< of this step, by part and block
};
} // namespace poet
