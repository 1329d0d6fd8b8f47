#pragma once

#include "reactor/cache/Key.h"
#include "reactor/equations/Linearisation.h"

namespace poet
{
/**
 * An entry of the table, as a view of its numbers: a solved state, its result and the derivatives.
 *
 * The distance of another state is the relative error that the first-order answer would have there
 * if each amount were a product of powers of the inputs. The entry serves up to its reach.
 */
class Tangent
{
public:
  explicit Tangent(const double * numbers)
    : _numbers(numbers),
      _inputs(static_cast<int>(numbers[Inputs])),
      _width(dense::padded(_inputs)),
      _amounts(static_cast<int>(numbers[Amounts])),
      _margins(static_cast<int>(numbers[Margins])),
      _height(dense::padded(_amounts + _margins)),
      _point(numbers + HeaderLength),
      _inverse_scales(_point + _width),
      _limits(_inverse_scales + _width),
      _boxes(_limits + _width),
      _metric(_boxes + _width),
      _values(numbers + headLength(_inputs)),
      _columns(_values + _height),
      _variations(_columns + static_cast<std::ptrdiff_t>(_inputs) * _height),
      _tail(_variations + _height)
  {
  }

  /// The first numbers, which are all that distance() and child() read
  static std::size_t headLength(int inputs)
  {
    return HeaderLength + static_cast<std::size_t>(4 + inputs) * dense::padded(inputs);
  }

  /// The most numbers in one, for a zone, and a question and a guess of this length together
  static std::size_t mostNumbers(const Equations & equations, std::size_t tail);

  /// How an entry is made
  struct Recipe
  {
    double priority = 0; ///< of several for one key, the least is kept
    double allowed = 0;  ///< the relative error of an answer
    double noise = 0;    ///< that of a solve
    double regime = 0;
    int level = 0;                   ///< of its box
    const double * parent = nullptr; ///< the last entry that was tried in vain, if any
  };
  /// Appends the entry of the solve that the equations have just made, but for its tail
  static void make(const Equations & equations,
                   const Linearisation & linear,
                   const Recipe & recipe,
                   std::vector<double> & out);
  /// The same for an entry that serves no state, and only parts its box into smaller ones
  static void makeBarren(const std::vector<double> & point,
                         const std::vector<double> & scales,
                         const Recipe & recipe,
                         std::vector<double> & out);

  /// For padded inputs. Sets `offsets`, which has room for two such rows. Infinite if an input
  /// passes its limit.
  double distance(const double * inputs, double * offsets, bool limited = true) const;
  /// A digest of all that must be equal in a state that it serves
  double regime() const { return _numbers[Regime]; }
  double reach() const { return _numbers[Reach]; }
  /// The first-order amounts, for those offsets. Returns false if they leave the regime.
  bool predict(const double * offsets, double * amounts) const;
  /// How much an amount changes with the inputs, in mol
  double variation(int amount) const { return _variations[amount]; }
  /// The key of the box around the offsets, among the smaller ones of the next level
  Key child(const Key & own, const double * offsets) const;

  /// The cell's next guess, then the question
  const double * tail() const { return _tail; }
  /// How many numbers predict() may write
  int height() const { return _height; }

private:
  enum Header
  {
    Priority,
    Reach,
    Allowed,
    Regime,
    Inputs,
    Amounts,
    Margins,
    HeaderLength
  };
  static constexpr int most_margins = 8;
  static std::size_t length(int inputs, int amounts, int margins);
  /// Sets how many boxes of the next level make one unit of each input
  static void divide(double * numbers, int level);

  const double * _numbers;
  int _inputs, _width, _amounts, _margins, _height;
  const double *_point, *_inverse_scales, *_limits, *_boxes, *_metric, *_values, *_columns,
      *_variations, *_tail;
};
} // namespace poet
