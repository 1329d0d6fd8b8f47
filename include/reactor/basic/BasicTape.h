#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace poet::basic
{
/**
 * The operations of a run with their partial derivatives, for differentiation in reverse mode.
 * Node 0 stands for every constant; the inputs follow it.
 */
class Tape
{
public:
  using Node = std::uint32_t;

  explicit Tape(std::size_t inputs) : _first(static_cast<Node>(inputs + 1)), _steps(_first) {}

  void clear() { _size = _first; }

  /// The node of a result. A partial derivative that is not finite counts as zero.
  Node add(Node a, double by_a, Node b, double by_b)
  {
    if ((a | b) == 0)
      return 0;
    if (_size == _steps.size())
      _steps.resize(2 * _steps.size());
    _steps[_size] = {a, b, by_a, by_b, 0};
    return _size++;
  }

  void gradient(Node result, double * by_input);

private:
  struct Step
  {
    Node a = 0, b = 0;
    double by_a = 0, by_b = 0;
    double adjoint = 0; ///< zero between calls of gradient()
  };

  Node _first, _size = _first;
  std::vector<Step> _steps;
};
} // namespace poet::basic
