#include "site/CsvColumn.h"

#include "model/Error.h"
#include "model/PlainText.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "parallel/Shares.h"
#include "site/CsvLines.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>
#include <utility>

namespace poet
{
namespace
{
using Row = std::vector<std::string>;

constexpr char no_separator = '\n';
/// In the order in which a header is tried. A blank stands for any run of blanks and tabs.
constexpr std::array<char, 6> separators{';', '\t', ',', '|', no_separator, ' '};
constexpr std::size_t most_title_lines = 1000;

bool
isAmong(const std::string & word, std::initializer_list<const char *> known)
{
  return std::find(known.begin(), known.end(), word) != known.end();
}

/// Without the empty cells at its end
std::size_t
widthOf(const Row & row)
{
  return row.rend() -
         std::find_if(row.rbegin(), row.rend(), [](const auto & cell) { return !cell.empty(); });
}

void
replaceAll(std::string & text, const std::string & old, const std::string & with)
{
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
}

/// A comma is a decimal one
std::optional<double>
numberIn(std::string cell)
{
  cell = lowerCase(std::move(cell));
  if (isAmong(cell, {"", "na", "n/a", "#n/a", "null", "none"}))
    return NAN;
  const bool is_percent = cell.back() == '%';
  cell = trimmed(cell, " %");
  replaceAll(cell, "\xE2\x88\x92", "-"); // the typographic minus
  std::replace(cell.begin(), cell.end(), ',', '.');
  std::replace(cell.begin(), cell.end(), 'd', 'e'); // Fortran's exponent
  double number = 0;
  const char * const end = cell.data() + cell.size();
  const auto read = std::from_chars(cell.data() + (cell[0] == '+' ? 1 : 0), end, number);
  if (read.ec != std::errc() || read.ptr != end)
    return std::nullopt;
  return is_percent ? number / 100 : number;
}

/// "(mol / L)" as "mol/l"
std::string
plainUnit(const std::string & unit)
{
  std::string plain = lowerCase(trimmed(unit, " ()[]"));
  replaceAll(plain, " ", "");
  return plain;
}

/// Of a unit of length; NaN for any other
double
metresIn(const std::string & unit)
{
  static const std::map<std::string, double> known = {
      {"", 1}, {"m", 1}, {"dm", 0.1}, {"cm", 0.01}, {"mm", 1e-3}, {"km", 1e3}, {"ft", 0.3048}};
  const auto found = known.find(plainUnit(unit));
  return found == known.end() ? NAN : found->second;
}

/// If a heading such as "x", "X_coord" or "x_cm" names that axis, the unit with which it ends
std::optional<std::string>
unitOfAxis(std::string name, std::size_t axis)
{
  name.erase(
      std::remove_if(name.begin(), name.end(), [](char c) { return std::strchr(" _-./:", c); }),
      name.end());
  const std::string letter(1, "xyz"[axis]), index(1, "012"[axis]);
  std::vector<std::string> known{letter,
                                 letter + "c",
                                 "points" + index,
                                 "cellcenters" + index,
                                 std::array{"easting", "northing", "elevation"}[axis]};
  for (const std::string word :
       {"coord", "coordinate", "pos", "position", "center", "centre", "centroid"})
    known.insert(known.end(), {letter + word, word + letter});
  for (const auto & start : known)
    if (name.rfind(start, 0) == 0 && !std::isnan(metresIn(name.substr(start.size()))))
      return name.substr(start.size());
  return std::nullopt;
}

/// "Porosity (-)" as "porosity" and "(-)"
std::pair<std::string, std::string>
nameAndUnit(const std::string & heading)
{
  const auto unit = std::min(heading.find_first_of("(["), heading.size());
  return {lowerCase(trimmed(heading.substr(0, unit), " \t#")), heading.substr(unit)};
}

std::vector<std::size_t>
placesOf(const std::string & name, const Row & header)
{
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < header.size(); ++i)
    if (nameAndUnit(header[i]).first == lowerCase(name) || header[i] == name)
      places.push_back(i);
  return places;
}

/// Whether it has words, and no number
bool
isRowOfUnits(const Row & row)
{
  const auto is_number = [](const auto & cell)
  { return std::isfinite(numberIn(cell).value_or(NAN)); };
  return std::none_of(row.begin(), row.end(), is_number) &&
         std::any_of(row.begin(), row.end(), [](const auto & cell) { return !numberIn(cell); });
}

class Reader
{
public:
  Reader(MPI_Comm comm, std::string file, std::string name, const FieldKind & kind)
    : _comm(comm),
      _file(std::move(file)),
      _name(std::move(name)),
      _kind(kind),
      _bytes(comm, _file),
      _lines(_bytes, _bytes.start())
  {
  }

