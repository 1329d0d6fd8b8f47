#include "standalone/mesh/GmshStream.h"

#include "model/Text.h"
#include "parallel/Collective.h"
#include "parallel/Shares.h"
#include "standalone/hit/Values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace poet
{
namespace
{
constexpr const char * ends_early = "The file ends in the middle of a section.";
} // namespace

PlacedError
gmshFault(bool is_binary, std::int64_t where, const std::string & message)
{
  return {where, (is_binary ? "byte " : "line ") + std::to_string(where) + ": " + message};
}

GmshStream::GmshStream(MPI_Comm comm, const std::string & file)
  : _file(comm, file), _place(_file.start())
{
  constexpr std::size_t heading_bytes = 40;
  std::string heading;
  together(comm,
           [&]
           {
             while (heading.size() < std::min(heading_bytes, _file.size()))
               heading += _file.at(heading.size());
           });
  const auto first = hit::words(heading);
  if (first.size() < 3 || first[0] != "$MeshFormat" || first[2] != "1")
    markLines(comm);
}

void
GmshStream::markLines(MPI_Comm comm)
{
  constexpr std::size_t marks_in_part = 16, least_spacing = 4096;
  std::vector<Mark> own;
  Mark at;
  const auto scan = [&]
  {
    const auto [first, last] = _file.part(true);
    const std::size_t spacing = std::max(least_spacing, (last - first) / marks_in_part);
    for (at.place = first; at.place < last; ++at.lines)
    {
      Mark here = at;
      _file.readLine(at.place, _line);
      const auto word = _line.find_first_not_of(" \t\v\f");
      at.records += word != std::string::npos;
      here.is_heading = word != std::string::npos && _line[word] == '$';
      if (here.is_heading || own.empty() || here.place >= own.back().place + spacing)
        own.push_back(here);
    }
  };
  together(comm, scan);

  const Shares lines(comm, at.lines), records(comm, at.records), marks(comm, own.size());
  _own_records = {records.first(), records.first() + at.records};
  for (Mark & mark : own)
  {
    mark.lines += lines.first();
    mark.records += records.first();
  }
  std::vector<int> all(marks.total());
  std::iota(all.begin(), all.end(), 0);
  _marks = marks.fetch(all, own);
  _marks.push_back({_file.size(), lines.total(), records.total(), true});
}

void
GmshStream::goTo(const Mark & mark)
{
  _place = mark.place;
  _line_number = mark.lines;
  _records = mark.records;
}

void
GmshStream::beginBinary(int bytes_of_size)
{
  _is_binary = true;
  _own_bytes = _file.part(false);
  _bytes_of_size = bytes_of_size;
  constexpr int swapped_one = 1 << 24;
  const int one = record().integer();
  _is_swapped = one == swapped_one;
  if ((one != 1 && !_is_swapped) || (bytes_of_size != 4 && bytes_of_size != 8))
    throw fault("The file says that it is binary, but is damaged. Was it saved again as text?");
}

bool
GmshStream::advance()
{
  _in_bytes = false;
  _next_word = 0;
  for (_words.clear(); _words.empty() && _place < _file.size(); ++_line_number)
  {
    _file.readLine(_place, _line);
    _words = hit::words(_line);
  }
  _records += !_words.empty();
  return !_words.empty();
}

GmshStream &
GmshStream::line()
{
  if (!advance())
    throw earlyEnd();
  return *this;
}

GmshStream &
GmshStream::record()
{
  _in_bytes = _is_binary;
  return _is_binary ? *this : line();
}

void
GmshStream::skipSection()
{
  if (!_is_binary)
  {
    const auto ahead = std::partition_point(
        _marks.begin(), _marks.end(), [this](const Mark & mark) { return mark.place < _place; });
    return goTo(*std::find_if(ahead, _marks.end(), [](const Mark & m) { return m.is_heading; }));
  }
  const std::string end = "$End";
  for (std::size_t matched = 0; _place < _file.size();)
  {
    const char next = _file.at(_place++);
    matched = next == end[matched] ? matched + 1 : next == end[0];
    if (matched < end.size())
      continue;
    _place -= matched;
    return;
  }
}

bool
GmshStream::ownsNextByte() const
{
  return _place >= _own_bytes.first && _place < _own_bytes.second;
}

void
GmshStream::skipRecords(std::int64_t count, std::size_t bytes)
{
  if (_is_binary)
  {
    const bool is_there = static_cast<std::size_t>(count) <= (_file.size() - _place) / bytes;
    _place = is_there ? _place + count * bytes : _file.size();
    if (!is_there)
      throw earlyEnd();
    return;
  }
  const std::int64_t goal = _records + count;
  const auto beyond = std::partition_point(
      _marks.begin(), _marks.end(), [&](const Mark & mark) { return mark.records < goal; });
  if (beyond != _marks.begin() && std::prev(beyond)->place > _place)
    goTo(*std::prev(beyond));
  while (_records < goal)
    line();
}

void
GmshStream::forOwnRecords(int count, std::size_t bytes, const std::function<void()> & read)
{
  count = std::max(count, 0);
  const auto before = [&](std::size_t byte, std::int64_t record)
  {
    const auto fit =
        static_cast<std::int64_t>((std::max(byte, _place) - _place + bytes - 1) / bytes);
    return std::clamp<std::int64_t>(_is_binary ? fit : record - _records, 0, count);
  };
  const auto first = before(_own_bytes.first, _own_records.first);
  const auto last = before(_own_bytes.second, _own_records.second);
  skipRecords(first, bytes);
  for (auto next = first; next < last; ++next)
  {
    record();
    read();
  }
  skipRecords(count - last, bytes);
}

const std::string &
GmshStream::word()
{
  if (_next_word == _words.size())
    throw fault("The line is too short.");
  return _words[_next_word++];
}

std::string
GmshStream::quoted() const
{
  const auto first = _line.find('"'), last = _line.rfind('"');
  if (first == last)
    throw fault("A name in double quotes is missing.");
  return _line.substr(first + 1, last - first - 1);
}

template <typename Number>
Number
GmshStream::bytes()
{
  std::array<char, sizeof(Number)> raw{};
  if (_place + raw.size() > _file.size())
    throw fault(ends_early);
  for (char & byte : raw)
    byte = _file.at(_place++);
  if (_is_swapped)
    std::reverse(raw.begin(), raw.end());
  Number number{};
  std::memcpy(&number, raw.data(), raw.size());
  return number;
}

double
GmshStream::real()
{
  if (_in_bytes)
    return bytes<double>();
  const auto & text = word();
  try
  {
    return hit::toNumber(text);
  }
  catch (const Error & error)
  {
    throw fault(error.what());
  }
}

int
GmshStream::whole(double value) const
{
  if (value != std::floor(value) || std::abs(value) >= std::numeric_limits<int>::max())
    throw fault(numberText(value) + " is not a whole number of 32 bits.");
  return static_cast<int>(value);
}

int
GmshStream::integer()
{
  return whole(_in_bytes ? bytes<std::int32_t>() : real());
}

int
GmshStream::size()
{
  return _in_bytes && _bytes_of_size == 8 ? whole(static_cast<double>(bytes<std::uint64_t>()))
                                          : integer();
}

void
GmshStream::skipReals(int count)
{
  for (; count > 0; --count)
    if (_in_bytes)
      real();
    else
      word();
}

void
GmshStream::skipLast(int count, int (GmshStream::*read)())
{
  for (; _in_bytes && count > 0; --count)
    (this->*read)();
}

std::int64_t
GmshStream::where() const
{
  return _is_binary ? static_cast<std::int64_t>(_place) : _line_number;
}

PlacedError
GmshStream::earlyEnd() const
{
  // A fault in the last record comes first, though only one rank sees it
  return {where() + 1, fault(ends_early).what()};
}
} // namespace poet
