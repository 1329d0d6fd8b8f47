#pragma once

#include "process/Feedback.h"
#include "process/Process.h"
#include "process/ProcessContext.h"

namespace poet
{
/// The porosity and the permeability: the zones' or the host's, changed by the minerals
class MediumProcess : public Process
{
public:
  explicit MediumProcess(ProcessContext & context);

  Stage stage() const override { return Stage::Movement; }
  void advance(const Interval & interval) override;
  void derive() override;
  void start(double time) override;
  void completeStart() override;
  void adapt(SavedState & saved, bool starts_new_run) override;

  /// @param has_begun  the cells that are active must then stay so
  void setPorosity(const std::vector<double> & porosity, bool has_begun);
  void setPermeability(const std::vector<Point> & permeability);

  bool followsMinerals() const { return _feedback.isOn(); }
  /// m2, along x, y and z
  const Field & permeability() const { return _permeability; }
  /// m3/s by which each cell's pores grew in the last interval
  const Field & growth() const { return _growth; }

private:
  void give(Field & field, std::vector<double> values) const;
  /// The feedback minerals' share of a cell's volume
  double minerals(std::size_t cell) const;
  /// What the porosity should be now
  std::vector<double> nextPorosity() const;
  /// Changes the water with the pores. The concentrations stay, as the host has set them.
  void keepConcentrations(const std::vector<double> & porosity);

  ProcessContext & _context;
  const Feedback _feedback;
  Field &_given_porosity, &_given_permeability, &_permeability, &_growth;
  /// With feedback: the minerals' share at which a cell has its given porosity, and the factor on
  /// its given permeability
  Field *_first_minerals = nullptr, *_factor = nullptr;
  Dependency _porosity_inputs, _permeability_inputs;
  /// For the next start: what feedback left in the run of `start_from`
  std::optional<std::vector<double>> _inherited_porosity;
};
} // namespace poet
