#pragma once

#include "model/Grid.h"
#include "model/Settings.h"
#include "model/StateLayout.h"
#include "process/RunOptions.h"
#include "reactor/Reactor.h"
#include "state/State.h"
#include "state/Summary.h"

#include <mpi.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace poet
{
class Process;
class ProcessList;
class SplitStep;
class StepLength;
class Totals;
struct ProcessContext;
struct Report;

/**
 * A reactive-transport run: the one class that a host drives. Output and the choice of steps are
 * the host's. Calls are collective unless they are marked local, and throw Error on every rank.
 * A vector "for each cell" covers this rank's own cells, in the grid's order.
 *
 *     Simulation simulation(comm, settings, grid, options);   // --check-input ends here
 *     simulation.initialise();                                // or restore()
 *     while (...)
 *       simulation.step(simulation.limitStep(dt), read);
 *     simulation.finish();
 */
class Simulation
{
public:
  struct Options : RunOptions
  {
    /// Make processes that follow those of ProcessList
    std::vector<std::function<std::unique_ptr<Process>(ProcessContext &)>> more_processes = {};
  };

  /// Finds the input's errors, and runs nothing. Copies the settings; the grid must outlive it.
  Simulation(MPI_Comm comm, const Settings & settings, const Grid & grid, const Options & options);
  ~Simulation();
  Simulation(const Simulation &) = delete;
  Simulation & operator=(const Simulation &) = delete;

  /// Reacts every cell for zero seconds and solves the first flow field
  void initialise(double start_time = 0);

  /**
   * The step to take in place of `dt`: no longer, ending on nextStop() at the latest, and short
   * enough for the splitting tolerance if one is set. That is found by trial, from `dt` down.
   */
  double limitStep(double dt);
  /// The next time at which a boundary, a well or the flow changes; infinity if none. Local.
  double nextStop() const;

  /**
   * One whole step: the four calls below.
   * @param read  the cells whose reported values (pH...) anyone reads after this step
   */
  void step(double dt, const ReadCells & read);

  void beginStep(double dt);
  /// Flow, advection and dispersion. A host that moves the components itself leaves it out.
  void transport();
  void react(const ReadCells & read);
  /// Advances time() and brings summary() up to date, in one reduction. Throws if a value or a
  /// balance is not finite.
  void endStep();
  /// Returns to just before the last beginStep(), whether that step ended, failed or neither
  void rollback();
  /// Whether a step has begun, and has neither ended well nor been rolled back. Local.
  bool isInStep() const { return _step != nullptr; }

  /// Works out the reported values that the last step did not, for a run that ends after it
  void completeReported();

  /// Writes Cache/save and Flow/save, if they are set
  void finish();

  /**
   * @name Values for each cell that take the place of the zones'
   * Set them before initialise(), or before a step's transport(), or its react() if it has none.
   * They hold until they are set again, and cost little if they have not changed.
   */
  ///@{
  /// A cell whose porosity is 0 at the start is inactive
  void setPorosity(const std::vector<double> & porosity);
  /// m2, along x, y and z
  void setPermeability(const std::vector<Point> & permeability);
  /// Degrees Celsius
  void setTemperature(const std::vector<double> & temperature);
  /// m/s, for Flow/model = moose. Like the saturation, it is not in a checkpoint.
  void setVelocity(const std::vector<Point> & velocity);
  void setSaturation(const std::vector<double> & saturation);
  ///@}

  /**
   * Gives components the values, in mol/L, to which the host has transported them. Call it between
   * beginStep() and react(). The net change counts as having come in or gone out. An element's
   * negative values are filled from the neighbours; NotConverged tells that they could not be.
   * @param concentrations  by their places below layout().components
   */
  void setComponents(const std::map<std::size_t, std::vector<double>> & concentrations);
  /// mol/L for each cell. Local.
  std::vector<double> component(std::size_t component) const;
  /// The components, in mol/L, of a solution of the PHREEQC file. Local.
  std::vector<double> solution(int number) const;

  /// @name Local, and valid from construction on
  ///@{
  MPI_Comm comm() const;
  const Settings & settings() const;
  const Grid & grid() const;
  const StateLayout & layout() const;
  const State & state() const;
  /// Degrees Celsius, for each cell: as the zones or the host have given it
  const std::vector<double> & temperature() const;
  /// The files that the chemistry was read from
  const std::vector<std::string> & chemistryFiles() const;
  /// Digests of the chemistry, as Chemistry::fingerprint()
  std::map<std::string, std::string> fingerprint() const;
  /// As of the last initialise(), restore(), endStep() or rollback(); its names from the start
  const Summary & summary() const;
  double time() const { return summary().time; }
  ///@}

  /// One of the state's output fields, for each cell. Local.
  std::vector<double> field(const std::string & name) const;

  /// Warnings and advice that have not been taken yet, each once. Local, the same on every rank.
  std::vector<std::string> takeNotices();
  /// Fills in what the simulation knows
  void describeIn(Report & report) const;

  /// Between steps
  SavedState store() const;
  /// In place of initialise(): continues the run that store() saw
  void restore(SavedState saved);
  /// As restore(), within a run: the cache and the counts of work stay as they are
  void goBackTo(SavedState saved);
  /// In place of initialise(): a new run, with new counts and balances, from another's cells
  void startFrom(SavedState saved, double start_time = 0);

private:
  void takeState(SavedState saved, bool keeps_work);
  void adapt(SavedState & saved, bool starts_new_run);
  void start(double time, const SavedState & inherited);
  SplitStep & openStep();

  const std::unique_ptr<ProcessContext> _context;
  const std::unique_ptr<ProcessList> _processes;
  const std::unique_ptr<StepLength> _step_length;
  const std::unique_ptr<Totals> _totals;

  std::unique_ptr<SplitStep> _step; ///< that is under way
  State::Backup _before_step;
  bool _has_begun = false;
};
} // namespace poet