  CsvColumn read()
  {
    std::optional<CsvLines> own;
    together(_comm, [&] { own = ownLines(); });
    const Shares lines(_comm, std::count(own->text.begin(), own->text.end(), '\n'));
    std::int64_t body = 0;
    together(_comm, [&] { body = readHead(lines.total()); });
    _lines = *std::exchange(own, std::nullopt);

    // Quotes may hold line breaks, so only the rank before knows where this rank's first row begins
    std::int64_t start = -1, wanted = std::max(body, lines.first()), end = 0;
    while (anyOver(_comm, start != wanted))
    {
      if (std::exchange(start, wanted) != wanted)
        end = readRows(lines, start);
      MPI_Exscan(&end, &wanted, 1, MPI_INT64_T, MPI_MAX, _comm);
      wanted = std::max({rankOf(_comm) > 0 ? wanted : 0, body, lines.first()});
    }
    const Shares rows(_comm, _counts.size());
    const auto before =
        rows.fetch(std::vector(rows.first() > 0 ? 1 : 0, rows.first() - 1), _counts);
    together(_comm,
             [&]
             {
               checkCounts(before);
               if (_failure)
                 std::rethrow_exception(_failure);
             });
    return std::move(_table);
  }

private:
  CsvLines ownLines()
  {
    if (_bytes.size() == 0)
      throw Error("The file '" + _file + "' is empty or cannot be read.");
    const auto [first, last] = _bytes.part(true);
    CsvLines lines(_bytes, first);
    while (lines.extend(last))
      ;
    if (lines.text.find('\0') != std::string::npos)
      throw Error("'" + _file + "' is neither HDF5 nor text. Save a spreadsheet as CSV.");
    return lines;
  }

  /// The header and any rows of units. Returns the number of lines before the first row of values.
  std::int64_t readHead(std::int64_t total)
  {
    findHeader();
    findColumns();
    for (Row row; nextRow(row, total);)
    {
      if (!isRowOfUnits(row))
        return _line - 1;
      row.resize(std::max(row.size(), _header.size()));
      checkUnit(row[_column]);
      for (auto & coordinate : _coordinates)
        setUnit(coordinate, row[coordinate.column]);
    }
    return total;
  }

  /// Those that begin in this rank's lines, from line `start` on. Returns where they end.
  std::int64_t readRows(const Shares & lines, std::int64_t start)
  {
    const auto end = lines.first() + static_cast<std::int64_t>(lines.count());
    _table = {};
    _counts.clear();
    _failure = nullptr;
    _place = 0;
    for (_lines_read = static_cast<int>(lines.first()); _lines_read < std::min(start, end);
         ++_lines_read)
      _place = _text.find('\n', _place) + 1;
    try
    {
      for (Row row; nextRow(row, end);)
      {
        checkWidth(row);
        _table.values.push_back(number(row, _column));
        _table.lines.push_back(_line);
        for (const auto & coordinate : _coordinates)
          _table.coordinates[coordinate.axis].push_back(position(row, coordinate));
        if (_counter)
          _counts.push_back(number(row, *_counter));
      }
    }
    catch (const std::exception &)
    {
      _failure = std::current_exception();
    }
    return _lines_read;
  }

  /// @param before  the count of the row before this rank's first, if there is one
  void checkCounts(const std::vector<double> & before)
  {
    for (std::size_t row = before.empty() ? 1 : 0; row < _counts.size(); ++row)
      if (const double last = row > 0 ? _counts[row - 1] : before[0]; _counts[row] != last + 1)
      {
        _line = _table.lines[row];
        throw fault("'" + _header[*_counter] + "' goes from " + numberText(last) + " to " +
                    numberText(_counts[row]) +
                    ". The rows must follow the mesh's cells, one by one.");
      }
  }

  struct Coordinate
  {
    std::size_t axis, column;
    double metres = 1;
  };

  Error fault(const std::string & message) const
  {
    return Error(_file + ":" + std::to_string(_line) + ": " + message);
  }

  /// Moves to `place`, past a row whose first line `_line` then is
  void advance(std::size_t place)
  {
    _line = _lines_read + 1;
    _lines_read += static_cast<int>(std::count(&_text[_place], &_text[place], '\n'));
    _place = place;
  }

  /// Of those that begin before line `end`, counted from 0. Skips empty rows and comments.
  bool nextRow(Row & row, std::int64_t end)
  {
    while (_lines_read < end && _lines.reaches(_place))
    {
      auto place = _place;
      row = _lines.readRow(place, _separator);
      const bool is_comment = row[0][0] == '#' && lowerCase(row[0]) != "#n/a";
      advance(is_comment ? _text.find('\n', _place) + 1 : place);
      if (!is_comment && widthOf(row) > 0)
        return true;
    }
    return false;
  }

