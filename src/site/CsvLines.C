#include "site/CsvLines.h"

#include "model/PlainText.h"

#include <algorithm>

namespace poet
{
bool
CsvLines::extend(std::size_t until)
{
  if (_next >= std::min(until, _file->size()))
    return false;
  _file->readLine(_next, _line);
  text.append(_line).push_back('\n');
  return true;
}

std::size_t
CsvLines::closingQuote(std::size_t start)
{
  for (std::size_t place = start + 1; reaches(place); ++place)
    if (text[place] == '"' && text[++place] != '"')
      return place - 1;
  return std::string::npos;
}

std::vector<std::string>
CsvLines::readRow(std::size_t & place, char separator)
{
  const std::string ends = separator == ' ' ? " \t\n" : std::string{separator, '\n'};
  const char * const padding = separator == '\t' ? " " : " \t";
  std::vector<std::string> row;
  for (char last = 0; last != '\n'; last = text[place++])
  {
    place = text.find_first_not_of(padding, place);
    const auto close = text[place] == '"' ? closingQuote(place) : std::string::npos;
    const auto end = text.find_first_of(ends, close == std::string::npos ? place : close);
    row.push_back(trimmed(text.substr(place, end - place), " \t\""));
    place = end;
  }
  return row;
}
} // namespace poet
