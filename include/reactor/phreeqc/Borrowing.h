#pragma once

#include "reactor/phreeqc/Worker.h"

#include <vector>

namespace poet
{
/**
 * Lets a worker use the definitions of another's PHREEQC, which saves reading them again. Each of
 * the two has its own settings, reactants, stored values and output.
 */
class Borrowing
{
public:
  Borrowing(Worker & worker, Phreeqc & borrowed);
  ~Borrowing() { end(); }
  Borrowing(const Borrowing &) = delete;
  Borrowing & operator=(const Borrowing &) = delete;

  void begin();
  void end();

private:
  /// Keeps a second value for a member of PHREEQC
  template <typename Value, typename First>
  void share(Value & member, First && workers_own);

  Worker & _worker;
  Phreeqc & _borrowed;
  Phreeqc * _own = nullptr; ///< the worker's, while it has the other
  std::vector<std::function<void()>> _swaps;
};
} // namespace poet
