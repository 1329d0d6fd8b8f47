#pragma once

#include "process/FlowProcess.h"

namespace poet
{
/// The water that leaves through a well, source or boundary: mixed by its rates, and then solved
class OutflowSamples
{
public:
  /// Takes the observations that name a `source`
  OutflowSamples(ProcessContext & context, const FlowProcess & flow);

  /// Samples the cells as they are now. Collective.
  void update();
  void report(Summary & summary) const { summary.samples = _values; }

private:
  struct Sample
  {
    int opening;
    std::optional<std::vector<int>> cells; ///< the owned ones that count, if not all do
    std::vector<std::string> fields, totals;
  };

  /// Of the openings, by name
  using Places = std::multimap<std::string, int>;
  using Sources = std::vector<FlowField::Source>;

  Sample
  sampleOf(const ObservationSettings & observation, const Places & places, Locator & locator) const;
  /// The place of an element among the components, or their number
  std::size_t componentOf(const std::string & name) const;
  /// Adds the rate, and its products with the temperature and the components
  void gather(const Sample & sample, const Sources & sources, double * sums) const;
  void analyse(const Sample & sample, double * sums, double * values) const;

  ProcessContext & _context;
  const FlowProcess & _flow;
  std::vector<Sample> _samples;
  std::vector<std::pair<std::string, double>> _values;
};
} // namespace poet
