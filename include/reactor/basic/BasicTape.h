#pragma once

#include <cstdint>
#include <vector>

namespace poet::basic
{
/**
 * The operations of a run that have two varying operands, for differentiation in reverse mode.
 * Node 0 stands for every constant; the inputs follow it.
 */
class Tape
{
public:
  using Node = std::uint32_t;

  /// A number's derivative by the one node that it is a function of
  struct Slope
  {
    Node node = 0;
    double by_node = 0;

    Slope times(double factor) const { return {node, by_node * factor}; }
  };

  explicit Tape(std::size_t inputs) : _first(static_cast<Node>(inputs + 1)), _steps(_first) {}

  void clear() { _size = _first; }

  /// The slope of a result that changes through both
  [[gnu::always_inline]] Slope add(const Slope & a, const Slope & b)
  {
    if (b.node == 0)
      return a;
    if (a.node == 0)
      return b;
    if (_size == _steps.size())
      grow();
    _steps[_size] = {a.node, b.node, a.by_node, b.by_node, 0};
    return {_size++, 1};
  }

  /// A partial derivative that is not finite counts as zero
  void gradient(const Slope & result, double * by_input);

private:
  struct Step
  {
    Node a = 0, b = 0;
    double by_a = 0, by_b = 0;
    double adjoint = 0; ///< zero between calls of gradient()
  };

  void grow();

  Node _first, _size = _first;
  std::vector<Step> _steps;
};
} // namespace poet::basic
