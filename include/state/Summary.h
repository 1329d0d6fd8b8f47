#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace poet
{
/// A value's least, mean and greatest over the ranks
struct Spread
{
  double min = 0, mean = 0, max = 0;
};

/// Moles of one element in the whole domain, solids included, since the run's start
struct ElementBalance
{
  std::string name;
  double stored = 0, initial = 0, came_in = 0, went_out = 0;
  /// |stored - initial - came_in + went_out| over (initial + came_in)
  double error = 0;
};

/// What has entered through one boundary or well since the run's start, less what has left
struct Passage
{
  std::string name;
  double water = 0;          ///< m3
  std::vector<double> moles; ///< in the order of Summary::elements
  double heat = 0;           ///< J above 0 degrees Celsius
};

/// What has entered and what has left since the run's start. Each list has the m3 of water, and
/// then the moles of each of Summary::elements.
struct Budget
{
  struct Term
  {
    std::string name, package; ///< the second may be empty
    std::vector<double> inflow, outflow;
  };
  std::string zone; ///< empty for the whole domain
  std::vector<double> initial, stored;
  std::vector<Term> terms;
};

/// The run so far, over all ranks; the same on each
struct Summary
{
  /// The error against a run without the cache
  struct Estimate
  {
    double error = 0;
    std::string field; ///< where it is largest
  };

  std::int64_t step = 0;
  double time = 0, dt = 0;   ///< s
  std::int64_t substeps = 0; ///< of advection, in the last step
  std::int64_t cell_updates = 0;

  std::int64_t solves = 0, equation_solves = 0;
  std::int64_t audits = 0, lookups = 0, hits = 0, predictions = 0, evictions = 0;
  std::int64_t warnings = 0; ///< PHREEQC's
  std::optional<Estimate> estimate;

  std::vector<ElementBalance> elements;
  /// As an element's error, for the volume of water. Only of flows that should conserve it.
  std::optional<double> water_error;
  /// Where heat moves: J above 0 degrees Celsius, in water and rock
  std::optional<ElementBalance> heat;
  /// The boundaries, wells and recharge, then "other": sides that no boundary names, and the host
  std::vector<Passage> passages;
  /// The whole domain's, and then those of the zones that ask for one
  std::vector<Budget> budgets;
  /// The part of what is stored that lies above a water table, listed as in a Budget; or empty
  std::vector<double> drained;
  /// The observations of outflows, by their columns' names. NaN while no water leaves.
  std::vector<std::pair<std::string, double>> samples;

  /// "flow", "transport", "chemistry", "cache" and "wait"
  std::map<std::string, Spread> seconds;
  /// What a rank has received from its neighbours for flow and transport
  Spread halo_messages, halo_bytes;
};
} // namespace poet
