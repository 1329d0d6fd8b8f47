#pragma once

#include <vector>

namespace poet
{
/**
 * The functions of a small matrix Z that exponential integrators use:
 * phi_1 = (e^Z - 1) / Z and phi_(k+1) = (phi_k - 1 / k!) / Z. In place of phi_0 stands e^Z - 1.
 */
class PhiFunctions
{
public:
  /// For Z = factor times a matrix given by rows. Returns false if a value is not finite.
  bool set(int size, const double * matrix, double factor);
  /// out += factor times phi_k times vector
  void apply(int k, double factor, const double * vector, double * out) const;

private:
  double bound();

  int _size = 0;
  std::vector<double> _z;
  std::vector<double> _rows, _next; ///< each holds its row of all four functions
};
} // namespace poet
