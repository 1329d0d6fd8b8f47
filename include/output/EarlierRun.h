#pragma once

#include "output/FileRoles.h"

// What becomes of the run that had the file base before. For one rank to use.
namespace poet
{
/**
 * Clears the base for a new run. An earlier run with a checkpoint moves to BASE_cp/previous, in
 * place of the one there. Of one without, the CSV and Exodus files that would pass for the new
 * run's get the ending `.previous`.
 * @param keep_series  the host goes on writing its series, which must stay where they are
 * @param continues    the host would go on writing any series that it finds
 * @return a notice for the user, or ""
 */
std::string setEarlierRunAside(const FileRoles & roles, bool keep_series, bool continues);

/// Makes the run in BASE_cp/previous that of the base, and the other way round
void exchangeWithEarlierRun(const FileRoles & roles);

/// Removes what is kept for checkpoints, and their folder, if there are none
void tidyCheckpointFolder(const RunFiles & run);
} // namespace poet
