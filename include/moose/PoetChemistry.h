#pragma once

#include "moose/CellVariable.h"
#include "moose/MeshGrid.h"
#include "moose/PoetBlock.h"
#include "simulation/RunControl.h"
#include "simulation/Simulation.h"

#include <functional>
#include <memory>

class PoetChemistry;
class PoetMultiphysics;
class Transient;

namespace poet
{
/// Stands in MOOSE's restartable data for the run, whose state is gathered only when it is stored
struct Restart
{
  PoetChemistry * chemistry = nullptr;
};
} // namespace poet

template <>
void dataStore(std::ostream & stream, poet::Restart & restart, void * context);
template <>
void dataLoad(std::istream & stream, poet::Restart & restart, void * context);

/**
 * Gathers the elements' states, asks the cache, has the misses solved by PhreeqcRM in scattered
 * batches and writes the results to elemental variables. It holds the engine's Simulation, which
 * the other objects work on.
 *
 * A step stays open until MOOSE accepts it. If it is begun again before that, after a rejection or
 * in a fixed-point iteration, it is first rolled back.
 */
class PoetChemistry : public PoetBlock
{
public:
  static InputParameters validParams();
  PoetChemistry(const InputParameters & parameters);

  /**
   * Collects all blocks, finds the input's faults and adds a variable for each field.
   * @param checkpoints_kept  as many as MOOSE keeps of its own
   */
  void setUp(unsigned int checkpoints_kept);
  /// Whether a step's reported values, such as pH, are read by anything in MOOSE
  void setReaders(std::function<bool(int step, bool last)> reads) { _reads = std::move(reads); }

  /// Refuses outputs that would replace an input
  void addFiles(const poet::HostFiles & files);

  void initialSetup() override;
  void timestepSetup() override;
  void execute() override;
  void meshChanged() override;

  /// Opens MOOSE's present step, with the porosity and so on that other physics gives for it
  void beginStep();
  /// Closes the open step for good, and records it
  void acceptStep();
  /// Leaves a checkpoint and a report, if MOOSE cannot shorten the step and so will end the run
  void noteFailedSolve();
  /// Writes the report and the cache file
  void finish();

  void store(std::ostream & stream);
  void load(std::istream & stream);
  /// Seals the checkpoint that MOOSE has written since the last call, if any. Collective.
  void sealCheckpoint();

  poet::Simulation & simulation() { return *_simulation; }
  bool transportedByMoose() const;

  /// The run's figures: solves, hit rate, stored moles, mass balances, observations...
  const std::vector<std::string> & quantityNames() const { return _quantity_names; }
  Real quantity(std::size_t place) const { return _quantities.at(place); }

  /// Runs collective work of the engine, and reports its fault at the user's line
  void guarded(const std::function<void()> & work);

private:
  poet::Settings collectSettings();
  [[noreturn]] void report(const std::vector<poet::Error> & faults) const;
  void addFieldVariables();

  Real startTime() const;
  void initialise();
  void react();
  /// As far as can be known before the step is taken
  bool isLastStep() const;
  std::string checkpointFolder(const std::string & base, std::int64_t step) const;
  void discardSealsAfter(std::int64_t step);
  void takeBackOpenStep();
  /// Hands MOOSE the fields and figures as they now stand
  void publish();
  void limitNextStep();
  void printNotices();

  std::vector<PoetBlock *> _blocks;
  PoetMultiphysics * _multiphysics = nullptr;
  Transient * _executioner = nullptr;
  Real _users_dtmax = 0;
  std::function<bool(int, bool)> _reads;

  poet::MeshGrid _mesh_grid;
  std::unique_ptr<poet::Simulation> _simulation;
  std::unique_ptr<poet::RunControl> _control;
  bool _started = false, _step_is_open = false, _finished = false;

  unsigned int _checkpoints_kept = 0;
  /// Where the checkpoint that awaits its seal may be, by each of MOOSE's Checkpoint outputs
  std::vector<std::string> _unsealed;

  /// In the order of the state's output fields
  std::vector<std::string> _variable_names;
  std::vector<poet::CellVariable> _variables;
  std::vector<std::string> _quantity_names;
  std::vector<double> _quantities;
};
