#pragma once

#include <mpi.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace poet
{
/// What the user is told once: our own advice, and PHREEQC's warnings, which are also counted
class Notices
{
public:
  using Counts = std::map<std::string, long>;

  using Printer = std::function<void(const std::string &)>;

  Notices(MPI_Comm comm, Printer print) : _comm(comm), _print(std::move(print)) {}

  /// Says a text that all ranks know, unless it is empty or its topic has been spoken of
  void say(const std::string & topic, const std::string & text);
  /// The same for one that cannot wait for the end of the step
  void sayNow(const std::string & topic, const std::string & text);
  std::vector<std::string> take();

  /// Counts warnings that PHREEQC gave on this rank
  void count(const Counts & warnings);
  long localTotal() const { return _total; }
  /// Whether this rank has a warning that has not been said
  bool hasUnsaid() const { return !_unsaid.empty(); }
  /// Says those of all ranks. Collective.
  void sayWarnings();

  /// Over all ranks. Collective.
  Counts allCounts() const;
  /// Starts from the counts of all ranks, which count as said
  void restore(const Counts & all);

private:
  Counts gather(const Counts & own) const;

  MPI_Comm _comm;
  Printer _print;
  std::set<std::string> _said;
  std::vector<std::string> _pending;
  Counts _counts, _unsaid;
  long _total = 0;
};
} // namespace poet
