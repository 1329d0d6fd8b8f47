#pragma once

#include "model/Settings.h"
#include "model/StateLayout.h"

#include <utility>
#include <vector>

namespace poet
{
/// How the minerals of a cell change its porosity and permeability
class Feedback
{
public:
  Feedback(FeedbackSettings settings, const StateLayout & layout);

  bool isOn() const { return !_volumes.empty(); }

  /// The minerals' share of a cell's volume, of which `wet` is water
  double minerals(const double * state, double wet) const;
  /// Of a cell of the `given` porosity whose minerals have since taken this share of its volume
  double porosity(double given, double growth) const;
  /// What the given permeability is multiplied by
  double permeabilityFactor(double given, double porosity) const;

private:
  FeedbackSettings _settings;
  std::vector<std::pair<std::size_t, double>> _volumes; ///< a variable, and its m3/mol
};
} // namespace poet
