#include "reactor/cache/Image.h"

#include "model/Error.h"

#include <cstdint>

namespace poet
{
namespace
{
constexpr const char * damaged = "The checkpoint's copy of the cache is damaged.";
}

Image::Image(std::string_view bytes)
{
  for (std::string_view rest = bytes; !rest.empty();)
  {
    std::uint64_t length = 0;
    if (rest.size() < sizeof length)
      throw Error(damaged);
    std::memcpy(&length, rest.data(), sizeof length);
    rest.remove_prefix(sizeof length);
    if (rest.size() < length)
      throw Error(damaged);
    _arrays.push_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
}

void
Image::append(std::vector<char> & bytes, const void * data, std::size_t length)
{
  const std::uint64_t header = length;
  const auto * start = reinterpret_cast<const char *>(&header);
  bytes.insert(bytes.end(), start, start + sizeof header);
  start = static_cast<const char *>(data);
  bytes.insert(bytes.end(), start, start + length);
}

std::string_view
Image::bytes(std::size_t place) const
{
  if (place >= _arrays.size())
    throw Error(damaged);
  return _arrays[place];
}
} // namespace poet
