#include "state/State.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace poet
{
namespace
{
bool
holds(const SavedState & saved, const Field & field, const std::string & column)
{
  return field.extent == Field::Extent::Cells ? saved.cells.count(column) != 0
                                              : saved.values.count(column) != 0;
}

/// Takes the columns that `saved` has, and returns whether there were any
bool
load(const SavedState & saved, Field & field)
{
  bool found = false;
  for (std::size_t column = 0; column < field.width(); ++column)
  {
    const auto & name = field.columns[column];
    if (!holds(saved, field, name))
      continue;
    found = true;
    auto & values = field.change();
    if (field.extent == Field::Extent::Run)
    {
      values[column] = saved.values.at(name);
      continue;
    }
    const auto & of_cells = saved.cells.at(name);
    for (std::size_t cell = 0; cell < of_cells.size(); ++cell)
      values[cell * field.width() + column] = of_cells[cell];
  }
  return found;
}

/// Runs on every step, so it has no branch: adding 1 to an exponent of all ones sets the sign bit
bool
allFinite(const double * first, const double * end)
{
  constexpr std::uint64_t unit = std::uint64_t{1} << 52U, exponent = 0x7FFU * unit;
  std::uint64_t carries = 0;
  for (; first != end; ++first)
  {
    std::uint64_t bits = 0;
    std::memcpy(&bits, first, sizeof(bits));
    carries |= (bits & exponent) + unit;
  }
  return carries >> 63U == 0;
}
} // namespace

double
OutputField::at(std::size_t cell) const
{
  const double * row = field->row(cell);
  if (is_reported)
    return row[columns.front()];
  double sum = 0;
  for (const std::size_t column : columns)
    sum += row[column];
  return factor ? sum * factor(cell) : sum;
}

const std::vector<double> &
State::Backup::valuesOf(const Field & field) const
{
  for (const Copy & copy : _copies)
    if (copy.field == &field)
      return copy.values;
  throw std::logic_error("A backup holds only primary fields.");
}

Field &
State::add(std::vector<std::string> columns, Field::Role role, Field::Extent extent)
{
  return _fields.emplace_back(
      std::move(columns), role, extent, extent == Field::Extent::Cells ? _cells : 1);
}

const OutputField *
State::output(const std::string & name) const
{
  for (const OutputField & output : _outputs)
    if (output.name == name)
      return &output;
  return nullptr;
}

std::vector<double>
State::valuesOf(const OutputField & output) const
{
  std::vector<double> values(_cells);
  for (std::size_t cell = 0; cell < _cells; ++cell)
    values[cell] = output.at(cell);
  return values;
}

void
State::clear()
{
  for (Field & field : _fields)
    if (field.role == Field::Role::Primary)
    {
      auto & values = field.change();
      std::fill(values.begin(), values.end(), 0);
    }
}

void
State::backUp(Backup & backup) const
{
  backup._copies.resize(_fields.size());
  auto copy = backup._copies.begin();
  for (const Field & field : _fields)
  {
    if (field.role == Field::Role::Primary && copy->version != field.version())
    {
      copy->field = &field;
      copy->version = field.version();
      copy->values.resize(field.values().size());
      field.changes().forChanged(std::exchange(copy->made, field.changes().bookmark()),
                                 [&](std::size_t first, std::size_t end) {
                                   std::copy(field.row(first),
                                             field.row(end),
                                             copy->values.data() + first * field.width());
                                 });
    }
    ++copy;
  }
}

void
State::rollBack(Backup & backup)
{
  auto field = _fields.begin();
  for (Backup::Copy & copy : backup._copies)
  {
    if (copy.field && copy.version != field->version())
    {
      field->change() = copy.values;
      copy.version = field->version();
    }
    ++field;
  }
}

SavedState
State::save() const
{
  SavedState saved;
  for (const Field & field : _fields)
    for (std::size_t column = 0; field.checkpointed && column < field.width(); ++column)
      if (field.extent == Field::Extent::Run)
        saved.values[field.columns[column]] = field[column];
      else
      {
        auto & values = saved.cells[field.columns[column]];
        values.resize(_cells);
        for (std::size_t cell = 0; cell < _cells; ++cell)
          values[cell] = field.row(cell)[column];
      }
  return saved;
}

std::optional<std::string>
State::findMissing(const SavedState & saved) const
{
  for (const Field & field : _fields)
    for (const auto & column : field.columns)
      if (field.role == Field::Role::Primary && field.checkpointed && !holds(saved, field, column))
        return column;
  return std::nullopt;
}

void
State::restore(const SavedState & saved)
{
  for (Field & field : _fields)
    if (field.role != Field::Role::Derived && load(saved, field))
      field.checkpointed = true;
}

void
State::inherit(const SavedState & saved)
{
  for (Field & field : _fields)
    if (field.inherited)
      load(saved, field);
}

std::optional<State::Value>
State::findNotFinite() const
{
  _found_finite.resize(_fields.size());
  auto found = _found_finite.begin();
  for (const Field & field : _fields)
  {
    ChangeLog::Bookmark & since = *found++;
    if (field.role != Field::Role::Primary || field.extent != Field::Extent::Cells)
      continue;
    bool is_finite = true;
    field.changes().forChanged(since,
                               [&](std::size_t first, std::size_t end)
                               { is_finite &= allFinite(field.row(first), field.row(end)); });
    if (is_finite)
    {
      since = field.changes().bookmark();
      continue;
    }
    for (std::size_t place = 0; place < field.values().size(); ++place)
      if (const auto & label = field.labels[place % field.width()];
          !std::isfinite(field[place]) && !label.empty())
        return Value{label, place / field.width(), field[place]};
  }
  return std::nullopt;
}
} // namespace poet
