#include "reactor/basic/BasicTape.h"

#include <algorithm>
#include <utility>

namespace poet::basic
{
void
Tape::gradient(Node result, double * by_input)
{
  // The sweep ends at the earliest step that was reached, and so spares the programs before
  Node earliest = std::max(result, _first);
  const auto pass = [&](Node operand, double amount)
  {
    _steps[operand].adjoint += std::isfinite(amount) ? amount : 0;
    earliest = std::min(earliest, operand < _first ? earliest : operand);
  };
  _steps[result].adjoint = 1;
  for (Node node = result; node >= earliest; --node)
  {
    Step & step = _steps[node];
    if (const double adjoint = std::exchange(step.adjoint, 0); adjoint != 0)
    {
      pass(step.a, adjoint * step.by_a);
      if (step.b != 0)
        pass(step.b, adjoint * step.by_b);
    }
  }
  for (Node node = 1; node < _first; ++node)
    by_input[node - 1] = std::exchange(_steps[node].adjoint, 0);
}
} // namespace poet::basic
