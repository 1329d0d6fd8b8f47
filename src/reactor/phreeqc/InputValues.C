#include "reactor/phreeqc/InputValues.h"

#include "model/Error.h"
#include "model/Text.h"
#include "reactor/phreeqc/PhreeqcText.h"
#include "storage/Files.h"

#include <algorithm>
#include <cctype>

namespace poet
{
namespace
{
bool
isDecimalDigit(char letter)
{
  return std::isdigit(static_cast<unsigned char>(letter)) != 0;
}

/// Where the REM of a numbered line of BASIC starts, or else the line's end
std::size_t
remarkIn(const std::string & line)
{
  const std::string text = lowerCase(line) + ' ';
  std::size_t at = text.find_first_not_of(" \t");
  if (at == std::string::npos || !isDecimalDigit(text[at]))
    return line.size();
  for (at = text.find_first_not_of("0123456789", at); at != std::string::npos;
       at = text.find(':', at))
  {
    at = text.find_first_not_of(": \t", at);
    if (at != std::string::npos && text.compare(at, 3, "rem") == 0 &&
        std::isspace(static_cast<unsigned char>(text[at + 3])))
      return at;
  }
  return line.size();
}

/// The '}' that closes the "${" at `start`
std::size_t
closingBrace(const std::string & line, std::size_t start)
{
  int depth = 0;
  for (std::size_t at = start + 1; at < line.size(); ++at)
    if (line[at] == '{')
      ++depth;
    else if (line[at] == '}' && --depth == 0)
      return at;
  throw Error("The '${' is never closed.");
}
} // namespace

void
takeValues(ChemistrySettings & settings, const ValueOf & value_of)
{
  const ValueOf noting = [&](const std::string & expression)
  { return settings.values[expression] = value_of(expression); };
  if (files::isFile(settings.database))
    readDatabase(settings.database, settings.path + "/database", nullptr, noting);
  readPhreeqcFile(settings.input, settings.path + "/input", nullptr, noting);
}

ValueOf
takenValues(const ChemistrySettings & settings)
{
  return [values = settings.values](const std::string & expression)
  {
    const auto found = values.find(expression);
    if (found == values.end())
      throw Error("Nothing gives '${" + expression + "}' a value.");
    return found->second;
  };
}

std::string
withValues(const std::string & line, const ValueOf & value_of)
{
  const std::size_t remark = remarkIn(line);
  std::string result;
  std::size_t done = 0;
  for (std::size_t start = line.find("${"); start < remark; start = line.find("${", done))
  {
    const std::size_t end = closingBrace(line, start);
    const std::string expression = line.substr(start + 2, end - start - 2);
    std::string value = value_of(expression);
    // PHREEQC would take a default in silence
    if (value.find_first_not_of(" \t\r\n") == std::string::npos)
      throw Error("The value of '${" + expression + "}' is empty.");
    if (value.find_first_of("#;") != std::string::npos)
      throw Error("The value of '${" + expression + "}' is '" + value +
                  "', but '#' and ';' would end PHREEQC's line.");
    std::replace_if(
        value.begin(), value.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    result += line.substr(done, start - done) + value;
    done = end + 1;
  }
  return result + line.substr(done);
}
} // namespace poet
