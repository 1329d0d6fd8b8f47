#pragma once

#include "reactor/equations/InteractionTerm.h"
#include "reactor/equations/IonInteraction.h"

namespace poet
{
struct SitParameters
{
  /// What multiplies a parameter to give its part of epsilon, which is for log10 gamma
  enum class Kind
  {
    constant,
    strength,
    log10_strength
  };

  std::vector<double> charges;
  std::vector<InteractionTerm<Kind>> terms;
};

/// The specific ion interaction theory, as in Grenthe, Plyasunov and Spahiu (1997)
class SitModel : public IonInteraction
{
public:
  explicit SitModel(SitParameters parameters);

  std::unique_ptr<IonInteraction> restrictedTo(const std::vector<int> & species) const override;
  double evaluate(const Water & water, const double * molality, double * ln_gamma) override;
  void
  differentiate(const int * columns, int count, double * slopes, double * water_slopes) override;

private:
  struct Pair
  {
    int i, j, kind;
    double osmotic_weight; ///< PHREEQC halves the term of two neutral species
    double value = 0;      ///< for ln gamma, at _kelvin
  };

  SitParameters _parameters;
  std::vector<Pair> _pairs; ///< one for each of the parameters' terms
  double _kelvin = 0;

  // Of the last evaluate()
  std::vector<double> _molality;
  std::array<StrengthFunction, 3> _factors; ///< for each Kind
  double _debye_hueckel_slope = 0, _strength = 0;

  std::vector<int> _column; ///< of each species, or -1
  std::vector<double> _by_strength, _d_strength;
};
} // namespace poet
