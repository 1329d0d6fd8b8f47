#include "parallel/Stopwatch.h"

#include <chrono>

namespace poet
{
namespace
{
const auto process_start = std::chrono::steady_clock::now();
thread_local double waited = 0;
} // namespace

double
processSeconds()
{
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - process_start).count();
}

Waiting::~Waiting()
{
  waited += processSeconds() - _start;
}

Stopwatch::Stopwatch(Seconds & total)
  : _total(total), _start(processSeconds()), _waited_before(waited)
{
}

Stopwatch::~Stopwatch()
{
  const double wait = waited - _waited_before;
  _total.wait += wait;
  _total.work += processSeconds() - _start - wait;
}
} // namespace poet
