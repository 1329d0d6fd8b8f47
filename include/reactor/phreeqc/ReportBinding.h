#pragma once

#include "model/StateLayout.h"

#include <Phreeqc.h>

#include <utility>
#include <vector>

namespace poet
{
/// Which of PHREEQC's results a zone reports, each with its place among the reported values
struct ReportBinding
{
  std::vector<std::pair<const species *, std::size_t>> sorbed;

  /// Fills in the reported values but the guess from the last solve, with 0 for the user's columns
  void read(const Phreeqc & phreeqc, const StateLayout & layout, double * reported) const;
};
} // namespace poet
