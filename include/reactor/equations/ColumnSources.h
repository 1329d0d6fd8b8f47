#pragma once

#include "reactor/basic/Basic.h"

namespace poet
{
/// What the user's output columns are made of. A place is that among a cell's reported values.
struct ColumnSources
{
  /// A column of one of SELECTED_OUTPUT's options
  struct Plain
  {
    int place = 0;
    std::string heading;
    Quantity quantity;
    std::optional<double> absent; ///< for a missing species or phase, in place of BASIC's mark
  };
  struct Program
  {
    BasicSource source;
    /// Of what it PUNCHes, in order. A place of -1 is no column.
    std::vector<std::pair<int, std::string>> places_and_headings;
  };

  std::vector<Plain> plain;
  std::vector<Program> programs;
  std::string obstacle; ///< why only PHREEQC can compute them, if that is known already
};

/// What a column reads where it has no finite value: PHREEQC's own mark
constexpr double no_column_value = -999.999;

inline std::string
notFiniteWarning(const std::string & heading)
{
  return "The column " + heading + " is not finite, and reads -999.999 there.";
}
} // namespace poet
