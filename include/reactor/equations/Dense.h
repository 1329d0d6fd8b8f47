#pragma once

#include "reactor/equations/ChemicalSystem.h"

#include <vector>

// Small dense algebra in vector instructions. Each lane does what scalar code would, with no fused
// multiply-add, so the bits are the same on every processor. Lengths are multiples of `lanes`.
namespace poet::dense
{
constexpr int lanes = 4;

constexpr int
padded(int length)
{
  return (length + lanes - 1) / lanes * lanes;
}

/// out += the sum of weights[c] times column c
void
addColumns(const double * columns, const double * weights, int count, int height, double * out);

/// out += left times right. Left is square, with its entries `stride` apart; the others have
/// `width`.
void addProduct(
    const double * left, int size, int stride, const double * right, int width, double * out);

/// out = the sum of coefficient times row `index`
void sumRows(const Term * terms, int count, const double * rows, int width, double * out);

/// moles[i] *= 1 + row i . step
void applyStep(const double * rows, int height, int width, const double * step, double * moles);

/// Arguments are cut to [-500, 500]. The relative error is below 3e-16.
void exponentials(const double * in, int length, double * out);

/**
 * ln gamma = -a weight s / (1 + (b size + unit) s) + (linear + a davies) s^2, with s = sqrt(I).
 * Subtracts it from `ln_moles`, and gives its derivative by ln I.
 * @param law  the five coefficients, an array of `length` each
 */
void subtractDebyeHueckel(const double * law,
                          int length,
                          double a,
                          double b,
                          double s,
                          double * ln_moles,
                          double * slopes);

inline double
dot(const double * a, const double * b, int length)
{
  double sums[lanes] = {};
  for (int i = 0; i < length; i += lanes)
    for (int k = 0; k < lanes; ++k)
      sums[k] += a[i + k] * b[i + k];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Gaussian elimination for a matrix whose rows are scaled to about 1. It passes over zeros, and
/// exchanges rows only for a small pivot.
class Factors
{
public:
  /// The caller fills the rows. Columns from `size` on are carried along as right-hand sides.
  void resize(int size, int width);
  double * row(int i) { return &_upper[static_cast<std::size_t>(i) * _width]; }

  /// Returns false if the matrix is singular
  bool factor();
  void solve(double * vector) const;
  void solveTransposed(double * vector) const;
  /// The same as solveTransposed(), for the many vectors that repay an inverse.
  void solveByInverse(double * vector);
  /// Replaces the columns from `size` on by their solutions. The factors are then spoilt.
  void solveCarried();

private:
  int _size = 0, _width = 0;
  std::vector<double> _upper, _lower, _reciprocals, _inverse, _product;
  bool _inverted = false;
  std::vector<int> _exchanges;
};
} // namespace poet::dense
