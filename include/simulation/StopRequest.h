#pragma once

#include <mpi.h>

#include <string>

namespace poet
{
/// Tells when a run should checkpoint and stop: on a signal, or at a wall-time limit
class StopRequest
{
public:
  /// Takes over the signals while it lives. `limit` is in seconds of this process; 0 for none.
  explicit StopRequest(double limit);
  ~StopRequest();
  StopRequest(const StopRequest &) = delete;
  StopRequest & operator=(const StopRequest &) = delete;

  /// Marks the start of the first step
  void begin();

  /**
   * Call it after each step. Gives the cause, the same on every rank, if a signal has reached any
   * rank or if two more of the longest step so far would pass the limit; otherwise "". Collective.
   */
  std::string poll(MPI_Comm comm);

private:
  double _limit, _last = 0, _longest_step = 0;
};
} // namespace poet
