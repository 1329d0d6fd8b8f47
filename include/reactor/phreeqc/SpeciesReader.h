#pragma once

#include "model/StateLayout.h"
#include "reactor/equations/ChemicalSystem.h"

#include <Phreeqc.h>

namespace poet
{
/// Rewrites PHREEQC's species and phases in the master species of the layout's elements and some
/// sites
class SpeciesReader
{
public:
  SpeciesReader(Phreeqc & phreeqc,
                const StateLayout & layout,
                const std::vector<std::string> & sites);

  /// The reaction, content and constants. Empty if it has another element or site.
  std::optional<Species> read(const species & given) const;
  /// The same, without a content
  std::optional<Species> read(const phase & given) const;

  /// The conserved quantities in a mole of a variable of the layout
  Terms contentOf(std::size_t variable) const;
  /// Moles of H, O, Charge or an element in a content
  double atoms(const Terms & content, const std::string & name) const;
  /// The activity law with the parameters of `given`, for an ion of this charge, to this power
  static ActivityLaw law(const species & given, int flag, double charge, double power);

private:
  bool addMaster(const species & master, double coefficient, Species & to) const;
  bool addReaction(const CReaction & reaction, double sign_of_log_k, Species & to) const;
  bool addValence(const master & state, double coefficient, Species & to) const;

  Phreeqc & _phreeqc;
  const StateLayout & _layout;
  std::map<std::string, int> _conserved; ///< by element or site
  std::vector<Terms> _master_contents;
};
} // namespace poet
