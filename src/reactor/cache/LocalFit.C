#include "reactor/cache/LocalFit.h"

#include "model/WideVectors.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
// Lengths are in radii of the samples, variances in that of the curvature
constexpr double affine_variance = 5e3, noise_variance = 1e-5, kernel_length = 1.5;
constexpr double least_radius = 1e-4;
/// Samples beyond those that the affine map uses up, below which errors cannot be told
constexpr double least_freedom = 3;
/// A sample with less variance left than this all but repeats others, and shows no curvature
constexpr double repeat_variance = 5 * noise_variance;
/// A longer step multiplies a change, so the affine map itself varies with the step's coordinate:
/// the variances of its first and second order, over that of the map
constexpr double step_variance = 0.02, step_square_variance = 0.04;

// Rows are short, so they are padded to whole vectors, and a loop begins at the start of one.
// What that adds to the padding and below the diagonal is never used.
constexpr std::size_t lanes = 4;
using Vector = double __attribute__((vector_size(lanes * sizeof(double)), aligned(8), may_alias));

constexpr std::size_t
roundedDown(std::size_t count)
{
  return count / lanes * lanes;
}

constexpr std::size_t
roundedUp(std::size_t count)
{
  return roundedDown(count + lanes - 1);
}

__attribute__((always_inline)) inline void
subtract(double * row, double factor, const double * pivot, std::size_t first, std::size_t end)
{
  for (std::size_t j = roundedDown(first); j < end; j += lanes)
    *reinterpret_cast<Vector *>(row + j) -= factor * *reinterpret_cast<const Vector *>(pivot + j);
}

/// Eliminates column `p` from the rows below it
POET_WIDEST_VECTORS void
eliminate(double * matrix, std::size_t rows, std::size_t stride, std::size_t p, double inverse)
{
  const double * pivot = matrix + p * stride;
  for (std::size_t i = p + 1; i < rows; ++i)
    subtract(matrix + i * stride, pivot[i] * inverse, pivot, i, stride);
}

/// Eliminates every column from one more row, and returns what is left of its `variance`
POET_WIDEST_VECTORS double
reduce(double * row,
       const double * matrix,
       const std::vector<double> & inverse_pivots,
       std::size_t stride,
       double variance)
{
  for (std::size_t p = 0; p < inverse_pivots.size(); ++p)
  {
    const double factor = row[p] * inverse_pivots[p];
    variance -= factor * row[p];
    subtract(row, factor, matrix + p * stride, p + 1, stride);
  }
  return variance;
}

struct Kernel
{
  std::size_t axes, padded;
  const double *samples, *weights, *slopes; ///< the last two squared, for each axis
  double elsewhere;
  bool steps; ///< whether the last axis is that of the step's length
};

POET_WIDEST_VECTORS void
applyKernel(const Kernel & kernel, const double * point, std::size_t first, double * row)
{
  for (std::size_t i = roundedDown(first); i < kernel.padded; i += lanes)
  {
    Vector sum = Vector{} + affine_variance, square = Vector{} + kernel.elsewhere;
    for (std::size_t a = 0; a < kernel.axes; ++a)
    {
      const Vector others =
          *reinterpret_cast<const Vector *>(kernel.samples + a * kernel.padded + i);
      sum += kernel.slopes[a] * point[a] * others;
      square += kernel.weights[a] * (others - point[a]) * (others - point[a]);
    }
    if (kernel.steps)
    {
      const std::size_t a = kernel.axes - 1;
      const Vector both =
          point[a] * *reinterpret_cast<const Vector *>(kernel.samples + a * kernel.padded + i);
      sum *= 1 + both * (step_variance + both * step_square_variance);
    }
    // Close to Matern's (1 + r + r^2 / 3) exp(-r), with a power in place of the exponential
    Vector r;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      r[lane] = std::sqrt(square[lane]);
    Vector decay = 1 - r / 32;
    decay = decay < 0.01 ? Vector{} + 0.01 : decay;
#pragma GCC unroll 5
    for (int doubling = 0; doubling < 5; ++doubling)
      decay *= decay;
    *reinterpret_cast<Vector *>(row + i) = sum + (1 + r + 1023.0 / 3072 * r * r) * decay;
  }
}
} // namespace

void
LocalFit::covariances(const double * offsets, std::size_t first, double * row) const
{
  applyKernel({_axes.size(),
               _padded,
               _offsets.data(),
               _weight_squares.data(),
               _slope_squares.data(),
               _elsewhere,
               stepsVary()},
              offsets,
              first,
              row);
}

