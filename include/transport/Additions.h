#pragma once

#include "transport/Movement.h"

#include <vector>

namespace poet
{
/// Solutes that enter this rank's cells without water: mass loadings, and cells that are fixed
struct Additions
{
  struct Entry
  {
    int cell, opening;
    /// Of each component: a loading's m3/s times mol/L, or the mol/L that a cell holds
    std::vector<double> values;
  };

  /**
   * Those of the flow and of the openings' own cells, at a time.
   * @param now  holds each opening's solution
   */
  void update(const Openings & openings,
              const FlowField & flow,
              double time,
              const Concentrations & now,
              const std::vector<Solute> & solutes);

  /// Adds a loading over `dt` to the row of its cell, which holds `water` m3
  static void load(const Entry & entry, double dt, double water, double * row);
  /// Gives the row of a fixed cell its values, and books the difference
  static void hold(const Entry & entry, double water, double * row, Crossings & crossings);

  /// In the order of their cells. A cell is fixed by one entry at most.
  std::vector<Entry> loadings, fixed;
};
} // namespace poet
