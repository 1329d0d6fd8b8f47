#pragma once

#include "state/Summary.h"

#include <mpi.h>

#include <string>
#include <vector>

namespace poet
{
/// What rank 0 tells the user as a run goes
class Console
{
public:
  /// @param chatty  false to print only warnings
  Console(MPI_Comm comm, bool chatty);

  void say(const std::string & text) const;
  void warn(const std::vector<std::string> & warnings) const;

  /// Starts the clock and the counts for progress()
  void begin(const Summary & summary);
  /// One line for the step just taken
  void progress(const Summary & summary, double steps_left);

private:
  bool _speaks, _chatty;
  Summary _before;
  double _clock = 0, _seconds_per_step = 0;
  int _steps = 0;
};
} // namespace poet
