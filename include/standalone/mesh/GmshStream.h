#pragma once

#include "model/Error.h"

#include <string>
#include <vector>

namespace poet
{
/**
 * The numbers of a Gmsh file. Headings are lines of text in every file; records are lines in a
 * text file and bare bytes in a binary one. Throws Error with the line or the byte.
 */
class GmshStream
{
public:
  explicit GmshStream(const std::string & file);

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

  const std::string & word();
  std::string quoted() const;
  double real();
  int integer();
  /// What binary files of format 4 keep as a size_t
  int size();
  void skipReals(int count);
  /// Passes numbers at the end of a record. A line need not have them.
  void skipLast(int count, int (GmshStream::*read)());

  Error fault(const std::string & message) const;

private:
  template <typename Number>
  Number bytes();
  int whole(double value) const;

  std::string _content, _line;
  std::vector<std::string> _words;
  std::size_t _place = 0, _next_word = 0;
  long _line_number = 0;
  bool _is_binary = false, _in_bytes = false, _is_swapped = false;
  int _bytes_of_size = 8;
};
} // namespace poet
