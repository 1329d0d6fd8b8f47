#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace poet
{
/// A list of arrays as one run of bytes, each behind its length: how a cache enters a checkpoint
class Image
{
public:
  /// The bytes must outlast it. Throws if they are not a whole list.
  explicit Image(std::string_view bytes);

  template <typename T>
  static void append(std::vector<char> & bytes, const std::vector<T> & values)
  {
    append(bytes, values.data(), values.size() * sizeof(T));
  }

  /// Throws if there is no such array
  std::string_view bytes(std::size_t place) const;

  /// The image of the arrays before that place
  std::string_view head(std::size_t place) const
  {
    const char * start = bytes(0).data() - sizeof(std::uint64_t);
    return {start, static_cast<std::size_t>(bytes(place).data() - bytes(0).data())};
  }

  template <typename T>
  std::vector<T> array(std::size_t place) const
  {
    const std::string_view raw = bytes(place);
    std::vector<T> values(raw.size() / sizeof(T));
    if (!values.empty())
      std::memcpy(values.data(), raw.data(), values.size() * sizeof(T));
    return values;
  }

private:
  static void append(std::vector<char> & bytes, const void * data, std::size_t length);

  std::vector<std::string_view> _arrays;
};
} // namespace poet
