#include "standalone/mesh/GmshStream.h"

#include "model/PlainText.h"
#include "model/Text.h"
#include "standalone/hit/Values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <limits>
#include <sstream>

namespace poet
{
GmshStream::GmshStream(const std::string & file)
{
  std::ostringstream stream;
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  _content = stream.str();
  constexpr std::size_t heading = 40;
  const auto first = hit::words(_content.substr(0, heading));
  if (first.size() < 3 || first[0] != "$MeshFormat" || first[2] != "1")
    _content = plainText(std::move(_content));
}

void
GmshStream::beginBinary(int bytes_of_size)
{
  _is_binary = true;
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
  for (_words.clear(); _words.empty() && _place < _content.size(); ++_line_number)
  {
    const auto end = std::min(_content.find('\n', _place), _content.size());
    _line = _content.substr(_place, end - _place);
    _words = hit::words(_line);
    _place = end + 1;
  }
  return !_words.empty();
}

GmshStream &
GmshStream::line()
{
  if (!advance())
    throw fault("The file ends in the middle of a section.");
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
  if (_is_binary)
    _place = std::min(_content.find("$End", _place), _content.size());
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
  if (_place + raw.size() > _content.size())
    throw fault("The file ends in the middle of a section.");
  _place += _content.copy(raw.data(), raw.size(), _place);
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

Error
GmshStream::fault(const std::string & message) const
{
  return Error(
      (_is_binary ? "byte " + std::to_string(_place) : "line " + std::to_string(_line_number)) +
      ": " + message);
}
} // namespace poet
