#pragma once

#include <mpi.h>

#include <fstream>
#include <string>

namespace poet
{
/**
 * A file of which each rank takes an equal part of the bytes, and may look at any other. Only a
 * small window is in memory, except of a text in UTF-16 or UTF-32. No call is collective.
 */
class FileShare
{
public:
  /// A file that cannot be read is empty
  FileShare(MPI_Comm comm, const std::string & file);

  std::size_t size() const { return _size; }
  /// Where the text begins, after a byte-order mark
  std::size_t start() const { return _start; }
  /// This rank's part is [first, last). Both are the starts of lines, if `by_lines` is set.
  std::pair<std::size_t, std::size_t> part(bool by_lines);

  /// `place` must be below size(). Throws Error if the file has become shorter.
  char at(std::size_t place)
  {
    if (place - _window_start >= _window.size())
      load(place);
    return _window[place - _window_start];
  }
  /// Gives the line at `place` as plainText() would, without its end, and moves to the next
  void readLine(std::size_t & place, std::string & line);

private:
  void load(std::size_t place);

  MPI_Comm _comm;
  std::ifstream _stream;
  std::size_t _size = 0, _start = 0, _window_start = 0;
  std::string _window;
};
} // namespace poet
