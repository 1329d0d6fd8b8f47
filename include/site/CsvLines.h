#pragma once

#include "parallel/FileShare.h"

#include <string>
#include <vector>

namespace poet
{
/// The text of a CSV file from some line on, which grows as it is needed. Each line has its end.
class CsvLines
{
public:
  CsvLines(FileShare & file, std::size_t first) : _file(&file), _next(first) {}

  /// Adds a line, unless the file has reached this byte or its end
  bool extend(std::size_t until = std::string::npos);
  bool reaches(std::size_t place) { return place < text.size() || extend(); }

  /**
   * The cells of the row at `place`, which moves on to the next row. Quotes may hold line breaks.
   * @param separator  a blank stands for any run of blanks and tabs
   */
  std::vector<std::string> readRow(std::size_t & place, char separator);

  std::string text;

private:
  /// Where the quotes that open at `start` close, or npos
  std::size_t closingQuote(std::size_t start);

  FileShare * _file;
  std::size_t _next;
  std::string _line;
};
} // namespace poet
