#include "reactor/basic/BasicTape.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace poet::basic
{
void
Tape::grow()
{
  _steps.resize(2 * _steps.size());
}

void
Tape::gradient(const Slope & result, double * by_input)
{
  Step * const steps = _steps.data();
  const Node first = _first;
  // The sweep ends at the earliest step that was reached, and so spares the programs before
  Node earliest = std::max(result.node, first);
  const auto pass = [&](Node operand, double amount)
  {
    if (std::isfinite(amount))
      steps[operand].adjoint += amount;
    if (operand >= first)
      earliest = std::min(earliest, operand);
  };
  if (result.node != 0)
    pass(result.node, result.by_node);
  for (Node node = result.node; node >= earliest; --node)
  {
    Step & step = steps[node];
    if (const double adjoint = std::exchange(step.adjoint, 0); adjoint != 0)
    {
      pass(step.a, adjoint * step.by_a);
      pass(step.b, adjoint * step.by_b);
    }
  }
  for (Node node = 1; node < first; ++node)
    by_input[node - 1] = std::exchange(steps[node].adjoint, 0);
}
} // namespace poet::basic
