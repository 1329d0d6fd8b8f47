#include "simulation/StopRequest.h"

#include "parallel/Stopwatch.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

namespace poet
{
namespace
{
struct Signal
{
  int number;
  const char * name;
};
/// Where several reach the ranks, the last of them is named
constexpr std::array<Signal, 5> signals{{{SIGPIPE, "SIGPIPE"},
                                         {SIGUSR1, "SIGUSR1"},
                                         {SIGHUP, "SIGHUP"},
                                         {SIGINT, "SIGINT"},
                                         {SIGTERM, "SIGTERM"}}};
/// A cause is one of these, or `first_signal` plus a place in `signals`
constexpr int no_cause = 0, wall_time = 1, first_signal = 2;

// Signals belong to the process, which may hold several simulations
std::atomic<int> signalled{no_cause};
std::atomic<std::time_t> interrupted_at{0};
int listeners = 0;
std::array<struct sigaction, signals.size()> former_actions;

/// Asked when the program is loaded, for PETSc then takes the signal over
const bool under_nohup = []
{
  struct sigaction action = {};
  return sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}();

void
note(int number)
{
  // A later Ctrl-C does not wait for the step. Tools such as `timeout` send theirs twice at once.
  if (number == SIGINT && interrupted_at == 0)
    interrupted_at = std::time(nullptr);
  else if (number == SIGINT && std::time(nullptr) > interrupted_at + 1)
  {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  for (std::size_t place = 0; place < signals.size(); ++place)
    if (signals[place].number == number)
      signalled = std::max<int>(signalled, first_signal + static_cast<int>(place));
}
} // namespace

StopRequest::StopRequest(double limit) : _limit(limit)
{
  if (listeners++ > 0)
    return;
  signalled = no_cause;
  struct sigaction action = {};
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i)
  {
    action.sa_handler = signals[i].number == SIGHUP && under_nohup ? SIG_IGN : note;
    sigaction(signals[i].number, &action, &former_actions[i]);
  }
}

StopRequest::~StopRequest()
{
  // Once asked to stop, the process is on its way out, and a second signal must not fail it
  if (--listeners > 0 || signalled != no_cause)
    return;
  for (std::size_t i = 0; i < signals.size(); ++i)
    sigaction(signals[i].number, &former_actions[i], nullptr);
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
  if (cause == no_cause && _limit > 0 && now + 2 * _longest_step > _limit)
    cause = wall_time;
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, &cause, 1, MPI_INT, MPI_MAX, comm);
  if (cause >= first_signal)
    return signals.at(cause - first_signal).name;
  return cause == wall_time ? "wall_time_limit" : "";
}
} // namespace poet
