#pragma once

#include "reactor/equations/InteractionTerm.h"

namespace poet
{
/// Pitzer's (1975) electrostatic terms E-theta, for two ions of like sign and unlike charge
class UnsymmetricMixing
{
public:
  /// Returns the number of the term for ions of these charges; it depends only on their sizes
  int add(double charge, double other_charge);

  int size() const { return static_cast<int>(_pairs.size()); }

  /// Fills size() terms
  void evaluate(double a_phi, double ionic_strength, StrengthFunction * terms);

private:
  /// J(x) for x = 6 z_i z_j A_phi sqrt(I), with its derivatives by ln x
  struct Integral
  {
    double charge_product;
    double product_power; ///< charge_product^-0.1
    double value = 0, slope = 0, curvature = 0;
  };
  /// The integrals for z_i z_j, z_i^2 and z_j^2
  using Pair = std::array<int, 3>;

  int integralFor(double charge_product);

  std::vector<Integral> _integrals;
  std::vector<Pair> _pairs;
};
} // namespace poet
