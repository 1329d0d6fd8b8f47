#include "parallel/FileShare.h"

#include "model/Error.h"
#include "model/PlainText.h"
#include "parallel/Collective.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace poet
{
FileShare::FileShare(MPI_Comm comm, const std::string & file)
  : _comm(comm), _stream(file, std::ios::binary)
{
  std::error_code failure;
  const auto size = std::filesystem::file_size(file, failure);
  if (failure || !_stream || size == 0)
    return;
  _size = size;
  load(0);
  if (_window.rfind("\xEF\xBB\xBF", 0) == 0)
    _start = 3;
  else if (_window.rfind("\xFF\xFE", 0) == 0 || _window.rfind("\xFE\xFF", 0) == 0 ||
           _window.rfind(std::string("\0\0\xFE\xFF", 4), 0) == 0)
  {
    std::ostringstream bytes;
    bytes << _stream.seekg(0).rdbuf();
    _window = plainText(bytes.str());
    _size = _window.size();
  }
}

void
FileShare::load(std::size_t place)
{
  constexpr std::size_t window_bytes = 1 << 16;
  _window_start = place;
  _window.resize(std::min(window_bytes, _size - place));
  if (!_stream.seekg(static_cast<std::streamoff>(place))
           .read(_window.data(), static_cast<std::streamsize>(_window.size())))
    throw Error("The file has become shorter, or cannot be read to its end.");
}

std::pair<std::size_t, std::size_t>
FileShare::part(bool by_lines)
{
  const std::size_t ranks = sizeOf(_comm), rank = rankOf(_comm);
  const auto border = [&](std::size_t before)
  {
    std::size_t place = _start + (_size - _start) * before / ranks;
    if (std::string rest; by_lines && place > _start)
      readLine(--place, rest);
    return place;
  };
  return {border(rank), border(rank + 1)};
}

void
FileShare::readLine(std::size_t & place, std::string & line)
{
  line.clear();
  bool is_plain = true;
  while (place < _size)
  {
    const char next = at(place++);
    if (next == '\r' && place < _size && at(place) == '\n')
      ++place;
    if (next == '\n' || next == '\r')
      break;
    is_plain = is_plain && next != '\x1A' && next != '\xA0';
    line += next;
  }
  // The blank keeps the line's first bytes from being taken for a byte-order mark
  if (!is_plain)
    line = plainText(' ' + line).substr(1);
}
} // namespace poet
