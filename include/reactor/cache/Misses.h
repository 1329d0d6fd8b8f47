#pragma once

#include "reactor/cache/Key.h"
#include "reactor/cache/Record.h"

#include <mpi.h>

#include <functional>
#include <unordered_map>
#include <vector>

namespace poet
{
/**
 * Collective. Answers questions with PHREEQC, on any rank; a failed solve's answer starts with NaN.
 * The second argument holds the expected seconds of each, and on return those that it took.
 */
using Solver =
    std::function<std::vector<double>(const std::vector<double> &, std::vector<double> &)>;

/**
 * Questions that the cache could not answer, in groups of equal or similar ones. Of each group,
 * over all ranks, one is solved: which, does not depend on how the cells are spread over the ranks.
 */
class Misses
{
public:
  struct Reply
  {
    Key key; ///< of the question that was solved
    const double * record = nullptr;
    double seconds = 0;
  };

  Misses(MPI_Comm comm, const Record & record) : _comm(comm), _record(record) {}

  /// The question must last until solve().
  void add(const Key & group, const Key & key, const double * question, double cost);

  /// Collective. Returns the records that were solved on this rank's behalf, failed ones too.
  std::vector<double> solve(const Solver & solver);

  /// After solve(), for each group that this rank added to
  const Reply & reply(const Key & group) const { return _replies.at(group); }

private:
  struct Candidate
  {
    Key key;
    const double * question;
    double cost;
  };
  using Groups = std::unordered_map<Key, Candidate, Key::Hash>;

  static void offer(Groups & groups, const Key & group, const Candidate & candidate);

  MPI_Comm _comm;
  const Record & _record;
  Groups _groups;
  std::vector<double> _received;
  std::unordered_map<Key, Reply, Key::Hash> _replies;
};
} // namespace poet
