#pragma once

#include "state/Field.h"
#include "state/SavedState.h"

#include <deque>
#include <functional>
#include <optional>

namespace poet
{
/// What the user sees of a field in the output: the sum of some of its columns
struct OutputField
{
  std::string name, units;
  const Field * field = nullptr;
  std::vector<std::size_t> columns = {0};
  /// "dissolved", "solid", "pH" or "other"; the first three enter a run's error
  std::string kind = "other";
  /// One column, such as pH, that is accurate only in the cells for which a step was asked for it
  bool is_reported = false;
  /// Turns a cell's sum into other units; may be empty
  std::function<double(std::size_t)> factor = {};

  double at(std::size_t cell) const;
};

/// The one list of all that changes in a run. It uses no MPI.
class State
{
public:
  /// The primary fields at one moment
  class Backup
  {
  public:
    const std::vector<double> & valuesOf(const Field & field) const;

  private:
    friend class State;
    struct Copy
    {
      const Field * field = nullptr;
      std::uint64_t version = 0;
      ChangeLog::Bookmark made = 0;
      std::vector<double> values;
    };
    std::vector<Copy> _copies;
  };

  struct Value
  {
    std::string label;
    std::size_t cell = 0;
    double number = 0;
  };

  /// @param cells  this rank's own
  explicit State(std::size_t cells) : _cells(cells) {}
  State(const State &) = delete;
  State & operator=(const State &) = delete;

  std::size_t cells() const { return _cells; }

  /// A new field of zeros, which lives as long as the state
  Field & add(std::vector<std::string> columns,
              Field::Role role = Field::Role::Primary,
              Field::Extent extent = Field::Extent::Cells);
  /// Has it written by all output, after those that were shown before
  void show(OutputField output) { _outputs.push_back(std::move(output)); }

  const std::vector<OutputField> & outputs() const { return _outputs; }
  /// Null if there is none of this name
  const OutputField * output(const std::string & name) const;
  std::vector<double> valuesOf(const OutputField & output) const;

  /// Sets all primary fields to zero
  void clear();

  /// Copies the primary fields that have changed since `backup` was last made
  void backUp(Backup & backup) const;
  /// Sets the primary fields that have changed back to it
  void rollBack(Backup & backup);

  SavedState save() const;
  /// A primary column that restore() needs and `saved` lacks
  std::optional<std::string> findMissing(const SavedState & saved) const;
  /// Takes the primary and given fields that `saved` has
  void restore(const SavedState & saved);
  /// Takes the inherited fields that `saved` has
  void inherit(const SavedState & saved);

  /// A value of a primary field of the cells that is not finite
  std::optional<Value> findNotFinite() const;

private:
  std::size_t _cells;
  std::deque<Field> _fields;
  std::vector<OutputField> _outputs;
  mutable std::vector<ChangeLog::Bookmark> _found_finite; ///< of each field
};
} // namespace poet
