#pragma once

#include "parallel/Domain.h"
#include "site/CsvColumn.h"

#include <cstdint>

namespace poet
{
/**
 * The id of the cell of each of this rank's rows of a table: the cell in which the row's
 * coordinates lie, or else the next in the mesh's order. Collective; throws Error with the line.
 */
std::vector<std::int64_t> cellsOfRows(const Domain & domain,
                                      const CsvColumn & table,
                                      const std::string & file,
                                      const std::string & name);
} // namespace poet