void
LocalFit::fit(const std::vector<const Sample *> & samples,
              const std::vector<double> & weights,
              const std::vector<double> & slopes,
              const std::vector<std::size_t> & columns)
{
  _count = samples.size();
  _informed = false;
  if (_count == 0)
    return;
  _origin = samples.front();

  _axes.clear();
  _padded = roundedUp(_count);
  _offsets.assign(weights.size() * _padded, 0);
  _squares.assign(_count, 0);
  for (std::size_t axis = 0; axis < weights.size(); ++axis)
  {
    double * offsets = &_offsets[_axes.size() * _padded];
    double spread = 0;
    for (std::size_t i = 0; i < _count; ++i)
    {
      offsets[i] = samples[i]->point[axis] - _origin->point[axis];
      spread = std::max(spread, std::abs(offsets[i]));
    }
    if (spread * slopes[axis] < 1e-10)
      continue;
    _axes.push_back(axis);
    for (std::size_t i = 0; i < _count; ++i)
      _squares[i] += offsets[i] * weights[axis] * offsets[i] * weights[axis];
  }
  _radius = std::max(std::sqrt(*std::max_element(_squares.begin(), _squares.end())), least_radius);
  _weights.resize(weights.size());
  _slopes.resize(weights.size());
  for (std::size_t axis = 0; axis < weights.size(); ++axis)
  {
    _weights[axis] = weights[axis] / (_radius * kernel_length);
    _slopes[axis] = slopes[axis] / _radius;
  }

  _weight_squares.clear();
  _slope_squares.clear();
  for (const std::size_t axis : _axes)
  {
    _weight_squares.push_back(_weights[axis] * _weights[axis]);
    _slope_squares.push_back(affine_variance * _slopes[axis] * _slopes[axis]);
  }

  _columns.clear();
  for (const std::size_t column : columns)
    if (std::any_of(samples.begin(),
                    samples.end(),
                    [&](auto sample)
                    { return sample->outcome[column] != _origin->outcome[column]; }))
      _columns.push_back(column);

  _stride = _padded + roundedUp(_columns.size());
  _matrix.assign(_count * _stride, 0);
  _point.resize(_axes.size());
  _elsewhere = 0;
  for (std::size_t i = 0; i < _count; ++i)
  {
    double * row = &_matrix[i * _stride];
    for (std::size_t a = 0; a < _axes.size(); ++a)
      _point[a] = _offsets[a * _padded + i];
    covariances(_point.data(), i, row);
    row[i] += noise_variance + 1e-13 * row[i];
    for (std::size_t c = 0; c < _columns.size(); ++c)
      row[_padded + c] = samples[i]->outcome[_columns[c]] - _origin->outcome[_columns[c]];
  }

  // Elimination leaves in each row what the samples before it fail to predict of that sample.
  // Where the affine map cannot explain the miss, it measures the curvature.
  _inverse_pivots.resize(_count);
  _amplitudes.assign(_columns.size(), 0);
  double freedom = 0, distinct = 0;
  for (std::size_t p = 0; p < _count; ++p)
  {
    const double * pivot = &_matrix[p * _stride];
    if (!(pivot[p] > 0))
      return;
    const double inverse = _inverse_pivots[p] = 1 / pivot[p];
    const double unexplained = std::min(1.0, 2 * inverse);
    freedom += unexplained;
    distinct += pivot[p] > repeat_variance ? unexplained : 0;
    for (std::size_t c = 0; c < _columns.size(); ++c)
      _amplitudes[c] += pivot[_padded + c] * pivot[_padded + c] * inverse;
    eliminate(_matrix.data(), _count, _stride, p, inverse);
  }
  _informed = freedom >= least_freedom;
  // With few samples, an axis that has no effect can take the blame for all curvature
  const double spare = static_cast<double>(_count) - static_cast<double>(_axes.size()) - 1;
  _knows_curvature = std::min(distinct, spare) >= least_freedom;
  for (double & amplitude : _amplitudes)
    amplitude = std::sqrt(amplitude / std::max(freedom, 1.0));
}

double
LocalFit::evaluate(const double * point, double * outcomes, double * errors)
{
  double affine = 1;
  _elsewhere = 0;
  for (std::size_t axis = 0, a = 0; axis < _weights.size(); ++axis)
  {
    const double offset = point[axis] - _origin->point[axis];
    affine += offset * _slopes[axis] * offset * _slopes[axis];
    if (a < _axes.size() && _axes[a] == axis)
      _point[a++] = offset;
    else
      _elsewhere += offset * _weights[axis] * offset * _weights[axis];
  }
  if (stepsVary())
  {
    const double square = _point.back() * _point.back();
    affine *= 1 + square * (step_variance + square * step_square_variance);
  }
  _row.assign(_stride, 0);
  double * row = _row.data();
  covariances(_point.data(), 0, row);

  const double variance = reduce(
      row, _matrix.data(), _inverse_pivots, _stride, affine_variance * affine + 1 + noise_variance);
  const double uncertainty = std::sqrt(std::max(variance, noise_variance));

  std::copy(_origin->outcome.begin(), _origin->outcome.end(), outcomes);
  std::fill_n(errors, _origin->outcome.size(), 0.0);
  for (std::size_t c = 0; c < _columns.size(); ++c)
  {
    outcomes[_columns[c]] -= row[_padded + c];
    errors[_columns[c]] = _amplitudes[c] * uncertainty;
  }
  return uncertainty * _radius / (_knows_curvature ? std::sqrt(affine_variance) : 1);
}
} // namespace poet
