#pragma once

#include "state/SavedState.h"

#include <functional>
#include <limits>

namespace poet
{
struct ReadCells;

/// A stretch of time over which processes advance. No stop lies within one of movement.
struct Interval
{
  enum class Waters
  {
    All,
    Mobile, ///< with no exchange
    Stagnant
  };

  double time = 0, dt = 0; ///< s
  /// Whose reported values are read afterwards; null in the middle of a step
  const ReadCells * read = nullptr;
  /// The host has moved the solutes itself
  bool host_transports = false;
  /// The outcome will be thrown away
  bool is_trial = false;
  /// Of a reaction: the owned cells that take part; null for all
  const std::vector<bool> * only = nullptr;
  /// Of a long movement: lets cells react from one part of the interval to another; may be empty
  std::function<void(double from, double to, const std::vector<bool> * only)> react = {};
  /// Of a reaction: those that take part
  Waters waters = Waters::All;
};

/**
 * One physical process. Its constructor takes a ProcessContext and adds its fields to the state,
 * which rolls them back, checkpoints and writes them. Beside its fields it keeps only what it can
 * derive again from their versions. Every call that is not const is collective.
 */
class Process
{
public:
  /// The two sides of the operator splitting
  enum class Stage
  {
    Movement,
    Reaction
  };

  Process() = default;
  virtual ~Process() = default;
  Process(const Process &) = delete;
  Process & operator=(const Process &) = delete;

  virtual Stage stage() const = 0;
  virtual void advance(const Interval & interval) = 0;
  /// The first time after this one at which a step must end
  virtual double nextStop(double) const { return std::numeric_limits<double>::infinity(); }
  /// Brings its derived fields up to date, after the others have been replaced
  virtual void derive() {}

  /// Gives its fields their values at the start of a new run; they are zero before
  virtual void start(double /*time*/) {}
  /// Follows, once the fields of `start_from` are in. The last process of the list goes first.
  virtual void completeStart() {}

  /// Fits a checkpoint to its fields before the state takes it, or refuses it
  virtual void adapt(SavedState &, bool /*starts_new_run*/) {}
  /// Adds what is no field to a checkpoint
  virtual void save(SavedState &) const {}
  virtual void restore(const SavedState &) {}

  /// Writes what it leaves at the end of a run
  virtual void finish() {}
};
} // namespace poet