  /// The last line that has the name, before the first that starts as a number does
  void findHeader()
  {
    std::size_t header_start = 0, header_end = 0;
    Row seen;
    for (std::size_t start = 0, count = 0; _lines.reaches(start) && count < most_title_lines;
         start = _text.find('\n', start) + 1, ++count)
    {
      const char first = _text[_text.find_first_not_of(" \t\"+-.,;", start)];
      if (header_end > 0 && first >= '0' && first <= '9')
        break;
      if (header_end > 0 && first == '#' && _text[header_start] != '#')
        continue;
      for (const char separator : separators)
      {
        auto end = start;
        Row row = _lines.readRow(end, separator);
        if (separator == ' ' && row[0] == "#") // as NumPy writes a header
          row.erase(row.begin());
        for (const auto & heading : row)
          if (!numberIn(heading))
            seen.push_back(nameAndUnit(heading).first);
        if ((row.size() == 1) != (separator == no_separator) || placesOf(_name, row).empty())
          continue;
        _separator = separator;
        _header = std::move(row);
        header_start = start;
        header_end = end;
        break;
      }
    }
    if (header_end == 0)
      throw Error("'" + _file + "' has no header line that names a column '" + _name + "'." +
                  nearestHint(lowerCase(_name), seen));
    advance(header_start);
    advance(header_end);
  }

  void findColumns()
  {
    const auto places = placesOf(_name, _header);
    if (places.size() > 1)
      throw fault("There are several columns '" + _name + "'.");
    _column = places[0];
    checkUnit(nameAndUnit(_header[_column]).second);
    for (std::size_t axis = 0; axis < 3; ++axis)
      findCoordinate(axis);
    for (const char * name : {"cell", "element"})
      if (const auto counters = placesOf(name, _header); !counters.empty() && _coordinates.empty())
        _counter = counters[0];
  }

  /// Of several headings, the shortest counts: "z" before "elevation"
  void findCoordinate(std::size_t axis)
  {
    std::multimap<std::size_t, std::size_t> by_length;
    for (std::size_t column = 0; column < _header.size(); ++column)
      if (const auto name = nameAndUnit(_header[column]).first; unitOfAxis(name, axis))
        by_length.emplace(name.size(), column);
    if (by_length.empty())
      return;
    const auto [length, column] = *by_length.begin();
    if (by_length.count(length) > 1)
      throw fault("There are several columns of the coordinate '" + _header[column] + "'.");
    const auto [name, unit] = nameAndUnit(_header[column]);
    _coordinates.push_back({axis, column});
    setUnit(_coordinates.back(), unit.empty() ? unitOfAxis(name, axis).value_or("") : unit);
  }

  void setUnit(Coordinate & coordinate, const std::string & unit) const
  {
    if (!isAmong(plainUnit(unit), {"", "-"}))
      coordinate.metres = metresIn(unit);
    if (std::isnan(coordinate.metres))
      throw fault("The coordinate '" + _header[coordinate.column] + "' is in " + unit +
                  ". Give it in m, cm, mm, km or ft.");
  }

  double position(const Row & row, const Coordinate & coordinate) const
  {
    const double value = number(row, coordinate.column);
    if (!std::isfinite(value))
      throw fault("This row has no coordinate '" + _header[coordinate.column] + "'.");
    return value * coordinate.metres;
  }

  void checkUnit(const std::string & unit) const
  {
    const auto plain = plainUnit(unit);
    if (!plain.empty() && std::count(_kind.units.begin(), _kind.units.end(), plain) == 0)
      throw fault("The column '" + _name + "' is in " + unit + ". The " + _kind.noun + " must be " +
                  _kind.range + ".");
  }

  void checkWidth(const Row & row) const
  {
    if (widthOf(row) <= widthOf(_header) && row.size() >= widthOf(_header))
      return;
    const bool is_wide = widthOf(row) > widthOf(_header);
    throw fault("This row has " + std::to_string(widthOf(row)) + " values, but the header has " +
                std::to_string(widthOf(_header)) + " names." +
                (is_wide && _separator == ','
                     ? " Decimal commas need quotes, or semicolons between the columns."
                     : ""));
  }

  double number(const Row & row, std::size_t column) const
  {
    if (const auto value = numberIn(row[column]))
      return *value;
    throw fault("'" + row[column] + "' in the column '" + _header[column] + "' is not a number.");
  }

  MPI_Comm _comm;
  const std::string _file, _name;
  const FieldKind & _kind;
  FileShare _bytes;
  CsvLines _lines;
  const std::string & _text = _lines.text;
  std::size_t _place = 0;
  int _line = 0, _lines_read = 0;

  char _separator = no_separator;
  Row _header;
  std::size_t _column = 0;
  std::vector<Coordinate> _coordinates;
  std::optional<std::size_t> _counter; ///< the column of cell numbers, if there are no coordinates

  CsvColumn _table;
  std::vector<double> _counts; ///< the numbers in that column
  std::exception_ptr _failure; ///< at which the rows stop
};
} // namespace

CsvColumn
readCsvColumn(MPI_Comm comm,
              const std::string & file,
              const std::string & name,
              const FieldKind & kind)
{
  return Reader(comm, file, name, kind).read();
}
} // namespace poet
