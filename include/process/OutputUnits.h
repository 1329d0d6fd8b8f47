#pragma once

#include "reactor/phreeqc/Chemistry.h"
#include "state/State.h"

namespace poet
{
/// Turns dissolved totals from mol for a litre of pores into the units that the input asks for
class OutputUnits
{
public:
  /// @param zone  of each cell
  OutputUnits(ChemistrySettings::Units units,
              Chemistry & chemistry,
              const std::vector<int> & zone,
              const Field & amounts,
              const Field & temperature);

  /// Gives a dissolved total its units. This object must outlive its use.
  void apply(OutputField & output);
  /// The factor on the mol of a component in a litre of pores, if that holds this much solution
  double factor(std::size_t component, const Chemistry::Size & size) const;

private:
  /// The litres of solution or the kg of water in a litre of a cell's pores, found when asked for
  double size(std::size_t cell);

  const ChemistrySettings::Units _units;
  Chemistry & _chemistry;
  const std::vector<int> & _zone;
  const Field &_amounts, &_temperature;
  Dependency _inputs;
  std::vector<double> _sizes; ///< 0 where not yet known
};
} // namespace poet
