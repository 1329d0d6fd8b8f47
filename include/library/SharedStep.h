#pragma once

#include "model/CellStates.h"
#include "reactor/ReactorSettings.h"

#include <functional>
#include <memory>

namespace poet
{
class Chemistry;
class EquationZones;
class Equilibrium;

/**
 * The table and the equations on the library's ranks. It keeps MPI from the rest of the library,
 * which is therefore compiled once for both variants. All calls but the last two are collective.
 */
class SharedStep
{
public:
  /// @param communicator  as Fortran numbers it
  explicit SharedStep(int communicator);
  ~SharedStep();
  SharedStep(const SharedStep &) = delete;
  SharedStep & operator=(const SharedStep &) = delete;

  bool isRoot() const;
  /// See sumAndMaxOver()
  void pool(std::vector<double> & sums, std::vector<double> & maxima) const;
  double largest(double value) const;
  /// Those of all ranks, in their order
  std::vector<std::string> gather(const std::string & bytes) const;

  void start(const CacheSettings & settings, Chemistry & chemistry, EquationZones & zones);
  void stop();
  /// Sees the equilibrium in which a solve has left a row
  using Observer = std::function<void(std::size_t, const Equilibrium &)>;
  /// Returns the cells that it has left as they were. Empty if any rate does not end: all cells
  /// are then spoilt. The rows that are `read` do not ask the table.
  std::optional<std::vector<std::size_t>> react(CellStates & cells,
                                                double time,
                                                double dt,
                                                std::vector<std::size_t> read,
                                                const Observer & observe);

  /// On this rank, since the last start()
  struct Counts
  {
    double hits = 0, audits = 0;
  };
  Counts counts() const;
  /// As the audits estimate it
  double error() const;

private:
  struct Implementation;
  std::unique_ptr<Implementation> _implementation;
};
} // namespace poet
