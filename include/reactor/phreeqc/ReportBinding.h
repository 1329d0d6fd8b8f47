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
  static constexpr std::size_t ph = 0, pe = 1;

  /// Of one phase, or of several that appear together as a mixture
  struct Saturation
  {
    std::vector<const phase *> phases;
    StateLayout::Kind kind = StateLayout::Kind::Kinetic;
    double target = 0; ///< a saturation index, or log10 of a pressure in atm
    std::vector<std::size_t> places;
  };

  std::vector<Saturation> saturations;
  std::vector<std::pair<const species *, std::size_t>> sorbed;
  std::vector<std::pair<const master *, std::size_t>> valences;

  /// Fills in all reported values from the last solve, with 0 for the user's columns
  void read(const Phreeqc & phreeqc, const StateLayout & layout, double * reported) const;
};
} // namespace poet
