#pragma once

#include "state/ChangeLog.h"

#include <cstdint>
#include <string>
#include <vector>

namespace poet
{
/**
 * A table of numbers that changes in a run, with named columns. All ranks must call change()
 * together, because versions decide whether collective work is done.
 */
class Field
{
public:
  enum class Role
  {
    Primary, ///< a step changes it, and a rollback restores it
    Given,   ///< the input or the host sets it, and it holds until it is set again
    Derived  ///< its process works it out from other fields
  };
  enum class Extent
  {
    Cells, ///< a row for each of this rank's own cells
    Run    ///< one row, the same on every rank
  };

  Field(std::vector<std::string> names, Role its_role, Extent its_extent, std::size_t rows)
    : columns(std::move(names)),
      role(its_role),
      extent(its_extent),
      labels(columns),
      checkpointed(role == Role::Primary),
      inherited(role == Role::Primary && extent == Extent::Cells),
      _values(rows * columns.size()),
      _changes(rows)
  {
  }

  /// Their names in a checkpoint
  const std::vector<std::string> columns;
  const Role role;
  const Extent extent;
  /// Their names in messages. A column without one may hold values that are not finite.
  std::vector<std::string> labels;
  /// Whether checkpoints hold it. A given field is set to once the host has replaced the input's.
  bool checkpointed;
  /// Whether a new run takes it from the checkpoint of `start_from`
  bool inherited;

  std::size_t width() const { return columns.size(); }
  /// Row after row
  const std::vector<double> & values() const { return _values; }
  double operator[](std::size_t place) const { return _values[place]; }
  const double * row(std::size_t cell) const { return _values.data() + cell * width(); }

  /// The values, to write to at once. Their number must stay.
  std::vector<double> & change()
  {
    _changes.touchAll();
    return changeSome().first;
  }
  /// The same for a writer that notes which rows it changes
  std::pair<std::vector<double> &, ChangeLog &> changeSome()
  {
    ++_version;
    return {_values, _changes};
  }
  const ChangeLog & changes() const { return _changes; }
  /// Grows with every change, also with one that a rollback makes
  std::uint64_t version() const { return _version; }

private:
  std::vector<double> _values;
  ChangeLog _changes;
  std::uint64_t _version = 1;
};

/// Tells whether what was derived from some fields is out of date
class Dependency
{
public:
  Dependency(std::initializer_list<const Field *> fields) : _fields(fields) {}

  bool isStale() const { return versions() != _seen; }
  void markCurrent() { _seen = versions(); }

private:
  std::uint64_t versions() const
  {
    std::uint64_t sum = 0;
    for (const Field * field : _fields)
      sum += field->version();
    return sum;
  }

  std::vector<const Field *> _fields;
  std::uint64_t _seen = 0;
};
} // namespace poet
