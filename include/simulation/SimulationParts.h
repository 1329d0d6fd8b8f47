#pragma once

#include "reactor/Reactor.h"
#include "reactor/phreeqc/Chemistry.h"
#include "simulation/Hydrology.h"
#include "simulation/Simulation.h"

#include <functional>
#include <optional>

// For the sources that implement Simulation
namespace poet
{
struct Simulation::Implementation
{
  Implementation(MPI_Comm comm, Settings chosen, const Grid & grid, Options host_options);

  // SimulationSetUp.C
  /// A run at its start, with the given medium and no amounts
  void clearState(double time);
  void equilibrate();
  /// Counts what is stored now as the initial amounts
  void openBooks();

  // Simulation.C
  /// Flow and transport, in pieces between the stops
  void move(RunState & run, double time, double length, Crossings & crossings);
  void reactUntil(double part, const ReadCells & read);
  [[noreturn]] void fail(const Reactor::Outcome & outcome, std::int64_t step);

  // SimulationSummary.C
  /// The one reduction of a step
  void summarise(bool is_start);
  /// Names the first of this rank's values that is not finite; empty if all are
  std::string findNotFinite() const;

  // SimulationStepping.C
  /// Whether two times are the same but for rounding, in a step of this length
  static bool coincide(double a, double b, double length);
  /// Finds the longest step, up to `longest`, that keeps the splitting tolerance
  double trySteps(double longest);
  double splittingError(double length);

  // SimulationFields.C
  void nameFields();
  const std::function<double(int)> & readerOf(const std::string & name) const;

  const Settings settings;
  const Options options;
  Domain domain;
  const std::vector<int> zone; ///< of each owned cell
  const Openings openings;
  const std::unique_ptr<Chemistry> chemistry;
  Notices notices;
  Hydrology hydrology;
  Ledger ledger;
  std::optional<Reactor> reactor;
  std::vector<FieldName> field_names;
  std::map<std::string, std::function<double(int)>> field_readers; ///< each takes an owned cell
  std::optional<std::vector<double>> temperature;                  ///< the host's

  Seconds summary_seconds;

  RunState state, saved;
  bool has_begun = false, can_roll_back = false;

  // Of the step under way
  double dt = 0;
  double reacted = 0; ///< the part of it
  bool transported = false;
};
} // namespace poet
