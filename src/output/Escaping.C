#include "output/Escaping.h"

#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>

namespace poet
{
std::string
printable(const std::string & text)
{
  std::string result;
  const auto * bytes = reinterpret_cast<const std::uint8_t *>(text.data());
  for (std::size_t at = 0; at < text.size();)
  {
    std::size_t next = at;
    UChar32 code = 0;
    U8_NEXT(bytes, next, text.size(), code);
    const bool valid = code >= 0;
    icu::UnicodeString(std::max<UChar32>(' ', valid ? code : bytes[at])).toUTF8String(result);
    at = valid ? next : at + 1;
  }
  return result;
}

std::string
xmlEscaped(const std::string & text)
{
  std::string result;
  for (const char c : printable(text))
    switch (c)
    {
      case '&':
        result += "&amp;";
        break;
      case '<':
        result += "&lt;";
        break;
      case '>':
        result += "&gt;";
        break;
      case '"':
        result += "&quot;";
        break;
      default:
        result += c;
    }
  return result;
}

std::string
csvCell(const std::string & text)
{
  auto plain = printable(text);
  if (plain.find_first_of("=+-@") == 0)
    plain.insert(0, "'");
  if (plain.find_first_of(",\"") == std::string::npos)
    return plain;
  std::string quoted = "\"";
  for (const char c : plain)
    quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string
datasetName(const std::string & name)
{
  std::string result;
  for (const char c : printable(name))
    if (static_cast<unsigned char>(c) > '~' || c == ' ' || c == '%' || c == '/' || c == ':' ||
        c == '|' || name == ".")
    {
      std::array<char, 4> code{};
      std::snprintf(code.data(), code.size(), "%%%02X", static_cast<unsigned char>(c));
      result += code.data();
    }
    else
      result += c;
  return result;
}
} // namespace poet
