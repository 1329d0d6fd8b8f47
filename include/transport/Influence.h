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
    const Scale & scale = _scales[k];
    return change * change /
           (scale.largest * (scale.local * (std::abs(a) + std::abs(b)) + scale.least));
  }

  /// Lowers a weight towards a component's `limit`, by its variation and the largest at the face
  static double byVariation(double weight, double limit, double variation, double largest)
  {
    return lower(weight, limit, variation, full_variation * full_variation * largest);
  }

  /// Lowers a weight all the way to the `limit` of component k, unless its change is within noise
  double aboveNoise(std::size_t k, double weight, double limit, double change) const
  {
    return lower(weight, limit, change * change, _scales[k].noise * _scales[k].noise);
  }

private:
  /**
   * The part of the largest change at a face from which a component's limit counts in full. Where
   * two fronts cross, 0.3 lets the weaker pass its bounds twice as far, and 0.03 magnifies errors.
   */
  static constexpr double full_variation = 0.15;

  /// `size` and `full` are squares, so that ripples have no effect of first order
  static double lower(double weight, double limit, double size, double full)
  {
    if (limit >= weight)
      return weight;
    return size >= full ? limit : weight - size / full * (weight - limit);
  }

  struct Scale
  {
    double largest, least, noise; ///< mol/L
    double local; ///< 0 for a signed component, whose value at a face says nothing of its size
  };
  std::vector<Scale> _scales;
};
} // namespace poet
