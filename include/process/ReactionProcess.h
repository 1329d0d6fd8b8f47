#pragma once

#include "model/NotConverged.h"
#include "process/InitialFields.h"
#include "process/Process.h"
#include "process/ProcessContext.h"
#include "reactor/Reactor.h"

namespace poet
{
/// Each cell reacts by itself. It gives the state's fields to the Reactor.
class ReactionProcess : public Process
{
public:
  explicit ReactionProcess(ProcessContext & context);

  Stage stage() const override { return Stage::Reaction; }
  /// Throws NotConverged
  void advance(const Interval & interval) override;
  void start(double time) override;
  void completeStart() override;
  void adapt(SavedState & saved, bool starts_new_run) override;
  void save(SavedState & saved) const override;
  void restore(const SavedState & saved) override;
  void finish() override { _reactor.finish(); }

  /// Works out the reported values that the last step did not. Later steps do not notice.
  void completeReported();

  const Reactor & reactor() const { return _reactor; }

private:
  /// Brings the cells' temperatures and the choice of those that react up to date
  void prepareCells();
  /// Keeps the rows out that take no part in an interval
  void mask(const Interval & interval);
  /// Does the reactor's work on the cells while their amounts are those of PHREEQC's cell
  Reactor::Outcome solve(CellStates & cells, const std::function<Reactor::Outcome()> & work) const;
  [[noreturn]] void fail(const Reactor::Outcome & outcome, double step, bool leave_file) const;
  void requireSameConstants(const SavedState & saved) const;

  ProcessContext & _context;
  const InitialFields _initial_fields;
  /// 1 if the last step gave every cell its reported values; if not, they may be rough or old
  Field & _all_reported;
  /// A digest of the constants of each cell's zone, on which the cache's contents rest
  Field & _constants;
  Reactor _reactor;
  std::vector<std::string> _saved_reported; ///< as the last state to be adapted names them
  CellStates _cells; ///< a row for each cell's mobile water, and then for each stagnant one
  Dependency _cell_inputs;
  bool _is_masked = false; ///< some cells were kept out of the last reaction
};
} // namespace poet
