#include "model/PlainText.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>

namespace poet
{
std::string
plainText(std::string bytes)
{
  // A file without a byte-order mark keeps its bytes, for checkpoints hold checksums of its lines
  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
  if (const char * encoding = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status))
  {
    const icu::UnicodeString decoded(bytes.data(), size, encoding);
    bytes.clear();
    decoded.tempSubString(1).toUTF8String(bytes);
  }
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i)
  {
    const bool after_ascii = i == 0 || static_cast<unsigned char>(bytes[i - 1]) < 0x80;
    if (bytes[i] == '\r')
      text += bytes[i + 1] == '\n' ? "" : "\n";
    else if (bytes[i] == '\xC2' && bytes[i + 1] == '\xA0') // no-break space in UTF-8
    {
      text += ' ';
      ++i;
    }
    else if (bytes[i] == '\x1A' || (bytes[i] == '\xA0' && after_ascii)) // and in Latin-1
      text += ' ';
    else
      text += bytes[i];
  }
  return text;
}

std::string
trimmed(const std::string & text, const char * unwanted)
{
  const auto first = text.find_first_not_of(unwanted);
  return first == std::string::npos
             ? ""
             : text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}
} // namespace poet
