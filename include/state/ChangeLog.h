#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace poet
{
/**
 * When each block of a table's rows last changed, so that work on the others can be left out.
 * What is left out must be what would change nothing: a recovered run starts without bookmarks.
 */
class ChangeLog
{
public:
  static constexpr std::size_t block = 16;
  /// A moment in the log. All has changed since that of 0.
  using Bookmark = std::uint64_t;

  explicit ChangeLog(std::size_t rows) : _rows(rows), _stamps((rows + block - 1) / block) {}

  void touch(std::size_t row) { _stamps[row / block] = _clock; }
  void touchAll() { _all = _clock; }

  Bookmark bookmark() const { return ++_clock; }
  /// Whether the row's block has changed
  bool changed(std::size_t row, Bookmark since) const
  {
    return std::max(_stamps[row / block], _all) >= since;
  }
  /// Calls `visit(first, end)` for each run of rows whose blocks have
  template <typename Visit>
  void forChanged(Bookmark since, const Visit & visit) const
  {
    for (std::size_t first = 0; first < _rows; first += block)
    {
      std::size_t end = first;
      while (end < _rows && changed(end, since))
        end += block;
      if (end > first)
        visit(first, std::min(end, _rows));
      first = end;
    }
  }

private:
  std::size_t _rows;
  std::vector<Bookmark> _stamps;
  Bookmark _all = 0;
  mutable Bookmark _clock = 0;
};
} // namespace poet
