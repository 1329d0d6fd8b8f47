#include "simulation/StopRequest.h"

#include "parallel/Stopwatch.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace poet
{
namespace
{
enum Cause : int
{
  None,
  WallTime,
  User,
  Terminate
};

// Signals belong to the process, which may hold several simulations
std::atomic<int> signalled{None};
int listeners = 0;
constexpr std::array<int, 2> signals{SIGTERM, SIGUSR1};
std::array<struct sigaction, signals.size()> former_actions;

void
note(int signal)
{
  signalled = signal == SIGTERM ? Terminate : User;
}
} // namespace

StopRequest::StopRequest(double limit) : _limit(limit)
{
  if (listeners++ > 0)
    return;
  signalled = None;
  struct sigaction action = {};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i)
    sigaction(signals[i], &action, &former_actions[i]);
}

StopRequest::~StopRequest()
{
  // Once asked to stop, the process is on its way out, and a second signal must not fail it
  if (--listeners > 0 || signalled != None)
    return;
  for (std::size_t i = 0; i < signals.size(); ++i)
    sigaction(signals[i], &former_actions[i], nullptr);
}

void
StopRequest::begin()
{
  _last = processSeconds();
}

std::string
StopRequest::poll(MPI_Comm comm)
{
  const double now = processSeconds();
  _longest_step = std::max(_longest_step, now - _last);
  _last = now;
  int cause = signalled;
  if (cause == None && _limit > 0 && now + 2 * _longest_step > _limit)
    cause = WallTime;
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, &cause, 1, MPI_INT, MPI_MAX, comm);
  constexpr std::array<const char *, 4> names{"", "wall_time_limit", "SIGUSR1", "SIGTERM"};
  return names.at(cause);
}
} // namespace poet
