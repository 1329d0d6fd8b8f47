#pragma once

#include "site/FlowFile.h"

namespace poet
{
/**
 * Flow that another simulator, or an earlier run, has solved. A snapshot's fluxes hold until the
 * next one, while the saturation changes at an even rate. The last one holds for ever.
 */
class SnapshotFlow : public Flow
{
public:
  /// Collective. The domain and the openings must outlive it.
  SnapshotFlow(const Domain & domain, const Settings & settings, const Openings & openings);

  bool update(const Step & step) override;
  bool hasSaturation() const override { return _file.hasSaturation(); }
  void checkStart(double time) const override;
  double nextChange(double time) const override;

private:
  /// Of snapshots that have fluxes
  std::size_t count() const { return _file.times().size() - (_file.ends() ? 1 : 0); }
  void load(std::size_t snapshot);
  /// Refuses the loaded snapshot if its values are wrong or do not conserve water
  void checkValues() const;
  void checkBalance() const;
  /// m3/s that enter and leave each owned cell
  std::array<std::vector<double>, 2> throughFlow() const;
  /// Shares what a moving water table gains between the flow, the moisture and the cell's own water
  void followWaterTable();
  void markThinCells();

  const Domain & _domain;
  const Openings & _openings;
  const FlowFile _file;
  const double _tolerance;
  const bool _has_water_table;

  std::optional<std::vector<double>> _porosity; ///< for which all snapshots have been checked
  std::optional<std::size_t> _loaded;
  std::vector<double> _first, _last; ///< the saturation at the loaded snapshot's start and end
  bool _changes = false;             ///< whether these differ, on any rank
};
} // namespace poet
