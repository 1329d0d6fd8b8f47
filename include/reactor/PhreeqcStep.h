#pragma once

#include "reactor/EquationZones.h"
#include "reactor/Reactor.h"
#include "reactor/cache/Cache.h"
#include "reactor/dispatch/Dispatcher.h"

namespace poet
{
/**
 * Reacts cells with PHREEQC: gathers their states, asks the cache if there is one, has the misses
 * solved by all ranks and writes the results back. All calls but the accessors are collective.
 */
class PhreeqcStep
{
public:
  /// With a `share` of the cache's memory it keeps its answers
  PhreeqcStep(MPI_Comm comm,
              const ReactorSettings & settings,
              double share,
              Chemistry & chemistry,
              const EquationZones & zones);

  /// A step of no length is not counted, and does not use the cache
  Reactor::Outcome
  react(CellStates & cells, const std::vector<std::size_t> & which, double time, double dt);
  /// Solves each cell's question for the user's columns alone. They read -999.999 where it fails.
  void punch(CellStates & cells,
             const std::vector<std::size_t> & which,
             const std::vector<double> & questions);

  ReactorCounts counts;
  std::shared_ptr<Cache> cache;

private:
  void solve(const double * question, double * answer);
  std::vector<double> dispatch(const std::vector<double> & questions,
                               std::vector<double> & seconds);
  /// Fills `_inquiry` and `_places` from the cells
  void gather(const CellStates & cells,
              const std::vector<std::size_t> & which,
              double time,
              double dt,
              bool distinct);
  /// Gives every question to PHREEQC
  bool solveAll();
  Reactor::Outcome scatter(CellStates & cells, const std::vector<std::size_t> & which, bool solved);

  MPI_Comm _comm;
  Chemistry & _chemistry;
  const EquationZones & _zones;
  const Record _record;
  const bool _merges; ///< equal cells are solved once
  Dispatcher _dispatcher;
  Inquiry _inquiry;
  std::vector<std::size_t> _places; ///< in the inquiry, of each cell that is asked for
  std::vector<double> _costs;       ///< seconds that each cell's last solve took
  bool _counted = false;
  double _dispatch_seconds = 0;
};
} // namespace poet
