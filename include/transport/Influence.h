#pragma once

#include "transport/Movement.h"

#include <cmath>
#include <vector>

namespace poet
{
/**
 * How far each component may lower the one weight that a limiter has at a face.
 *
 * A component's own limit is a ratio of differences, which small errors change at will where the
 * differences are small. So it counts in full only where they are large enough: against those of
 * the other components, or against its noise. Below that it fades, and the weight stays continuous.
 */
class Influence
{
public:
  /// Takes each component's size in the whole domain
  void setScales(const std::vector<Solute> & solutes, const Extremes & extremes);

  /**
   * A change of component k at a face whose sides hold `a` and `b`, squared. It is relative to the
   * geometric mean of the size there and in the whole domain, so that a tail counts for less than
   * a front, but for more than ripples.
   */
  double variation(std::size_t k, double change, double a, double b) const
  {
    return change * change /
           (_scales.largest[k] *
            (_scales.local[k] * (std::abs(a) + std::abs(b)) + _scales.least[k]));
  }

  /// Lowers a weight towards a component's `limit`, by its variation and the largest at the face
  static double byVariation(double weight, double limit, double variation, double largest)
  {
    return lower(weight, limit, variation, full_variation * full_variation * largest);
  }

  /// Lowers a weight all the way to the `limit` of component k, unless its change is within noise
  double aboveNoise(std::size_t k, double weight, double limit, double change) const
  {
    const double in_noise = change * _scales.per_noise[k];
    return lower(weight, limit, in_noise * in_noise, 1);
  }

  /// Of each component, padded for vector instructions
  struct Scales
  {
    std::vector<double> largest, least; ///< mol/L
    std::vector<double> per_noise;      ///< L/mol
    /// 0 for a signed component, whose value at a face says nothing of its size
    std::vector<double> local;
  };
  const Scales & scales() const { return _scales; }

  /**
   * The part of the largest change at a face from which a component's limit counts in full. Where
   * two fronts cross, 0.3 lets the weaker pass its bounds twice as far, and 0.03 magnifies errors.
   */
  static constexpr double full_variation = 0.15;

private:
  /// `size` and `full` are squares, so that ripples have no effect of first order
  static double lower(double weight, double limit, double size, double full)
  {
    if (limit >= weight)
      return weight;
    return size >= full ? limit : weight - size / full * (weight - limit);
  }

  Scales _scales;
};
} // namespace poet
