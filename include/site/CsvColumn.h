#pragma once

#include <mpi.h>

#include <array>
#include <string>
#include <vector>

namespace poet
{
/// What a column holds
struct FieldKind
{
  std::string noun;               ///< such as "porosity"
  std::string range;              ///< what it "must be"
  std::vector<std::string> units; ///< that a heading may name, in lower case and without blanks
};

/// This rank's rows of a column of numbers, and their places. They follow those of the rank before.
struct CsvColumn
{
  std::vector<double> values; ///< NaN where a cell is empty or says so
  std::vector<int> lines;     ///< of each row in the file
  /// m, along x, y and z; empty for an axis that has no column
  std::array<std::vector<double>, 3> coordinates;
};

/**
 * Reads the named column of a CSV file as spreadsheets and people save it: with any common
 * separator, decimal commas, quotes, titles, comments and empty rows. Collective; throws Error with
 * the line.
 */
CsvColumn readCsvColumn(MPI_Comm comm,
                        const std::string & file,
                        const std::string & name,
                        const FieldKind & kind);
} // namespace poet
