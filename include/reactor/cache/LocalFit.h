#pragma once

#include "reactor/cache/Sample.h"

#include <vector>

namespace poet
{
/**
 * Interpolates the outcomes of a few nearby samples, and says how far off that may be.
 *
 * It is a Gaussian process: an affine map that is all but free, a Matern-like kernel for the
 * curvature, and a little noise for PHREEQC's own. Every outcome is the same combination of the
 * samples', so whatever linear law they all obey, such as a fixed number of sites, the result
 * obeys. Whether a result is good enough is for the Predictor to judge.
 */
class LocalFit
{
public:
  /**
   * @param weights  of each axis in distances
   * @param slopes   of each axis in the affine map: one over a change that may matter wholly
   * @param columns  the outcomes to fit
   */
  void fit(const std::vector<const Sample *> & samples,
           const std::vector<double> & weights,
           const std::vector<double> & slopes,
           const std::vector<std::size_t> & columns);

  /**
   * Sets all outcomes and the standard errors of those fitted; the others are the first sample's.
   * Returns how far the point lies from what the samples span, in the units of `slopes`.
   */
  double evaluate(const double * point, double * outcomes, double * errors);

  /// Whether there are more samples than the affine map uses up, so that the errors mean something
  bool informed() const { return _informed; }

private:
  /// The covariances of a point with the samples from `first` on, and with a few before it
  void covariances(const double * offsets, std::size_t first, double * row) const;

  /// The last axis is the logarithm of the step's length
  bool stepsVary() const { return !_axes.empty() && _axes.back() + 1 == _weights.size(); }

  const Sample * _origin = nullptr;
  /// The samples, the same rounded up to whole vectors, and the length of a row of the matrix
  std::size_t _count = 0, _padded = 0, _stride = 0;
  bool _informed = false;
  /// If not, the errors hold only at the samples, and any way from them counts as straying
  bool _knows_curvature = false;
  double _radius = 0;

  /// Axes and outcomes in which the samples differ
  std::vector<std::size_t> _axes, _columns;
  /// On every axis, as multiples of the radius
  std::vector<double> _weights, _slopes;
  /// On each of `_axes`, as the kernel uses them
  std::vector<double> _weight_squares, _slope_squares;
  /// Each sample's offset from the origin, axis by axis
  std::vector<double> _offsets;
  /// The covariances with the outcomes beside them, after Gaussian elimination
  std::vector<double> _matrix;
  std::vector<double> _inverse_pivots, _amplitudes;

  /// Work space
  std::vector<double> _row, _squares, _point;
  double _elsewhere = 0;
};
} // namespace poet
