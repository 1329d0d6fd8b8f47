#pragma once

#include "model/CellStates.h"
#include "reactor/equations/Quantities.h"

namespace poet
{
/// The user's columns of SELECTED_OUTPUT and USER_PUNCH, from the equations' result
class OutputColumns
{
public:
  /// See Quantities for what it adds to the system
  explicit OutputColumns(ChemicalSystem & system);

  bool any() const { return _any; }
  /// Why only PHREEQC can compute them; else empty
  const std::string & obstacle() const { return _obstacle; }

  /**
   * Fills them in, for the equilibrium at the end of a step. The state that the step started from
   * must still be as it was. Returns false if it leaves them to PHREEQC.
   */
  bool write(const Equilibrium & equilibrium, const Conditions & conditions, double * reported);
  /// The headings of those that were not finite in the last write()
  std::vector<std::string> not_finite;

private:
  const ColumnSources & _sources;
  const bool _any;
  std::string _obstacle;
  std::optional<Basic> _programs;
  std::optional<Quantities> _quantities; ///< the programs' inputs, then the plain columns
  std::vector<double> _moles;
};
} // namespace poet
