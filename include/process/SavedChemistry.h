#pragma once

#include "process/ProcessContext.h"

// Fits the chemistry of a checkpoint to this run's layout
namespace poet
{
/**
 * Refuses a checkpoint that holds amounts which this run lacks. A new run may have more: the cells
 * then hold none of a new element, and their zone's amount of a new reactant.
 * @return whether the two have the same amounts
 */
bool matchAmounts(SavedState & saved,
                  const ProcessContext & context,
                  const PoreWater & water,
                  bool starts_new_run);

/**
 * Gives the reported values this run's places, by their names; those that are missing become 0.
 * @param keep_hints  false if the hints belong to other amounts
 * @return whether the checkpoint has all that are no hints
 */
bool matchReported(SavedState & saved,
                   const ProcessContext & context,
                   const PoreWater & water,
                   bool keep_hints);

/// The names of the saved reported values, in their order. Call it before matchReported().
std::vector<std::string> reportedNames(const SavedState & saved);
} // namespace poet
