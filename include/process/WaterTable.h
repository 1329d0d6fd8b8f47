#pragma once

#include "flow/Flow.h"
#include "process/ProcessContext.h"

namespace poet
{
/**
 * What lies above the water table in each cell. A cell's amounts are those of its wet part. When
 * the table falls, the rock and the moisture that it leaves become the drained part, which neither
 * moves nor reacts. When it rises it takes that back, and beyond it meets fresh rock and moisture,
 * which are as the cell was at the start.
 */
class WaterTable
{
public:
  explicit WaterTable(ProcessContext & context);

  /// Notes the fresh rock, once the cells have their first state
  void completeStart();

  /**
   * Gives the cells their new water, and the rock that it wets.
   * @return  m3 in each cell, with its moisture, from which the flow then leads to `water`
   */
  std::vector<double> move(const FlowField & flow, double dt, std::vector<double> water);

private:
  void refuseDryStagnantWater(const FlowField & flow) const;
  /// The table goes from one volume of wet pores to another, and takes up `moisture`; all in m3
  void exchange(int cell, double from, double to, double moisture);
  void bookFresh(int cell, double moisture, double pores);

  ProcessContext & _context;
  /// Rows as `amounts`: solutes for a litre of moisture, and the rest for a litre of pores
  Field &_drained, &_fresh;
  /// m3 of drained moisture and of drained pores, and 1 once the fresh rock is known
  Field & _sizes;
};
} // namespace poet
