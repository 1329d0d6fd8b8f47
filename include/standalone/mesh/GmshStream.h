#pragma once

#include "parallel/FileShare.h"
#include "parallel/PlacedError.h"

#include <string>
#include <vector>

namespace poet
{
/// At a byte of a binary file, or a line of a text
PlacedError gmshFault(bool is_binary, std::int64_t where, const std::string & message);

/**
 * The numbers of a Gmsh file. Headings are lines of text in every file; records are lines in a
 * text file and bare bytes in a binary one. Every rank follows all headings, but reads only the
 * records in its own part of the file. Throws PlacedError with the line or the byte.
 */
class GmshStream
{
public:
  /// The only collective call
  GmshStream(MPI_Comm comm, const std::string & file);

  /// From here on, records are binary. Reads the 1 that gives the order of the bytes.
  void beginBinary(int bytes_of_size);
  bool isBinary() const { return _is_binary; }

  /// Moves to the next line that is not blank; false at the end
  bool advance();
  /// The same where there must be one
  GmshStream & line();
  GmshStream & record();
  /// Passes the rest of a section, whose binary data must not be taken for lines
  void skipSection();
  /// Passes `count` records, of `bytes` each if binary, and calls `read` within each of this rank's
  void forOwnRecords(int count, std::size_t bytes, const std::function<void()> & read);
  /// For binary records whose lengths differ
  bool ownsNextByte() const;

  const std::string & word();
  std::string quoted() const;
  double real();
  int integer();
  /// What binary files of format 4 keep as a size_t
  int size();
  std::size_t bytesOfSize() const { return _bytes_of_size; }
  void skipReals(int count);
  /// Passes numbers at the end of a record. A line need not have them.
  void skipLast(int count, int (GmshStream::*read)());

  std::int64_t where() const;
  PlacedError fault(const std::string & message) const
  {
    return gmshFault(_is_binary, where(), message);
  }

private:
  /// The start of a line of a text, with the lines before it, and those of them that are not blank
  struct Mark
  {
    std::size_t place = 0;
    std::int64_t lines = 0, records = 0;
    bool is_heading = false;
  };

  /// Each rank marks the headings in its part, and some lines between them, for all to jump to
  void markLines(MPI_Comm comm);
  void goTo(const Mark & mark);
  void skipRecords(std::int64_t count, std::size_t bytes);
  PlacedError earlyEnd() const;
  template <typename Number>
  Number bytes();
  int whole(double value) const;

  FileShare _file;
  std::vector<Mark> _marks;
  std::pair<std::int64_t, std::int64_t> _own_records;
  std::pair<std::size_t, std::size_t> _own_bytes;
  std::string _line;
  std::vector<std::string> _words;
  std::size_t _place = 0, _next_word = 0;
  std::int64_t _line_number = 0, _records = 0;
  bool _is_binary = false, _in_bytes = false, _is_swapped = false;
  int _bytes_of_size = 8;
};
} // namespace poet
